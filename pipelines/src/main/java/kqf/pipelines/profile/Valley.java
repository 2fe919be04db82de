package kqf.pipelines.profile;

import static kqf.pipelines.profile.Spectra.sumOccurrences;

import kqf.core.Spectrum;

/**
 * The minimum of a spectrum between the error k-mers and the genome's peaks. Finding it needs no fit.
 *
 * @param count the count at the minimum, or the lowest count if the spectrum has no error k-mers
 * @param cutoff the lowest count of a solid k-mer: {@code count}, or 1 if the spectrum has no error k-mers
 * @param peak the count at the tallest peak above the valley
 * @param isDeep whether errors and genome are so well separated that the cutoff needs no confirmation by a fit
 */
public record Valley(int count, int cutoff, int peak, boolean isDeep) {
    private static final int MIN_PEAK = 4;
    private static final int MAX_PEAK = 10_000;

    /** A rise ends the valley if it is this many standard deviations and reaches this fraction of the tallest peak. */
    private static final double MIN_RISE_SIGMAS = 4;

    private static final double MIN_RISE_HEIGHT = 0.005;

    private static final double DEEP_PEAK_TO_VALLEY_RATIO = 4;

    /** A deep valley is this many Poisson standard deviations below the peak, so few of its k-mers are dropped. */
    private static final double DEEP_DISTANCE_SIGMAS = 2;

    /** The limit for the fraction of the solid k-mers that are in a capped last row. */
    private static final double MAX_CAPPED_FRACTION = 0.3;

    /** The single-copy and duplicated k-mers have counts up to this multiple of the tallest peak. */
    private static final long PEAK_RANGE = 4;

    /** Even at an error rate of 10%, a k-mer is this many times as frequent as each of its substitutions. */
    private static final long MIN_TEMPLATE_TO_ERROR_RATIO = 27;

    /** Finds the valley of {@code spectrum}. */
    static Valley find(Spectrum spectrum) throws NoEstimateException {
        if (spectrum.maxCount() == 0) {
            throw new NoEstimateException("the spectrum is empty");
        }
        int lowest = (int) Math.min(spectrum.counts()[0], MAX_PEAK);
        double[] heights = smoothFrequencies(spectrum, lowest);
        int peak = findTallestPeak(heights, lowest);
        int count = findMinimumBeforeRise(heights, lowest, peak, Spectra.findScaleFactor(spectrum));
        if (count < 0 || peak < MIN_PEAK) {
            Spectra.requireUncapped(spectrum, sumOccurrences(spectrum, 1, Long.MAX_VALUE) / 2 / spectrum.maxCount());
            throw new NoEstimateException(
                    "the spectrum has no coverage peak, as in an assembly, a metagenome, or low-coverage or noisy reads");
        }
        boolean isDeep = peak - count >= DEEP_DISTANCE_SIGMAS * Math.sqrt(peak)
                && 2 * peak >= 3 * count
                && heights[peak] >= DEEP_PEAK_TO_VALLEY_RATIO * heights[count];
        Valley valley = new Valley(count, count == lowest ? 1 : count, refinePeak(spectrum, peak), isDeep);
        valley.requireGenomePeak(spectrum);
        return valley;
    }

    /** Returns the moving average of the frequencies, over a window that widens as peaks do. */
    private static double[] smoothFrequencies(Spectrum spectrum, int lowest) {
        long last = Spectra.findLastUncappedCount(spectrum);
        double[] heights = new double[Math.clamp(last, lowest, MAX_PEAK) + 1];
        for (int count = lowest; count < heights.length; count++) {
            long end = Math.min(last, count + computeRadius(count, lowest));
            int start = count - computeRadius(count, lowest);
            heights[count] = (double) spectrum.distinct(start, end) / (end - start + 1);
        }
        return heights;
    }

    private static int computeRadius(int count, int lowest) {
        return Math.min(count / 12, count - lowest);
    }

    /** Returns the count whose height most exceeds the minimum before it. */
    private static int findTallestPeak(double[] heights, int lowest) {
        int peak = lowest;
        double minHeight = heights[lowest];
        double maxRise = 0;
        for (int count = lowest; count < heights.length; count++) {
            minHeight = Math.min(minHeight, heights[count]);
            if (heights[count] - minHeight > maxRise) {
                maxRise = heights[count] - minHeight;
                peak = count;
            }
        }
        return peak;
    }

    /** Returns the nearby maximum under a window of constant width, since wider windows lower the heights. */
    private static int refinePeak(Spectrum spectrum, int peak) {
        int radius = peak / 12;
        int best = peak;
        for (int count = peak + 1; count <= peak + radius && count + radius < spectrum.maxCount(); count++) {
            if (spectrum.distinct(count - radius, count + radius) > spectrum.distinct(best - radius, best + radius)) {
                best = count;
            }
        }
        return best;
    }

    /** Returns the minimum before the first significant rise, which keeps a low heterozygous peak; or -1. */
    private static int findMinimumBeforeRise(double[] heights, int lowest, int peak, long scaleFactor) {
        int minimum = lowest;
        for (int count = lowest; count <= peak; count++) {
            double rise = heights[count] - heights[minimum];
            double variance = scaleFactor
                    * (heights[count] / (2 * computeRadius(count, lowest) + 1)
                            + heights[minimum] / (2 * computeRadius(minimum, lowest) + 1));
            if (rise < 0) {
                minimum = count;
            } else if (rise > MIN_RISE_SIGMAS * Math.sqrt(variance)
                    && heights[count] >= MIN_RISE_HEIGHT * heights[peak]) {
                return minimum;
            }
        }
        return -1;
    }

    private void requireGenomePeak(Spectrum spectrum) throws NoEstimateException {
        Spectra.requireUncapped(spectrum, MAX_CAPPED_FRACTION * spectrum.distinct(count, Long.MAX_VALUE));
        double errorSum = sumOccurrences(spectrum, 1, count - 1);
        double peakSum = sumOccurrences(spectrum, count, PEAK_RANGE * peak);
        if (errorSum > 2 * sumOccurrences(spectrum, count, Long.MAX_VALUE) || errorSum > 4 * peakSum) {
            throw new NoEstimateException("most k-mer occurrences are below the peak at count " + peak
                    + ", as in an assembly, a metagenome, or low-coverage or noisy reads");
        }
        // Even at MIN_PEAK, the mode of a Poisson distribution has only a fifth of its k-mers.
        long maxFrequency = 0;
        long lastCount = Math.min(peak + peak / 4, Spectra.findLastUncappedCount(spectrum));
        for (int other = Math.max(count, peak - peak / 4); other <= lastCount; other++) {
            maxFrequency = Math.max(maxFrequency, spectrum.frequency(other));
        }
        if (maxFrequency > spectrum.distinct(count, PEAK_RANGE * peak) / 3) {
            throw new NoEstimateException("the peak at count " + peak
                    + " is too narrow for sequencing coverage, as in a collection of assemblies or with capped counts");
        }
        if (isSubstitutionPeak(spectrum, errorSum, peakSum)) {
            throw new NoEstimateException("the peak at count " + peak
                    + " consists of the sequencing errors of a much deeper sequence, as in an amplicon");
        }
    }

    /**
     * Returns whether the peak consists of the 3k single substitutions of each k-mer of a deep template. Unlike a
     * genome's repeats, the template is far from the peak, and predicts the double substitutions below the valley.
     */
    private boolean isSubstitutionPeak(Spectrum spectrum, double errorSum, double peakSum) {
        long templateCount = MIN_TEMPLATE_TO_ERROR_RATIO * peak;
        double templateSum = sumOccurrences(spectrum, templateCount, Long.MAX_VALUE);
        double variantsPerKmer =
                (double) spectrum.distinct(count, PEAK_RANGE * peak) / spectrum.distinct(templateCount, Long.MAX_VALUE);
        double expectedErrorSum = peakSum * peakSum / (2 * templateSum);
        return templateSum > peakSum
                && sumOccurrences(spectrum, PEAK_RANGE * peak, templateCount) < templateSum / 10
                && variantsPerKmer > 25
                && variantsPerKmer < 800
                && errorSum < 3 * expectedErrorSum
                && (errorSum > expectedErrorSum / 3 || (spectrum.frequency(1) == 0 && errorSum > 0));
    }
}
