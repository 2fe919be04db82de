package kqf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import kqf.core.CountingQuotientFilter;
import kqf.core.XorFilter;
import kqf.pipelines.Cohort;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files of each released format version open without loss. All were built from {@code source.fa} in their directory. */
class FormatsTest extends CommandTest {
    private static final Path V1 = TEST_DATA.resolve("formats/v1");

    private static Map<String, Long> countSourceKmers(int k) throws IOException {
        try (Stream<String> lines = Files.lines(V1.resolve("source.fa"))) {
            return Dna.countKmers(lines.filter(line -> !line.startsWith(">")).toList(), k, true);
        }
    }

    @ParameterizedTest
    @CsvSource({"k21.cqf, 21", "k70.cqf, 70"})
    void exactFiltersListTheirKmers(String file, int k) throws IOException {
        assertThat(runCommand("dump --sort " + V1.resolve(file))).isEqualTo(Dna.formatTsv(countSourceKmers(k)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"k21.cqf", "k70.cqf", "approximate.cqf", "fuse16.xor", "xor8.xor", "k70-32.xor", "index.kqi"})
    void everyKindContainsItsKmersWithFewFalsePositives(String name) throws IOException {
        Path file = V1.resolve(name);
        assertThat(readInfo("--verify " + file)).containsEntry("bytes", "" + Files.size(file));
        assertThat(parseTable(runCommand("query " + file + " -s " + V1.resolve("source.fa")))
                        .getFirst())
                .containsEntry("fraction", "1.000000");
        writeFile("absent.fa", Dna.formatFasta(List.of(new Dna(1).generateBases(5000))));
        assertThat(parseTable(runCommand("query --min-fraction 0.02 -s ~/absent.fa " + file)))
                .isEmpty();
    }

    @Test
    void version1IndexIsAnInputOfIndex() {
        runCommand("index -o ~/c.kqi " + V1.resolve("index.kqi"));
        assertThat(runCommand("query --per-kmer ~/c.kqi -s " + V1.resolve("source.fa")))
                .isEqualTo(
                        runCommand("query --per-kmer " + V1.resolve("index.kqi") + " -s " + V1.resolve("source.fa")));
    }

    /** {@code v2/counts.kqi} is the index with counts of {@code v1/k21.cqf} and {@code v1/source.fa}. */
    @Test
    void version2IndexKeepsItsCounts() throws IOException {
        Path file = TEST_DATA.resolve("formats/v2/counts.kqi");
        Map<String, Long> expected = countSourceKmers(21);
        assertThat(readInfo("--verify " + file)).containsEntry("distinct", "" + expected.size());
        try (Cohort cohort = Cohort.open(file)) {
            expected.forEach((kmer, count) ->
                    assertThat(cohort.findCounts(kmer)).isEqualTo(Map.of("k21", count, "source", count)));
        }
    }

    @Test
    void indexDistinguishesSamples() {
        assertThat(runCommand("query " + V1.resolve("index.kqi") + " --kmer " + "A".repeat(21)))
                .isEqualTo("kmer\tk21\tonce1\tonce2\tonce3\n" + "A".repeat(21) + "\t1\t0\t0\t0\n");
    }

    /**
     * {@code keys.cqf} contains each key i from 1 to 100 with count i, as a long and as its decimal digits; {@code
     * keys.xor} contains the longs 1 to 100.
     */
    @Test
    void filtersOfKeysKeepTheirHashes() {
        CountingQuotientFilter counted = CountingQuotientFilter.load(V1.resolve("keys.cqf"));
        try (XorFilter frozen = XorFilter.open(V1.resolve("keys.xor"))) {
            for (long key = 1; key <= 100; key++) {
                assertThat(counted.count(key)).isEqualTo(key);
                assertThat(counted.count(Long.toString(key).getBytes(StandardCharsets.US_ASCII)))
                        .isEqualTo(key);
                assertThat(frozen.contains(key)).isTrue();
                assertThat(frozen.contains(-key)).isFalse();
            }
        }
    }
}
