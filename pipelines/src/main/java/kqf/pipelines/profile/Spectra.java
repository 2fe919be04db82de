package kqf.pipelines.profile;

import kqf.core.Spectrum;

/** Statistics of a spectrum. */
public final class Spectra {
    /** The last row is capped if it exceeds this many preceding rows together, and {@link #MIN_CAPPED_KMERS}. */
    private static final int CAP_WINDOW = 3;

    private static final int MIN_CAPPED_KMERS = 50;

    private Spectra() {}

    /** Returns the estimate of the whole spectrum from that of a sample of one in {@code scaled} k-mers. */
    public static Spectrum scaleFrequencies(Spectrum sampled, int scaled) {
        long[] pairs = sampled.pairs();
        for (int i = 1; i < pairs.length; i += 2) {
            pairs[i] = Math.multiplyExact(pairs[i], scaled);
        }
        return new Spectrum(pairs);
    }

    /** Returns the sum of the counts from {@code minCount} to {@code maxCount}, inclusive. */
    public static double sumOccurrences(Spectrum spectrum, long minCount, long maxCount) {
        long[] pairs = spectrum.pairs();
        double sum = 0;
        for (int i = 0; i < pairs.length && pairs[i] <= maxCount; i += 2) {
            sum += pairs[i] >= minCount ? (double) pairs[i] * pairs[i + 1] : 0;
        }
        return sum;
    }

    /** Returns the highest count with an exact frequency: counters accumulate all higher counts in the last row. */
    static long findLastUncappedCount(Spectrum spectrum) {
        long last = spectrum.maxCount();
        long precedingKmers = spectrum.distinct(last - CAP_WINDOW, last - 1);
        boolean isCapped = precedingKmers > 0 && spectrum.frequency(last) > Math.max(MIN_CAPPED_KMERS, precedingKmers);
        return isCapped ? last - 1 : last;
    }

    /** Returns the number of k-mers in the last row if it is capped, otherwise 0. */
    public static long countCappedKmers(Spectrum spectrum) {
        return findLastUncappedCount(spectrum) < spectrum.maxCount() ? spectrum.frequency(spectrum.maxCount()) : 0;
    }

    /** Rejects a spectrum with more than {@code maxKmerCount} k-mers in a capped last row. */
    static void requireUncapped(Spectrum spectrum, double maxKmerCount) throws NoEstimateException {
        if (countCappedKmers(spectrum) > maxKmerCount) {
            throw new NoEstimateException(
                    "the counts are capped at " + spectrum.maxCount() + ", which hides the peaks");
        }
    }

    /** Returns the frequencies' greatest common divisor: N if they were scaled up from a sample of 1 / N. */
    static long findScaleFactor(Spectrum spectrum) {
        long[] pairs = spectrum.pairs();
        long divisor = 0;
        for (int i = 1; i < pairs.length && divisor != 1; i += 2) {
            for (long remainder = pairs[i]; remainder != 0; ) {
                long next = divisor % remainder;
                divisor = remainder;
                remainder = next;
            }
        }
        return divisor;
    }
}
