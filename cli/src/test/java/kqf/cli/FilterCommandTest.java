package kqf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FilterCommandTest extends CommandTest {
    private static final int PAIR_COUNT = 4000;

    private final Dna dna = new Dna(4);
    private final String host = dna.generateBases(20_000);

    @BeforeEach
    void countHostKmers() throws IOException {
        countSample("host", 31, List.of(host));
    }

    /** Returns a record that has exactly {@code hitCount} k-mers of the host. */
    private String formatRecord(String name, int offset, int hitCount) {
        String bases = host.substring(offset, offset + 30 + hitCount) + "N" + new Dna(offset).generateBases(60);
        return "@" + name + " note\r\n" + bases + "\r\n+" + name + "\r\n" + "I".repeat(bases.length()) + "\r\n";
    }

    private String formatFirstMate(int pair) {
        return formatRecord("p" + pair + "/1", pair, pair % 3);
    }

    private String formatSecondMate(int pair) {
        return formatRecord("p" + pair + "/2", pair + 7, pair % 5);
    }

    private static String joinRecords(IntFunction<String> records, IntPredicate isIncluded) {
        return IntStream.range(0, PAIR_COUNT)
                .filter(isIncluded)
                .mapToObj(records)
                .collect(Collectors.joining());
    }

    @Test
    void recordsStayUnchangedInOrderAndPaired() throws IOException {
        writeFile("1.fq", joinRecords(this::formatFirstMate, _ -> true));
        writeFile("2.fq", joinRecords(this::formatSecondMate, _ -> true));
        writeFile("both.fq", joinRecords(i -> formatFirstMate(i) + formatSecondMate(i), _ -> true));
        IntPredicate either = i -> i % 3 >= 2 || i % 5 >= 2;
        runCommand(
                "filter -t 4 ~/host.cqf ~/1.fq ~/2.fq --matched ~/m1 --matched ~/m2 --unmatched ~/u1 --unmatched ~/u2");
        assertThat(Files.readString(resolveFile("m1"))).isEqualTo(joinRecords(this::formatFirstMate, either));
        assertThat(Files.readString(resolveFile("m2"))).isEqualTo(joinRecords(this::formatSecondMate, either));
        assertThat(Files.readString(resolveFile("u1"))).isEqualTo(joinRecords(this::formatFirstMate, either.negate()));
        assertThat(Files.readString(resolveFile("u2"))).isEqualTo(joinRecords(this::formatSecondMate, either.negate()));
        assertThat(runCommand("filter ~/host.cqf ~/both.fq --interleaved --pair both --min-hits 1 --matched -"))
                .isEqualTo(joinRecords(i -> formatFirstMate(i) + formatSecondMate(i), i -> i % 3 >= 1 && i % 5 >= 1));
        assertThat(runCommand("filter ~/host.cqf ~/2.fq --min-fraction 0.1 --matched -"))
                .isEqualTo(joinRecords(this::formatSecondMate, i -> i % 5 == 4));
    }

    @Test
    void looksUpRecordsLongerThanABatchWholeOrRejectsThem() throws IOException {
        String chromosome = host.substring(0, 10_000) + dna.generateBases(1_200_000) + host;
        writeFile(
                "long.fa", Dna.formatFasta(List.of("", "ACG", chromosome, "N".repeat(900_000), host.substring(0, 31))));
        String command = "filter -m 160M ~/host.cqf ~/long.fa --matched - --min-hits ";
        int hitCount = host.length() - 30;
        assertThat(runCommand(command + hitCount)).isEqualTo(">s2\n" + chromosome + "\n");
        assertThat(runCommand(command + (hitCount + 1))).isEmpty();
        assertThat(listNames(runCommand(command + 1))).containsExactly("s2", "s4");
        writeFile("long.fa", Dna.formatFasta(List.of(chromosome.repeat(4))));
        assertRejected(4, command + 1, "raise --memory");
    }

    private static List<String> listNames(String fasta) {
        return fasta.lines()
                .filter(line -> line.startsWith(">"))
                .map(line -> line.substring(1))
                .toList();
    }

    @ParameterizedTest
    @CsvSource({
        "'', 2, 0.01",
        "--min-fraction 0, 2, 0",
        "--min-hits 7, 7, 0",
        "--min-fraction 0.3, 2, 0.3",
        "--min-hits 40 --min-fraction 0.05, 40, 0.05",
        "--min-fraction 1, 2, 1"
    })
    void decisionsAgreeWithASet(String options, int minHits, double minFraction) throws IOException {
        String reference = host + "G".repeat(40) + "AC".repeat(30) + "TTAGGG".repeat(10);
        Set<String> kmers = countSample("reference", 31, List.of(reference)).keySet();
        SplittableRandom random = new SplittableRandom(1);
        List<String> reads = new ArrayList<>();
        List<String> expectedNames = new ArrayList<>();
        for (int index = 0; index < 600; index++) {
            int start = random.nextInt(host.length() - 400);
            String shared = List.of(
                            host.substring(start, start + 25 + random.nextInt(1 << random.nextInt(9))),
                            "G",
                            "AC",
                            "TTAGGG")
                    .get(Math.max(0, random.nextInt(8) - 4));
            String read = dna.generateBases(random.nextInt(1 << random.nextInt(14)))
                    + shared.repeat(shared.length() < 10 ? 100 : 1 + random.nextInt(3))
                    + (random.nextInt(4) == 0 ? "N" : "")
                    + dna.generateBases(index % 100 == 1 ? 40_000 : 0);
            reads.add(read);
            Map<String, Long> counts = Dna.countKmers(List.of(read), 31, true);
            long hitCount = counts.keySet().stream().filter(kmers::contains).count();
            counts.keySet().removeIf(kmers::contains);
            long missCount = counts.values().stream().mapToLong(Long::longValue).sum();
            if (hitCount >= minHits && (double) hitCount / (hitCount + missCount) >= minFraction) {
                expectedNames.add("s" + index);
            }
        }
        writeFile("reads.fa", Dna.formatFasta(reads));
        assertThat(expectedNames).hasSizeBetween(5, 595);
        assertThat(listNames(runCommand("filter -t 4 -m 160M ~/reference.cqf ~/reads.fa --matched - " + options)))
                .isEqualTo(expectedNames);
    }

    @Test
    void defaultsKeepReadsWithAPolyGTailOrOneSharedRegion() throws IOException {
        countSample("reference", 31, List.of(host, "T" + "G".repeat(35) + "T"));
        writeFile(
                "reads.fa",
                Dna.formatFasta(List.of(
                        dna.generateBases(59) + "C" + "G".repeat(40),
                        dna.generateBases(7000) + host.substring(0, 100) + dna.generateBases(8000),
                        dna.mutateBases(host.substring(0, 15_000), 0.08),
                        dna.generateBases(118) + host.substring(0, 32))));
        assertThat(listNames(runCommand("filter ~/reference.cqf ~/reads.fa --matched -")))
                .containsExactly("s2", "s3");
    }

    @Test
    void appliesMinCountToCountsAndRejectsItWithout() throws IOException {
        countSample("twice", 31, List.of(host, host.substring(0, 5000)));
        writeFile("reads.fa", Dna.formatFasta(List.of(host.substring(0, 100), host.substring(9000, 9100))));
        assertThat(listNames(runCommand("filter ~/twice.cqf ~/reads.fa --min-count 2 --matched -")))
                .containsExactly("s0");
        CommandResult automatic = tryCommand("filter ~/host.cqf ~/reads.fa --min-count auto --matched -");
        assertThat(listNames(automatic.out())).containsExactly("s0", "s1");
        assertThat(automatic.err()).contains("host: automatic minimum count 1");
        runCommand("freeze --min-count 1 ~/twice.cqf -o ~/twice.xor");
        assertRejected(3, "filter ~/twice.xor ~/reads.fa --min-count 2 --matched -", "--min-count 2 cannot apply");
    }

    /** Writes reads with the given names, of which only the first matches. */
    private void writeNamedReads(String fileName, String names) throws IOException {
        StringBuilder fasta = new StringBuilder();
        for (String name : names.split(" ", -1)) {
            String bases = fasta.isEmpty() ? host.substring(0, 100) : dna.generateBases(100);
            fasta.append('>').append(name).append('\n').append(bases).append('\n');
        }
        writeFile(fileName, fasta.toString());
    }

    @ParameterizedTest
    @CsvSource({
        "a/1 a/2, true",
        "a a b b c c, true",
        "run.1.1 run.1.2 run.2.1 run.2.2, true",
        "a/1_ACGT a/3_ACGT b/1_TTGA b/3_TTGA, true",
        "a_R1 a_R2 b_R1 b_R2, true",
        "a/1, false",
        "run.1 run.2, false",
        "run.1 run.2 run.3 run.4, false",
        "m/1/ccs m/2/ccs m/3/ccs m/4/ccs, false",
        "a/1 b/1 c/1 d/1, false",
        "seq seq seq seq, false",
        "r1 r2, false"
    })
    void detectsInterleavedPairsByTheirNames(String names, boolean isPaired) throws IOException {
        writeNamedReads("reads.fa", names);
        CommandResult outcome = tryCommand("filter ~/host.cqf ~/reads.fa --matched -");
        assertThat(listNames(outcome.out())).hasSize(isPaired ? 2 : 1);
        assertThat(outcome.err()).contains(isPaired ? "1 pairs matched" : "1 reads matched");
        assertThat(listNames(runCommand("filter ~/host.cqf ~/reads.fa --interleaved=false --matched -")))
                .hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        "a/1, a/3, true",
        "a/2, a/1, true",
        "a/1_ACGT, a/2_ACGT, true",
        "a.1:UMI, a.4:UMI, true",
        "a/1_ACGT, a/2_ACGA, false",
        "a.11, a.12, false",
        "a.10, a.20, false",
        "a1, a2, false",
        "a/1, b/2, false",
        "a, a/2, false"
    })
    void mateNamesDifferOnlyInAMateDigit(String firstName, String secondName, boolean areMates) throws IOException {
        writeNamedReads("1.fa", firstName);
        writeNamedReads("2.fa", secondName);
        String command = "filter ~/host.cqf ~/1.fa ~/2.fa --matched ~/m1 --matched ~/m2";
        if (!areMates) {
            assertRejected(3, command, "out of sync", "--no-name-check");
        }
        runCommand(command + (areMates ? "" : " --no-name-check"));
        assertThat(listNames(Files.readString(resolveFile("m2")))).containsExactly(secondName);
    }

    @Test
    void rejectsMatesOutOfSync() throws IOException {
        String command = "filter ~/host.cqf ~/1.fq ~/2.fq --matched ~/m1 --matched ~/m2";
        writeFile("1.fq", joinRecords(this::formatFirstMate, _ -> true));
        writeFile("2.fq", joinRecords(this::formatSecondMate, i -> i != 3000));
        assertRejected(3, command, "2.fq: mates are out of sync: record 3001 is p3001/2");
        assertRejected(3, command + " --no-name-check", "2.fq: mates are out of sync: it ends after 3999");
        writeFile("2.fq", joinRecords(this::formatSecondMate, i -> i < 3999));
        assertRejected(3, command, "2.fq: mates are out of sync: it ends after 3999 records, with no mate for p3999/1");
        writeFile("2.fq", joinRecords(this::formatSecondMate, _ -> true) + formatSecondMate(PAIR_COUNT));
        assertRejected(3, command, "1.fq: mates are out of sync: it ends after 4000");
        assertRejected(3, "filter ~/host.cqf ~/1.fq --interleaved --matched ~/m", "record 2 is p1/1");
        writeFile(
                "odd.fq",
                joinRecords(i -> formatFirstMate(i) + formatSecondMate(i), _ -> true) + formatFirstMate(PAIR_COUNT));
        assertRejected(3, "filter ~/host.cqf ~/odd.fq --matched ~/m", "no mate for p4000/1", "--interleaved=false");
    }

    @Test
    void rejectsConflictingPaths() throws IOException {
        writeFile("1.fq", formatFirstMate(0));
        writeFile("2.fq", formatSecondMate(0));
        assertRejected(2, "filter ~/host.cqf ~/1.fq --matched ~/a --matched ~/b --matched ~/c", "at most twice");
        assertRejected(2, "filter ~/host.cqf ~/1.fq ~/./1.fq --matched ~/m1 --matched ~/m2", "given twice");
        assertRejected(2, "filter ~/host.cqf ~/1.fq --matched ~/m --unmatched ~/./m", "two outputs");
        assertRejected(2, "filter ~/host.cqf ~/1.fq --matched ~/1.fq", "would replace an input");
        assertThat(runCommand("filter --help")).contains("FILTER READS [MATES]");
    }

    @Test
    void warnsOnceOfEmptyInputAndOfShortReads() throws IOException {
        writeFile("empty.fq", "");
        assertThat(tryCommand("filter -q ~/host.cqf ~/empty.fq --matched -").err())
                .contains("warning", "empty.fq: the input is empty");
        List<String> reads = new ArrayList<>(Collections.nCopies(1000, host.substring(0, 31)));
        reads.add(host.substring(0, 32));
        writeFile("short.fa", Dna.formatFasta(reads));
        assertThat(tryCommand("filter -q ~/host.cqf ~/short.fa --matched -").err())
                .hasLineCount(1)
                .contains("1000 of 1001 sequences are too short", "s0, s1, s2, s3, s4, ...");
    }

    /** One thread writes both inputs in blocks far larger than the prefetch window, and one reads both outputs. */
    @ParameterizedTest
    @ValueSource(ints = {1, 16})
    @Timeout(60)
    void matesPassThroughNamedPipes(int threadCount) throws Exception {
        for (String name : List.of("in1", "in2", "out1", "out2")) {
            assertThat(new ProcessBuilder("mkfifo", resolveFile(name).toString())
                            .start()
                            .waitFor())
                    .isZero();
        }
        String firstBlock = joinRecords(this::formatFirstMate, _ -> true).repeat(8);
        String secondBlock = joinRecords(this::formatSecondMate, _ -> true).repeat(8);
        FutureTask<Void> writer = new FutureTask<>(() -> {
            try (Writer second = Files.newBufferedWriter(resolveFile("in2"));
                    Writer first = Files.newBufferedWriter(resolveFile("in1"))) {
                for (int block = 0; block < 2; block++) {
                    first.write(firstBlock);
                    second.write(secondBlock);
                }
            }
            return null;
        });
        FutureTask<Integer> reader = new FutureTask<>(() -> {
            int lineCount = 0;
            try (BufferedReader second = Files.newBufferedReader(resolveFile("out2"));
                    BufferedReader first = Files.newBufferedReader(resolveFile("out1"))) {
                for (; first.readLine() != null; lineCount++) {
                    assertThat(second.readLine()).isNotNull();
                }
            }
            return lineCount;
        });
        Thread.ofPlatform().daemon().start(writer);
        Thread.ofPlatform().daemon().start(reader);
        runCommand(
                "filter ~/host.cqf ~/in1 ~/in2 --min-hits 50 --unmatched ~/out1 --unmatched ~/out2 -t " + threadCount);
        writer.get();
        assertThat(reader.get()).isEqualTo(16 * 4 * PAIR_COUNT);
    }

    @Test
    void falsePositivesAloneDoNotMatchLongReads() throws IOException {
        runCommand("freeze --min-count 1 --bits 8 ~/host.cqf -o ~/host.xor");
        List<String> reads = new ArrayList<>(List.of(dna.generateBases(9000) + host.substring(0, 200)));
        for (int i = 0; i < 400; i++) {
            reads.add(dna.generateBases(2000 + 30 * i));
        }
        writeFile("long.fa", Dna.formatFasta(reads));
        assertThat(runCommand("filter ~/host.xor ~/long.fa --matched -"))
                .isEqualTo(Dna.formatFasta(reads.subList(0, 1)));
        assertThat(runCommand("filter ~/host.xor ~/long.fa --min-hits 2 --unmatched -")
                        .lines())
                .hasSizeLessThan(6);
    }

    /** About 1 in 25 of these reads has a false positive, which occurs 12 times. */
    @Test
    void aFalsePositiveThatRecursInARepeatIsNoMatch() throws IOException {
        List<String> reads = new ArrayList<>(List.of("CAG".repeat(50)));
        writeFile("repeat.fa", Dna.formatFasta(List.of(host + reads.getFirst())));
        runCommand("count ~/repeat.fa -o ~/repeat.cqf");
        runCommand("freeze --min-count 1 --bits 8 ~/repeat.cqf -o ~/repeat.xor");
        for (int i = 0; i < 400; i++) {
            reads.add(dna.generateBases(10).repeat(15));
        }
        writeFile("repeats.fa", Dna.formatFasta(reads));
        assertThat(runCommand("filter ~/repeat.xor ~/repeats.fa --matched -"))
                .isEqualTo(Dna.formatFasta(reads.subList(0, 1)));
        assertThat(listNames(runCommand("filter ~/repeat.xor ~/repeats.fa --min-hits 1 --matched -")))
                .hasSizeGreaterThan(5);
    }
}
