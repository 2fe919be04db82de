package kqf.pipelines.lookup;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import kqf.io.format.ReadRole;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.lookup.batch.RecordNames;
import kqf.pipelines.lookup.batch.SegmentBatch;

/** Counts the records that have too few k-mers, for one warning of bounded length. Batches must come in order. */
final class ShortRecordCounter {
    private static final int MAX_LISTED_NAMES = 5;
    private static final int MAX_NAME_LENGTH = 100;

    private final long minKmerCount;
    private final List<String> names = new ArrayList<>();
    private long shortRecordCount;
    private long kmerCount;

    ShortRecordCounter(long minKmerCount) {
        this.minKmerCount = minKmerCount;
    }

    void addBatch(SegmentBatch batch) {
        int[] kmerCounts = batch.getKmerCounts();
        for (int segment = 0; segment < batch.getSegmentCount(); segment++) {
            kmerCount = (batch.startsRecord(segment) ? 0 : kmerCount) + kmerCounts[segment];
            if (kmerCount < minKmerCount
                    && batch.endsRecord(segment)
                    && batch.getRole(segment) != ReadRole.DETACHED
                    && shortRecordCount++ < MAX_LISTED_NAMES) {
                String name = RecordNames.decodeName(batch.copyName(segment));
                names.add(name.length() > MAX_NAME_LENGTH ? name.substring(0, MAX_NAME_LENGTH) + "..." : name);
            }
        }
    }

    /** Returns the warning for an input of {@code recordCount} records, if any of them is too short. */
    Optional<String> formatWarning(long recordCount, int k, Sampling sampling) {
        if (shortRecordCount == 0) {
            return Optional.empty();
        }
        return Optional.of(shortRecordCount + " of " + recordCount
                + " sequences are too short or too ambiguous to match, with "
                + (minKmerCount == 1 ? "no " + k + "-mer" : "fewer than " + minKmerCount + " " + k + "-mers")
                + (sampling.isSampled() ? " among the 1 in " + sampling.scaled() + " that are sampled: " : ": ")
                + String.join(", ", names) + (shortRecordCount > names.size() ? ", ..." : ""));
    }
}
