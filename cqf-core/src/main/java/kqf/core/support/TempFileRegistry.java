package kqf.core.support;

import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Names the temporary files of {@link AtomicFile} and ensures their deletion. The JVM deletes those of this process on
 * exit. A temporary file is locked while it is in use, so an unlocked one is stale, left by a killed process, and the
 * next writer of the same target deletes it.
 */
final class TempFileRegistry {
    private static final String SUFFIX = ".kqf-draft";
    private static final String PROCESS_TOKEN =
            Long.toHexString(ThreadLocalRandom.current().nextLong());
    private static final Set<Path> ACTIVE_FILES = ConcurrentHashMap.newKeySet();

    // Caches the last listing: one listing for each of thousands of outputs would take quadratic time.
    private static Path cachedDirectory = Path.of("");
    private static List<Path> cachedTempFiles = List.of();

    private TempFileRegistry() {}

    /** Returns an unused temporary path beside the absolute {@code target}, after deleting the target's stale ones. */
    static Path reservePath(Path target) throws IOException {
        String prefix =
                "." + Integer.toHexString(String.valueOf(target.getFileName()).hashCode()) + "-";
        deleteStaleFiles(Objects.requireNonNull(target.getParent()), prefix);
        // Names are reused, so that repeated writes of one target do not grow the JVM's list of files to delete.
        for (int index = 0; ; index++) {
            Path tempFile = target.resolveSibling(prefix + PROCESS_TOKEN + "-" + index + SUFFIX);
            if (ACTIVE_FILES.add(tempFile)) {
                deleteOnExit(tempFile);
                return tempFile;
            }
        }
    }

    /** Deletes {@code tempFile} if it still exists, and makes its name available again. */
    static void releasePath(Path tempFile) throws IOException {
        Files.deleteIfExists(tempFile);
        ACTIVE_FILES.remove(tempFile);
    }

    /** The JVM does this after all shutdown hooks have ended, so a hook may itself write files. */
    private static void deleteOnExit(Path tempFile) throws IOException {
        try {
            if (tempFile.getFileSystem().equals(FileSystems.getDefault())) {
                tempFile.toFile().deleteOnExit();
            }
        } catch (IllegalStateException e) {
            throw new IOException("the JVM is exiting", e);
        }
    }

    private static synchronized void deleteStaleFiles(Path directory, String prefix) {
        if (!directory.equals(cachedDirectory)) {
            cachedDirectory = directory;
            cachedTempFiles = listTempFiles(directory);
        }
        for (Path tempFile : cachedTempFiles) {
            String name = tempFile.getFileName().toString();
            // Opening and closing a file of this process would release its POSIX lock.
            if (name.startsWith(prefix) && !name.contains(PROCESS_TOKEN)) {
                try (FileChannel channel = FileChannel.open(tempFile, WRITE)) {
                    if (channel.tryLock() != null) {
                        Files.delete(tempFile);
                    }
                } catch (IOException _) {
                    // The file is already deleted, belongs to another user, or cannot be locked.
                }
            }
        }
    }

    private static List<Path> listTempFiles(Path directory) {
        List<Path> tempFiles = new ArrayList<>();
        try (DirectoryStream<Path> files =
                Files.newDirectoryStream(directory, file -> file.toString().endsWith(SUFFIX))) {
            files.forEach(tempFiles::add);
        } catch (IOException | DirectoryIteratorException _) {
            // Cleanup is best effort: a directory may be writable but not readable.
        }
        return tempFiles;
    }
}
