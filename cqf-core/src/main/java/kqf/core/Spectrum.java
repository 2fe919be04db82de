package kqf.core;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import kqf.core.support.CountHistogram;

/** The exact histogram of a filter's counts: how many fingerprints have each count. Immutable. */
public final class Spectrum {
    /** Pairs of a count and its frequency, ascending by count, without zero frequencies. */
    private final long[] pairs;

    /** Copies {@code pairs}: each count followed by its positive frequency, in ascending order of count. */
    public Spectrum(long[] pairs) {
        this.pairs = pairs.clone();
    }

    /**
     * Returns the spectrum of a histogram, in which frequencies of 0 are allowed.
     *
     * @throws IllegalArgumentException if a count is below 1 or a frequency is negative
     */
    public static Spectrum of(Map<Long, Long> frequencyByCount) {
        CountHistogram histogram = new CountHistogram();
        frequencyByCount.forEach((count, frequency) -> {
            if (count < 1 || frequency < 0) {
                throw new IllegalArgumentException("frequencyByCount must map counts of at least 1 to frequencies of"
                        + " at least 0, but maps " + count + " to " + frequency);
            }
            histogram.add(count, frequency);
        });
        return new Spectrum(histogram.toPairs());
    }

    /** Returns a copy of the pairs, in the form that the constructor takes. */
    public long[] pairs() {
        return pairs.clone();
    }

    /** Returns the spectrum of the union of disjoint sets of fingerprints. */
    public static Spectrum sum(List<Spectrum> spectra) {
        CountHistogram total = new CountHistogram();
        for (Spectrum spectrum : spectra) {
            for (int index = 0; index < spectrum.pairs.length; index += 2) {
                total.add(spectrum.pairs[index], spectrum.pairs[index + 1]);
            }
        }
        return new Spectrum(total.toPairs());
    }

    /** Returns the counts that occur, ascending. */
    public long[] counts() {
        long[] counts = new long[pairs.length / 2];
        Arrays.setAll(counts, i -> pairs[2 * i]);
        return counts;
    }

    /** Returns how many fingerprints have exactly this count. */
    public long frequency(long count) {
        int offset = findLowerBound(count);
        return offset < pairs.length && pairs[offset] == count ? pairs[offset + 1] : 0;
    }

    /** Returns the number of fingerprints. */
    public long distinct() {
        return distinct(1, Long.MAX_VALUE);
    }

    /** Returns the number of fingerprints whose count is within inclusive bounds. */
    public long distinct(long minCount, long maxCount) {
        long distinct = 0;
        for (int offset = findLowerBound(minCount); offset < pairs.length && pairs[offset] <= maxCount; offset += 2) {
            distinct += pairs[offset + 1];
        }
        return distinct;
    }

    /** Returns the sum of all counts, which may exceed a {@code long}. */
    public BigInteger total() {
        BigInteger total = BigInteger.ZERO;
        for (int offset = 0; offset < pairs.length; offset += 2) {
            total = total.add(BigInteger.valueOf(pairs[offset]).multiply(BigInteger.valueOf(pairs[offset + 1])));
        }
        return total;
    }

    /** Returns the largest count, or 0 if there is none. */
    public long maxCount() {
        return pairs.length == 0 ? 0 : pairs[pairs.length - 2];
    }

    private int findLowerBound(long count) {
        int low = 0;
        for (int high = pairs.length / 2; low < high; ) {
            int middle = (low + high) >>> 1;
            if (pairs[2 * middle] < count) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return 2 * low;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Spectrum that && Arrays.equals(pairs, that.pairs);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(pairs);
    }
}
