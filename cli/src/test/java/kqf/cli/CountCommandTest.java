package kqf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CountCommandTest extends CommandTest {
    private final Dna dna = new Dna(1);

    static IntStream listKValues() {
        return IntStream.concat(IntStream.rangeClosed(1, 38), IntStream.of(63, 64, 65, 96, 127, 128, 200, 256));
    }

    @ParameterizedTest
    @MethodSource("listKValues")
    void matchesAHashMap(int k) throws IOException {
        Dna seeded = new Dna(k);
        String genome = seeded.generateBases(3000) + "A".repeat(400) + "CAG".repeat(150) + seeded.generateBases(500);
        List<String> reads = new ArrayList<>(seeded.generateReads(genome, 120, 300, 0.004));
        reads.add(genome.substring(0, 500) + "N" + genome);
        writeFile("in.fa", Dna.formatFasta(reads));
        boolean stranded = k % 7 == 0;
        runCommand("count ~/in.fa -o ~/s.cqf -k " + k + " -t " + (1 + k % 5) + (stranded ? " --stranded" : ""));
        Map<String, Long> expected = Dna.countKmers(reads, k, !stranded);
        assertThat(runCommand("dump --sort ~/s.cqf")).isEqualTo(Dna.formatTsv(expected));
        assertThat(readInfo("--verify ~/s.cqf"))
                .containsEntry("distinct", "" + expected.size())
                .containsEntry(
                        "total",
                        "" + expected.values().stream().mapToLong(n -> n).sum())
                .containsEntry("canonical", "" + !stranded);
    }

    @Test
    void boundsAreInclusiveAndRecorded() throws IOException {
        Map<String, Long> counts = countSample("all", 15, dna.generateReads(dna.generateBases(2000), 100, 100, 0.01));
        runCommand("count -k 15 --min-count 2 --max-count 4 ~/all.fa -o ~/some.cqf");
        counts.values().removeIf(count -> count < 2 || count > 4);
        assertThat(runCommand("dump --sort ~/some.cqf")).isEqualTo(Dna.formatTsv(counts));
        assertThat(runCommand("dump --sort --min-count 2 --max-count 4 ~/all.cqf"))
                .isEqualTo(Dna.formatTsv(counts));
        assertThat(readInfo("~/some.cqf"))
                .containsEntry("applied_min_count", "2")
                .containsEntry("applied_max_count", "4");
    }

    @Test
    void skipsKmersWithLowQualityBases() throws IOException {
        writeFile("33.fq", "@r\nAAACCGG\n+\nIII4I5I\n");
        writeFile("64.fq", "@r\nAAACCGG\n+\nhhhShTh\n");
        runCommand("count -k 3 --min-quality 20 ~/33.fq -o ~/33.cqf");
        runCommand("count -k 3 --min-quality 20 --phred-offset 64 ~/64.fq -o ~/64.cqf");
        assertThat(runCommand("dump --sort ~/33.cqf"))
                .isEqualTo("AAA\t1\nCCG\t1\n")
                .isEqualTo(runCommand("dump --sort ~/64.cqf"));
    }

    @Test
    void countsStrandedAlignmentsInReadOrientation() throws IOException {
        writeFile("in.sam", "@HD\tVN:1.6\n@SQ\tSN:c\tLN:99\nr\t16\tc\t1\t60\t4M\t*\t0\t0\tAAAC\tIIII\n");
        runCommand("count -k 4 --stranded ~/in.sam -o ~/s.cqf");
        assertThat(runCommand("dump ~/s.cqf")).isEqualTo("GTTT\t1\n");
    }

    @Test
    void histoHasZeroRowsAndAnOverflowRow() throws IOException {
        countSample("s", 3, List.of("ACC", "CAT", "AAAAA", "GGGGGGGGG", "AGA", "AGA", "AGA", "AGA", "AGA"));
        assertThat(runCommand("histo ~/s.cqf")).isEqualTo("1 2\n2 0\n3 1\n4 0\n5 1\n6 0\n7 1\n");
        assertThat(runCommand("histo --max 3 ~/s.cqf")).isEqualTo("1 2\n2 0\n3 1\n4 2\n");
    }

    @Test
    void escapesSampleNames() throws Exception {
        String name = "=1+\"<b>&é\\";
        writeFile("in.fa", ">r\nACGTT\n");
        runCommand("count -k 3 ~/in.fa -o ~/s.cqf --name " + name);
        assertThat(readInfo("~/s.cqf")).containsEntry("name", "'" + name);
        assertThat(JsonParser.parseString(runCommand("info --json ~/s.cqf"))
                        .getAsJsonObject()
                        .get("name")
                        .getAsString())
                .isEqualTo(name);
        runCommand("histo ~/s.cqf --plot ~/s.svg");
        assertThat(DocumentBuilderFactory.newDefaultInstance()
                        .newDocumentBuilder()
                        .parse(resolveFile("s.svg").toFile())
                        .getDocumentElement()
                        .getTextContent())
                .contains(name);
        assertRejected(2, "count ~/in.fa -o ~/t.cqf --name a\tb", "control characters");
    }

    @Test
    void rejectsInvalidOptionsAndPaths() throws IOException {
        writeFile("in.fa", ">r\nACGT\n");
        assertRejected(2, "count ~/in.fa -o ~/s.cqf -k 257", "-k must be from 1 to 256");
        assertRejected(2, "count ~/in.fa -o ~/s.cqf -m 2", "--memory");
        assertRejected(2, "count ~/in.fa -o ~/s.cqf -t 0", "--threads");
        assertRejected(2, "count ~/in.fa -o ~/s.cqf --fpr 1", "--fpr");
        assertRejected(2, "count ~/in.fa -o ~/s.cqf --min-count 3 --max-count 2", "--max-count");
        assertRejected(2, "count ~/in.fa -o ~/s.cqf --name " + "x".repeat(1001), "1000");
        assertRejected(2, "count ~/in.fa -o ~/s.cqf.gz", "cannot be gzipped");
        assertRejected(2, "count -o ~/s.cqf", "no input");
        assertRejected(2, "count ~/in.fa", "--output");
        assertRejected(4, "count ~/in.fa -o ~/missing/s.cqf", "s.cqf: cannot write");
        assertRejected(4, "count ~/in.fa -o ~/s.cqf --tmp ~/missing", "missing: cannot use as scratch");
        assertRejected(2, "count ~/in.fa -o ~/s.cqf --resume", "--resume requires --each or --sample-sheet");
        Files.createSymbolicLink(resolveFile("link.cqf"), resolveFile("in.fa"));
        assertRejected(2, "count ~/in.fa ~/link.cqf -o ~/s.cqf", "given twice");
        assertRejected(2, "count ~/in.fa -o ~/link.cqf", "would replace an input");
    }

    @Test
    void readsArgumentsFromAFile() throws IOException {
        writeFile("my reads.fa", ">r\nAAAA\n");
        writeFile("list", resolveFile("my reads.fa") + "\r\n\r\n" + resolveFile("more.fa") + "\r\n");
        writeFile("more.fa", ">r\nAAAA\n");
        runCommand("count -k 4 -o ~/s.cqf @" + resolveFile("list"));
        assertThat(runCommand("dump --format fasta ~/s.cqf")).isEqualTo(">2\nAAAA\n");
    }

    @Test
    void countsEachFileAsASample() throws IOException {
        StringBuilder inputs = new StringBuilder();
        for (int i = 0; i < 9; i++) {
            countSample("g" + i, 21, List.of(dna.generateBases(500 * i)));
            inputs.append(" ~/g").append(i).append(".fa");
        }
        runCommand("count -k 21 -t 3 --each -o ~/out/deep" + inputs);
        for (int i = 0; i < 9; i++) {
            assertThat(resolveFile("out/deep/g" + i + ".cqf")).hasSameBinaryContentAs(resolveFile("g" + i + ".cqf"));
        }
        writeFile("G1.fq", "");
        assertRejected(2, "count --each ~/g1.fa ~/G1.fq -o ~/new", "clash");
        assertRejected(2, "count --each ~/g1.fa ~/g1.fa -o ~/new", "clash");
        assertRejected(3, "count --each ~/g1.fa ~/absent.fa -o ~/new", "absent.fa");
    }

    @Test
    void everyCommandHasHelpWithAnExample() {
        List<String> commands = runCommand("--help")
                .lines()
                .filter(line -> line.matches("  [a-z]+  +[A-Z].*"))
                .toList();
        assertThat(commands).hasSizeGreaterThanOrEqualTo(14);
        for (String command : commands) {
            String name = command.strip().replaceFirst(" .*", "");
            assertThat(runCommand(name + " --help")).containsPattern("(?s)Example:.*kqf " + name);
        }
        assertThat(runCommand("--version")).matches("kqf \\S+\\R");
        assertThat(runCommand("completion")).contains("--min-samples");
    }
}
