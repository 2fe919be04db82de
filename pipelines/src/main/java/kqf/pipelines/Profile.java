package kqf.pipelines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import kqf.core.Spectrum;
import kqf.io.source.DecompressedInput;
import kqf.io.source.LineScanner;
import kqf.kmer.shape.KmerShape;
import kqf.pipelines.input.InputValidator;
import kqf.pipelines.plot.Plot;
import kqf.pipelines.plot.ProfilePlot;
import kqf.pipelines.profile.GenomeFit;
import kqf.pipelines.profile.HistogramReader;
import kqf.pipelines.profile.Spectra;
import kqf.pipelines.profile.SpectrumAnalysis;
import kqf.pipelines.profile.Valley;
import kqf.pipelines.support.DisplayNames;
import kqf.pipelines.support.Preconditions;

/** Estimates a genome's size, heterozygosity and repeats from the spectrum of its reads, as GenomeScope does. */
public final class Profile extends Pipeline<Profile> {
    private static final int MAX_PLOIDY = 6;
    private static final int MAX_COVERAGE = 10_000;
    private static final int CHUNK_BYTES = 1 << 16;

    /** How every filter file starts. */
    private static final String FILTER_MAGIC = "\211KQF";

    /** A capped last row with a higher fraction of the genome's k-mer occurrences causes a warning. */
    private static final double MAX_CAPPED_FRACTION = 0.005;

    /**
     * The estimates for one genome.
     *
     * @param genomeSize the haploid size in bases
     * @param heterozygosity the fraction of bases at which the haplotypes are not all equal
     * @param repeatFraction the fraction of the genome whose k-mers occur at more than one locus
     * @param coverage the k-mer coverage of one haplotype
     * @param errorRate the reads' errors per base; NaN if the spectrum lacks the count 1
     * @param modelFit 1 minus the absolute residuals as a fraction of the distinct solid k-mers
     */
    public record Estimates(
            long genomeSize,
            double heterozygosity,
            double repeatFraction,
            double coverage,
            double errorRate,
            double modelFit) {}

    /** The profile of one sample. Immutable. */
    public static final class Result {
        private final ProfilePlot plot;

        private Result(ProfilePlot plot) {
            this.plot = plot;
        }

        /** Returns the name of the sample. */
        public String getSampleName() {
            return plot.sampleName();
        }

        /** Returns the k-mer length. */
        public int getK() {
            return plot.k();
        }

        /** Returns the lowest count of a solid k-mer, which a spectrum may have even without estimates. */
        public OptionalLong getMinCount() {
            return plot.analysis().valley().stream().mapToLong(Valley::cutoff).findAny();
        }

        /** Returns the estimates, unless the spectrum does not determine them. */
        public Optional<Estimates> getEstimates() {
            return plot.analysis()
                    .fit()
                    .map(fit -> new Estimates(
                            fit.computeGenomeSize(),
                            fit.computeHeterozygosity(getK()),
                            fit.computeRepeatFraction(),
                            fit.getMixture().getCoverage(),
                            fit.computeErrorRate(getK()),
                            fit.computeModelFit()));
        }

        /** Returns why there are no estimates; empty if there are. */
        public Optional<String> getFailureReason() {
            return plot.analysis().failureReason();
        }
    }

    private record Input(Provenance provenance, Spectrum spectrum) {}

    private int ploidy = SpectrumAnalysis.DEFAULT_PLOIDY;
    private OptionalDouble coverage = OptionalDouble.empty();
    private OptionalInt k = OptionalInt.empty();

    /** Creates a pipeline for diploid genomes, which also gives a haploid genome its size. */
    public Profile() {}

    /** Sets the number of haplotypes, from 1 to 6. */
    public Profile ploidy(int ploidy) {
        this.ploidy = (int) Preconditions.requireInRange("ploidy", ploidy, 1, MAX_PLOIDY);
        return this;
    }

    /** Sets the approximate k-mer coverage of one haplotype, which decides how the peaks are interpreted. */
    public Profile coverage(double coverage) {
        Preconditions.require(
                coverage >= 1 && coverage <= MAX_COVERAGE,
                "{coverage} must be from 1 to {}, not {}",
                MAX_COVERAGE,
                coverage);
        this.coverage = OptionalDouble.of(coverage);
        return this;
    }

    /** Sets the k-mer length, which histograms need. A {@link Sample} with another one is rejected. */
    public Profile k(int k) {
        this.k = OptionalInt.of((int) Preconditions.requireInRange("k", k, 1, KmerShape.MAX_K));
        return this;
    }

    /** Profiles each of {@code files}: a {@link Sample}, or a text histogram of kqf, KMC, Jellyfish or FastK. */
    public List<Result> run(List<Path> files) throws IOException {
        InputValidator.requireDistinctFiles(files);
        List<Input> inputs = new ArrayList<>();
        for (Path file : files) {
            inputs.add(readInput(file));
        }
        List<String> names = DisplayNames.replaceDuplicates(
                inputs.stream().map(input -> input.provenance.name()).toList(),
                files.stream().map(Path::toString).toList());
        List<Result> results = new ArrayList<>();
        for (int i = 0; i < inputs.size(); i++) {
            results.add(analyzeInput(names.get(i), inputs.get(i)));
        }
        return results;
    }

    /** Profiles a spectrum of canonical k-mers, whose length {@link #k} has set. */
    public Result run(String sampleName, Spectrum spectrum) {
        return analyzeInput(sampleName, createInput(sampleName, spectrum));
    }

    /** Returns SVG with a panel for each result: the spectrum, the model, its components and the estimates. */
    public static String renderSvg(List<Result> results) {
        return Plot.renderSvg(results.stream().map(result -> result.plot).toList());
    }

    private Input readInput(Path file) throws IOException {
        try (DecompressedInput input = DecompressedInput.open(file, CHUNK_BYTES)) {
            if (!LineScanner.startsWith(input.peek(FILTER_MAGIC.length()), FILTER_MAGIC)) {
                String name = String.valueOf(Path.of(input.name).getFileName())
                        .replaceFirst("(?i)(?<=.)(\\.(histo?|histogram|txt|tsv|csv|gz|bgz|zst|bz2|xz))+$", "");
                return createInput(name, new HistogramReader(input).readSpectrum());
            }
        }
        try (Sample sample = Sample.open(file)) {
            int sampleK = sample.shape().k();
            Preconditions.require(
                    k.orElse(sampleK) == sampleK, "{k} is {}, but {} has k = {}", k.orElse(sampleK), file, sampleK);
            return new Input(
                    sample.provenance(),
                    Spectra.scaleFrequencies(
                            sample.spectrum(), sample.sampling().scaled()));
        }
    }

    private Input createInput(String name, Spectrum spectrum) {
        Preconditions.require(k.isPresent(), "{k} is required for {}: a histogram does not record it", name);
        return new Input(Provenance.of(name, new KmerShape(k.getAsInt(), true)), spectrum);
    }

    private Result analyzeInput(String name, Input input) {
        KmerShape shape = input.provenance.shape();
        SpectrumAnalysis analysis = SpectrumAnalysis.of(input.spectrum, shape.canonical(), ploidy, coverage);
        analysis.failureReason().ifPresent(reason -> progress.reportWarning(name + ": no fit: " + reason));
        analysis.fit().ifPresent(fit -> reportUncertainties(name, input, fit));
        int scaled = input.provenance.sampling().scaled();
        if (scaled > 1) {
            progress.reportInfo(name + ": estimated from 1 in " + scaled + " k-mers");
        }
        return new Result(new ProfilePlot(name, shape.k(), scaled, analysis));
    }

    private void reportUncertainties(String name, Input input, GenomeFit fit) {
        fit.getAlternativeCoverage()
                .ifPresent(alternative -> progress.reportWarning(name + ": a haplotype coverage of "
                        + Math.round(alternative) + " explains the peaks almost as well as "
                        + Math.round(fit.getMixture().getCoverage()) + "; set the coverage to choose"));
        double cappedOccurrences = (double) Spectra.countCappedKmers(input.spectrum) * input.spectrum.maxCount();
        double genomeOccurrences = fit.computeGenomeSize() * fit.getMixture().getTotalCoverage();
        if (input.provenance.maxCount() < Long.MAX_VALUE) {
            progress.reportWarning(name + ": counts above " + input.provenance.maxCount()
                    + " were dropped, so the genome size is a lower bound");
        } else if (cappedOccurrences > MAX_CAPPED_FRACTION * genomeOccurrences) {
            progress.reportWarning(name + ": the counts are capped at " + input.spectrum.maxCount()
                    + ", so the genome size is a lower bound, unless the histogram is from Histex -G");
        }
    }
}
