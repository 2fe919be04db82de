package kqf.pipelines.lookup;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import kqf.core.BulkLookup;
import kqf.pipelines.KmerFilter;
import kqf.pipelines.lookup.batch.LookupBudget;
import kqf.pipelines.lookup.batch.SegmentBatch;
import org.jspecify.annotations.Nullable;

/**
 * Decides which reads match one filter. A k-mer of the filter counts once per read, however often it occurs there, both
 * as a hit and among the read's k-mers.
 *
 * <p>Each round looks up the next range of every undecided read, in bulk. A read matches as soon as it would even if
 * its remaining k-mers all missed, and fails as soon as it would even if they all hit. So the sizes of the ranges affect
 * the speed, and never the result. While many reads match, ranges start just long enough to show a match; otherwise
 * they are just long enough to exclude one. Not thread-safe.
 */
public final class ReadMatcher implements PartitionJob.Classifier {
    /** The class of a read or pair that matches. */
    public static final int MATCHED = 0;

    /** The class of any other. */
    public static final int UNMATCHED = 1;

    private static final int UNDECIDED = -1;
    private static final int RANGE_GROWTH_FACTOR = 16;

    /** Leaving fewer positions than this to another range is not worth its overlap with this one. */
    private static final int MIN_DEFERRED_POSITIONS = 8;

    private static final int MIN_SET_CAPACITY = 16;

    /** Short first ranges repay their extra rounds once one read in this many matches. */
    private static final int READS_PER_MATCH = 6;

    private final MatchCriteria criteria;
    private final BatchScanner scanner;
    private final RangeScanner ranges;
    private final BulkLookup lookup;
    private final FalsePositiveThreshold falsePositives;
    private final int wordCount;
    private final int scaled;
    private long[] values = {};
    private boolean expectsMatches = true;

    /** The first read of each undecided pair or single read. */
    private final int[] pendingReads;

    private final int[] missCounts;

    /** The hits of each undecided read, possibly with duplicates. The first word of a fingerprint stands for it. */
    private final @Nullable LongArrayList[] earlierHits;

    private final LongArrayList rangeHits = new LongArrayList();
    private final HitSet distinctHits = new HitSet(MIN_SET_CAPACITY);

    /** Creates a matcher for {@code filters}, which must be one file. */
    public ReadMatcher(LookupFilters filters, MatchCriteria criteria, LookupBudget budget) {
        this.criteria = criteria;
        KmerFilter filter = filters.getFilter(0);
        scanner = new BatchScanner(filters.getSamples());
        ranges = new RangeScanner(scanner, filter.shape().k(), budget);
        lookup = filters.createPresenceLookup(0);
        falsePositives = new FalsePositiveThreshold(criteria.exceedsFalsePositives() ? filter.falsePositiveRate() : 0);
        wordCount = filter.shape().words();
        scaled = filter.sampling().scaled();
        pendingReads = new int[budget.getMaxSegmentCount()];
        missCounts = new int[pendingReads.length];
        earlierHits = new LongArrayList[pendingReads.length];
    }

    @Override
    public void classifyBatch(SegmentBatch batch, int[] classes) {
        int pendingCount = startBatch(batch, classes);
        for (boolean isFirstRound = true; pendingCount > 0; isFirstRound = false) {
            selectRanges(batch, classes, pendingCount, isFirstRound);
            int rangeCount = ranges.scanRound(batch);
            values = scanner.lookUpKmers(lookup, values);
            classifyRanges(batch, classes, rangeCount);
            pendingCount = retainUndecided(batch, classes, pendingCount);
        }
        Arrays.fill(earlierHits, 0, batch.getSegmentCount(), null);
        expectsMatches = markMatchedReads(batch, classes) * READS_PER_MATCH >= batch.getSegmentCount();
    }

    /** Makes every pair or single read pending, and returns their number. */
    private int startBatch(SegmentBatch batch, int[] classes) {
        ranges.startBatch(batch);
        Arrays.fill(missCounts, 0, batch.getSegmentCount(), 0);
        for (int read = 0; read < batch.getSegmentCount(); read++) {
            classes[read] = ranges.getRemainingCount(read) == 0 ? UNMATCHED : UNDECIDED;
        }
        int pendingCount = 0;
        for (int first = 0; first < batch.getSegmentCount(); first += batch.getMateCount(first)) {
            pendingReads[pendingCount++] = first;
        }
        return pendingCount;
    }

    private void selectRanges(SegmentBatch batch, int[] classes, int pendingCount, boolean isFirstRound) {
        boolean skipsSecondMate = isFirstRound && expectsMatches && !criteria.requiresBothMates();
        ranges.startRound();
        for (int pending = 0; pending < pendingCount; pending++) {
            int first = pendingReads[pending];
            int end = first + (skipsSecondMate ? 1 : batch.getMateCount(first));
            for (int read = first; read < end; read++) {
                if (classes[read] == UNDECIDED) {
                    ranges.addRange(batch, read, chooseRangeLength(read));
                }
            }
        }
    }

    private long chooseRangeLength(int read) {
        long scannedCount = ranges.getScannedCount(read);
        long remainingCount = ranges.getRemainingCount(read);
        int expectedKmers = (int) (scannedCount + remainingCount) / scaled;
        long requiredHits = criteria.estimateRequiredHits(expectedKmers, falsePositives);
        long length = scaled > 1 || requiredHits < MIN_DEFERRED_POSITIONS
                ? remainingCount
                : remainingCount - requiredHits + 1;
        if (expectsMatches) {
            // Two adjacent k-mers mostly hit together. More hits, or sampled ones, need a margin for misses.
            long matchingLength = scaled == 1 && requiredHits <= 2 ? requiredHits : 2 * (requiredHits + 1) * scaled;
            length = Math.min(length, Math.max(matchingLength, RANGE_GROWTH_FACTOR * scannedCount));
        }
        return Math.max(length, Math.max(1, scannedCount));
    }

    private void classifyRanges(SegmentBatch batch, int[] classes, int rangeCount) {
        for (int range = 0; range < rangeCount; range++) {
            classes[ranges.getRead(range)] = classifyRead(batch, range);
        }
    }

    /** Adds the lookups of a range to its read, and returns the read's own class. */
    private int classifyRead(SegmentBatch batch, int range) {
        int read = ranges.getRead(range);
        LongArrayList earlier = earlierHits[read];
        LongArrayList hits = earlier != null ? earlier : rangeHits;
        rangeHits.clear();
        missCounts[read] += ranges.getKmerCount(range) - appendHits(range, hits);
        int remainingCount = ranges.getRemainingCount(read);
        int maxMissCount = missCounts[read] + remainingCount;
        if (isMatch(hits.size(), maxMissCount) && hasDistinctMatch(hits, maxMissCount)) {
            return MATCHED;
        }
        // Whether a read has too few k-mers is reported, so that must be decided too.
        int kmerCount = batch.getKmerCounts()[read];
        if (!isMatch(hits.size() + remainingCount, missCounts[read])
                && (kmerCount >= criteria.minHits() || kmerCount + remainingCount < criteria.minHits())) {
            return UNMATCHED;
        }
        if (earlier == null && !hits.isEmpty()) {
            earlierHits[read] = new LongArrayList(hits);
        }
        return UNDECIDED;
    }

    private int appendHits(int range, LongArrayList hits) {
        long[] fingerprints = scanner.getFingerprints();
        int previousCount = hits.size();
        for (int kmer = scanner.getFirstKmer(range), end = scanner.getFirstKmer(range + 1); kmer < end; kmer++) {
            if (values[kmer] != 0) {
                hits.add(fingerprints[kmer * wordCount]);
            }
        }
        return hits.size() - previousCount;
    }

    /** Returns whether the distinct {@code hits} suffice. If they do not, it has removed the duplicates. */
    private boolean hasDistinctMatch(LongArrayList hits, int missCount) {
        int distinctCount = 0;
        boolean matches = false;
        for (int hit = 0; hit < hits.size() && !matches; hit++) {
            if (distinctHits.addHit(hits.getLong(hit))) {
                hits.set(distinctCount++, hits.getLong(hit));
                matches = isMatch(distinctCount, missCount);
            }
        }
        hits.size(distinctCount);
        distinctHits.clear();
        return matches;
    }

    private boolean isMatch(int hitCount, int missCount) {
        return criteria.isMet(hitCount, hitCount + missCount, falsePositives);
    }

    /** Gives both mates of each decided pair its class, and returns the number of pairs or single reads that remain. */
    private int retainUndecided(SegmentBatch batch, int[] classes, int pendingCount) {
        int retainedCount = 0;
        for (int pending = 0; pending < pendingCount; pending++) {
            int first = pendingReads[pending];
            int last = first + batch.getMateCount(first) - 1;
            int pairClass = combineMates(batch, classes, first, last);
            if (pairClass == UNDECIDED) {
                pendingReads[retainedCount++] = first;
            } else {
                classes[first] = pairClass;
                classes[last] = pairClass;
            }
        }
        return retainedCount;
    }

    private int combineMates(SegmentBatch batch, int[] classes, int first, int last) {
        if (!criteria.requiresBothMates() && (classes[first] == MATCHED || classes[last] == MATCHED)) {
            return MATCHED;
        }
        if (classes[first] == classes[last]) {
            return classes[first];
        }
        if (classes[first] != UNDECIDED && classes[last] != UNDECIDED) {
            return UNMATCHED;
        }
        boolean hasFailedMate =
                criteria.requiresBothMates() && (classes[first] == UNMATCHED || classes[last] == UNMATCHED);
        int undecidedMate = classes[first] == UNDECIDED ? first : last;
        return hasFailedMate && batch.getKmerCounts()[undecidedMate] >= criteria.minHits() ? UNMATCHED : UNDECIDED;
    }

    /** Exempts matched reads from the report of short ones, since a mate may be unscanned, and returns their number. */
    private static int markMatchedReads(SegmentBatch batch, int[] classes) {
        int[] kmerCounts = batch.getKmerCounts();
        int matchedCount = 0;
        for (int read = 0; read < batch.getSegmentCount(); read++) {
            if (classes[read] == MATCHED) {
                kmerCounts[read] = Integer.MAX_VALUE;
                matchedCount++;
            }
        }
        return matchedCount;
    }
}
