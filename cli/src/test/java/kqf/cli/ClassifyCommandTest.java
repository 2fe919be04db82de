package kqf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassifyCommandTest extends CommandTest {
    private static final List<String> SAMPLES = List.of("a", "b", "c");

    private final Dna dna = new Dna(7);
    private final String common = dna.generateBases(3000);
    private final List<String> genomes = List.of(
            common + dna.generateBases(2000) + "AC".repeat(50),
            dna.mutateBases(common, 0.005) + dna.generateBases(2000),
            dna.generateBases(3000));

    private List<Set<String>> countGenomes(int k) throws IOException {
        List<Set<String>> kmers = new ArrayList<>();
        for (int sample = 0; sample < SAMPLES.size(); sample++) {
            kmers.add(countSample(SAMPLES.get(sample), k, List.of(genomes.get(sample)))
                    .keySet());
        }
        return kmers;
    }

    private List<String> generateReads(int count) {
        SplittableRandom random = new SplittableRandom(3);
        String source = String.join("", genomes) + dna.generateBases(2000);
        List<String> reads = new ArrayList<>();
        for (int start = 0; reads.size() < count; ) {
            start = reads.size() % 2 == 0 ? random.nextInt(source.length() - 400) : start + 50;
            reads.add(dna.mutateBases(source.substring(start, start + random.nextInt(200)), 0.01));
        }
        return reads;
    }

    private static String chooseClass(List<Long> hitCounts, int minHits, double minRatio) {
        List<Long> sorted = hitCounts.stream().sorted(Comparator.reverseOrder()).toList();
        long best = sorted.get(0);
        long second = sorted.get(1);
        if (best < minHits) {
            return "unmatched";
        }
        return best == second || best < minRatio * second ? "ambiguous" : SAMPLES.get(hitCounts.indexOf(best));
    }

    @ParameterizedTest
    @CsvSource({
        "~/a.cqf ~/b.cqf ~/c.cqf, 31, 1, 1, 1",
        "~/all.kqi, 31, 1, 2, 1",
        "~/a.fa ~/b.fa ~/c.fa -k 21, 21, 1, 2, 1.5",
        "~/a.fa ~/b.xor ~/c.cqf, 45, 1, 1, 1",
        "~/a.cqf ~/b.xor ~/c.cqf, 31, 4, 2, 1"
    })
    void classesAgreeWithSets(String filters, int k, int scaled, int mateCount, double minRatio) throws IOException {
        List<Set<String>> kmers = countGenomes(k);
        runCommand("index ~/a.cqf ~/b.cqf ~/c.cqf -o ~/all.kqi");
        runCommand("freeze ~/b.cqf --min-count 1 --bits 32 -o ~/b.xor --scaled " + scaled);
        List<String> reads = generateReads(600);
        writeFile("reads.fa", Dna.formatFasta(reads));
        String summary = runCommand("classify " + filters + " -s ~/reads.fa -t 3 -o ~/bins --per-read ~/hits.tsv"
                + " --min-ratio " + minRatio + (mateCount == 2 ? " --interleaved --no-name-check" : ""));

        List<Map<String, String>> rows = parseTable(Files.readString(resolveFile("hits.tsv")));
        assertThat(rows).hasSize(reads.size() / mateCount);
        Map<String, List<Integer>> readsByClass = new HashMap<>();
        for (int first = 0; first < reads.size(); first += mateCount) {
            Map<String, Long> counts = SamplingOracle.selectKmers(
                    Dna.countKmers(reads.subList(first, first + mateCount), k, true), scaled);
            List<Long> hitCounts = kmers.stream()
                    .map(sample ->
                            counts.keySet().stream().filter(sample::contains).count())
                    .toList();
            String expectedClass = chooseClass(hitCounts, scaled == 1 ? 2 : 1, minRatio);
            Map<String, String> row = rows.get(first / mateCount);
            assertThat(row).containsEntry("read", "s" + first).containsEntry("class", expectedClass);
            assertThat(SAMPLES.stream().map(row::get).map(Long::valueOf)).containsExactlyElementsOf(hitCounts);
            assertThat(Long.parseLong(row.get("kmers")))
                    .isEqualTo(
                            counts.values().stream().mapToLong(Long::longValue).sum());
            for (int read = first; read < first + mateCount; read++) {
                readsByClass
                        .computeIfAbsent(expectedClass, _ -> new ArrayList<>())
                        .add(read);
            }
        }
        assertThat(parseTable(summary)).hasSize(5).allSatisfy(row -> {
            List<Integer> expected = readsByClass.get(row.get("class"));
            assertThat(row)
                    .containsEntry("reads", "" + expected.size())
                    .containsEntry(
                            "bases",
                            ""
                                    + expected.stream()
                                            .mapToInt(read -> reads.get(read).length())
                                            .sum());
            assertThat(resolveFile("bins/" + row.get("class") + ".fa"))
                    .hasContent(String.join(
                            "",
                            expected.stream()
                                    .map(read -> ">s" + read + "\n" + reads.get(read) + "\n")
                                    .toList()));
        });
    }

    @Test
    void selectsSamplesOfAnIndexAndSplitsMates() throws IOException {
        countGenomes(31);
        runCommand("index ~/a.cqf ~/b.cqf ~/c.cqf -o ~/all.kqi");
        writeFile(
                "1.fa",
                ">x/1\n" + common.substring(0, 100) + "\n>y/1\n"
                        + genomes.get(2).substring(0, 100) + "\n");
        writeFile("2.fa", ">x/2\nACGT\n>y/2\nTTTT\n");
        assertThat(runCommand("classify ~/all.kqi --samples a -s ~/1.fa ~/2.fa -o ~/bins"))
                .isEqualTo("class\treads\tbases\na\t2\t104\nambiguous\t0\t0\nunmatched\t2\t104\n");
        assertThat(resolveFile("bins/a_2.fa")).hasContent(">x/2\nACGT\n");
        assertThat(runCommand("filter ~/all.kqi --exclude-samples a,b ~/1.fa ~/2.fa --matched -"))
                .isEqualTo(">y/1\n" + genomes.get(2).substring(0, 100) + "\n>y/2\nTTTT\n");
    }

    @Test
    void countsARecordThatSpansRounds() throws IOException {
        List<Set<String>> kmers = countGenomes(31);
        String chromosome = genomes.get(0) + "N" + dna.generateBases(1_300_000) + "N" + genomes.get(0);
        writeFile("long.fa", Dna.formatFasta(List.of("", chromosome, genomes.get(2))));
        List<Map<String, String>> rows = parseTable(runCommand("classify ~/a.cqf ~/c.cqf -s ~/long.fa --per-read -"));
        assertThat(rows).extracting(row -> row.get("class")).containsExactly("unmatched", "a", "c");
        assertThat(rows.get(1)).containsEntry("a", "" + kmers.get(0).size()).containsEntry("c", "0");
    }

    @Test
    void keepsSampleNamesInsideTheDirectory() throws IOException {
        countGenomes(31);
        runCommand("count ~/a.fa --name ../up -o ~/first.cqf");
        runCommand("count ~/c.fa --name Unmatched -o ~/second.cqf");
        runCommand("classify ~/first.cqf ~/second.cqf -s ~/c.fa -o ~/bins");
        try (Stream<Path> files = Files.list(resolveFile("bins"))) {
            assertThat(files.map(file -> file.getFileName().toString()))
                    .containsExactlyInAnyOrder("_._up.fa", "Unmatched-2.fa", "ambiguous.fa", "unmatched.fa");
        }
        assertThat(resolveFile("bins/Unmatched-2.fa")).hasSameTextualContentAs(resolveFile("c.fa"));
        runCommand("count ~/c.fa --name unmatched -o ~/third.cqf");
        assertRejected(2, "classify ~/first.cqf ~/third.cqf -s ~/c.fa", "the name of a class");
    }

    @Test
    void replacesItsOwnOutputButNoOtherSequences() throws IOException {
        countGenomes(31);
        writeFile("reads.fa", Dna.formatFasta(generateReads(100)).replace(">s", ">read"));
        String command = "classify ~/a.cqf ~/c.cqf -s ~/reads.fa -o ";
        assertThat(runCommand(command + "~/bins")).isEqualTo(runCommand(command + "~/bins"));
        assertRejected(2, command + "~/", "a.fa", "not from the input");
    }

    @Test
    void countsAFastaFileInPlaceOfAFilter() throws IOException {
        countGenomes(25);
        writeFile("reads.fa", Dna.formatFasta(generateReads(200)));
        Files.createDirectory(resolveFile("scratch"));
        assertThat(runCommand("filter ~/a.fa -k 25 ~/reads.fa --matched - --tmp ~/scratch"))
                .isNotEmpty()
                .isEqualTo(runCommand("filter ~/a.cqf ~/reads.fa --matched -"));
        assertThat(resolveFile("scratch")).isEmptyDirectory();
        assertRejected(2, "filter ~/a.cqf -k 31 ~/reads.fa --matched ~/out.fa", "is 31", "k = 25");
        writeFile("reads.fq", "@r\nACGT\n+\nIIII\n");
        assertRejected(3, "filter ~/reads.fq ~/reads.fa --matched ~/out.fa", "not a kqf filter");
    }

    /** Follows the trio recipe of the manual. Each haplotype differs from their ancestor at 0.1% of its bases. */
    @Test
    void binsATrioWithoutMisassigningNoisyReads() throws IOException {
        String ancestor = dna.generateBases(150_000);
        List<String> haplotypes =
                Stream.generate(() -> dna.mutateBases(ancestor, 0.001)).limit(4).toList();
        for (int parent = 0; parent < 2; parent++) {
            List<String> reads = new ArrayList<>(dna.generateReads(haplotypes.get(2 * parent), 20_000, 150, 0.002));
            reads.addAll(dna.generateReads(haplotypes.get(2 * parent + 1), 20_000, 150, 0.002));
            writeFile("parent.fa", Dna.formatFasta(reads));
            runCommand("count ~/parent.fa -k 21 -o ~/"
                    + List.of("father", "mother").get(parent) + ".cqf");
        }
        runCommand("merge ~/father.cqf --subtract ~/mother.cqf --min-count 5 -o ~/paternal.cqf");
        runCommand("merge ~/mother.cqf --subtract ~/father.cqf --min-count 5 -o ~/maternal.cqf");
        List<String> childReads = new ArrayList<>(dna.generateReads(haplotypes.get(0), 250, 15_000, 0.05));
        childReads.addAll(dna.generateReads(haplotypes.get(2), 250, 15_000, 0.05));
        writeFile("child.fa", Dna.formatFasta(childReads));

        List<String> classes =
                parseTable(runCommand(
                                "classify ~/paternal.cqf ~/maternal.cqf -s ~/child.fa --min-ratio 2 --per-read -"))
                        .stream()
                        .map(row -> row.get("class"))
                        .toList();
        assertThat(classes.subList(0, 250))
                .doesNotContain("maternal")
                .filteredOn("paternal"::equals)
                .hasSizeGreaterThan(235);
        assertThat(classes.subList(250, 500))
                .doesNotContain("paternal")
                .filteredOn("maternal"::equals)
                .hasSizeGreaterThan(235);
    }
}
