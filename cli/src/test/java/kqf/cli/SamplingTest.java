package kqf.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static kqf.cli.SamplingOracle.selectKmers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import kqf.pipelines.Count;
import kqf.pipelines.FrozenSample;
import kqf.pipelines.OptionException;
import kqf.pipelines.Sample;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code --scaled} in the commands that write a filter, against {@link SamplingOracle}. */
class SamplingTest extends CommandTest {
    private static final int VERSION_OFFSET = 12;

    private final Dna dna = new Dna(18);
    private final String genome = dna.generateBases(6000);
    private final List<String> reads = dna.generateReads(genome, 100, 300, 0.005);

    private static Map<String, Long> readCounts(Path file) throws IOException {
        Map<String, Long> counts = new TreeMap<>();
        try (Sample sample = Sample.open(file)) {
            sample.forEach(counts::put);
        }
        return counts;
    }

    @ParameterizedTest
    @CsvSource({"1, 2", "4, 128", "9, 4", "10, 8", "21, 2", "31, 64", "32, 16", "33, 8", "70, 256", "31, 1048576"})
    void countImportAndMergeWriteTheSameSelectedKmers(int k, int scaled) throws IOException {
        Map<String, Long> counts = countSample("all", k, reads);
        writeFile("all.tsv", Dna.formatTsv(counts));
        String options = " --name s --scaled " + scaled;
        runCommand("count -k " + k + " ~/all.fa -o ~/counted.cqf" + options);
        runCommand("merge ~/all.cqf -o ~/merged.cqf" + options);
        runCommand("count -k " + k + " ~/all.fa --scaled 2 -t 3 -o ~/half.cqf");
        runCommand("merge ~/half.cqf -o ~/stepwise.cqf" + options);
        runCommand("import ~/all.tsv -o ~/imported.cqf" + options);

        Path counted = resolveFile("counted.cqf");
        assertThat(readCounts(counted)).isEqualTo(selectKmers(counts, scaled));
        assertThat(resolveFile("merged.cqf")).hasSameBinaryContentAs(counted);
        assertThat(resolveFile("stepwise.cqf")).hasSameBinaryContentAs(counted);
        assertThat(readCounts(resolveFile("imported.cqf"))).isEqualTo(selectKmers(counts, scaled));
        runCommand("info --verify ~/counted.cqf ~/imported.cqf");
    }

    @ParameterizedTest
    @CsvSource({"21, ''", "21, --fpr 1e-6", "70, ''", "70, --fpr 1e-6", "70, --fpr 1e-15"})
    void lookupsFindSelectedKmersAndRejectTheOthers(int k, String precision) throws IOException {
        Map<String, Long> counts = countSample("all", k, List.of(genome));
        runCommand("count -k " + k + " ~/all.fa -o ~/base.cqf " + precision);
        runCommand("merge ~/base.cqf --scaled 32 -o ~/s.cqf");
        runCommand("freeze ~/base.cqf --scaled 32 --min-count 1 --bits 32 -o ~/s.xor");
        Map<String, Long> expected = Dna.countKmers(List.of(dna.generateBases(2000)), k, true);
        expected.replaceAll((_, _) -> 0L);
        expected.putAll(counts);
        try (Sample sample = Sample.open(resolveFile("s.cqf"));
                FrozenSample frozen = FrozenSample.open(resolveFile("s.xor"))) {
            expected.forEach((kmer, count) -> {
                String reverse = Dna.reverseComplement(kmer);
                assertThat(sample.isSelected(reverse)).isEqualTo(SamplingOracle.isSelected(kmer, 32));
                if (sample.isSelected(kmer)) {
                    assertThat(sample.count(reverse)).isEqualTo(count);
                    assertThat(frozen.contains(kmer)).isEqualTo(count > 0);
                }
            });
            String polyA = "A".repeat(k);
            assertThatThrownBy(() -> sample.count(polyA))
                    .isInstanceOf(OptionException.class)
                    .hasMessageContaining("not selected");
            assertThatThrownBy(() -> frozen.contains(polyA))
                    .isInstanceOf(OptionException.class)
                    .hasMessageContaining("not selected");
        }
    }

    @Test
    void wideFingerprintsStayExactIfTheHeadIsTooShortForTheRate() throws IOException {
        Map<String, Long> counts = countSample("all", 70, List.of(genome));
        // About 94 k-mers need 60 bits for this rate, and a head has 58.
        runCommand("count -k 70 ~/all.fa --scaled 64 --fpr 1e-16 -o ~/s.cqf");
        assertThat(readCounts(resolveFile("s.cqf"))).isEqualTo(selectKmers(counts, 64));
    }

    @ParameterizedTest
    @ValueSource(ints = {21, 40})
    void mergeCombinesAtTheLargestScaled(int k) throws IOException {
        Map<String, Long> expected = new TreeMap<>(countSample("a", k, reads));
        countSample("b", k, List.of(genome)).forEach((kmer, count) -> expected.merge(kmer, count, Long::sum));
        expected.keySet()
                .removeAll(
                        countSample("c", k, List.of(genome.substring(0, 2000))).keySet());
        runCommand("merge ~/b.cqf --scaled 4 -o ~/b4.cqf");
        runCommand("merge ~/c.cqf --scaled 16 -o ~/c16.cqf");

        CommandResult result = tryCommand("merge ~/a.cqf ~/b4.cqf --subtract ~/c16.cqf --scaled 2 -o ~/m.cqf");

        assertThat(result.err()).contains("combining at scaled 16", "c16.cqf", "at --scaled 16");
        assertThat(readCounts(resolveFile("m.cqf"))).isEqualTo(selectKmers(expected, 16));
    }

    @ParameterizedTest
    @CsvSource({"21, 1", "21, 4", "21, 16", "70, 1"})
    void importRecognisesASampledTable(int k, int requestedScaled) throws IOException {
        writeFile("s.tsv", Dna.formatTsv(selectKmers(countSample("all", k, reads), 16)));
        runCommand("merge ~/all.cqf --scaled 16 --name s -o ~/expected.cqf");
        runCommand("import ~/s.tsv -o ~/s.cqf --scaled " + requestedScaled);
        assertThat(resolveFile("s.cqf")).hasSameBinaryContentAs(resolveFile("expected.cqf"));
    }

    @Test
    void importDoesNotInferSamplingFromRepeatedRows() throws IOException {
        String kmer = selectKmers(Dna.countKmers(reads, 21, true), 16)
                .keySet()
                .iterator()
                .next();
        writeFile("s.tsv", (kmer + "\t1\n").repeat(100));
        runCommand("import ~/s.tsv -o ~/s.cqf");
        try (Sample sample = Sample.open(resolveFile("s.cqf"))) {
            assertThat(sample.sampling().scaled()).isEqualTo(1);
        }
    }

    @Test
    void automaticMinCountUsesTheSampledSpectrum() throws IOException {
        String source = dna.generateBases(30_000);
        Map<String, Long> counts = countSample("all", 21, dna.generateReads(source, 12_000, 100, 0.005));
        runCommand("count -k 21 ~/all.fa --scaled 16 --min-count auto -o ~/s.cqf");
        try (Sample sample = Sample.open(resolveFile("s.cqf"))) {
            long cutoff = sample.provenance().minCount();
            assertThat(cutoff).isBetween(3L, 15L);
            counts.values().removeIf(count -> count < cutoff);
        }
        assertThat(readCounts(resolveFile("s.cqf"))).isEqualTo(selectKmers(counts, 16));
    }

    @Test
    void warningOfDroppedOccurrencesComparesSelectedKmersOnly() throws IOException {
        countSample("all", 21, List.of(genome, genome));
        for (String command : List.of("count -k 21 ~/all.fa", "merge ~/all.cqf")) {
            String options = " --scaled 64 -o ~/s.cqf --min-count ";
            assertThat(tryCommand(command + options + 2).err())
                    .contains("at --scaled 64")
                    .doesNotContain("warning");
            assertThat(tryCommand(command + options + 3).err()).contains("drops 100%");
        }
    }

    @Test
    void resumeCountsAgainAtAnotherScaled() throws IOException {
        Map<String, Long> counts = countSample("all", 31, reads);
        String command = "count --each ~/all.fa --resume -o ~/out --scaled ";
        runCommand(command + 4);
        assertThat(tryCommand(command + 4).err()).contains("at --scaled 4", "skipped");
        assertThat(tryCommand(command + 8).err()).doesNotContain("skipped");
        assertThat(readCounts(resolveFile("out/all.cqf"))).isEqualTo(selectKmers(counts, 8));
    }

    @ParameterizedTest
    @CsvSource({"3, 1, ''", "31, 1, --min-count 2", "32, 8, --fpr 0.01", "70, 1, --min-count auto", "70, 8, ''"})
    void smallSamplesOfOneRunEqualThoseCountedAlone(int k, int scaled, String options) throws IOException {
        writeFile("small.fa", Dna.formatFasta(reads.subList(0, 50)));
        writeFile("empty.fa", "");
        // Its compressed size understates its k-mers by far.
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(resolveFile("repeats.fa.gz")))) {
            out.write(
                    Dna.formatFasta(Collections.nCopies(4000, reads.getFirst())).getBytes(US_ASCII));
        }
        String command = "count -k " + k + " --scaled " + scaled + " " + options;
        runCommand(command + " --each ~/small.fa ~/empty.fa ~/repeats.fa.gz -o ~/out");
        for (String file : List.of("small.fa", "empty.fa", "repeats.fa.gz")) {
            String output = file.substring(0, file.indexOf('.')) + ".cqf";
            runCommand(command + " ~/" + file + " -o ~/" + output);
            assertThat(resolveFile("out/" + output)).hasSameBinaryContentAs(resolveFile(output));
        }
    }

    @Test
    void onlySampledFilesHaveFormatVersion2() throws IOException {
        countSample("all", 31, reads);
        for (int scaled = 1; scaled <= 2; scaled++) {
            new Count().scaled(scaled).run(List.of(resolveFile("all.fa")), resolveFile("s.cqf"));
            runCommand("freeze ~/s.cqf --min-count 1 -o ~/s.xor");
            assertThat(Files.readAllBytes(resolveFile("s.cqf"))[VERSION_OFFSET]).isEqualTo((byte) scaled);
            assertThat(Files.readAllBytes(resolveFile("s.xor"))[VERSION_OFFSET]).isEqualTo((byte) scaled);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {21, 70})
    void version2FixturesContainTheSelectedKmers(int k) throws IOException {
        Map<String, Long> expected;
        try (Stream<String> lines = Files.lines(TEST_DATA.resolve("formats/v1/source.fa"))) {
            expected = selectKmers(
                    Dna.countKmers(lines.filter(line -> !line.startsWith(">")).toList(), k, true), 8);
        }
        assertThat(readCounts(TEST_DATA.resolve("formats/v2/k" + k + "-scaled8.cqf")))
                .isNotEmpty()
                .isEqualTo(expected);
        try (FrozenSample frozen = FrozenSample.open(TEST_DATA.resolve("formats/v2/k" + k + "-scaled8.xor"))) {
            assertThat(expected.keySet()).allMatch(frozen::contains).hasSize((int) frozen.distinct());
        }
    }

    @Test
    void invalidScaledIsRejected() throws IOException {
        writeFile("all.tsv", Dna.formatTsv(countSample("all", 4, reads)));
        for (String command : List.of(
                "count -k 4 ~/all.fa", "merge ~/all.cqf", "import ~/all.tsv", "freeze --min-count 1 ~/all.cqf")) {
            for (String scaled : List.of("0", "-2", "1000", "2097152")) {
                assertRejected(2, command + " -o ~/s --scaled=" + scaled, "--scaled must be a power of two");
            }
            assertRejected(2, command + " -o ~/s --scaled 256", "--scaled must be less than the 256 possible k-mers");
        }
        runCommand("count ~/all.fa --fpr 0.5 -o ~/short.cqf");
        assertRejected(3, "merge ~/short.cqf --scaled 1048576 -o ~/s", "too short for --scaled");
    }
}
