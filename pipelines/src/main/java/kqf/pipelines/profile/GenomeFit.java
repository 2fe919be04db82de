package kqf.pipelines.profile;

import static kqf.pipelines.profile.Spectra.sumOccurrences;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import kqf.core.Spectrum;

/**
 * The mixture that best explains a spectrum, and the estimates that follow from it. The fit depends only on the
 * spectrum; k only converts rates per k-mer to rates per base. Immutable.
 */
public final class GenomeFit {
    /** Fewer solid k-mers are an amplicon, or too small a sample of a genome. */
    private static final long MIN_SOLID_KMERS = 2000;

    /** Adjacent k-mers have similar counts, so a spectrum of fewer k-mers has shallow valleys by chance. */
    private static final long MIN_SOLID_KMERS_IF_SHALLOW = 20_000;

    /** The limit for the residuals among the modelled peaks, as a fraction of the distinct k-mers there. */
    private static final double MAX_RESIDUAL_FRACTION = 0.2;

    /** Repeats are most of many genomes, but never more than this fraction of their distinct k-mers. */
    private static final double MAX_UNMODELLED_FRACTION = 0.3;

    /** The limit for the homozygous peak's variance over its squared mean. Above it, the peaks merge. */
    private static final double MAX_RELATIVE_VARIANCE = 0.21;

    /** At a lower coverage of one haplotype, its own k-mers are indistinguishable from errors. */
    private static final double MIN_COVERAGE = 3.5;

    /** The limit for the genome's distinct k-mers below the valley, relative to those above it. */
    private static final double MAX_HIDDEN_FRACTION = 0.2;

    /** Every candidate models the counts up to this multiple of the tallest peak, so they are compared on those. */
    private static final double COMPARED_RANGE = 2.25;

    // The terms of a candidate's penalty, relative to that for heterozygosity.
    private static final double DUPLICATION_PENALTY = 7;
    private static final double OVERDISPERSION_PENALTY = 5;
    private static final double RESIDUAL_PENALTY = 25;

    /** A second candidate whose penalty is within this margin of the best one's is reported as an alternative. */
    private static final double AMBIGUITY_MARGIN = 0.5;

    private record Candidate(PeakMixture mixture, double penalty) {}

    private final Spectrum spectrum;
    private final Valley valley;
    private final PeakMixture mixture;
    private final OptionalDouble alternativeCoverage;

    /** The sum of the counts of the genome's k-mers, including those that the mixture predicts below the valley. */
    private final double genomeOccurrences;

    private GenomeFit(Spectrum spectrum, Valley valley, PeakMixture mixture, OptionalDouble alternativeCoverage) {
        this.spectrum = spectrum;
        this.valley = valley;
        this.mixture = mixture;
        this.alternativeCoverage = alternativeCoverage;
        double sum = sumOccurrences(spectrum, valley.count(), Long.MAX_VALUE);
        double[] frequencies = mixture.predictFrequencies(valley.count() - 1);
        for (int count = 1; count < frequencies.length; count++) {
            sum += count * frequencies[count];
        }
        genomeOccurrences = sum;
    }

    /**
     * Fits a genome to {@code spectrum}.
     *
     * @param initialCoverage the approximate coverage of one haplotype; if empty, the tallest peak is tried as each
     *     multiple of the coverage from 1 to {@code ploidy}
     */
    static GenomeFit fit(Spectrum spectrum, Valley valley, int ploidy, OptionalDouble initialCoverage)
            throws NoEstimateException {
        long sampledKmerCount = spectrum.distinct(valley.count(), Long.MAX_VALUE) / Spectra.findScaleFactor(spectrum);
        if (sampledKmerCount < MIN_SOLID_KMERS) {
            throw new NoEstimateException("there are fewer than " + MIN_SOLID_KMERS
                    + " solid k-mers, as in an amplicon or a sparsely sampled filter");
        }
        if (!valley.isDeep() && sampledKmerCount < MIN_SOLID_KMERS_IF_SHALLOW) {
            throw new NoEstimateException("the valley is shallow enough to be noise, as in low-coverage reads");
        }
        CountBins bins = new CountBins(spectrum, valley, COMPARED_RANGE * valley.peak());
        List<Candidate> candidates = new ArrayList<>();
        for (int multiple = initialCoverage.isPresent() ? ploidy : 1; multiple <= ploidy; multiple++) {
            new MixtureFitter(spectrum, valley, ploidy, initialCoverage.orElse((valley.peak() + 0.5) / multiple))
                    .fitMixture()
                    .filter(mixture -> explainsPeaks(mixture, spectrum, valley))
                    .ifPresent(mixture -> candidates.add(
                            new Candidate(mixture, computePenalty(mixture, bins.computeResidualFraction(mixture)))));
        }
        if (candidates.isEmpty()) {
            throw new NoEstimateException("the peaks are not those of one genome of ploidy " + ploidy
                    + ", as in a metagenome or at another ploidy");
        }
        candidates.sort(Comparator.comparingDouble(Candidate::penalty));
        GenomeFit fit =
                new GenomeFit(spectrum, valley, candidates.getFirst().mixture, findAlternativeCoverage(candidates));
        fit.requireReliable();
        return fit;
    }

    private static boolean explainsPeaks(PeakMixture mixture, Spectrum spectrum, Valley valley) {
        CountBins bins = new CountBins(spectrum, valley, COMPARED_RANGE * mixture.getTotalCoverage());
        long solidKmerCount = spectrum.distinct(valley.count(), Long.MAX_VALUE);
        return bins.computeResidualFraction(mixture) <= MAX_RESIDUAL_FRACTION
                && bins.sumObservedKmers() >= (1 - MAX_UNMODELLED_FRACTION) * solidKmerCount;
    }

    /**
     * Returns the implausibility of a candidate. Residuals alone cannot decide: peaks at c and 2c are fitted equally
     * well by a heterozygous diploid, and by a homozygous one of twice the size with duplications.
     */
    private static double computePenalty(PeakMixture mixture, double residualFraction) {
        return -Math.log(mixture.getHomozygousFraction()) / Math.pow(Math.max(1, mixture.getPloidy() - 1), 0.25)
                + DUPLICATION_PENALTY * mixture.getDuplicatedFraction()
                + OVERDISPERSION_PENALTY * mixture.getOverdispersion() / mixture.getTotalCoverage()
                + RESIDUAL_PENALTY * residualFraction;
    }

    private static OptionalDouble findAlternativeCoverage(List<Candidate> sortedCandidates) {
        Candidate best = sortedCandidates.getFirst();
        for (Candidate other : sortedCandidates) {
            double ratio = other.mixture.getCoverage() / best.mixture.getCoverage();
            if (other.penalty < best.penalty + AMBIGUITY_MARGIN && Math.abs(Math.log(ratio)) > 0.15) {
                return OptionalDouble.of(other.mixture.getCoverage());
            }
        }
        return OptionalDouble.empty();
    }

    private void requireReliable() throws NoEstimateException {
        double[] hiddenFrequencies = mixture.predictFrequencies(valley.count() - 1);
        double hiddenKmers = Arrays.stream(hiddenFrequencies).skip(1).sum();
        if (mixture.getCoverage() < MIN_COVERAGE
                || hiddenKmers > MAX_HIDDEN_FRACTION * spectrum.distinct(valley.count(), Long.MAX_VALUE)
                || 1 + mixture.getOverdispersion() > MAX_RELATIVE_VARIANCE * mixture.getTotalCoverage()) {
            throw new NoEstimateException(
                    "the coverage is too low to separate the peaks, or as uneven as in a metagenome");
        }
    }

    /** Returns the fitted mixture. */
    public PeakMixture getMixture() {
        return mixture;
    }

    /** Returns the coverage of another interpretation of the peaks, if one is almost as plausible. */
    public OptionalDouble getAlternativeCoverage() {
        return alternativeCoverage;
    }

    /** Returns the haploid size in bases, with every copy of each repeat. */
    public long computeGenomeSize() {
        return Math.round(genomeOccurrences / mixture.getTotalCoverage());
    }

    /** Returns the fraction of bases at which the haplotypes are not all equal. */
    public double computeHeterozygosity(int k) {
        return 1 - Math.pow(mixture.getHomozygousFraction(), 1.0 / k);
    }

    /** Returns the fraction of the genome whose k-mers occur at more than one locus. */
    public double computeRepeatFraction() {
        return Math.max(0, 1 - mixture.getUniqueLength() / computeGenomeSize());
    }

    /** Returns the reads' errors per base; NaN if the k-mers of count 1, which are most of the errors, are missing. */
    public double computeErrorRate(int k) {
        double correctFraction = Math.min(1, genomeOccurrences / sumOccurrences(spectrum, 1, Long.MAX_VALUE));
        return spectrum.frequency(1) == 0 ? Double.NaN : 1 - Math.pow(correctFraction, 1.0 / k);
    }

    /** Returns 1 minus the absolute residuals as a fraction of the distinct solid k-mers. */
    public double computeModelFit() {
        CountBins bins = new CountBins(spectrum, valley, 3 * mixture.getTotalCoverage());
        double explainedKmers = bins.sumObservedKmers() * (1 - bins.computeResidualFraction(mixture));
        return explainedKmers / spectrum.distinct(valley.count(), Long.MAX_VALUE);
    }
}
