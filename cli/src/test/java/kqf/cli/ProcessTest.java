package kqf.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static kqf.cli.Processes.awaitResult;
import static kqf.cli.Processes.startShell;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Tests what needs a child process: signals, resource limits, pipes and file descriptors. */
@Timeout(value = 2, unit = TimeUnit.MINUTES)
class ProcessTest extends CommandTest {
    /** More distinct k-mers than the smallest budget holds. */
    private static final String SPILLING_FASTA = Dna.formatFasta(List.of(new Dna(7).generateBases(8_000_000)));

    @Test
    void keepsPreviousOutputWhenDiskIsFull() throws Exception {
        writeFile("large.fa", SPILLING_FASTA);
        writeFile("small.fa", SPILLING_FASTA.substring(0, 600_000));
        writeFile("out.cqf", "older");
        List<Path> before = listFiles();
        for (String input : List.of("large.fa", "small.fa")) {
            CommandResult outcome =
                    awaitResult(startShell(directory, "ulimit -f 2000; kqf count -m 160M --tmp . -o out.cqf " + input));
            assertThat(outcome.err())
                    .contains(input.equals("large.fa") ? "scratch" : "out.cqf: cannot write")
                    .hasLineCount(1);
            assertThat(outcome.exitCode()).isEqualTo(4);
            assertThat(listFiles()).isEqualTo(before);
            assertThat(resolveFile("out.cqf")).hasContent("older");
        }
    }

    /** Starts a count, and returns once it has read input from a pipe that stays open. */
    private Process startBlockedCount() throws IOException {
        Process process = startShell(directory, "kqf count -q -m 160M --tmp . -o out.cqf -");
        process.getOutputStream().write(SPILLING_FASTA.getBytes(UTF_8));
        process.getOutputStream().flush();
        return process;
    }

    @Test
    void deletesTemporaryFilesOnSigterm() throws Exception {
        Process process = startBlockedCount();
        process.toHandle().destroy();
        assertThat(awaitResult(process)).isEqualTo(new CommandResult(143, "", ""));
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void deletesStaleTemporaryFileAfterSigkill() throws Exception {
        Process process = startBlockedCount();
        process.toHandle().destroyForcibly();
        assertThat(process.waitFor()).isEqualTo(137);
        assertThat(resolveFile("out.cqf")).doesNotExist();
        countSample("out", 5, List.of("ACGTAC"));
        assertThat(listFiles()).containsExactly(directory, resolveFile("out.cqf"), resolveFile("out.fa"));
    }

    @Test
    void allowsConcurrentRunsWithSameScratchDirectoryAndOutput() throws Exception {
        Process first = startBlockedCount();
        writeFile("in.fa", SPILLING_FASTA);
        runCommand("count -m 160M --tmp ~/. ~/in.fa -o ~/out.cqf");
        Files.move(resolveFile("out.cqf"), resolveFile("second.cqf"));
        first.getOutputStream().close();
        assertThat(awaitResult(first)).isEqualTo(new CommandResult(0, "", ""));
        assertThat(Files.mismatch(resolveFile("out.cqf"), resolveFile("second.cqf")))
                .isEqualTo(-1);
    }

    @Test
    void failsWithoutWaitingForBlockedInput() throws Exception {
        writeFile("bad.fq", "@r\nACGT\n+\nII\n");
        CommandResult outcome = awaitResult(startShell(directory, "kqf count -t 2 -o out.cqf - bad.fq"));
        assertThat(outcome.exitCode()).isEqualTo(3);
        assertThat(outcome.err()).contains("bad.fq");
    }

    @Test
    void opensThousandsOfInputsWithFewDescriptors() throws Exception {
        countSample("s", 5, List.of("AAAAA"));
        for (String extension : List.of("cqf", "fa")) {
            List<String> names =
                    IntStream.range(0, 2000).mapToObj(i -> i + "." + extension).toList();
            for (String name : names) {
                Files.copy(resolveFile("s." + extension), resolveFile(name));
            }
            Files.write(resolveFile(extension + ".list"), names);
        }
        assertThat(awaitResult(startShell(directory, "ulimit -n 256; kqf merge -q -t 64 @cqf.list -o m.cqf"))
                        .err())
                .isEmpty();
        assertThat(awaitResult(startShell(directory, "ulimit -n 256; kqf count -q -k 5 -t 64 @fa.list -o c.cqf"))
                        .err())
                .isEmpty();
        assertThat(runCommand("dump ~/m.cqf ~/c.cqf")).isEqualTo("kmer\tm\tc\nAAAAA\t2000\t2000\n");
    }

    @Test
    void readsMatesFromPipesWithOneWriter() throws Exception {
        countSample("host", 5, List.of("AAAAAA"));
        String writer = "awk 'BEGIN { for (i = 0; i < 100000; i++) { print \">r\" i \"\\nAAAAAAA\" >\"one\";"
                + " print \">r\" i \"\\nCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCC\" >\"two\" } }'";
        CommandResult outcome = awaitResult(startShell(
                directory,
                "mkfifo one two; " + writer + " & kqf filter host.cqf one two --min-hits 1 --matched a --matched b"));
        assertThat(outcome.err()).isEqualTo("100,000 pairs matched, 0 did not\n");
    }

    @Test
    void appendsToFileDescriptor() throws Exception {
        countSample("s", 3, List.of("AAA"));
        writeFile("all.tsv", "earlier\n");
        assertThat(awaitResult(startShell(directory, "kqf dump -q s.cqf -o /dev/stdout >>all.tsv"))
                        .exitCode())
                .isZero();
        assertThat(resolveFile("all.tsv")).hasContent("earlier\nAAA\t1\n");
    }

    @Test
    void readsAndWritesPipesAndExitsZeroOnBrokenPipe() throws Exception {
        writeFile("in.fa", SPILLING_FASTA.substring(0, 200_000));
        CommandResult outcome = awaitResult(startShell(
                directory,
                "mkfifo pipe; gzip <in.fa >pipe & (kqf count -q pipe -o -) >s.cqf;"
                        + " { (kqf dump s.cqf); echo $? >code; } | head -n 1"));
        assertThat(outcome.out()).matches("[ACGT]{31}\t1\n");
        assertThat(resolveFile("code")).hasContent("0");
    }

    @Test
    void exitsZeroOnBrokenPipeOnlyIfNoOtherOutputIsLost() throws Exception {
        countSample("s", 31, new Dna(1).generateReads(SPILLING_FASTA.substring(10, 100_000), 5000, 150, 0));
        CommandResult result = awaitResult(startShell(
                directory,
                "{ (kqf dump s.cqf -o /dev/stdout); echo $? >&2; } | head -c 1 >/dev/null;"
                        + " { (kqf filter s.cqf s.fa --matched - --unmatched u.fa); echo $? >&2; } | true"));
        assertThat(result.err()).isEqualTo("0\n141\n");
        assertThat(resolveFile("u.fa")).doesNotExist();
    }

    @Test
    void rejectsFileDescriptorThatIsNotOpenForWriting() throws Exception {
        countSample("s", 3, List.of("AAA"));
        writeFile("notes.txt", "original");
        Files.createSymbolicLink(resolveFile("link"), Path.of("/dev/fd/7"));
        for (String output : List.of("/dev/fd/7", "link")) {
            CommandResult result = awaitResult(startShell(directory, "kqf dump s.cqf -o " + output + " 7<notes.txt"));
            assertThat(result.err()).contains("not open for writing");
            assertThat(result.exitCode()).isEqualTo(4);
        }
        assertThat(resolveFile("notes.txt")).hasContent("original");
    }
}
