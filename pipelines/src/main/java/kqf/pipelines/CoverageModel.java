package kqf.pipelines;

import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import kqf.core.Spectrum;
import kqf.pipelines.profile.Spectra;
import kqf.pipelines.profile.SpectrumAnalysis;

/**
 * The main figures of the model that {@link Profile} fits to the spectrum of shotgun reads, at its default ploidy.
 *
 * @param cutoff the count at the valley between the error k-mers and the genome; k-mers from it on are solid
 * @param peak the count at the tallest peak above the valley
 * @param genomeSize the haploid size in bases
 */
public record CoverageModel(long cutoff, long peak, long genomeSize) {
    /**
     * Fits a spectrum of canonical k-mers. There is no model, rather than a guess, for assemblies, amplicons,
     * metagenomes, low coverage and noisy long reads.
     */
    public static Optional<CoverageModel> of(Spectrum spectrum) {
        return createModel(SpectrumAnalysis.of(spectrum));
    }

    /** Fits the spectrum of a sample, scaled up if its k-mers are sampled. Stranded k-mers have no model. */
    public static Optional<CoverageModel> ofSample(Spectrum spectrum, Provenance provenance) {
        return createModel(analyzeSample(spectrum, provenance));
    }

    static SpectrumAnalysis analyzeSample(Spectrum spectrum, Provenance provenance) {
        return SpectrumAnalysis.of(
                Spectra.scaleFrequencies(spectrum, provenance.sampling().scaled()),
                provenance.shape().canonical(),
                SpectrumAnalysis.DEFAULT_PLOIDY,
                OptionalDouble.empty());
    }

    private static Optional<CoverageModel> createModel(SpectrumAnalysis analysis) {
        return analysis.fit()
                .flatMap(fit -> analysis.valley()
                        .map(valley -> new CoverageModel(valley.cutoff(), valley.peak(), fit.computeGenomeSize())));
    }

    /** Returns the cutoff alone. This is faster than {@link #of}, and a deep valley has a cutoff even without a fit. */
    public static OptionalLong findCutoff(Spectrum spectrum) {
        return SpectrumAnalysis.findValley(spectrum)
                .map(valley -> OptionalLong.of(valley.cutoff()))
                .orElse(OptionalLong.empty());
    }

    /** Returns the cutoff of {@code sample}, for a pipeline that has no safe default. */
    static long cutoffOf(Sample sample) {
        return findCutoff(sample.spectrum())
                .orElseThrow(() -> OptionException.of(
                        "{}: the spectrum has no clear valley between errors and genome, so there is no automatic"
                                + " cutoff. Pass {minCount} 1 to keep every k-mer (an assembly, low coverage, noisy"
                                + " reads), or a higher one chosen from the histogram",
                        sample.file()));
    }
}
