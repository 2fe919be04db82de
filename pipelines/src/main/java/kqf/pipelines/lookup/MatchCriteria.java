package kqf.pipelines.lookup;

/**
 * What a match requires.
 *
 * @param minHits the minimum number of distinct hits of a read
 * @param exceedsFalsePositives whether the hits must also be more than the filter's false positives explain
 * @param minFraction the minimum ratio of a read's hits to its k-mers
 * @param requiresBothMates whether a pair matches only if both mates do, rather than either
 */
public record MatchCriteria(
        long minHits, boolean exceedsFalsePositives, double minFraction, boolean requiresBothMates) {
    /** Returns whether {@code hitCount} of {@code kmerCount} suffice. More hits, or fewer misses, never turn it false. */
    boolean isMet(int hitCount, int kmerCount, FalsePositiveThreshold falsePositives) {
        return hitCount >= minHits
                && (double) hitCount / kmerCount >= minFraction
                && hitCount >= falsePositives.getThreshold(kmerCount);
    }

    /** Returns the number of hits that suffice among {@code kmerCount} k-mers, or one more. */
    int estimateRequiredHits(int kmerCount, FalsePositiveThreshold falsePositives) {
        int fractionHits = (int) (minFraction * kmerCount) + 1;
        return Math.clamp(minHits, Math.max(fractionHits, falsePositives.getThreshold(kmerCount)), Integer.MAX_VALUE);
    }
}
