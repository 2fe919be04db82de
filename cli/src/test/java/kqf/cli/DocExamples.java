package kqf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Runs the Java blocks of a Markdown page as one program. Imports may appear in any block; the rest of each block gets
 * its own scope. A line that prints ends in a comment with what it prints.
 */
final class DocExamples {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^```java\\R(.*?)^```");
    private static final Pattern IMPORT = Pattern.compile("(?m)^import .*;$");
    private static final Pattern PRINTED = Pattern.compile("(?m)println\\(.*; +// (.*)$");

    private DocExamples() {}

    /** Asserts that a page's examples compile and, run in {@code directory}, print the documented output. */
    static void verifyPage(Path page, Path directory) throws IOException, InterruptedException {
        String code = BLOCK.matcher(Files.readString(page))
                .results()
                .map(block -> "{\n" + block.group(1) + "}\n")
                .collect(Collectors.joining());
        String imports =
                IMPORT.matcher(code).results().map(line -> line.group()).collect(Collectors.joining("\n"));
        Files.writeString(
                directory.resolve("Examples.java"),
                imports + "\nvoid main() throws Exception {\n"
                        + IMPORT.matcher(code).replaceAll("") + "}\n");
        String java = System.getProperty("java.home") + File.separator + "bin" + File.separator + "java";
        Process process = new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), "Examples.java")
                .directory(directory.toFile())
                .redirectError(directory.resolve("errors").toFile())
                .start();
        List<String> printed = process.inputReader().lines().toList();
        assertThat(process.waitFor())
                .as(Files.readString(directory.resolve("errors")))
                .isZero();
        assertThat(printed)
                .isNotEmpty()
                .isEqualTo(PRINTED.matcher(code)
                        .results()
                        .map(line -> line.group(1))
                        .toList());
    }
}
