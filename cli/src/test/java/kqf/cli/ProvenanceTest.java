package kqf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import kqf.kmer.shape.KmerShape;
import kqf.pipelines.CountBounds;
import kqf.pipelines.MergeRule;
import kqf.pipelines.Provenance;
import kqf.pipelines.Provenance.Loss;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Thresholds, automatic cutoffs and losses, in the model and through the commands. */
class ProvenanceTest extends CommandTest {
    private static final Provenance COMPLETE = Provenance.of("s", new KmerShape(21, true));

    private final Dna dna = new Dna(4);
    private final String genome = dna.generateBases(5000);

    /** Counts 30x reads of the genome into {@code NAME.cqf}, and returns the oracle's counts. */
    private Map<String, Long> countReads(String name) throws IOException {
        return countSample(name, 21, dna.generateReads(genome, 1000, 150, 0.005));
    }

    private long getCutoff(String name) {
        return Long.parseLong(readInfo("~/" + name + ".cqf").get("suggested_min_count"));
    }

    private static Map<String, Long> filterCounts(Map<String, Long> counts, long min, long max) {
        Map<String, Long> retained = new TreeMap<>(counts);
        retained.values().removeIf(count -> count < min || count > max);
        return retained;
    }

    private static Map<String, Long> mergeMaps(List<Map<String, Long>> inputs, MergeRule rule, int minSamples) {
        Map<String, Long> merged = new HashMap<>();
        for (Map<String, Long> input : inputs) {
            input.forEach((kmer, count) ->
                    merged.merge(kmer, rule == MergeRule.SAMPLES ? 1 : count, (a, b) -> switch (rule) {
                        case SUM, SAMPLES -> a + b;
                        case MIN -> Math.min(a, b);
                        case MAX -> Math.max(a, b);
                        case FIRST -> a;
                    }));
        }
        merged.keySet()
                .removeIf(kmer ->
                        inputs.stream().filter(input -> input.containsKey(kmer)).count() < minSamples);
        return merged;
    }

    @ParameterizedTest
    @EnumSource(MergeRule.class)
    void mergeProvenanceDescribesTheResult(MergeRule rule) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        for (int trial = 0; trial < 500; trial++) {
            List<Map<String, Long>> originals = new ArrayList<>();
            List<Map<String, Long>> inputs = new ArrayList<>();
            List<Provenance> provenances = new ArrayList<>();
            for (int remaining = random.nextInt(1, 4); remaining > 0; remaining--) {
                Map<String, Long> counts = new HashMap<>();
                random.ints(40, 0, 50).forEach(key -> counts.put("k" + key, random.nextLong(1, 9)));
                CountBounds bounds = new CountBounds(random.nextInt(1, 3), random.nextInt(4) == 0 ? 6 : Long.MAX_VALUE);
                originals.add(counts);
                inputs.add(filterCounts(counts, bounds.min(), bounds.max()));
                provenances.add(COMPLETE.withCountBounds(bounds));
            }
            int minSamples = random.nextInt(inputs.size()) + 1;
            Provenance provenance = Provenance.ofMerge("m", provenances, rule, minSamples, inputs.size(), false);
            Map<String, Long> actual = mergeMaps(inputs, rule, minSamples);
            Map<String, Long> lossless = mergeMaps(originals, rule, 1);

            assertThat(filterCounts(actual, provenance.minCount(), provenance.maxCount()))
                    .isEqualTo(actual);
            if (provenance.losses().isEmpty()) {
                assertThat(actual)
                        .containsAllEntriesOf(filterCounts(lossless, provenance.minCount(), provenance.maxCount()));
            }
            if (!provenance.losses().contains(Loss.LOWER_BOUND_COUNTS) && rule == MergeRule.SUM) {
                assertThat(lossless).containsAllEntriesOf(actual);
            }
            if (minSamples == 1 && provenances.stream().allMatch(Provenance::isComplete)) {
                assertThat(provenance.isComplete()).isTrue();
            }
            assertThat(Provenance.parseAttributes("m", provenance.attributes())).isEqualTo(provenance);
        }
    }

    @Test
    void lossesSurviveAReaderThatIgnoresTheirAttribute() throws IOException {
        assertThat(COMPLETE.attributes()).doesNotContainKey("losses").containsEntry("max_count", "" + Long.MAX_VALUE);
        Map<String, String> attributes = COMPLETE.withLoss(Loss.SET_OPERATION).attributes();
        assertThat(attributes.remove("losses")).isEqualTo("set_operation");
        assertThat(Long.parseLong(attributes.get("max_count"))).isLessThan(Long.MAX_VALUE);
        assertThat(Provenance.parseAttributes("s", attributes).isComplete()).isFalse();
    }

    @Test
    void compareIgnoresErrorKmersByDefault() throws IOException {
        Map<String, Long> a = countReads("a");
        Map<String, Long> b = countReads("b");
        countSample("assembly", 21, List.of(genome));
        Map<String, Long> solidA = filterCounts(a, getCutoff("a"), Long.MAX_VALUE);
        Map<String, Long> solidB = filterCounts(b, getCutoff("b"), Long.MAX_VALUE);
        CommandResult outcome = tryCommand("compare ~/a.cqf ~/b.cqf ~/assembly.cqf");
        assertThat(outcome.err())
                .contains("a: automatic minimum count " + getCutoff("a"), "assembly: automatic minimum count 1")
                .doesNotContain("warning");
        List<Map<String, String>> rows = parseTable(outcome.out());
        assertThat(rows.getFirst())
                .containsEntry("distinct_a", "" + solidA.size())
                .containsEntry("distinct_b", "" + solidB.size())
                .containsEntry(
                        "shared",
                        ""
                                + solidA.keySet().stream()
                                        .filter(solidB::containsKey)
                                        .count());
        assertThat(Double.parseDouble(rows.getFirst().get("mash_distance"))).isLessThan(0.001);
        assertThat(rows.getLast()).containsEntry("distinct_b", "4980");
        assertThat(parseTable(runCommand("compare --min-count 1 ~/a.cqf ~/b.cqf"))
                        .getFirst())
                .containsEntry("distinct_a", "" + a.size());
        assertThat(runCommand("dump --sort --min-count auto ~/a.cqf")).isEqualTo(Dna.formatTsv(solidA));
        assertRejected(
                2, "dump --min-count auto --max-count 1 ~/a.cqf", "a: the automatic --min-count", "--max-count 1");
    }

    @Test
    void warnsWhenAThresholdEmptiesASample() throws IOException {
        countReads("reads");
        countSample("assembly", 21, List.of(genome));
        for (String command : List.of(
                "dump ~/reads.cqf", "compare ~/reads.cqf", "index -o ~/c.kqi ~/reads.cqf", "freeze -o ~/a.xor")) {
            assertThat(tryCommand(command + " ~/assembly.cqf -q --min-count 2").err())
                    .as(command)
                    .contains("warning: assembly:", "100%")
                    .hasLineCount(1);
        }
    }

    @Test
    void lossesPropagateThroughCommandsAndKff() throws IOException {
        countReads("a");
        countReads("b");
        runCommand("merge --min-count 3 ~/b.cqf -o ~/b3.cqf");
        Map<String, String> inputsByLoss = Map.of(
                "set_operation", "~/a.cqf ~/b.cqf --min-samples all",
                "lower_bound_counts", "~/a.cqf ~/b3.cqf",
                "unknown_cutoff", "~/a.cqf ~/b3.cqf --counts first");
        inputsByLoss.forEach((loss, inputs) -> {
            runCommand("merge -o ~/m.cqf " + inputs);
            runCommand("dump --format kff --min-count 2 ~/m.cqf -o ~/m.kff");
            runCommand("import ~/m.kff -o ~/imported.cqf");
            runCommand("freeze --min-count 1 ~/imported.cqf -o ~/m.xor");
            runCommand("index ~/imported.cqf -o ~/m.kqi");
            assertThat(readInfo("~/m.cqf")).containsEntry("exact", "" + !loss.equals("lower_bound_counts"));
            assertThat(parseTable(runCommand("info ~/imported.cqf ~/m.xor ~/m.kqi")))
                    .hasSize(3)
                    .allSatisfy(row ->
                            assertThat(row).containsEntry("losses", loss).containsEntry("applied_min_count", "2"));
        });
    }

    @Test
    void indexRetainsEachSamplesThresholds() throws IOException {
        countReads("reads");
        countSample("assembly", 21, List.of(genome));
        runCommand("count -k 21 --max-count 5 --min-quality 7 ~/assembly.fa -o ~/capped.cqf");
        runCommand("index --min-count auto ~/reads.cqf ~/assembly.cqf ~/capped.cqf -o ~/c.kqi");
        assertThat(parseTable(runCommand("info --samples ~/c.kqi")))
                .extracting(row -> String.join(
                        " ",
                        row.get("name"),
                        row.get("applied_min_count"),
                        row.get("applied_max_count"),
                        row.get("applied_min_quality")))
                .containsExactly("reads " + getCutoff("reads") + " NA 0", "assembly 1 NA 0", "capped 1 5 7");
        assertThat(readInfo("~/c.kqi"))
                .containsEntry("applied_min_count", "1")
                .containsEntry("applied_max_count", "NA");

        runCommand("index ~/capped.cqf -o ~/capped.kqi");
        assertThat(readInfo("~/capped.kqi"))
                .containsEntry("applied_max_count", "5")
                .containsEntry("applied_min_quality", "7");
        Files.createDirectory(resolveFile("extended"));
        runCommand("index --min-count auto ~/reads.cqf ~/assembly.cqf -o ~/two.kqi");
        runCommand("index ~/two.kqi ~/capped.kqi -o ~/extended/c.kqi");
        assertThat(resolveFile("extended/c.kqi")).hasSameBinaryContentAs(resolveFile("c.kqi"));
    }
}
