package kqf.pipelines.query;

/**
 * Converts between the fraction of hits and sequence identity. With independent substitutions a k-mer is conserved with
 * probability identity<sup>k</sup>, and any other is a hit at the false-positive rate.
 */
final class IdentityModel {
    private IdentityModel() {}

    /** Returns 0 if false positives explain {@code fraction}, and NaN if it is NaN. */
    static double computeIdentity(double fraction, double falsePositiveRate, int k) {
        return fraction <= falsePositiveRate
                ? 0
                : Math.pow((fraction - falsePositiveRate) / (1 - falsePositiveRate), 1.0 / k);
    }

    /** Returns the smallest fraction that has {@code identity}. */
    static double computeFraction(double identity, double falsePositiveRate, int k) {
        double fraction = falsePositiveRate + (1 - falsePositiveRate) * Math.pow(identity, k);
        return identity == 0 ? 0 : Math.min(1, Math.max(fraction, Math.nextUp(falsePositiveRate)));
    }
}
