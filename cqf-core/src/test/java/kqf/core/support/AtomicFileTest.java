package kqf.core.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AtomicFileTest {
    @TempDir
    Path directory;

    private static AtomicFile openWithContent(Path path, String content) throws IOException {
        AtomicFile file = new AtomicFile(path);
        file.write(ByteBuffer.wrap(content.getBytes(UTF_8)));
        return file;
    }

    private List<Path> listFiles() throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.toList();
        }
    }

    @Test
    void restoresEveryTargetIfLastRenameFails() throws IOException {
        Path replaced = Files.writeString(directory.resolve("replaced"), "old");
        Path blocked = directory.resolve("blocked");
        try (AtomicFile first = openWithContent(replaced, "new");
                AtomicFile second = openWithContent(directory.resolve("created"), "new");
                AtomicFile third = openWithContent(blocked, "new")) {
            Files.createDirectory(blocked);
            assertThatThrownBy(() -> AtomicFile.commitAll(List.of(first, second, third)))
                    .hasMessageContaining("blocked: cannot write");
        }
        assertThat(replaced).hasContent("old");
        assertThat(listFiles()).containsExactlyInAnyOrder(replaced, blocked);
    }

    @Test
    void keepsTemporaryFilePrivateAndPreservesPermissions() throws IOException {
        Path target = Files.writeString(directory.resolve("target"), "old");
        Files.setPosixFilePermissions(target, PosixFilePermissions.fromString("rw-r-----"));
        try (AtomicFile file = openWithContent(target, "new")) {
            Path tempFile = listFiles().stream()
                    .filter(path -> !path.equals(target))
                    .findAny()
                    .orElseThrow();
            assertThat(Files.getPosixFilePermissions(tempFile)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
            file.commit();
        }
        assertThat(target).hasContent("new");
        assertThat(Files.getPosixFilePermissions(target)).isEqualTo(PosixFilePermissions.fromString("rw-r-----"));
        assertThat(listFiles()).containsExactly(target);
    }

    @Test
    void writesThroughDanglingSymbolicLink() throws IOException {
        Path link = Files.createSymbolicLink(directory.resolve("link"), Path.of("target"));
        try (AtomicFile file = openWithContent(link, "new")) {
            file.commit();
        }
        assertThat(link).isSymbolicLink();
        assertThat(directory.resolve("target")).hasContent("new");
    }

    @Test
    void commitsInShutdownHook() throws Exception {
        Process process = new ProcessBuilder(
                        System.getProperty("java.home") + "/bin/java",
                        "-cp",
                        System.getProperty("java.class.path"),
                        ShutdownHookProgram.class.getName(),
                        directory.toString())
                .redirectErrorStream(true)
                .start();
        assertThat(process.getInputStream()).isEmpty();
        assertThat(process.waitFor()).isZero();
        assertThat(listFiles()).containsExactlyInAnyOrder(directory.resolve("early"), directory.resolve("late"));
    }

    /** Commits one file opened before shutdown and one opened during it, and abandons a third. */
    static final class ShutdownHookProgram {
        private ShutdownHookProgram() {}

        static void main(String[] args) throws IOException {
            AtomicFile early = openWithContent(Path.of(args[0], "early"), "data");
            openWithContent(Path.of(args[0], "abandoned"), "data");
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                try (early;
                        AtomicFile late = openWithContent(Path.of(args[0], "late"), "data")) {
                    late.commit();
                    early.commit();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }));
        }
    }
}
