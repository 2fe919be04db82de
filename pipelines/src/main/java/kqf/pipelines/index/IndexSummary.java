package kqf.pipelines.index;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.LongStream;
import kqf.core.store.SectionFile;
import kqf.core.store.SummarySection;
import kqf.core.support.Bits;

/**
 * The numbers in the summary of an index of format version 2, in their stored order.
 *
 * @param distinct the number of fingerprints
 * @param sampleDistinctCounts the number of fingerprints of each sample
 */
@SuppressWarnings("ArrayRecordComponent")
public record IndexSummary(IndexGeometry geometry, boolean hasCounts, long distinct, long[] sampleDistinctCounts) {
    private static final int FIXED_FIELD_COUNT = 5;

    static IndexSummary decodeSummary(SectionFile file, SummarySection summary) {
        long[] fields = summary.fields;
        int sampleCount = IndexFile.countSamples(summary.attributes);
        file.requireValid(sampleCount > 0 && fields.length == FIXED_FIELD_COUNT + sampleCount, "the summary's size");
        file.requireValid(fields[0] >= 1 && fields[0] <= Bits.MAX_FINGERPRINT_BITS, "the fingerprint width");
        file.requireValid(
                fields[1] >= 0 && fields[1] < fields[0] && fields[1] <= IndexGeometry.MAX_SHARD_BITS,
                "the number of shards");
        file.requireValid(
                fields[2] >= 0 && fields[2] < Math.min(Integer.MAX_VALUE / 2, file.getSizeBytes()),
                "the size of the dictionary");
        file.requireValid(
                (fields[3] == 0 || fields[3] == 1)
                        && file.getSectionCount() == (1L << fields[1]) + 1 + fields[3] * sampleCount,
                "the number of sections");
        long distinct = fields[4];
        long[] sampleDistinctCounts = Arrays.copyOfRange(fields, FIXED_FIELD_COUNT, fields.length);
        file.requireValid(
                distinct <= file.getSizeBytes() * Byte.SIZE
                        && Arrays.stream(sampleDistinctCounts).allMatch(count -> count >= 0 && count <= distinct),
                "the number of k-mers");
        IndexGeometry geometry = new IndexGeometry((int) fields[0], (int) fields[1], (int) fields[2]);
        return new IndexSummary(geometry, fields[3] == 1, distinct, sampleDistinctCounts);
    }

    public SummarySection encodeSummary(Map<String, String> attributes) {
        LongStream fixedFields = LongStream.of(
                geometry.fingerprintBits(),
                geometry.shardBits(),
                geometry.dictionarySize(),
                hasCounts ? 1 : 0,
                distinct);
        return new SummarySection(
                LongStream.concat(fixedFields, Arrays.stream(sampleDistinctCounts))
                        .toArray(),
                attributes);
    }

    public int getSampleCount() {
        return sampleDistinctCounts.length;
    }
}
