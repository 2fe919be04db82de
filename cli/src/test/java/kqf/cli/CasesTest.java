package kqf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every input of test-data/cases, end to end. The io module's test of them asserts each error's cause. */
class CasesTest extends CommandTest {
    private static final Path CASES = TEST_DATA.resolve("cases");
    private static final Set<String> REJECTED =
            Set.of("cr-only.fa", "semicolon-comment.fa", "gzip-zero-padded.fq.gz", "gzip-twice.fq.gz.gz");

    static Stream<Arguments> cases() throws IOException {
        return parseTable(Files.readString(CASES.resolve("cases.tsv"))).stream()
                .map(row -> Arguments.of(row.get("files"), row.get("k"), row.get("expect"), row.get("detail")));
    }

    @ParameterizedTest(name = "{0} k={1}")
    @MethodSource("cases")
    void countsCorrectlyOrRejects(String files, String k, String expect, String detail) throws IOException {
        List<String> args = new ArrayList<>(
                List.of("count", "-k", k, "-o", resolveFile("out.cqf").toString()));
        Stream.of(files.split("\\|"))
                .forEach(name -> args.add(CASES.resolve(name).toString()));
        CommandResult outcome = executeArguments(args.toArray(String[]::new));
        if (expect.equals("error") || REJECTED.contains(files)) {
            assertThat(outcome.exitCode()).isEqualTo(3);
            assertThat(outcome.err()).contains(args.getLast()).hasLineCount(1);
            assertThat(directory).isEmptyDirectory();
        } else {
            assertThat(outcome.exitCode()).as(outcome.err()).isZero();
            assertThat(runCommand("dump --sort ~/out.cqf")).isEqualTo(Files.readString(CASES.resolve(detail)));
        }
    }
}
