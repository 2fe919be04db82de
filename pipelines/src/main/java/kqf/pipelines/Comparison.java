package kqf.pipelines;

import java.util.List;

/**
 * The shared k-mers of each pair of samples. Sample indexes start at 0; a ratio with denominator 0 is NaN. If {@link
 * #scaled} is above 1, all figures are estimates, and the numbers of k-mers are multiplied by it.
 */
public final class Comparison {
    private final List<String> sampleNames;
    private final int k;
    private final int scaled;
    private final long[] minCounts;
    private final long[][] sharedCounts;

    Comparison(List<String> sampleNames, int k, int scaled, long[] minCounts, long[][] sharedCounts) {
        this.sampleNames = List.copyOf(sampleNames);
        this.k = k;
        this.scaled = scaled;
        this.minCounts = minCounts;
        this.sharedCounts = sharedCounts;
    }

    /** Returns the samples' names; paths replace duplicate names. */
    public List<String> samples() {
        return sampleNames;
    }

    /** Returns N if one in N k-mers was compared; 1 if the figures are exact. */
    public int scaled() {
        return scaled;
    }

    /** Returns the minimum count that was applied to a sample, by the comparison or before it. */
    public long minCount(int sample) {
        return minCounts[sample];
    }

    /** Returns the number of k-mers in a sample that reach its {@link #minCount}. */
    public long distinct(int sample) {
        return shared(sample, sample);
    }

    /** Returns the number of k-mers in both samples. */
    public long shared(int a, int b) {
        return sharedCounts[Math.max(a, b)][Math.min(a, b)] * scaled;
    }

    /** Returns the Jaccard index: the size of the intersection divided by that of the union. */
    public double jaccard(int a, int b) {
        return (double) shared(a, b) / (distinct(a) + distinct(b) - shared(a, b));
    }

    /** Returns the fraction of the k-mers of {@code a} that {@code b} contains. */
    public double containment(int a, int b) {
        return (double) shared(a, b) / distinct(a);
    }

    /** Returns -ln(2J / (1 + J)) / k for the Jaccard index J, at most 1. */
    public double mashDistance(int a, int b) {
        double jaccard = jaccard(a, b);
        return Math.min(1, Math.log((1 + jaccard) / (2 * jaccard)) / k);
    }
}
