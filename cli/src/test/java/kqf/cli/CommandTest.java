package kqf.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** Runs commands in this process. In a command line, the prefix {@code ~/} denotes the test's directory. */
abstract class CommandTest {
    static final Path TEST_DATA = Path.of("../test-data");

    record CommandResult(int exitCode, String out, String err) {}

    @TempDir
    Path directory;

    static CommandResult executeArguments(String... args) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int exitCode = Main.run(args, out, err);
        return new CommandResult(exitCode, out.toString(UTF_8), err.toString(UTF_8));
    }

    CommandResult tryCommand(String commandLine) {
        return executeArguments(Arrays.stream(commandLine.split(" +"))
                .map(argument -> argument.startsWith("~/")
                        ? resolveFile(argument.substring(2)).toString()
                        : argument)
                .toArray(String[]::new));
    }

    /** Returns the output of a command that must succeed. */
    String runCommand(String commandLine) {
        CommandResult result = tryCommand(commandLine);
        assertThat(result.exitCode).as("%s%n%s", commandLine, result.err).isZero();
        return result.out;
    }

    /** Asserts that a command fails without a stack trace, and creates or deletes no file. */
    void assertRejected(int exitCode, String commandLine, String... expectedFragments) throws IOException {
        List<Path> initialFiles = listFiles();
        CommandResult result = tryCommand(commandLine);
        assertThat(result.err).as(commandLine).contains(expectedFragments).doesNotContain("\tat ");
        assertThat(result.exitCode).as(result.err).isEqualTo(exitCode);
        assertThat(listFiles()).isEqualTo(initialFiles);
    }

    List<Path> listFiles() throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.sorted().toList();
        }
    }

    Path resolveFile(String name) {
        return directory.resolve(name);
    }

    void writeFile(String name, String text) throws IOException {
        Files.writeString(resolveFile(name), text);
    }

    /** Counts sequences into {@code NAME.cqf}, and returns the oracle's counts. */
    Map<String, Long> countSample(String name, int k, List<String> sequences) throws IOException {
        writeFile(name + ".fa", Dna.formatFasta(sequences));
        runCommand("count -k " + k + " ~/" + name + ".fa -o ~/" + name + ".cqf");
        return Dna.countKmers(sequences, k, true);
    }

    /** Returns the rows of a TSV table, each keyed by column name. */
    static List<Map<String, String>> parseTable(String text) {
        List<String[]> lines =
                text.lines().map(commandLine -> commandLine.split("\t", -1)).toList();
        return lines.stream()
                .skip(1)
                .map(cells -> {
                    assertThat(cells).hasSameSizeAs(lines.getFirst());
                    Map<String, String> row = new HashMap<>();
                    for (int i = 0; i < cells.length; i++) {
                        row.put(lines.getFirst()[i], cells[i]);
                    }
                    return row;
                })
                .toList();
    }

    Map<String, String> readInfo(String arguments) {
        return parseTable(runCommand("info " + arguments)).getFirst();
    }
}
