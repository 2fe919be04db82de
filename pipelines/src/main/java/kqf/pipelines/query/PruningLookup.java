package kqf.pipelines.query;

import java.util.Arrays;
import kqf.core.BulkLookup;
import kqf.pipelines.lookup.BatchScanner;
import kqf.pipelines.lookup.batch.SegmentBatch;

/**
 * Looks up the k-mers of a batch in each filter, except those of records that cannot meet a {@link HitThreshold}.
 *
 * <p>A record of n k-mers that needs h hits allows n - h misses. A first pass looks up a prefix of slightly more k-mers
 * than that, and a second pass the rest of each record whose prefix has no more misses. Two passes cost more than one,
 * so a filter that contained most k-mers of the previous batch gets one. Reusable; not thread-safe.
 */
final class PruningLookup {
    /** The prefix is longer by the record's k-mers over this, so that a few chance hits do not prevent pruning. */
    private static final int SLACK_DIVISOR = 16;

    /** The interval between the values from which the fraction of hits is estimated. */
    private static final int ESTIMATE_STRIDE = 37;

    private final HitThreshold threshold;
    private final BatchScanner scanner;
    private final int wordCount;

    // For each filter.
    private final BulkLookup[] lookups;
    private final long[][] values;
    private final boolean[] hadMostlyHits;

    // For each segment: the k-mers of the next pass.
    private int[] rangeStarts = {};
    private int[] rangeEnds = {};

    private long[] passFingerprints = {};
    private long[] passValues = {};

    PruningLookup(QueryFilters filters, HitThreshold threshold, BatchScanner scanner) {
        this.threshold = threshold;
        this.scanner = scanner;
        wordCount = filters.getShape().words();
        lookups = new BulkLookup[filters.getFilterCount()];
        Arrays.setAll(lookups, filterIndex -> filters.getFilter(filterIndex).createLookup());
        values = new long[lookups.length][0];
        hadMostlyHits = new boolean[lookups.length];
    }

    /** Returns a filter's value for each k-mer of the last batch; 0 for a k-mer that was skipped. */
    long[] getValues(int filterIndex) {
        return values[filterIndex];
    }

    /** Looks up the batch that the scanner has scanned. */
    void lookUpBatch(SegmentBatch batch) {
        int kmerCount = scanner.getKmerCount();
        for (int filterIndex = 0; filterIndex < lookups.length; filterIndex++) {
            values[filterIndex] = ensureCapacity(values[filterIndex], kmerCount);
            if (threshold.isActive()
                    && !hadMostlyHits[filterIndex]
                    && selectPrefixes(batch, filterIndex) < kmerCount - kmerCount / 4) {
                lookUpRanges(batch.getSegmentCount(), filterIndex);
                selectSuffixes(batch, filterIndex);
                lookUpRanges(batch.getSegmentCount(), filterIndex);
            } else {
                lookups[filterIndex].lookUp(scanner.getFingerprints(), kmerCount, values[filterIndex]);
            }
            long estimatedHitCount =
                    (long) countHits(values[filterIndex], 0, kmerCount, ESTIMATE_STRIDE) * ESTIMATE_STRIDE;
            hadMostlyHits[filterIndex] = estimatedHitCount > kmerCount / 2;
        }
    }

    /** Returns the number of selected k-mers. A segment of a longer record is selected whole. */
    private int selectPrefixes(SegmentBatch batch, int filterIndex) {
        if (rangeStarts.length < batch.getSegmentCount()) {
            rangeStarts = new int[2 * batch.getSegmentCount()];
            rangeEnds = new int[rangeStarts.length];
        }
        int selectedCount = 0;
        for (int segment = 0; segment < batch.getSegmentCount(); segment++) {
            // A prefilter lists fewer k-mers than the segment has.
            int listedCount = scanner.getFirstKmer(segment + 1) - scanner.getFirstKmer(segment);
            int prefixLength = listedCount;
            if (batch.startsRecord(segment) && batch.endsRecord(segment)) {
                long maxMissCount = listedCount - threshold.computeMinHits(filterIndex, batch.getKmerCounts()[segment]);
                prefixLength = Math.clamp(maxMissCount + 1 + listedCount / SLACK_DIVISOR, 0, listedCount);
            }
            rangeStarts[segment] = scanner.getFirstKmer(segment);
            rangeEnds[segment] = rangeStarts[segment] + prefixLength;
            selectedCount += prefixLength;
        }
        return selectedCount;
    }

    private void selectSuffixes(SegmentBatch batch, int filterIndex) {
        for (int segment = 0; segment < batch.getSegmentCount(); segment++) {
            int start = rangeStarts[segment];
            int prefixEnd = rangeEnds[segment];
            int end = scanner.getFirstKmer(segment + 1);
            // A hit in any sample of an index counts, so this bounds the hits of each.
            int maxHitCount = countHits(values[filterIndex], start, prefixEnd, 1) + end - prefixEnd;
            rangeStarts[segment] = prefixEnd;
            if (maxHitCount >= threshold.computeMinHits(filterIndex, batch.getKmerCounts()[segment])) {
                rangeEnds[segment] = end;
            } else {
                Arrays.fill(values[filterIndex], prefixEnd, end, 0);
            }
        }
    }

    private void lookUpRanges(int segmentCount, int filterIndex) {
        passFingerprints = ensureCapacity(passFingerprints, scanner.getKmerCount() * wordCount);
        passValues = ensureCapacity(passValues, scanner.getKmerCount());
        int passCount = 0;
        for (int segment = 0; segment < segmentCount; segment++) {
            int rangeLength = rangeEnds[segment] - rangeStarts[segment];
            System.arraycopy(
                    scanner.getFingerprints(),
                    rangeStarts[segment] * wordCount,
                    passFingerprints,
                    passCount * wordCount,
                    rangeLength * wordCount);
            passCount += rangeLength;
        }
        lookups[filterIndex].lookUp(passFingerprints, passCount, passValues);
        for (int segment = 0, offset = 0; segment < segmentCount; segment++) {
            int rangeLength = rangeEnds[segment] - rangeStarts[segment];
            System.arraycopy(passValues, offset, values[filterIndex], rangeStarts[segment], rangeLength);
            offset += rangeLength;
        }
    }

    private static int countHits(long[] values, int from, int to, int stride) {
        int hitCount = 0;
        for (int kmer = from; kmer < to; kmer += stride) {
            hitCount += (int) (-values[kmer] >>> 63);
        }
        return hitCount;
    }

    private static long[] ensureCapacity(long[] array, int length) {
        return array.length < length ? new long[length + length / 16] : array;
    }
}
