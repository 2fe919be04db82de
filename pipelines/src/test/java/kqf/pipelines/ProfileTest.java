package kqf.pipelines;

import static kqf.pipelines.SimulatedGenome.K;
import static kqf.pipelines.SimulatedGenome.READ_LENGTH;
import static kqf.pipelines.SimulatedGenome.toHistogram;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import kqf.core.Spectrum;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The genome model, on simulated reads of genomes whose parameters are known. */
class ProfileTest {
    private static final int SIZE = 50_000;
    private static final double ERROR_RATE = 0.004;

    private final List<String> warnings = new ArrayList<>();
    private final Profile profile = new Profile().k(K).progress(new Progress() {
        @Override
        public void update(String stage, long done, long total) {}

        @Override
        public void reportWarning(String message) {
            warnings.add(message);
        }
    });

    private Profile.Estimates estimateGenome(Spectrum spectrum) {
        return profile.run("s", spectrum).getEstimates().orElseThrow(() -> new AssertionError(warnings));
    }

    private void assertNoFit(Spectrum spectrum, String expectedReason) {
        Profile.Result result = profile.run("s", spectrum);
        assertThat(result.getEstimates()).isEmpty();
        assertThat(result.getFailureReason().orElseThrow()).contains(expectedReason);
        assertThat(CoverageModel.of(spectrum)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "1, 1, 0, 15",
        "1, 2, 0, 15",
        "1, 2, 0, 60",
        "1, 2, 0, 200",
        "2, 2, 0.01, 15",
        "2, 2, 0.001, 30",
        "2, 2, 0.02, 30",
        "2, 2, 0.04, 60",
        "2, 2, 0.01, 200",
        "3, 3, 0.01, 30",
        "3, 3, 0.03, 60",
        "3, 3, 0.002, 200",
        "4, 4, 0.01, 40",
        "4, 4, 0.04, 80",
        "4, 4, 0.02, 200",
        "6, 6, 0.02, 120"
    })
    void recoversTheSimulatedParameters(int ploidy, int assumedPloidy, double heterozygosity, int depth) {
        profile.ploidy(assumedPloidy);
        Profile.Estimates estimates = estimateGenome(
                new SimulatedGenome(depth, SIZE, ploidy, heterozygosity).simulateSpectrum(depth, ERROR_RATE));
        double kmerDepth = depth * (READ_LENGTH - K + 1.0) / READ_LENGTH * Math.pow(1 - ERROR_RATE, K);
        assertThat(estimates.genomeSize()).isCloseTo(SIZE, withinPercentage(5));
        assertThat(estimates.heterozygosity()).isCloseTo(heterozygosity, within(ploidy <= 2 ? 0.0025 : 0.004));
        assertThat(estimates.coverage()).isCloseTo(kmerDepth / assumedPloidy, withinPercentage(5));
        assertThat(estimates.errorRate()).isCloseTo(ERROR_RATE, withinPercentage(10));
        assertThat(estimates.repeatFraction()).isLessThan(0.08);
        assertThat(estimates.modelFit()).isBetween(0.85, 1.0);
    }

    @ParameterizedTest
    @CsvSource({"1, 0, 5000, 2", "2, 0.01, 5000, 2", "2, 0.01, 2000, 12", "1, 0, 3000, 70"})
    void countsEveryCopyOfARepeat(int ploidy, double heterozygosity, int repeatLength, int copyCount) {
        int uniqueLength = 40_000;
        int size = uniqueLength + repeatLength * copyCount;
        Spectrum spectrum = new SimulatedGenome(1, size, ploidy, heterozygosity, repeatLength, copyCount)
                .simulateSpectrum(40, 0.002);
        Profile.Estimates estimates = estimateGenome(spectrum);
        assertThat(estimates.genomeSize()).isCloseTo(size, withinPercentage(6));
        assertThat(estimates.repeatFraction()).isCloseTo(1 - (double) uniqueLength / size, within(0.06));
        CoverageModel model = CoverageModel.of(spectrum).orElseThrow();
        assertThat(model.genomeSize()).isEqualTo(estimates.genomeSize());
        assertThat(CoverageModel.findCutoff(spectrum)).hasValue(model.cutoff());
    }

    @Test
    void fitsAScaledSampleOfASmallGenome() {
        Map<Long, Long> counts = new SimulatedGenome(2, 200_000, 2, 0.01).countReads(40, ERROR_RATE);
        counts.keySet().removeIf(kmer -> new SplittableRandom(kmer).nextInt(64) != 0);
        Map<Long, Long> histogram = toHistogram(counts);
        histogram.replaceAll((_, frequency) -> 64 * frequency);
        Profile.Estimates estimates = estimateGenome(Spectrum.of(histogram));
        assertThat(estimates.genomeSize()).isCloseTo(200_000, withinPercentage(8));
        assertThat(estimates.heterozygosity()).isCloseTo(0.01, within(0.0025));
    }

    @Test
    void fitsWithoutErrorKmers() {
        Spectrum errorFree = new SimulatedGenome(3, SIZE, 2, 0.01).simulateSpectrum(50, 0);
        assertThat(estimateGenome(errorFree).genomeSize()).isCloseTo(SIZE, withinPercentage(4));
        assertThat(CoverageModel.findCutoff(errorFree)).hasValue(1);

        NavigableMap<Long, Long> histogram =
                toHistogram(new SimulatedGenome(3, SIZE, 2, 0.01).countReads(50, ERROR_RATE));
        for (long minCount : List.of(2L, 10L)) {
            Profile.Estimates estimates = estimateGenome(Spectrum.of(histogram.tailMap(minCount)));
            assertThat(estimates.genomeSize()).isCloseTo(SIZE, withinPercentage(4));
            assertThat(estimates.errorRate()).isNaN();
        }
    }

    @Test
    void reportsCappedCounts() {
        Map<Long, Long> counts = new SimulatedGenome(4, SIZE, 1, 0, 1500, 3).countReads(50, ERROR_RATE);
        counts.replaceAll((_, count) -> Math.min(count, 115));
        assertThat(estimateGenome(Spectrum.of(toHistogram(counts))).genomeSize())
                .isCloseTo(SIZE, withinPercentage(5));
        assertThat(warnings).singleElement().asString().contains("capped at 115", "lower bound");
        for (long cap : List.of(40L, 30L, 15L)) {
            counts.replaceAll((_, count) -> Math.min(count, cap));
            assertNoFit(Spectrum.of(toHistogram(counts)), "capped");
        }
    }

    @Test
    void coverageSelectsBetweenAmbiguousInterpretations() {
        Spectrum spectrum = new SimulatedGenome(5, SIZE, 2, 0.06).simulateSpectrum(80, ERROR_RATE);
        estimateGenome(spectrum);
        assertThat(warnings).singleElement().asString().contains("almost as well");
        profile.coverage(30);
        assertThat(estimateGenome(spectrum).genomeSize()).isCloseTo(SIZE, withinPercentage(5));
        profile.coverage(17);
        assertThat(estimateGenome(spectrum).genomeSize()).isCloseTo(2 * SIZE, withinPercentage(5));
    }

    @Test
    void rejectsMetagenomes() {
        for (double[] depths : List.of(
                new double[] {20, 70}, new double[] {15, 50, 160}, new double[] {1, 2, 3, 5, 8, 13, 21, 34, 55})) {
            Map<Long, Long> counts = new HashMap<>();
            for (double depth : depths) {
                counts.putAll(new SimulatedGenome((long) depth, 20_000, 1, 0).countReads(depth, ERROR_RATE));
            }
            assertNoFit(Spectrum.of(toHistogram(counts)), "metagenome");
        }
    }

    @Test
    void rejectsASkimWithAnOrganellePeak() {
        Map<Long, Long> counts = new SimulatedGenome(6, 400_000, 2, 0.01).countReads(1.5, ERROR_RATE);
        counts.putAll(new SimulatedGenome(7, 3000, 1, 0).countReads(40, ERROR_RATE));
        Spectrum spectrum = Spectrum.of(toHistogram(counts));
        assertNoFit(spectrum, "low-coverage");
        assertThat(CoverageModel.findCutoff(spectrum)).isEmpty();
    }

    @Test
    void noiseAtLowCoverageGivesNoCutoffThatDropsTheGenome() {
        for (int seed = 0; seed < 330; seed++) {
            int size = seed % 10 == 0 ? 30_000 : 3000;
            int depth = 2 + seed % 11;
            Spectrum spectrum = new SimulatedGenome(seed, size, 1, 0).simulateSpectrum(depth, 0.001);
            long cutoff = CoverageModel.findCutoff(spectrum).orElse(1);
            assertThat(spectrum.distinct(cutoff, Long.MAX_VALUE))
                    .as("seed %d, size %d, depth %d, cutoff %d", seed, size, depth, cutoff)
                    .isGreaterThanOrEqualTo(Math.min(spectrum.distinct(), size * 85L / 100));
        }
    }

    @Test
    void rejectsAnInvalidHistogram() {
        assertThatIllegalArgumentException().isThrownBy(() -> Spectrum.of(Map.of(0L, 1L)));
        assertThatIllegalArgumentException().isThrownBy(() -> Spectrum.of(Map.of(1L, -1L)));
    }

    @Test
    void rejectsAmpliconsAndAssemblies() {
        assertNoFit(new SimulatedGenome(8, 300, 1, 0).simulateSpectrum(15_000, ERROR_RATE), "amplicon");
        assertNoFit(new SimulatedGenome(8, 1400, 1, 0).simulateSpectrum(200, ERROR_RATE), "amplicon");
        assertNoFit(Spectrum.of(Map.of(1L, 90_000L, 2L, 400_000L, 4L, 9000L)), "assembly");
        assertNoFit(Spectrum.of(Map.of(1L, 90_000L, 2L, 9000L, 19L, 50_000L, 20L, 400_000L, 40L, 900L)), "assemblies");
        assertNoFit(Spectrum.of(Map.of()), "empty");
        assertNoFit(Spectrum.of(Map.of(Long.MAX_VALUE, 5L)), "no coverage peak");
    }

    @Test
    void analyzesAndPlotsArbitrarySpectra() {
        SplittableRandom random = new SplittableRandom(9);
        for (int trial = 0; trial < 60; trial++) {
            Map<Long, Long> histogram = new HashMap<>();
            long maxCount = 2L << random.nextInt(12);
            for (int row = random.nextInt(300); row >= 0; row--) {
                histogram.put(random.nextLong(1, maxCount), random.nextLong(2L << random.nextInt(40)));
            }
            Profile.Result result = profile.ploidy(1 + trial % 6).run("s", Spectrum.of(histogram));
            assertThat(Profile.renderSvg(List.of(result))).as("trial %d", trial).doesNotContain("NaN", "Infinity");
        }
    }
}
