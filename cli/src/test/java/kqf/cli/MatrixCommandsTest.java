package kqf.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Indexes, sample selections, groups and sampling in {@code dump}, {@code compare} and {@code merge}. */
class MatrixCommandsTest extends CommandTest {
    private static final int SAMPLE_COUNT = 6;
    private static final String FILES = " ~/s0.cqf ~/s1.cqf ~/s2.cqf ~/s3.cqf ~/s4.cqf ~/s5.cqf";

    private final Dna dna = new Dna(19);
    private final List<Map<String, Long>> samples = new ArrayList<>();

    private void countSamples(int k) throws IOException {
        String ancestor = dna.generateBases(1500);
        for (int i = 0; i < SAMPLE_COUNT; i++) {
            samples.add(countSample(
                    "s" + i, k, dna.generateReads(dna.mutateBases(ancestor, 0.005), 15 + 8 * i, 150, 0.002)));
        }
    }

    private Set<String> listKmers(Predicate<String> predicate) {
        return samples.stream()
                .flatMap(counts -> counts.keySet().stream())
                .filter(predicate)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private long countHolders(String kmer, long minCount, int... sampleIndexes) {
        return IntStream.of(sampleIndexes)
                .filter(sample -> samples.get(sample).getOrDefault(kmer, 0L) >= minCount)
                .count();
    }

    /** Returns the oracle's sorted matrix, in which no count exceeds {@code countLimit}. */
    private String formatMatrix(Predicate<String> isSampled, long countLimit, int... sampleIndexes) {
        StringBuilder text = new StringBuilder("kmer");
        IntStream.of(sampleIndexes).forEach(sample -> text.append("\ts" + sample));
        for (String kmer : listKmers(isSampled.and(candidate -> countHolders(candidate, 1, sampleIndexes) > 0))) {
            text.append("\n" + kmer);
            for (int sample : sampleIndexes) {
                text.append("\t" + Math.min(countLimit, samples.get(sample).getOrDefault(kmer, 0L)));
            }
        }
        return text + "\n";
    }

    private String dumpMerge(String arguments) {
        runCommand("merge -o ~/merged.cqf " + arguments);
        return runCommand("dump --sort ~/merged.cqf");
    }

    @ParameterizedTest
    @ValueSource(ints = {9, 31, 40})
    void indexWithoutCountsServesWhatNeedsNone(int k) throws IOException {
        countSamples(k);
        runCommand("index ~/s1.cqf ~/s2.cqf ~/s3.cqf -o ~/c.kqi");
        String mixed = " ~/s0.cqf ~/c.kqi ~/s4.cqf ~/s5.cqf";
        assertThat(runCommand("dump --sort --presence --exclude-samples s2,s4" + mixed))
                .isEqualTo(formatMatrix(_ -> true, 1, 0, 1, 3, 5));
        assertThat(runCommand("compare --min-count 1" + mixed)).isEqualTo(runCommand("compare --min-count 1" + FILES));
        assertThat(dumpMerge("--counts samples --min-samples 3" + mixed))
                .isEqualTo(dumpMerge("--counts samples --min-samples 3" + FILES));
        assertThat(dumpMerge("~/s5.cqf --subtract ~/c.kqi"))
                .isEqualTo(dumpMerge("~/s5.cqf --subtract ~/s1.cqf ~/s2.cqf ~/s3.cqf"));

        assertRejected(3, "dump" + mixed, "c.kqi: it keeps no counts", "--counts", "--presence");
        assertRejected(3, "dump --presence --min-count 2" + mixed, "keeps no counts", "--min-count 2");
        assertRejected(3, "dump --presence --max-count 2" + mixed, "keeps no counts", "--max-count 2");
        assertRejected(3, "merge -o ~/m.cqf" + mixed, "c.kqi: it keeps no counts", "--counts samples");
        assertRejected(3, "merge -o ~/m.cqf --counts samples --sample-min-count 2" + mixed, "--sample-min-count 2");
        runCommand("merge --fpr 0.5 ~/s0.cqf -o ~/approximate.cqf");
        assertRejected(3, "merge -o ~/m.cqf --counts samples ~/approximate.cqf ~/c.kqi", "approximate");
    }

    @ParameterizedTest
    @ValueSource(ints = {9, 31, 40})
    void indexWithCountsStandsForItsSamples(int k) throws IOException {
        countSamples(k);
        runCommand("index --counts ~/s1.cqf ~/s2.cqf ~/s3.cqf -o ~/first.kqi");
        runCommand("index --counts ~/s4.cqf ~/s5.cqf -o ~/second.kqi");
        String mixed = " ~/s0.cqf ~/first.kqi ~/second.kqi";
        assertThat(runCommand("dump --sort" + mixed))
                .isEqualTo(formatMatrix(_ -> true, Long.MAX_VALUE, 0, 1, 2, 3, 4, 5));
        assertThat(runCommand("dump --sort --samples s2" + mixed)).isEqualTo(Dna.formatTsv(samples.get(2)));
        for (String command : List.of(
                "dump --min-count 2 --max-count 4 --min-samples 2 --exclude-samples s3",
                "dump --min-count auto --presence",
                "dump --samples s5 --format kff",
                "compare",
                "compare --min-count 3 --samples s1,s3,s5 --scaled 2",
                "info --samples",
                "merge",
                "merge --counts min --min-samples all --exclude-samples s0 --sample-min-count 2",
                "merge --counts max --subtract-samples s2,s4 --subtract-min-samples 2 --scaled 4")) {
            assertThat(readOutput(command, mixed)).as(command).isEqualTo(readOutput(command, FILES));
        }
    }

    private byte[] readOutput(String command, String inputs) throws IOException {
        runCommand(command + " -o ~/output" + inputs);
        return Files.readAllBytes(resolveFile("output"));
    }

    @Test
    void selectsSamplesByNamePathOrFile() throws IOException {
        countSamples(21);
        writeFile("names.txt", "\uFEFFs4\r\n\r\n s1 \r\n");
        String namesFile = "@" + resolveFile("names.txt");
        String expected = formatMatrix(_ -> true, Long.MAX_VALUE, 1, 4);
        for (String selection : List.of(
                "--samples s4,s1",
                "--samples s1 --samples ~/s4.cqf",
                "--samples " + namesFile,
                "--samples=" + namesFile,
                "--samples s1,s2,s4 --exclude-samples s2")) {
            assertThat(runCommand("dump --sort " + selection + FILES))
                    .as(selection)
                    .isEqualTo(expected);
        }
        assertThat(runCommand("dump --sort --samples s3" + FILES)).isEqualTo(Dna.formatTsv(samples.get(3)));

        writeFile("empty.txt", "");
        for (String command : List.of("dump", "compare", "merge -o ~/m.cqf")) {
            assertRejected(2, command + " --samples s1,s9" + FILES, "--samples: no sample is named s9");
            assertRejected(2, command + " --exclude-samples S1" + FILES, "--exclude-samples: no sample is named S1");
            assertRejected(2, command + " --samples @" + resolveFile("empty.txt") + FILES, "names no sample");
            assertRejected(3, command + " --samples @" + resolveFile("missing.txt") + FILES, "missing.txt");
            assertRejected(2, command + " --samples s1 --exclude-samples s1" + FILES, "leaves no sample");
        }
        assertRejected(2, "compare --samples s1" + FILES, "at least 2 samples");
        assertRejected(2, "dump -o ~/names.txt --samples " + namesFile + FILES, "would replace an input");
        assertRejected(2, "merge -o ~/s2.cqf --exclude-samples s2" + FILES, "would replace an input");
    }

    @Test
    void subtractsKmersOfEnoughControls() throws IOException {
        countSamples(21);
        for (int minControls = 1; minControls <= 3; minControls++) {
            Map<String, Long> expected = new TreeMap<>();
            for (String kmer : listKmers(candidate -> countHolders(candidate, 2, 0, 2, 4) >= 2)) {
                if (countHolders(kmer, 2, 1, 3, 5) < minControls) {
                    expected.put(kmer, countHolders(kmer, 2, 0, 2, 4));
                }
            }
            assertThat(expected).isNotEmpty();
            String options = "--counts samples --min-samples 2 --sample-min-count 2 --subtract-min-samples "
                    + (minControls == 3 ? "all" : minControls);
            for (String inputs : List.of(
                    " ~/s0.cqf ~/s2.cqf ~/s4.cqf --subtract ~/s1.cqf ~/s3.cqf ~/s5.cqf",
                    " --subtract-samples s1,s3,s5" + FILES,
                    " --samples s0,s2,s4 --subtract-samples s1 ~/s0.cqf ~/s1.cqf ~/s2.cqf ~/s4.cqf --subtract ~/s3.cqf ~/s5.cqf")) {
                assertThat(dumpMerge(options + inputs)).as(options + inputs).isEqualTo(Dna.formatTsv(expected));
            }
        }
        assertThat(dumpMerge("~/s0.cqf --subtract ~/s1.cqf ~/s2.cqf --samples s0,s2"))
                .isEqualTo(dumpMerge("~/s0.cqf --subtract ~/s2.cqf"));
        assertRejected(2, "merge -o ~/m.cqf --subtract-min-samples 2" + FILES, "requires --subtract");
        assertRejected(2, "merge -o ~/m.cqf --subtract-min-samples 2 --subtract-samples s1" + FILES, "from 1 to 1");
        assertRejected(2, "merge -o ~/m.cqf --subtract-samples s0 ~/s0.cqf", "no input is left");
        assertRejected(
                2, "merge -o ~/m.cqf ~/s0.cqf --subtract ~/s1.cqf --exclude-samples s1", "no sample to subtract");
    }

    @Test
    void countsTheSamplesOfEachGroup() throws IOException {
        countSamples(21);
        runCommand("index" + FILES + " -o ~/c.kqi");
        StringBuilder expected = new StringBuilder("kmer\tcase\t'=control\n");
        for (String kmer : listKmers(candidate -> countHolders(candidate, 1, 0, 1, 2, 3, 4) > 0)) {
            expected.append(kmer + "\t" + countHolders(kmer, 1, 1, 4) + "\t" + countHolders(kmer, 1, 0, 2, 3) + "\n");
        }
        String rows = "s4,case\ns0,=control\ns1,case\ns2,=control\ns3,=control\n";
        for (String table : List.of(
                rows,
                "ID\tphenotype\n" + rows.replace(',', '\t') + "s5\tcase\n",
                "\uFEFFStudy 7;\r\n;\r\nSample;Group\r\n"
                        + rows.replace(',', ';').replace("\n", " \r\n") + ";\r\n",
                "group,lane,sample\n" + (rows + rows).replaceAll("(.*),(.*)", "\"$2\",1,$1"))) {
            writeFile("groups.csv", table);
            assertThat(runCommand("dump --sort --groups ~/groups.csv --exclude-samples s5 ~/c.kqi"))
                    .as(table)
                    .isEqualTo(expected.toString());
        }
        assertThat(runCommand("dump --groups ~/groups.csv --exclude-samples s5" + FILES)
                        .lines())
                .containsExactlyInAnyOrderElementsOf(expected.toString().lines().toList());
        assertRejected(2, "dump --groups ~/groups.csv ~/c.kqi", "--groups has no group for s5");
        assertRejected(2, "dump --groups ~/groups.csv -o ~/groups.csv ~/c.kqi", "would replace an input");

        assertGroupsRejected(2, rows + "s5,case\ns6,case\n", "no sample is named s6");
        assertGroupsRejected(3, rows + "s5,NA\n", "row 6: no group for s5");
        assertGroupsRejected(3, rows + "s5,Case\n", "row 6: the groups case and Case");
        assertGroupsRejected(3, rows + "s0,case\n", "row 6: s0 is in both");
        assertGroupsRejected(3, "s0,female,case\n", "row 1: more than 2 cells");
        assertGroupsRejected(3, "s0 case\n", "no rows of a sample and its group");

        writeFile("groups.csv", "s0,t\u00E9moin\ns1,te\u0301moin\n");
        assertThat(runCommand("dump --groups ~/groups.csv --samples s0,s1 ~/c.kqi"))
                .startsWith("kmer\tt\u00E9moin\n");
    }

    private void assertGroupsRejected(int exitCode, String table, String message) throws IOException {
        writeFile("groups.csv", table);
        assertRejected(exitCode, "dump --groups ~/groups.csv ~/c.kqi", message);
    }

    @Test
    void writesPhylipWithDistinctLabels() throws IOException {
        countSamples(21);
        List<String> names = List.of("E. coli (K-12)", "a:b", "a_b", "a,b", "=1+1", "a_long_valid.name");
        List<String> labels =
                List.of("E._coli__K-12_", "a_b_2     ", "a_b       ", "a_b_3     ", "_1+1      ", "a_long_valid.name");
        for (int i = 0; i < SAMPLE_COUNT; i++) {
            String file = resolveFile("s" + i + ".cqf").toString();
            String reads = resolveFile("s" + i + ".fa").toString();
            assertThat(executeArguments("count", "-k", "21", "--name", names.get(i), reads, "-o", file)
                            .exitCode())
                    .isZero();
        }
        List<String> square =
                runCommand("compare --square mash_distance" + FILES).lines().toList();
        StringBuilder expected = new StringBuilder("6\n");
        for (int i = 0; i < SAMPLE_COUNT; i++) {
            expected.append(
                    labels.get(i) + square.get(i + 1).replaceFirst("[^\t]*", "").replace('\t', ' ') + "\n");
        }
        CommandResult result = tryCommand("compare --format phylip" + FILES);
        assertThat(result.out()).isEqualTo(expected.toString());
        assertThat(result.err()).contains("a:b is written as a_b_2");

        assertRejected(2, "compare --format phylip --square jaccard" + FILES, "must be mash_distance");
        countSample("empty", 21, List.of("ACGT"));
        assertRejected(2, "compare --format phylip ~/empty.cqf" + FILES, "empty has no k-mers");
    }

    @ParameterizedTest
    @ValueSource(ints = {9, 32, 33, 70})
    void combinesFiltersAtTheLargestScaled(int k) throws IOException {
        countSamples(k);
        runCommand("index ~/s3.cqf ~/s4.cqf -o ~/c.kqi");
        runCommand("count -k " + k + " --scaled 2 ~/s1.fa -o ~/s1.cqf");
        runCommand("count -k " + k + " --scaled 8 ~/s2.fa -o ~/s2.cqf");
        Predicate<String> isSampled = kmer -> SamplingOracle.isSelected(kmer, 8);

        CommandResult matrix = tryCommand("dump --sort" + FILES);
        assertThat(matrix.out()).isEqualTo(formatMatrix(isSampled, Long.MAX_VALUE, 0, 1, 2, 3, 4, 5));
        assertThat(matrix.err()).contains("combined at scaled 8");
        assertThat(runCommand("dump --presence ~/s2.cqf ~/c.kqi").lines())
                .containsExactlyInAnyOrderElementsOf(
                        formatMatrix(isSampled, 1, 2, 3, 4).lines().toList());
        assertThat(runCommand("dump --sort --samples s0,s5" + FILES))
                .isEqualTo(formatMatrix(_ -> true, Long.MAX_VALUE, 0, 5));
        Map<String, Long> sampled = new TreeMap<>(samples.get(2));
        sampled.keySet().removeIf(isSampled.negate());
        assertThat(runCommand("dump --sort ~/s2.cqf")).isEqualTo(Dna.formatTsv(sampled));
        assertRejected(2, "dump --format kff ~/s2.cqf -o ~/s2.kff", "--scaled 8");
        assertThat(readInfo("~/s2.cqf")).containsEntry("scaled", "8");

        CommandResult comparison = tryCommand("compare --min-count 1 ~/s0.cqf ~/s1.cqf ~/s2.cqf ~/c.kqi");
        assertThat(comparison.err()).contains("estimates from 1 in 8 k-mers");
        assertThat(parseTable(comparison.out())).hasSize(10).allSatisfy(row -> {
            int a = Integer.parseInt(row.get("a").substring(1));
            int b = Integer.parseInt(row.get("b").substring(1));
            int distinct = listKmers(isSampled.and(samples.get(a)::containsKey)).size();
            int shared = listKmers(isSampled.and(kmer -> countHolders(kmer, 1, a, b) == 2))
                    .size();
            int union = listKmers(isSampled.and(kmer -> countHolders(kmer, 1, a, b) > 0))
                    .size();
            assertThat(row).containsEntry("distinct_a", "" + 8 * distinct).containsEntry("shared", "" + 8 * shared);
            assertThat(Double.parseDouble(row.get("jaccard"))).isCloseTo((double) shared / union, within(1e-6));
        });
        assertThat(runCommand("compare --min-count 1 --scaled 8 ~/s0.cqf ~/s1.cqf"))
                .isEqualTo(comparison.out().lines().limit(2).collect(Collectors.joining("\n", "", "\n")));
        assertThat(tryCommand("compare --scaled 256 ~/s0.cqf ~/s1.cqf").err())
                .contains("warning", "s0, s1 are imprecise");
    }
}
