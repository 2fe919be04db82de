package kqf.pipelines.profile;

import java.util.Arrays;

/**
 * The spectrum of a genome of ploidy p: 2p negative binomial peaks, whose means are the multiples of one haplotype's
 * coverage, and whose variance is {@code 1 + overdispersion} times their mean. Immutable.
 *
 * <p>For a diploid this is the model of GenomeScope (Vurture et al. 2017). For polyploids, GenomeScope 2
 * (Ranallo-Benavidez et al. 2020) chooses among topologies of haplotypes. Here the probability π(j) that a haplotype's
 * k-mer is in exactly j haplotypes is free instead, which covers all topologies:
 *
 * <ul>
 *   <li>A single-copy locus contributes p·π(j) / j distinct k-mers to peak j.
 *   <li>The two copies of a duplicated locus vary independently. They have one k-mer in common, whose peak is the sum
 *       of two draws from π; their other k-mers contribute as those of single-copy loci do.
 * </ul>
 */
public final class PeakMixture {
    /** A peak's tail ends at this fraction of its mode's probability. */
    private static final double TAIL_PROBABILITY = 1e-7;

    private final double coverage;
    private final double overdispersion;
    private final double locusCount;
    private final double duplicatedFraction;

    /** π(j), at index j - 1. */
    private final double[] multiplicities;

    PeakMixture(
            double coverage,
            double overdispersion,
            double locusCount,
            double duplicatedFraction,
            double[] multiplicities) {
        this.coverage = coverage;
        this.overdispersion = overdispersion;
        this.locusCount = locusCount;
        this.duplicatedFraction = duplicatedFraction;
        this.multiplicities = multiplicities;
    }

    /** Returns the number of haplotypes. */
    public int getPloidy() {
        return multiplicities.length;
    }

    /** Returns the mean count of a k-mer that occurs once in one haplotype. */
    public double getCoverage() {
        return coverage;
    }

    /** Returns the mean count of a single-copy k-mer that is in all haplotypes. */
    public double getTotalCoverage() {
        return getPloidy() * coverage;
    }

    double getOverdispersion() {
        return overdispersion;
    }

    double getDuplicatedFraction() {
        return duplicatedFraction;
    }

    /** Returns the probability that all haplotypes have the same k-mer at a locus. */
    double getHomozygousFraction() {
        return multiplicities[getPloidy() - 1];
    }

    /** Returns the number of single-copy loci. */
    double getUniqueLength() {
        return locusCount * (1 - duplicatedFraction);
    }

    /** Returns the expected frequency of each count from 0 to {@code lastCount}, over all peaks. */
    public double[] predictFrequencies(int lastCount) {
        return predictFrequencies(1, 2 * getPloidy(), lastCount);
    }

    /** Returns the expected frequencies in the peaks {@code firstPeak} to {@code lastPeak}, inclusive and from 1. */
    public double[] predictFrequencies(int firstPeak, int lastPeak, int lastCount) {
        double[] weights = computeWeights();
        double[] frequencies = new double[lastCount + 1];
        double[] terms = new double[lastCount + 1];
        for (int peak = firstPeak; peak <= lastPeak; peak++) {
            double factor = locusCount * weights[peak] / fillNegativeBinomial(peak * coverage, terms);
            for (int count = 0; count <= lastCount; count++) {
                frequencies[count] += factor * terms[count];
            }
        }
        return frequencies;
    }

    /** Returns the distinct k-mers per locus in each peak, from index 1. */
    private double[] computeWeights() {
        int ploidy = getPloidy();
        double[] weights = new double[2 * ploidy + 1];
        for (int peak = 1; peak <= ploidy; peak++) {
            double probability = multiplicities[peak - 1];
            double kmerCount = ploidy * probability / peak;
            weights[peak] += (1 - duplicatedFraction) * kmerCount + 2 * duplicatedFraction * (kmerCount - probability);
            for (int other = 1; other <= ploidy; other++) {
                weights[peak + other] += duplicatedFraction * probability * multiplicities[other - 1];
            }
        }
        return weights;
    }

    /**
     * Fills {@code terms} with unnormalized probabilities, and returns their sum over all counts. The recurrence starts
     * at the mode, so it cannot underflow, and it is exact for a Poisson distribution too.
     */
    private double fillNegativeBinomial(double mean, double[] terms) {
        Arrays.fill(terms, 0);
        int mode = (int) Math.max(0, mean - overdispersion);
        double sum = 0;
        double term = 1;
        for (int count = mode; term > TAIL_PROBABILITY; count++) {
            sum += term;
            if (count < terms.length) {
                terms[count] = term;
            }
            term *= (mean + count * overdispersion) / ((count + 1) * (1 + overdispersion));
        }
        term = 1;
        for (int count = mode - 1; count >= 0 && term > TAIL_PROBABILITY; count--) {
            term *= (count + 1) * (1 + overdispersion) / (mean + count * overdispersion);
            sum += term;
            if (count < terms.length) {
                terms[count] = term;
            }
        }
        return sum;
    }
}
