package kqf.pipelines.plot;

import kqf.core.Spectrum;
import kqf.pipelines.profile.SpectrumAnalysis;
import kqf.pipelines.profile.Valley;

/**
 * The part of a spectrum that plots show: every peak, scaled to the tallest one. A spectrum without a valley has a
 * logarithmic scale.
 */
record SpectrumRange(int lastCount, Axis frequencyAxis) {
    private static final int MIN_LAST_COUNT = 10;
    private static final int LAST_COUNT_WITHOUT_VALLEY = 100;

    /** Without a fit, the range includes this fraction of the solid k-mers, up to a multiple of the tallest peak. */
    private static final double VISIBLE_FRACTION = 0.95;

    private static final int MAX_PEAK_MULTIPLE = 12;

    static SpectrumRange of(SpectrumAnalysis analysis) {
        Spectrum spectrum = analysis.spectrum();
        int lastCount = analysis.fit()
                .map(fit -> (int) (2.3 * fit.getMixture().getTotalCoverage()))
                .or(() -> analysis.valley().map(valley -> findLastCount(spectrum, valley)))
                .orElse(Math.clamp(spectrum.maxCount(), MIN_LAST_COUNT, LAST_COUNT_WITHOUT_VALLEY));
        long maxFrequency = 0;
        for (int count = analysis.valley().map(Valley::count).orElse(1); count <= lastCount; count++) {
            maxFrequency = Math.max(maxFrequency, spectrum.frequency(count));
        }
        return new SpectrumRange(
                lastCount,
                Axis.ofFrequencies((double) maxFrequency, analysis.valley().isEmpty()));
    }

    private static int findLastCount(Spectrum spectrum, Valley valley) {
        double minKmerCount = VISIBLE_FRACTION * spectrum.distinct(valley.count(), Long.MAX_VALUE);
        int lastCount = 3 * valley.peak();
        while (lastCount < MAX_PEAK_MULTIPLE * valley.peak()
                && spectrum.distinct(valley.count(), lastCount - valley.peak()) < minKmerCount) {
            lastCount += valley.peak();
        }
        return lastCount;
    }
}
