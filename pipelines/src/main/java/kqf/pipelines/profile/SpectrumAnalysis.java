package kqf.pipelines.profile;

import java.util.Optional;
import java.util.OptionalDouble;
import kqf.core.Spectrum;

/**
 * All that a spectrum determines. Every cutoff and genome size of the product comes from here.
 *
 * @param valley the valley, if it is deep or a fit confirms it
 * @param fit the genome, if the spectrum determines one
 * @param failureReason why there is no fit; empty if there is one
 */
public record SpectrumAnalysis(
        Spectrum spectrum, Optional<Valley> valley, Optional<GenomeFit> fit, Optional<String> failureReason) {
    /** The ploidy that is assumed unless one is given. It also fits a haploid genome. */
    public static final int DEFAULT_PLOIDY = 2;

    /** Analyzes a spectrum of canonical k-mers at the default ploidy. */
    public static SpectrumAnalysis of(Spectrum spectrum) {
        return of(spectrum, true, DEFAULT_PLOIDY, OptionalDouble.empty());
    }

    /** Analyzes {@code spectrum}. If {@code initialCoverage} is present, only that peak is tried as one haplotype's. */
    public static SpectrumAnalysis of(
            Spectrum spectrum, boolean isCanonical, int ploidy, OptionalDouble initialCoverage) {
        try {
            if (!isCanonical) {
                throw new NoEstimateException("the k-mers are stranded, so each strand would count as a genome");
            }
            Valley valley = Valley.find(spectrum);
            GenomeFit fit = GenomeFit.fit(spectrum, valley, ploidy, initialCoverage);
            return new SpectrumAnalysis(spectrum, Optional.of(valley), Optional.of(fit), Optional.empty());
        } catch (NoEstimateException e) {
            return new SpectrumAnalysis(spectrum, findValley(spectrum), Optional.empty(), Optional.of(e.getReason()));
        }
    }

    /** Returns the valley at which it is safe to cut. Only a shallow one needs a fit. */
    public static Optional<Valley> findValley(Spectrum spectrum) {
        try {
            Valley valley = Valley.find(spectrum);
            if (!valley.isDeep()) {
                GenomeFit.fit(spectrum, valley, DEFAULT_PLOIDY, OptionalDouble.empty());
            }
            return Optional.of(valley);
        } catch (NoEstimateException _) {
            return Optional.empty();
        }
    }
}
