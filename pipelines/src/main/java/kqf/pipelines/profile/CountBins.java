package kqf.pipelines.profile;

import kqf.core.Spectrum;

/** A spectrum from its valley up, in bins of equal width. Binning bounds both the noise and the size of a fit. */
final class CountBins {
    /** The approximate number of bins from 0 to the tallest peak, unless counts are fewer. */
    private static final int BINS_TO_PEAK = 16;

    private final int firstCount;
    private final int binWidth;
    private final double[] observedKmers;

    /** Creates the bins up to {@code maxCount}, without a capped last row. */
    CountBins(Spectrum spectrum, Valley valley, double maxCount) {
        firstCount = valley.count();
        binWidth = Math.max(1, valley.peak() / BINS_TO_PEAK);
        long lastUncapped = Spectra.findLastUncappedCount(spectrum);
        double lastCount = lastUncapped < spectrum.maxCount() ? Math.min(maxCount, (double) lastUncapped) : maxCount;
        observedKmers = new double[Math.max(0, (int) (lastCount - firstCount + 1) / binWidth)];
        for (int bin = 0; bin < observedKmers.length; bin++) {
            observedKmers[bin] = (double) spectrum.distinct(getFirstCount(bin), getFirstCount(bin + 1) - 1);
        }
    }

    int getBinCount() {
        return observedKmers.length;
    }

    /** Returns the lowest count of a bin; for {@link #getBinCount}, the count after the last bin. */
    int getFirstCount(int bin) {
        return firstCount + bin * binWidth;
    }

    int getLastCount() {
        return getFirstCount(getBinCount()) - 1;
    }

    double getObservedKmers(int bin) {
        return observedKmers[bin];
    }

    /** Returns the sums per bin of {@code frequencies}, which is indexed by count up to {@link #getLastCount}. */
    double[] sumFrequencies(double[] frequencies) {
        double[] kmers = new double[getBinCount()];
        for (int count = firstCount; count < frequencies.length; count++) {
            kmers[(count - firstCount) / binWidth] += frequencies[count];
        }
        return kmers;
    }

    double sumObservedKmers() {
        double sum = 0;
        for (double kmers : observedKmers) {
            sum += kmers;
        }
        return sum;
    }

    /** Returns the sum of the bins' absolute residuals, as a fraction of their distinct k-mers. */
    double computeResidualFraction(PeakMixture mixture) {
        double[] predictedKmers = sumFrequencies(mixture.predictFrequencies(getLastCount()));
        double sum = 0;
        for (int bin = 0; bin < predictedKmers.length; bin++) {
            sum += Math.abs(observedKmers[bin] - predictedKmers[bin]);
        }
        return sum / sumObservedKmers();
    }
}
