package kqf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs {@code bin/kqf} in an installation whose one jar refers to the test's class path. */
@EnabledOnOs(OS.LINUX)
class LauncherTest {
    private static final String COUNT = "\"$KQF\" count \"$TEST_DATA/genome.fa\" -o out.cqf";
    private static final String SUMMARY = "out.cqf: 29,970 distinct 31-mers";

    @TempDir
    static Path directory;

    @BeforeAll
    static void install() throws Exception {
        runScript("mkdir -p 'my tools/lib' && cp -r \"$TEST_DATA\"/../bin \"$TEST_DATA\"/../libexec 'my tools'");
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes()
                .put(
                        Attributes.Name.CLASS_PATH,
                        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                                .map(entry -> Path.of(entry).toUri().toString())
                                .collect(Collectors.joining(" ")));
        new JarOutputStream(Files.newOutputStream(directory.resolve("my tools/lib/kqf.jar")), manifest).close();
    }

    /** Returns the stdout and stderr of a script that must succeed. */
    private static String runScript(String script) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder("sh", "-c", script)
                .directory(directory.toFile())
                .redirectErrorStream(true);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("KQF", directory + "/my tools/bin/kqf");
        builder.environment().put("KQF_CACHE", "/dev/null");
        builder.environment()
                .put("TEST_DATA", Path.of("../test-data").toRealPath().toString());
        Process process = builder.start();
        String output = process.inputReader().readAllAsString();
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ulimit -v 2000000;",
                "JAVA_TOOL_OPTIONS=-XX:+UseG1GC",
                "_JAVA_OPTIONS='-Xmx256m -XX:+UseParallelGC'"
            })
    void startsInTheEnvironmentOfAClusterNode(String environment) throws Exception {
        assertThat(runScript(environment + " " + COUNT)).contains(SUMMARY);
    }

    @Test
    void passesArgumentsUnchangedThroughASymbolicLink() throws Exception {
        String output = runScript("""
                ln -s "$KQF" link && echo "$TEST_DATA/genome.fa" >inputs && LC_ALL=C ./link count @inputs -o '* a.cqf'
                """);
        assertThat(output).startsWith("* a.cqf: 29,970");
    }

    @Test
    void theHeapMayExceed32Gigabytes() throws Exception {
        String flags = runScript("KQF_JAVA_OPTS='-XX:MaxRAM=400g -XX:+PrintFlagsFinal' \"$KQF\" --version");
        assertThat(flags).containsPattern("MaxHeapSize += " + (300L << 30));
    }

    static List<String> readInliningPatterns() throws IOException {
        return Files.readAllLines(Path.of("../libexec/inlining")).stream()
                .filter(line -> line.matches("(dont)?inline .*"))
                .map(line -> line.substring(line.indexOf(' ') + 1))
                .toList();
    }

    /** The JVM ignores a compiler command that matches no method, so a rename would only show as lost speed. */
    @ParameterizedTest
    @MethodSource("readInliningPatterns")
    void inliningPatternsMatchMethods(String pattern) throws ClassNotFoundException {
        String[] parts = pattern.split("::", -1);
        assertThat(Stream.concat(
                        Stream.of("<init>"),
                        Stream.of(Class.forName(parts[0]).getDeclaredMethods()).map(Method::getName)))
                .anyMatch(name -> name.matches(parts[1].replace("*", ".*")));
    }
}
