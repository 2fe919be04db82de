package kqf.pipelines.query;

import kqf.core.support.CountHistogram;
import org.jspecify.annotations.Nullable;

/** The hits of one sample in a segment, or in consecutive segments of one record. Reusable. */
final class HitStatistics {
    private long hitCount;
    private long coveredBases;
    private long coveredStart;
    private long coveredEnd;
    private @Nullable CountHistogram counts;

    void reset() {
        if (counts != null && hitCount > 0) {
            counts.clear();
        }
        hitCount = 0;
        coveredBases = 0;
        coveredEnd = 0;
    }

    /** Adds {@code runLength} hits at consecutive offsets from {@code recordOffset}, after all earlier hits. */
    void addRun(long recordOffset, int runLength, int k) {
        if (hitCount == 0) {
            coveredStart = recordOffset;
        }
        long end = recordOffset + runLength + k - 1;
        hitCount += runLength;
        coveredBases += end - Math.max(recordOffset, coveredEnd);
        coveredEnd = end;
    }

    /** Adds the count of {@code runLength} hits, which must also be passed to {@link #addRun}. */
    void addCount(long count, long runLength) {
        if (counts == null) {
            counts = new CountHistogram();
        }
        counts.add(count, runLength);
    }

    /** Adds the hits of the record's next segment. */
    void appendSegment(HitStatistics next) {
        if (next.hitCount > 0) {
            hitCount += next.hitCount;
            coveredBases += next.coveredBases - Math.max(0, coveredEnd - next.coveredStart);
            coveredEnd = next.coveredEnd;
        }
        if (next.counts != null) {
            next.counts.forEach(this::addCount);
        }
    }

    long getHitCount() {
        return hitCount;
    }

    long getCoveredBases() {
        return coveredBases;
    }

    /** Returns the median of the added counts, or 0 if there are none. */
    double computeMedianCount() {
        return counts == null || hitCount == 0 ? 0 : counts.computeMedian();
    }
}
