package kqf.core.source;

import java.io.IOException;
import kqf.core.FingerprintSource;
import kqf.core.Resources;

/** Converts between the fingerprint width and the false-positive rate of a quotient filter. */
public final class FingerprintWidth {

    private FingerprintWidth() {}

    /** Returns the probability that an absent key collides with one of {@code distinct} fingerprints. */
    public static double computeFalsePositiveRate(long distinct, int fingerprintBits) {
        return Math.scalb((double) distinct, -fingerprintBits);
    }

    /** Returns the minimum width, at least 1, at which {@code distinct} fingerprints stay within a rate. */
    public static int computeRequiredBits(long distinct, double falsePositiveRate) {
        if (!(falsePositiveRate > 0 && falsePositiveRate < 1)) {
            throw new IllegalArgumentException("falsePositiveRate must be between 0 and 1, not " + falsePositiveRate);
        }
        int bits = 1;
        while (computeFalsePositiveRate(distinct, bits) > falsePositiveRate) {
            bits++;
        }
        return bits;
    }

    /**
     * Returns {@code source} truncated to the minimum width that stays within {@code falsePositiveRate}, or unchanged
     * if that width is its own or more than {@code maxWidth}. The width depends only on the entries.
     *
     * @param maxWidth the number of uniform bits in a head, at most 64
     */
    public static FingerprintSource truncateToRate(
            FingerprintSource source, int maxWidth, double falsePositiveRate, Resources resources) throws IOException {
        return Sources.truncate(
                source,
                selectWidth(
                        source.fingerprintBits(),
                        maxWidth,
                        SizeEstimator.createCounter(source, resources),
                        falsePositiveRate));
    }

    /** Returns the width that {@link #truncateToRate} selects for the entries of {@code counter}. */
    public static int selectWidth(
            int fingerprintBits, int maxWidth, SizeEstimator.EntryCounter counter, double falsePositiveRate)
            throws IOException {
        int bits = computeRequiredBits(SizeEstimator.estimateUpperBound(counter), falsePositiveRate);
        return bits < fingerprintBits && bits <= maxWidth ? bits : fingerprintBits;
    }
}
