package kqf.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import kqf.core.CountingQuotientFilter;
import kqf.core.FilterSpec;
import kqf.pipelines.OptionException;
import kqf.pipelines.Sample;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands that are built on the merge. */
class CohortTest extends CommandTest {
    private final Dna dna = new Dna(2);
    private final List<Map<String, Long>> samples = new ArrayList<>();
    private final String ancestor = dna.generateBases(3000);

    /** Counts related samples s0, s1 and so on, and returns their files. */
    private String countRelatedSamples(int count, int k) throws IOException {
        for (int i = 0; i < count; i++) {
            samples.add(countSample(
                    "s" + i, k, dna.generateReads(dna.mutateBases(ancestor, 0.004), 10 + 9 * (i % 7), 200, 0.001)));
        }
        return files(0, count, ".cqf");
    }

    private static String files(int from, int to, String suffix) {
        return IntStream.range(from, to).mapToObj(i -> " ~/s" + i + suffix).collect(Collectors.joining());
    }

    private Set<String> getUnion() {
        return samples.stream()
                .flatMap(counts -> counts.keySet().stream())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Asserts that a merge gives each k-mer a function of its counts in the samples that contain it; 0 drops it. */
    private void assertMerges(String arguments, Function<List<Long>, Long> rule) {
        Map<String, Long> expected = new TreeMap<>();
        for (String kmer : getUnion()) {
            expected.put(
                    kmer,
                    rule.apply(samples.stream()
                            .map(counts -> counts.get(kmer))
                            .filter(Objects::nonNull)
                            .toList()));
        }
        expected.values().removeIf(count -> count == 0);
        assertThat(expected).as(arguments).isNotEmpty();
        runCommand("merge -t 3 " + arguments + " -o ~/m.cqf");
        assertThat(runCommand("dump --sort ~/m.cqf")).as(arguments).isEqualTo(Dna.formatTsv(expected));
    }

    private static long sumCounts(List<Long> counts) {
        return counts.stream().mapToLong(count -> count).sum();
    }

    @ParameterizedTest
    @ValueSource(ints = {7, 31, 70})
    void mergeMatchesMapOracle(int k) throws IOException {
        String inputs = countRelatedSamples(4, k);
        assertMerges(inputs, CohortTest::sumCounts);
        assertMerges(inputs + " --counts min", Collections::min);
        assertMerges(inputs + " --counts max", Collections::max);
        assertMerges(inputs + " --counts first", List::getFirst);
        assertMerges(
                inputs + " --counts samples --min-samples 2 --max-samples 3",
                n -> n.size() / 2 == 1 ? (long) n.size() : 0);
        assertMerges(inputs + " --min-samples all", counts -> counts.size() == 4 ? sumCounts(counts) : 0);
        assertMerges(
                inputs + " --min-count 3 --max-count 5",
                n -> sumCounts(n) >= 3 && sumCounts(n) <= 5 ? sumCounts(n) : 0);

        Map<String, Long> privateCounts = new TreeMap<>(samples.get(3));
        privateCounts
                .keySet()
                .removeIf(kmer ->
                        samples.get(0).containsKey(kmer) || samples.get(1).containsKey(kmer));
        runCommand("merge ~/s3.cqf --subtract ~/s0.cqf --subtract ~/s1.cqf -o ~/m.cqf");
        assertThat(runCommand("dump --sort ~/m.cqf")).isEqualTo(Dna.formatTsv(privateCounts));

        runCommand("merge --name x -o ~/merged.cqf" + inputs);
        runCommand("count --name x -o ~/counted.cqf -k " + k + files(0, 4, ".fa"));
        assertThat(resolveFile("merged.cqf")).hasSameBinaryContentAs(resolveFile("counted.cqf"));
    }

    @Test
    void rejectsIncompatibleInputs() throws IOException {
        countRelatedSamples(1, 21);
        runCommand("count -k 22 ~/s0.fa -o ~/k22.cqf");
        runCommand("count -k 21 --stranded ~/s0.fa -o ~/stranded.cqf");
        runCommand("freeze --min-count 1 ~/s0.cqf -o ~/s0.xor");
        new CountingQuotientFilter(FilterSpec.exact()).save(resolveFile("keys.cqf"));
        assertRejected(3, "merge ~/s0.cqf ~/k22.cqf -o ~/m.cqf", "s0.cqf has k = 21", "k22.cqf: it has k = 22");
        assertRejected(
                3, "merge ~/s0.cqf ~/stranded.cqf -o ~/m.cqf", "s0.cqf has canonical", "stranded.cqf: it has stranded");
        assertRejected(3, "merge ~/s0.cqf ~/keys.cqf -o ~/m.cqf", "keys.cqf: its hash is key-1", "s0.cqf");
        assertRejected(3, "merge ~/s0.cqf ~/s0.xor -o ~/m.cqf", "s0.xor: is an xor filter");
        assertRejected(2, "merge ~/s0.cqf --min-samples 2 -o ~/m.cqf", "--min-samples");
        assertRejected(2, "merge ~/s0.cqf -o ~/s0.cqf", "would replace an input");
        runCommand("index ~/s0.cqf -o ~/s0.kqi");
        assertRejected(3, "index ~/s0.cqf ~/s0.kqi -o ~/c.kqi", "same name");
        assertRejected(2, "index -o ~/k22.cqf ~/s0.cqf", "would replace a counted sample");
        assertRejected(2, "freeze --min-count 1 -o ~/k22.cqf ~/s0.cqf", "would replace a counted sample");
        writeFile("notes.txt", "not a filter");
        runCommand("index ~/s0.cqf -o ~/notes.txt");
        runCommand("index ~/s0.cqf -o ~/s0.kqi");
        assertRejected(3, "index ~/s0.xor -o ~/c.kqi", "cannot list");
    }

    @ParameterizedTest
    @ValueSource(ints = {21, 32, 64})
    void matrixHasARowForEachKmer(int k) throws IOException {
        String inputs = countRelatedSamples(3, k);
        StringBuilder counts = new StringBuilder("kmer\ts0\ts1\ts2\n");
        StringBuilder presence = new StringBuilder(counts);
        for (String kmer : getUnion()) {
            List<Long> row = samples.stream()
                    .map(sample -> sample.getOrDefault(kmer, 0L))
                    .toList();
            counts.append(kmer + row.stream().map(count -> "\t" + count).collect(Collectors.joining()) + "\n");
            if (row.stream().filter(count -> count >= 2).count() == 2) {
                presence.append(
                        kmer + row.stream().map(n -> n >= 2 ? "\t1" : "\t0").collect(Collectors.joining()) + "\n");
            }
        }
        assertThat(runCommand("dump --sort" + inputs)).isEqualTo(counts.toString());
        assertThat(runCommand("dump" + inputs).lines().sorted().toList())
                .isEqualTo(counts.toString().lines().sorted().toList());
        runCommand("dump --sort --presence --min-count 2 --min-samples 2 --max-samples 2 -o ~/m.tsv.gz" + inputs);
        try (InputStream decompressed = new GZIPInputStream(Files.newInputStream(resolveFile("m.tsv.gz")))) {
            assertThat(new String(decompressed.readAllBytes(), UTF_8)).isEqualTo(presence.toString());
        }
    }

    @Test
    void comparesAllPairs() throws IOException {
        String inputs = countRelatedSamples(45, 21);
        List<Map<String, String>> rows = parseTable(runCommand("compare -t 3 --min-count 1" + inputs));
        assertThat(rows).hasSize(45 * 44 / 2);
        for (Map<String, String> row : rows) {
            Map<String, Long> a = samples.get(Integer.parseInt(row.get("a").substring(1)));
            Map<String, Long> b = samples.get(Integer.parseInt(row.get("b").substring(1)));
            long shared = a.keySet().stream().filter(b::containsKey).count();
            double jaccard = (double) shared / (a.size() + b.size() - shared);
            assertThat(row).containsEntry("shared", "" + shared).containsEntry("distinct_b", "" + b.size());
            assertThat(Double.parseDouble(row.get("jaccard"))).isCloseTo(jaccard, within(1e-6));
            assertThat(Double.parseDouble(row.get("a_in_b"))).isCloseTo((double) shared / a.size(), within(1e-6));
            assertThat(Double.parseDouble(row.get("mash_distance")))
                    .isCloseTo(Math.min(1, -Math.log(2 * jaccard / (1 + jaccard)) / 21), within(1e-6));
        }
        countSample("a", 3, List.of("AAAC"));
        countSample("b", 3, List.of("AAA"));
        countSample("c", 3, List.of("CCC"));
        assertThat(runCommand("compare --square a_in_b ~/a.cqf ~/b.cqf"))
                .isEqualTo("sample\ta\tb\na\t1.000000\t0.500000\nb\t1.000000\t1.000000\n");
        assertThat(runCommand("compare ~/a.cqf ~/c.cqf")).endsWith("\t0\t0.000000\t0.000000\t0.000000\t1.000000\n");
    }

    @ParameterizedTest
    @ValueSource(ints = {21, 40})
    void indexMatchesQueriesOfItsSamples(int k) throws IOException {
        String inputs = countRelatedSamples(20, k);
        writeFile(
                "q.fa",
                Dna.formatFasta(
                        List.of(ancestor, "ACG", dna.generateBases(100), ancestor.substring(0, 200) + "N" + ancestor)));
        runCommand("index --min-count 2 -o ~/c.kqi" + inputs);
        List<Map<String, String>> expected = parseTable(runCommand("query --min-count 2 -s ~/q.fa" + inputs));
        expected.forEach(row -> row.put("median_count", "NA"));
        assertThat(parseTable(runCommand("query -s ~/q.fa ~/c.kqi"))).isEqualTo(expected);
        assertThat(runCommand("query --per-kmer -s ~/q.fa ~/c.kqi").replaceAll("(?m)^\\S+\t\\S+", ""))
                .isEqualTo(runCommand("query --min-count 2 --per-kmer -s ~/q.fa" + inputs)
                        .replaceAll("(?m)^\\S+\t\\S+", "")
                        .replaceAll("\t[1-9]\\d*", "\t1"));
        assertThat(readInfo("--verify ~/c.kqi")).containsEntry("samples", "20").containsEntry("kind", "kqi");

        Files.createDirectory(resolveFile("grown"));
        runCommand("index --min-count 2 -o ~/old.kqi" + files(1, 12, ".cqf"));
        runCommand("index --min-count 2 -t 1 -o ~/grown/c.kqi ~/s0.cqf ~/old.kqi" + files(12, 20, ".cqf"));
        assertThat(resolveFile("grown/c.kqi")).hasSameBinaryContentAs(resolveFile("c.kqi"));
        assertRejected(3, "query --min-count 3 -s ~/q.fa ~/c.kqi", "keeps no counts");
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 31, 33, 256})
    void dumpAndImportRoundTrip(int k) throws IOException {
        List<String> reads = new ArrayList<>(dna.generateReads(ancestor + "A".repeat(700), 200, 300, 0.001));
        // A text dump is known to be complete only if it has a singleton.
        String singleton = "G".repeat(k);
        reads.removeIf(read -> read.contains(singleton) || read.contains("C".repeat(k)));
        reads.add(singleton);
        countSample("s", k, reads);
        for (String format : List.of("tsv", "fasta", "kff")) {
            runCommand("dump --format " + format + " ~/s.cqf -o ~/" + format + ".gz");
            runCommand("import ~/" + format + ".gz --name s -o ~/back.cqf");
            assertThat(resolveFile("back.cqf")).as(format).hasSameBinaryContentAs(resolveFile("s.cqf"));
        }
        assertRejected(3, "import --stranded ~/kff.gz -o ~/t.cqf", "canonical");
    }

    @Test
    void rejectsAFilterGivenTwiceByAnyPath() throws IOException {
        countRelatedSamples(1, 21);
        Files.createSymbolicLink(resolveFile("symbolic.cqf"), resolveFile("s0.cqf"));
        Files.createLink(resolveFile("hard.cqf"), resolveFile("s0.cqf"));
        for (String command : List.of("merge -o ~/m.cqf", "index -o ~/c.kqi", "dump", "compare", "info")) {
            for (String alias : List.of("s0.cqf", "./s0.cqf", "symbolic.cqf", "hard.cqf")) {
                assertRejected(2, command + " ~/s0.cqf ~/" + alias, "given twice");
            }
        }
    }

    @Test
    void pathsReplaceDuplicateNames() throws IOException {
        countRelatedSamples(2, 21);
        Files.copy(resolveFile("s0.cqf"), resolveFile("copy.cqf"));
        String inputs = " ~/s0.cqf ~/s1.cqf ~/copy.cqf";
        List<String> expected = List.of(
                resolveFile("s0.cqf").toString(), "s1", resolveFile("copy.cqf").toString());
        String columns = "\t" + String.join("\t", expected) + "\n";
        assertThat(runCommand("dump" + inputs)).startsWith("kmer" + columns);
        assertThat(runCommand("compare --square shared" + inputs)).startsWith("sample" + columns);
        assertThat(parseTable(runCommand("info" + inputs)))
                .extracting(row -> row.get("name"))
                .isEqualTo(expected);
        runCommand("index -o ~/c.kqi" + inputs);
        assertThat(runCommand("query ~/c.kqi --kmer " + "A".repeat(21))).startsWith("kmer" + columns);
        assertRejected(3, "index ~/c.kqi ~/copy.cqf -o ~/d.kqi", "same name");
    }

    @ParameterizedTest
    @ValueSource(ints = {7, 32, 70})
    void countsOneKmerOfEitherStrand(int k) throws IOException {
        countRelatedSamples(1, k);
        runCommand("merge --fpr 0.001 ~/s0.cqf -o ~/approximate.cqf");
        try (Sample exact = Sample.open(resolveFile("s0.cqf"));
                Sample approximate = Sample.open(resolveFile("approximate.cqf"))) {
            samples.getFirst().forEach((kmer, count) -> {
                assertThat(exact.count(Dna.reverseComplement(kmer))).isEqualTo(count);
                assertThat(approximate.count(kmer)).isGreaterThanOrEqualTo(count);
            });
            String other = Dna.toCanonical(dna.generateBases(k));
            assertThat(exact.count(other)).isEqualTo(samples.getFirst().getOrDefault(other, 0L));
            assertThatThrownBy(() -> exact.count("N".repeat(k))).isInstanceOf(OptionException.class);
        }
    }

    @Test
    void importSumsStrandsWithoutSaturation() throws IOException {
        writeFile("a.txt", "AAC 4294967296\nGTT 5\nTTT 9223372036854775807\n");
        runCommand("import ~/a.txt -o ~/a.cqf");
        assertThat(runCommand("dump --sort ~/a.cqf")).isEqualTo("AAA\t9223372036854775807\nAAC\t4294967301\n");
        assertThat(readInfo("--verify ~/a.cqf")).containsEntry("total", "9223372041149743108");
        assertThat(parseTable(runCommand("query ~/a.cqf --kmer TTT")).getFirst())
                .containsEntry("a", "9223372036854775807");
        Files.copy(resolveFile("a.cqf"), resolveFile("b.cqf"));
        assertRejected(3, "merge ~/a.cqf ~/b.cqf -o ~/m.cqf", "2^63");
    }
}
