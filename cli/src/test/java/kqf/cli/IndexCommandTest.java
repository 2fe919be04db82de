package kqf.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import kqf.core.Resources;
import kqf.pipelines.Cohort;
import kqf.pipelines.Index;
import kqf.pipelines.OptionException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Builds indexes from every kind of input, and compares them with k-mers counted as strings. */
class IndexCommandTest extends CommandTest {
    private static final int SAMPLE_COUNT = 10;

    private final Dna dna = new Dna(19);
    private final String genome = dna.generateBases(1200);
    private final Map<String, Map<String, Long>> countsBySample = new LinkedHashMap<>();

    @BeforeEach
    void createDirectories() throws IOException {
        Files.createDirectory(resolveFile("other"));
        Files.createDirectory(resolveFile("scratch"));
    }

    /** Writes {@code sN.fa} and {@code sN.cqf}. Sample 3 has no k-mer. */
    private void countSamples(int k) throws IOException {
        for (int i = 0; i < SAMPLE_COUNT; i++) {
            List<String> reads =
                    i == 3 ? List.of("N") : dna.generateReads(dna.mutateBases(genome, 0.003), 25, 300, 0.001);
            countsBySample.put("s" + i, countSample("s" + i, k, reads));
        }
    }

    private static String listFiles(int from, int to, String suffix) {
        return IntStream.range(from, to).mapToObj(i -> " ~/s" + i + suffix).collect(Collectors.joining());
    }

    /** Asserts that an index has exactly the selected k-mers of {@link #countsBySample} from {@code minCount} on. */
    private void assertMatchesOracle(String fileName, long minCount) throws IOException {
        runCommand("info --verify ~/" + fileName);
        try (Cohort cohort = Cohort.open(resolveFile(fileName))) {
            assertThat(cohort.samples()).containsExactlyElementsOf(countsBySample.keySet());
            Set<String> kmers = new HashSet<>(Dna.countKmers(
                            List.of(dna.generateBases(400)), cohort.shape().k(), true)
                    .keySet());
            countsBySample.values().forEach(counts -> kmers.addAll(counts.keySet()));
            kmers.removeIf(kmer -> !cohort.isSelected(kmer));
            long distinct = 0;
            for (String kmer : kmers) {
                Map<String, Long> expected = new LinkedHashMap<>();
                countsBySample.forEach((name, counts) -> expected.put(name, counts.getOrDefault(kmer, 0L)));
                expected.values().removeIf(count -> count < minCount);
                assertThat(cohort.findSamples(Dna.reverseComplement(kmer))).isEqualTo(List.copyOf(expected.keySet()));
                if (cohort.hasCounts()) {
                    assertThat(cohort.findCounts(kmer)).isEqualTo(expected);
                }
                distinct += expected.isEmpty() ? 0 : 1;
            }
            assertThat(cohort.distinct()).isEqualTo(distinct).isPositive();
        }
    }

    private void assertBuildsSameBytes(String arguments) {
        runCommand("index --tmp ~/scratch -o ~/other/c.kqi " + arguments);
        assertThat(resolveFile("other/c.kqi")).as(arguments).hasSameBinaryContentAs(resolveFile("c.kqi"));
        assertThat(resolveFile("scratch")).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({"1, 1, 1", "5, 3, 1", "21, 1, 1", "21, 2, 4", "32, 1, 1", "33, 2, 1", "70, 1, 8", "256, 1, 1"})
    void storesEachSamplesCounts(int k, int minCount, int scaled) throws IOException {
        countSamples(k);
        String arguments = " --min-count " + minCount + " --scaled " + scaled + listFiles(0, SAMPLE_COUNT, ".cqf");
        runCommand("index --counts -o ~/counts.kqi" + arguments);
        assertMatchesOracle("counts.kqi", minCount);
        runCommand("index -o ~/presence.kqi" + arguments);
        assertMatchesOracle("presence.kqi", minCount);
        try (Cohort counts = Cohort.open(resolveFile("counts.kqi"));
                Cohort presence = Cohort.open(resolveFile("presence.kqi"))) {
            assertThat(counts.hasCounts()).isTrue();
            assertThat(counts.sampling().scaled()).isEqualTo(scaled);
            assertThatThrownBy(() -> presence.findCounts("A".repeat(k))).hasMessageContaining("keeps no counts");
            assertThatThrownBy(() -> counts.findSamples("N".repeat(k))).isInstanceOf(OptionException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "--counts", "--min-count 2", "--counts --min-count auto", "--counts --scaled 4"})
    void bytesDoNotDependOnHowSamplesWereCombined(String options) throws IOException {
        countSamples(21);
        runCommand("index -o ~/c.kqi " + options + listFiles(0, SAMPLE_COUNT, ".cqf"));
        assertBuildsSameBytes(options + " -t 1 -m 160M" + listFiles(0, SAMPLE_COUNT, ".cqf"));
        assertBuildsSameBytes(options + " -t 5 -k 21" + listFiles(0, SAMPLE_COUNT, ".fa"));

        runCommand("index --counts -o ~/all.kqi" + listFiles(0, SAMPLE_COUNT, ".cqf"));
        assertBuildsSameBytes(options + " ~/all.kqi");

        runCommand("index -o ~/part.kqi " + options + listFiles(1, 5, ".cqf"));
        assertBuildsSameBytes(options + " ~/s0.cqf ~/part.kqi ~/s5.cqf" + listFiles(6, SAMPLE_COUNT, ".fa"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "--counts"})
    void selectionRemovesAndReplacesSamples(String options) throws IOException {
        countSamples(21);
        runCommand("index -o ~/all.kqi " + options + listFiles(0, SAMPLE_COUNT, ".cqf"));
        runCommand("index -o ~/c.kqi " + options + " ~/s1.cqf ~/s4.cqf ~/s9.cqf");
        assertBuildsSameBytes(options + " ~/all.kqi --samples s9,s1,s4");
        assertBuildsSameBytes(options + " ~/all.kqi --exclude-samples s0,s2,s3,s5,s6,s7,s8");
        assertBuildsSameBytes(options + " ~/s0.cqf ~/s1.cqf ~/s4.fa ~/s5.fa ~/s9.fa --samples s1,s4,s9");

        countsBySample.remove("s2");
        countsBySample.put("s2", countSample("s2", 21, List.of(dna.generateBases(100))));
        for (String file : List.of("s2.cqf", "s2.fa")) {
            String command = "index -o ~/replaced.kqi " + options + " ~/all.kqi ~/" + file;
            assertRejected(3, command, file, "same name", "--exclude-samples");
            runCommand(command + " --exclude-samples ~/all.kqi:s2");
            assertMatchesOracle("replaced.kqi", 1);
        }
    }

    @Test
    void sampleSheetNamesAndGroupsFiles() throws IOException {
        countSamples(31);
        writeFile("sheet.csv", "sample,fastq_1,fastq_2\npair,s0.fa,s1.fa\nsingle,s2.fa,\npair,s4.fa,\n");
        runCommand("index --counts --sample-sheet ~/sheet.csv -o ~/c.kqi");
        Map<String, Map<String, Long>> countsByFile = Map.copyOf(countsBySample);
        countsBySample.clear();
        countsBySample.put(
                "pair",
                Stream.of("s0", "s1", "s4")
                        .flatMap(name -> countsByFile.get(name).entrySet().stream())
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum)));
        countsBySample.put("single", countsByFile.get("s2"));
        assertMatchesOracle("c.kqi", 1);
        assertRejected(2, "index --sample-sheet ~/sheet.csv -o ~/sheet.csv", "sheet.csv");
    }

    @Test
    void keepsOneBatchOfFiltersOnDisk() throws IOException {
        Map<String, List<Path>> samples = new LinkedHashMap<>();
        for (int i = 0; i < 25; i++) {
            List<String> sequences = List.of(dna.mutateBases(genome, 0.002));
            writeFile(i + ".fa", Dna.formatFasta(sequences));
            samples.put("s" + i, List.of(resolveFile(i + ".fa")));
            countsBySample.put("s" + i, Dna.countKmers(sequences, 31, true));
        }
        List<Long> filterCounts = new ArrayList<>();
        new Index()
                .resources(Resources.defaults().withThreads(1).withScratch(resolveFile("scratch")))
                .progress((_, _, _) -> filterCounts.add(countTemporaryFilters()))
                .run(List.of(), samples, resolveFile("c.kqi"));
        assertThat(filterCounts).contains(5L).allMatch(count -> count <= 5);
        assertMatchesOracle("c.kqi", 1);
    }

    private long countTemporaryFilters() {
        return Stream.of(resolveFile("scratch").toFile().listFiles())
                .flatMap(subdirectory -> Stream.of(subdirectory.list()))
                .filter(name -> name.endsWith(".cqf"))
                .count();
    }

    @Test
    void rejectsInvalidInputAndLeavesNoFile() throws IOException {
        countSamples(21);
        runCommand("index -o ~/presence.kqi ~/s0.cqf");
        runCommand("index --counts -o ~/counts.kqi ~/s1.cqf");
        writeFile("bad.fq", "@r\nACGT\n+\nII\n");
        writeFile("empty.cqf", "");
        writeFile("other/s0.fa", ">a\nACGT\n");
        String command = "index --tmp ~/scratch -o ~/c.kqi";
        assertRejected(2, command, "no input");
        assertRejected(3, command + " --counts ~/counts.kqi ~/presence.kqi", "presence.kqi", "keeps no counts");
        assertRejected(3, command + " -k 25 ~/s0.cqf ~/s1.fa", "k = 21", "k = 25");
        assertRejected(3, command + " --stranded ~/s0.cqf ~/s1.fa", "canonical", "stranded");
        assertRejected(2, command + " --min-quality 20 ~/s0.cqf", "--min-quality");
        assertRejected(3, command + listFiles(0, 5, ".fa") + " ~/bad.fq", "bad.fq");
        assertRejected(3, command + " ~/s0.fa ~/missing.fa", "missing.fa");
        assertRejected(3, command + " ~/s0.fa ~/empty.cqf", "empty.cqf");
        assertRejected(2, command + " ~/s0.fa ~/other/s0.fa", "clash");
        assertRejected(2, command + " ~/s0.fa --samples s1", "no sample is named s1");
        assertRejected(2, command + " ~/s0.fa --exclude-samples s0", "leaves no sample");
        assertRejected(2, command + " ~/s0.fa --scaled 3", "--scaled");
        assertRejected(2, "index ~/s0.fa ~/s1.fa -o ~/s1.fa", "s1.fa");
        assertThat(tryCommand(command + " ~/counts.kqi").err()).contains("warning", "has counts");
    }
}
