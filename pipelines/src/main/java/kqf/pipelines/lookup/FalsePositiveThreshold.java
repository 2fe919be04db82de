package kqf.pipelines.lookup;

import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;

/** The number of hits that distinguishes a match from a filter's false positives. Not thread-safe. */
final class FalsePositiveThreshold {
    /** Half of 1 in 10,000, since either of two mates may match. */
    private static final double MAX_PROBABILITY = 0.5e-4;

    private final double falsePositiveRate;
    private final Int2IntOpenHashMap cachedThresholds = new Int2IntOpenHashMap();

    FalsePositiveThreshold(double falsePositiveRate) {
        this.falsePositiveRate = falsePositiveRate;
    }

    /** Returns the lowest number of hits that false positives are unlikely to reach in {@code kmerCount} k-mers. */
    int getThreshold(int kmerCount) {
        if (falsePositiveRate == 0) {
            return 1;
        }
        int threshold = cachedThresholds.get(kmerCount);
        if (threshold == 0) {
            threshold = falsePositiveRate >= 1 ? kmerCount + 1 : computeBinomialQuantile(kmerCount);
            cachedThresholds.put(kmerCount, threshold);
        }
        return threshold;
    }

    /** Sums the binomial distribution from 0. Each term follows from the last in logarithms, which cannot underflow. */
    private int computeBinomialQuantile(int trialCount) {
        double logOdds = Math.log(falsePositiveRate) - Math.log1p(-falsePositiveRate);
        double logTerm = trialCount * Math.log1p(-falsePositiveRate);
        double cumulativeProbability = 0;
        int hitCount = 0;
        for (; hitCount <= trialCount && 1 - cumulativeProbability >= MAX_PROBABILITY; hitCount++) {
            cumulativeProbability += Math.exp(logTerm);
            logTerm += logOdds + Math.log((double) (trialCount - hitCount) / (hitCount + 1));
        }
        return hitCount;
    }
}
