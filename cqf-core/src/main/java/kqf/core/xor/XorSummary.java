package kqf.core.xor;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import kqf.core.store.SectionFile;
import kqf.core.store.SummarySection;
import kqf.core.support.Bits;

/**
 * The summary of an xor filter's file: three fields, then four for each shard, then one if there is a {@link Prefilter}.
 *
 * @param shards one for each of the first sections; their number is a power of two
 * @param prefilterWords the size of the prefilter in the other sections, or 0
 */
public record XorSummary(
        int fingerprintBits, int bits, XorLayout layout, List<ShardDescriptor> shards, long prefilterWords) {
    private static final List<XorLayout> LAYOUTS = List.of(XorLayout.values());
    private static final int FIXED_FIELD_COUNT = 3;
    private static final int FIELDS_PER_SHARD = 4;

    /** One shard's number of keys and geometry. */
    public record ShardDescriptor(int size, XorGeometry geometry) {}

    static boolean isValidSlotWidth(long bits) {
        return bits == 8 || bits == 16 || bits == 32;
    }

    public static XorSummary decodeSummary(SectionFile file, long[] fields) {
        boolean hasPrefilter = file.getVersion() >= 2 && fields.length > 0 && fields.length % FIELDS_PER_SHARD == 0;
        int shardFieldsEnd = fields.length - (hasPrefilter ? 1 : 0);
        long prefilterWords = hasPrefilter ? fields[shardFieldsEnd] : 0;
        file.requireValid(
                !hasPrefilter || (prefilterWords >= 1 && prefilterWords < file.getSizeBytes() / Long.BYTES),
                "the prefilter's size");
        int count = (int) Math.max(0, file.getSectionCount() - Prefilter.countSections(prefilterWords));
        file.requireValid(Integer.bitCount(count) == 1, "the number of shards");
        file.requireValid(shardFieldsEnd == FIXED_FIELD_COUNT + (long) FIELDS_PER_SHARD * count, "the summary's size");
        file.requireValid(fields[0] >= 1 && fields[0] <= Bits.MAX_FINGERPRINT_BITS, "the fingerprint width");
        file.requireValid(isValidSlotWidth(fields[1]), "the slot width");
        file.requireValid(fields[2] >= 0 && fields[2] < LAYOUTS.size(), "the layout");
        int bits = (int) fields[1];
        List<ShardDescriptor> shards = new ArrayList<>();
        for (int offset = FIXED_FIELD_COUNT; offset < shardFieldsEnd; offset += FIELDS_PER_SHARD) {
            long size = fields[offset];
            long starts = fields[offset + 1];
            long segmentSlots = fields[offset + 2];
            file.requireValid(
                    starts >= 1 && segmentSlots >= 1 && starts <= XorGeometry.MAX_SLOTS / segmentSlots - 2,
                    "a shard's geometry");
            XorGeometry geometry = new XorGeometry((int) starts, (int) segmentSlots, fields[offset + 3]);
            file.requireValid(size >= 0 && size <= geometry.getSlotCount(), "a shard's number of keys");
            file.requireValid(
                    file.readUnverifiedSection(shards.size()).byteSize()
                            == (long) geometry.countWords(bits) * Long.BYTES,
                    "a shard's size");
            shards.add(new ShardDescriptor((int) size, geometry));
        }
        return new XorSummary((int) fields[0], bits, LAYOUTS.get((int) fields[2]), shards, prefilterWords);
    }

    public long size() {
        return shards.stream().mapToLong(ShardDescriptor::size).sum();
    }

    public SummarySection encodeSummary(Map<String, String> attributes) {
        LongStream.Builder fields =
                LongStream.builder().add(fingerprintBits).add(bits).add(LAYOUTS.indexOf(layout));
        for (ShardDescriptor shard : shards) {
            XorGeometry geometry = shard.geometry();
            fields.add(shard.size())
                    .add(geometry.startSegmentCount())
                    .add(geometry.segmentSlots())
                    .add(geometry.seed());
        }
        if (prefilterWords > 0) {
            fields.add(prefilterWords);
        }
        return new SummarySection(fields.build().toArray(), attributes);
    }
}
