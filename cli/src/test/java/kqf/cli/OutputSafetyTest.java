package kqf.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that a mistyped command line destroys no data, and that a rerun still overwrites its own output. */
class OutputSafetyTest extends CommandTest {
    private final Dna dna = new Dna(3);
    private final String genome = dna.generateBases(3000);

    @BeforeEach
    void countGenome() throws IOException {
        countSample("host", 21, List.of(genome));
    }

    /** Writes 200 random reads of the genome, named by {@code headerFormat} and their index. */
    private List<String> writeReads(String name, String headerFormat) throws IOException {
        List<String> reads = dna.generateReads(genome, 200, 80, 0);
        writeFastq(name, headerFormat, reads);
        return reads;
    }

    private void writeFastq(String name, String headerFormat, List<String> reads) throws IOException {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < reads.size(); i++) {
            String read = reads.get(i);
            text.append("@%s\n%s\n+\n%s\n".formatted(headerFormat.formatted(i), read, "I".repeat(read.length())));
        }
        writeFile(name, text.toString());
    }

    private void assertPreserved(String name, int exitCode, String commandLine, String message) throws IOException {
        byte[] content = Files.readAllBytes(resolveFile(name));
        assertRejected(exitCode, commandLine, message);
        assertThat(resolveFile(name)).hasBinaryContent(content);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "count -o ~/reads ~/host.fa",
                "merge -o ~/reads ~/host.cqf",
                "freeze --min-count 1 -o ~/reads ~/host.cqf",
                "index -o ~/reads ~/host.cqf",
                "dump -o ~/reads ~/host.cqf",
                "dump --min-count 999 -o ~/reads ~/host.cqf",
                "histo --plot ~/reads ~/host.cqf",
                "qv ~/host.cqf --min-count 1 --bed ~/reads ~/host.fa",
                "query ~/host.cqf -o ~/reads -s ~/host.fa"
            })
    void neverReplacesSequencesWithOtherContent(String commandLine) throws IOException {
        writeReads("reads", "r%d");
        assertPreserved("reads", 2, commandLine, "would replace a sequence file");
    }

    @ParameterizedTest
    @CsvSource({
        "y_1.fq, y_2.fq, r%d/1, r%d/2",
        "y_1.fq, y_2.fq, a%d, b%d",
        "left.fq, right.fq, r%d/1, r%d/2",
        "left.fq, right.fq, SRR1.%d, SRR1.%d",
        "left.fq, right.fq, r%d 1:N:0, r%d 2:N:0"
    })
    void neverReplacesMateOfInput(String output, String input, String outputHeader, String inputHeader)
            throws IOException {
        writeReads(output, outputHeader);
        writeReads(input, inputHeader);
        assertPreserved(output, 2, "filter ~/host.cqf ~/" + input + " --unmatched ~/" + output, "mate");
    }

    @Test
    void neverReplacesFirstMatchOfGlob() throws IOException {
        writeReads("gut.fq", "gut%d");
        writeReads("skin.fq", "skin%d");
        assertPreserved("gut.fq", 2, "filter ~/host.cqf --unmatched ~/gut.fq ~/skin.fq", "not from the input");
    }

    @ParameterizedTest
    @CsvSource({"a, b, c", "x/s, y/s, z/s", "s10, s1, s2"})
    void neverReplacesFirstFilterOfGlob(String first, String second, String third) throws IOException {
        Files.delete(resolveFile("host.cqf"));
        for (String name : List.of(first, second, third)) {
            Files.createDirectories(resolveFile(name).getParent());
            runCommand("count -k 21 ~/host.fa --name %s -o ~/%s.cqf".formatted(name.replace('/', '_'), name));
            runCommand("index ~/%s.cqf -o ~/%s.kqi".formatted(name, name));
            runCommand("histo ~/%s.cqf -o ~/%s.histo".formatted(name, name));
        }
        for (String command : List.of("merge .cqf", "index .kqi", "profile -k 21 .histo")) {
            String extension = command.substring(command.indexOf('.'));
            String files = " ~/" + String.join(extension + " ~/", first, second, third) + extension;
            assertPreserved(first + extension, 2, command.replace(extension, "-o") + files, "a glob may have listed");
        }
    }

    @Test
    void neverReplacesIndexWithSample() throws IOException {
        runCommand("index ~/host.cqf -o ~/cohort");
        runCommand("dump ~/host.cqf -o ~/host.txt");
        for (String command : List.of("count ~/host.fa", "merge ~/host.cqf", "import ~/host.txt")) {
            assertPreserved("cohort", 2, command + " -o ~/cohort", "would replace an index");
        }
    }

    @Test
    void neverReplacesFirstTableOfGlobWithFilter() throws IOException {
        runCommand("dump ~/host.cqf -o ~/a.txt");
        runCommand("dump ~/host.cqf -o ~/b.txt");
        assertPreserved("a.txt", 2, "import -o ~/a.txt ~/b.txt", "a glob may have listed");
    }

    @Test
    void rerunsMergeWhoseOutputSortsFirst() throws IOException {
        countSample("other", 21, List.of(genome));
        runCommand("merge ~/host.cqf ~/other.cqf -o ~/all.cqf");
        for (int run = 0; run < 2; run++) {
            runCommand("merge -o ~/all.cqf ~/host.cqf ~/other.cqf");
            assertThat(readInfo("~/all.cqf")).containsEntry("max_count", "2");
        }
        runCommand("merge --counts max ~/host.cqf ~/other.cqf -o ~/all.cqf");
        assertThat(readInfo("~/all.cqf")).containsEntry("max_count", "1");
        // A glob would have listed this file too.
        countSample("third", 21, List.of(genome));
        runCommand("merge -o ~/all.cqf ~/host.cqf ~/other.cqf");
        assertThat(readInfo("~/all.cqf")).containsEntry("max_count", "2");
    }

    @Test
    void rerunsMergeWithOtherOptionsWhereTheFileSystemRecordsItsOrigin() throws IOException {
        assumeTrue(Files.getFileStore(directory).supportsFileAttributeView("user"));
        countSample("other", 21, List.of(genome));
        runCommand("merge -o ~/all.cqf ~/host.cqf ~/other.cqf");
        runCommand("merge --counts max -o ~/all.cqf ~/host.cqf ~/other.cqf");
        assertThat(readInfo("~/all.cqf")).containsEntry("max_count", "1");
        countSample("b", 21, List.of(genome));
        assertPreserved("all.cqf", 2, "merge -o ~/all.cqf ~/b.cqf ~/host.cqf ~/other.cqf", "a glob may have listed");
    }

    /** The host read is the only difference between the two files. Copying may have reversed their ages. */
    @ParameterizedTest
    @CsvSource({"0, --unmatched, 0", "4000, --unmatched, 0", "4000, --matched, 0", "20, --unmatched, 9999999999999"})
    void neverReplacesSourceOfInput(int hostIndex, String option, long modifiedMillis) throws IOException {
        List<String> reads = new ArrayList<>(dna.generateReads(dna.generateBases(3000), 5000, 80, 0));
        reads.set(hostIndex, genome.substring(0, 80));
        writeFastq("raw.fq", "r%d", reads);
        for (int run = 0; run < 2; run++) {
            runCommand("filter ~/host.cqf ~/raw.fq " + option + " ~/subset.fq.gz");
            Files.setLastModifiedTime(resolveFile("subset.fq.gz"), FileTime.fromMillis(1000));
        }
        Files.setLastModifiedTime(resolveFile("raw.fq"), FileTime.fromMillis(modifiedMillis));
        assertPreserved("raw.fq", 2, "filter ~/host.cqf ~/subset.fq.gz " + option + " ~/raw.fq", "swapped");
    }

    @Test
    void overwritesOwnInterleavedOutputAfterInputsAreTouched() throws IOException {
        writeReads("r_1.fq", "r%d/1");
        writeReads("r_2.fq", "r%d/2");
        for (int run = 0; run < 2; run++) {
            runCommand("filter ~/host.cqf ~/r_1.fq ~/r_2.fq --matched ~/both.fq");
            Files.setLastModifiedTime(resolveFile("both.fq"), FileTime.fromMillis(0));
        }
    }

    @Test
    void overwritesOwnOutputOnRerun() throws IOException {
        List<String> reads = writeReads("r_1.fq", "r%d/1");
        writeReads("r_2.fq", "r%d/2");
        for (int run = 0; run < 2; run++) {
            runCommand("filter ~/host.cqf --matched ~/m_1.fq --matched ~/m_2.fq ~/r_1.fq ~/r_2.fq");
            runCommand("filter ~/host.cqf --matched ~/r_0.fq ~/r_1.fq");
            runCommand("dump --format fasta ~/host.cqf -o ~/kmers.fa");
            runCommand("count ~/r_1.fq -o ~/r.cqf");
        }
        writeFastq(
                "r_1.fq",
                "r%d/1",
                reads.stream().map(read -> read.substring(5, 70)).toList());
        runCommand("filter ~/host.cqf ~/r_1.fq --matched ~/m_1.fq");
        assertThat(resolveFile("m_1.fq")).hasSameBinaryContentAs(resolveFile("r_1.fq"));
        writeReads("other.fq", "other%d");
        runCommand("filter ~/host.cqf --matched ~/m_1.fq ~/other.fq");
        assertThat(resolveFile("m_1.fq")).hasSameBinaryContentAs(resolveFile("other.fq"));
        runCommand("filter ~/host.cqf ~/other.fq --unmatched ~/m_1.fq");
        assertThat(resolveFile("m_1.fq")).isEmptyFile();
    }

    @Test
    void neverReplacesArgumentFile() throws IOException {
        writeFile("list", resolveFile("host.cqf") + "\n");
        for (String command : List.of("merge -o", "index -o", "dump -o", "histo --plot")) {
            assertPreserved("list", 2, command + " ~/./list @" + resolveFile("list"), "would replace an input");
        }
    }

    @Test
    void ignoresWhitespaceCommentsAndByteOrderMarkInArgumentFile() throws IOException {
        writeFile("list", "\uFEFF" + resolveFile("host.cqf") + " \t\r\n   \r\n# comment\r\n\r\n--sort\r\n");
        assertThat(runCommand("dump @" + resolveFile("list"))).isEqualTo(runCommand("dump --sort ~/host.cqf"));
        Files.writeString(resolveFile("list"), "host.cqf\n", UTF_16);
        assertRejected(3, "dump @" + resolveFile("list"), "UTF-16");
        writeFile("list", "@" + resolveFile("list"));
        assertRejected(3, "dump @" + resolveFile("list"), "includes itself");
        writeFile("list", "\n".repeat(17 << 20));
        assertRejected(3, "dump @" + resolveFile("list"), "at most 16 MiB");
    }

    @Test
    void rejectsSameInputByAnyPath() throws IOException {
        Files.createLink(resolveFile("hard.fa"), resolveFile("host.fa"));
        Files.createSymbolicLink(resolveFile("soft.fa"), resolveFile("host.fa"));
        for (String duplicate : List.of("host.fa", "./host.fa", "hard.fa", "soft.fa")) {
            assertRejected(2, "count ~/host.fa ~/" + duplicate + " -o ~/a.cqf", "given twice");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.bam", "a.PNG", "a.cram.gz", "a.xlsx", "a.zip", "a.cqf"})
    void rejectsTextUnderBinaryExtension(String name) throws IOException {
        assertRejected(2, "dump ~/host.cqf -o ~/" + name, "the output is text");
        if (!name.equals("a.bam")) {
            assertRejected(2, "filter ~/host.cqf ~/host.fa --matched ~/" + name, name);
        }
    }

    @ParameterizedTest
    @CsvSource({"gz, 1f8b", "BGZ, 1f8b", "zst, 28b5", "bz2, 425a", "xz, fd37"})
    void compressesByExtension(String extension, String magicHex) throws IOException {
        String name = "m.fa." + extension;
        runCommand("filter ~/host.cqf ~/host.fa --matched ~/" + name);
        byte[] content = Files.readAllBytes(resolveFile(name));
        assertThat("%02x%02x".formatted(content[0], content[1])).isEqualTo(magicHex);
        assertThat(runCommand("filter ~/host.cqf ~/" + name + " --matched -"))
                .isEqualTo(Dna.formatFasta(List.of(genome)));
        assertRejected(2, "count ~/host.fa -o ~/a.cqf." + extension, "compressed");
    }

    @Test
    void writesSameGzipBytesWithAnyResources() throws IOException {
        writeFile("many.fa", Dna.formatFasta(dna.generateReads(genome, 10_000, 150, 0)));
        runCommand("filter ~/host.cqf ~/many.fa -t 1 --matched ~/a.gz");
        runCommand("filter ~/host.cqf ~/many.fa -t 7 -m 200M --matched ~/b.gz");
        assertThat(resolveFile("a.gz")).hasSameBinaryContentAs(resolveFile("b.gz"));
        try (InputStream text = new GZIPInputStream(Files.newInputStream(resolveFile("a.gz")))) {
            assertThat(text).hasBinaryContent(Files.readAllBytes(resolveFile("many.fa")));
        }
    }

    @Test
    void commitsNoOutputIfAnotherIsOnFullDisk() throws IOException {
        assumeTrue(Files.exists(Path.of("/dev/full")));
        writeFile("old.gz", "old");
        // Nothing is unmatched, so only the gzip trailer fails.
        Files.createSymbolicLink(resolveFile("full.gz"), Path.of("/dev/full"));
        assertPreserved(
                "old.gz", 4, "filter ~/host.cqf ~/host.fa --matched ~/old.gz --unmatched ~/full.gz", "cannot write");
        assertPreserved("old.gz", 4, "histo ~/host.cqf --plot ~/old.gz -o ~/full.gz", "cannot write");
    }

    @Test
    void replacesControlCharactersInSummaries() {
        assertThat(tryCommand("dump ~/host.cqf -o ~/a\u001b[2J\u009b\u202e").err())
                .endsWith("a?[2J??\n");
    }
}
