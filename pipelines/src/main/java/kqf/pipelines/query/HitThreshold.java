package kqf.pipelines.query;

import java.util.Arrays;

/** The number of hits that a row needs in order to be reported. Immutable. */
public final class HitThreshold {
    /** For each filter, since the fraction that an identity requires depends on the false-positive rate. */
    private final double[] minFractions;

    /** Requires both {@code minFraction} and {@code minIdentity}; 0 requires nothing. */
    public HitThreshold(QueryFilters filters, double minFraction, double minIdentity) {
        minFractions = new double[filters.getFilterCount()];
        Arrays.setAll(minFractions, filterIndex -> {
            double rate = filters.getFalsePositiveRate(filters.getFirstSample(filterIndex));
            return Math.max(
                    minFraction,
                    IdentityModel.computeFraction(
                            minIdentity, rate, filters.getShape().k()));
        });
    }

    /** Returns whether any row can be omitted. */
    boolean isActive() {
        return minFractions[0] > 0;
    }

    /** Returns the fewest hits among {@code kmerCount} k-mers that meet the threshold; at least 1 if it is active. */
    long computeMinHits(int filterIndex, long kmerCount) {
        double minFraction = minFractions[filterIndex];
        if (minFraction == 0) {
            return 0;
        }
        // The product is rounded, so the quotient that the table shows decides.
        long hitCount = Math.max(1, (long) (minFraction * (double) kmerCount));
        return (double) hitCount / kmerCount >= minFraction ? hitCount : hitCount + 1;
    }
}
