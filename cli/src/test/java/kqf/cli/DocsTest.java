package kqf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the documentation's examples verbatim. */
class DocsTest extends CommandTest {
    @BeforeEach
    void linkTestData() throws IOException {
        Files.createSymbolicLink(resolveFile("test-data"), TEST_DATA.toAbsolutePath());
    }

    @Test
    void readmeCommandsPrintTheirDocumentedOutput() throws Exception {
        List<String> transcript = Pattern.compile("(?ms)^```console\\R(.*?)^```")
                .matcher(Files.readString(Path.of("../README.md")))
                .results()
                .flatMap(block -> block.group(1).lines())
                .toList();
        StringBuilder replay = new StringBuilder();
        for (String line : transcript) {
            if (line.startsWith("$ ")) {
                CommandResult result =
                        Processes.awaitResult(Processes.startShell(directory, line.replace("$ bin/", "")));
                assertThat(result.exitCode()).as(result.err()).isZero();
                replay.append(line).append('\n').append(result.out());
            }
        }
        assertThat(replay.toString().lines().toList()).isNotEmpty().isEqualTo(transcript);
    }

    static List<Path> listPagesWithJava() throws IOException {
        List<Path> pages = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(
                Path.of("../docs"), page -> Files.readString(page).contains("```java"))) {
            files.forEach(pages::add);
        }
        return pages;
    }

    @ParameterizedTest
    @MethodSource("listPagesWithJava")
    void javaExamplesPrintTheirDocumentedOutput(Path page) throws Exception {
        DocExamples.verifyPage(page, directory);
    }
}
