package kqf.pipelines.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import kqf.core.support.FileIo;

/** A private directory that is deleted with its content when it is closed, or else when the JVM exits. */
public final class TemporaryDirectory implements AutoCloseable {
    /** On exit, other threads may still create and rename files, until the directory is gone. */
    private static final int MAX_DELETE_ATTEMPTS = 10;

    private final Path path;
    private final Thread shutdownHook = new Thread(this::deleteOnExit);

    /** Creates a directory in {@code parent}. */
    public TemporaryDirectory(Path parent) throws IOException {
        try {
            path = Files.createTempDirectory(parent, "kqf-");
        } catch (IOException e) {
            throw new IOException(parent + ": cannot create a temporary directory: " + FileIo.describeFailure(e), e);
        }
        Runtime.getRuntime().addShutdownHook(shutdownHook);
    }

    public Path getPath() {
        return path;
    }

    private void deleteOnExit() {
        for (int attempt = 0; attempt < MAX_DELETE_ATTEMPTS && Files.exists(path); attempt++) {
            try {
                deleteTree();
            } catch (IOException | UncheckedIOException _) {
                // A file appeared or disappeared during the walk.
            }
        }
    }

    private void deleteTree() throws IOException {
        try (Stream<Path> files = Files.walk(path)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        }
    }

    @Override
    public void close() throws IOException {
        try {
            Runtime.getRuntime().removeShutdownHook(shutdownHook);
        } catch (IllegalStateException _) {
            return; // The JVM is exiting, so the hook is running.
        }
        deleteTree();
    }
}
