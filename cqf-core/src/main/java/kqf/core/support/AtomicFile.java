package kqf.core.support;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_READ;
import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An output file that is created or replaced atomically.
 *
 * <p>Bytes go to a hidden, locked temporary file beside the target. {@link #commit} renames it, and closing without a
 * commit deletes it. A target that is a pipe, a device or a file descriptor is written directly.
 */
public final class AtomicFile implements WritableByteChannel {
    /**
     * A replacement of this size is flushed to the device before the rename, so that a power failure cannot lose both
     * versions. For smaller files the flush would take longer than computing them again.
     */
    private static final long MIN_SYNC_BYTES = 4 << 20;

    private final Path path;
    private final Path target;
    private final FileChannel channel;
    private @Nullable Path tempFile;

    /** A hard link to the replaced file, from which a failed commit restores it. */
    private @Nullable Path backupFile;

    private boolean replacesFile;
    private boolean isRenamed;

    /** Opens the file immediately, so that an unwritable target fails before any work is done. */
    public AtomicFile(Path path) throws IOException {
        this.path = path;
        target = FileIo.resolveTarget(path);
        requireWritable(path);
        try {
            channel = isWrittenDirectly(path) ? FileChannel.open(path, WRITE, APPEND) : createTempFile();
        } catch (IOException e) {
            throw FileIo.createWriteException(path, e);
        }
    }

    /** Returns whether {@code path} is a pipe, a device or a file descriptor, which cannot be replaced. */
    public static boolean isWrittenDirectly(Path path) {
        return (Files.exists(path) && !Files.isRegularFile(path)) || FileIo.isDescriptor(FileIo.resolveTarget(path));
    }

    /** Rejects a directory, a read-only file and a file descriptor that is not open for writing. Opens nothing. */
    public static void requireWritable(Path path) throws IOException {
        Path target = FileIo.resolveTarget(path);
        try {
            // Linux would reopen the descriptor's file in any mode. The link's permissions are the descriptor's mode.
            if (FileIo.isDescriptor(target)
                    && !(Files.exists(target)
                            && Files.getPosixFilePermissions(target, NOFOLLOW_LINKS)
                                    .contains(OWNER_WRITE))) {
                throw new FileSystemException(path.toString(), null, "the file descriptor is not open for writing");
            }
            if (Files.isDirectory(path)) {
                throw new FileSystemException(path.toString(), null, "is a directory");
            }
            if (Files.exists(path) && !Files.isWritable(path)) {
                throw new AccessDeniedException(path.toString());
            }
        } catch (IOException e) {
            throw FileIo.createWriteException(path, e);
        }
    }

    private FileChannel createTempFile() throws IOException {
        while (true) {
            Path candidate = TempFileRegistry.reservePath(target);
            FileChannel created = readPosixAttributes(target) == null
                    ? FileChannel.open(candidate, CREATE_NEW, WRITE)
                    : FileChannel.open(
                            candidate,
                            Set.of(CREATE_NEW, WRITE),
                            PosixFilePermissions.asFileAttribute(Set.of(OWNER_READ, OWNER_WRITE)));
            // Until it is locked, another process may delete the file as stale.
            if (tryLock(created) && Files.exists(candidate)) {
                tempFile = candidate;
                return created;
            }
            created.close();
            TempFileRegistry.releasePath(candidate);
        }
    }

    /** Returns false only if another process holds the lock. */
    private static boolean tryLock(FileChannel channel) {
        try {
            return channel.tryLock() != null;
        } catch (IOException | UnsupportedOperationException _) {
            return true; // The file system has no locks, so no process deletes stale files on it.
        }
    }

    private static @Nullable PosixFileAttributes readPosixAttributes(Path file) throws IOException {
        PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
        return view != null && Files.exists(file) ? view.readAttributes() : null;
    }

    @Override
    public int write(ByteBuffer bytes) throws IOException {
        int byteCount = bytes.remaining();
        try {
            FileIo.writeFully(channel, bytes);
        } catch (IOException e) {
            throw FileIo.createWriteException(path, e);
        }
        return byteCount;
    }

    /** Returns the file that a commit renames, or null if the target is written directly. Opening it releases its lock. */
    public @Nullable Path getTempFile() {
        return tempFile;
    }

    /** Renames the temporary file to the target. */
    public void commit() throws IOException {
        commitAll(List.of(this));
    }

    /** Commits all of {@code files} or, if any step fails, leaves every target as it was. */
    public static void commitAll(List<AtomicFile> files) throws IOException {
        runStep(files, AtomicFile::prepareRename);
        // The hook delays an exit by SIGTERM until the last rename.
        CompletableFuture<Boolean> completion = new CompletableFuture<>();
        Thread exitGuard = new Thread(completion::join);
        changeShutdownHooks(() -> Runtime.getRuntime().addShutdownHook(exitGuard));
        try {
            runStep(files, AtomicFile::rename);
            // Closing releases the lock, so it comes last. On NFS it may still report a failed write.
            runStep(files, file -> file.channel.close());
        } catch (IOException failure) {
            files.forEach(file -> file.rollBack(failure));
            throw failure;
        } finally {
            completion.complete(true);
            changeShutdownHooks(() -> Runtime.getRuntime().removeShutdownHook(exitGuard));
        }
        runStep(files, AtomicFile::close);
    }

    private interface CommitStep {
        void run(AtomicFile file) throws IOException;
    }

    private static void runStep(List<AtomicFile> files, CommitStep step) throws IOException {
        for (AtomicFile file : files) {
            try {
                step.run(file);
            } catch (IOException e) {
                throw FileIo.createWriteException(file.path, e);
            }
        }
    }

    private static void changeShutdownHooks(Runnable change) {
        try {
            change.run();
        } catch (IllegalStateException _) {
            // Shutdown has begun, and the caller may itself be a hook.
        }
    }

    private void prepareRename() throws IOException {
        if (tempFile == null || !Files.exists(target)) {
            return;
        }
        replacesFile = true;
        copyPermissions(target, tempFile);
        Path link = TempFileRegistry.reservePath(target);
        try {
            backupFile = Files.createLink(link, target);
        } catch (IOException | UnsupportedOperationException _) {
            TempFileRegistry.releasePath(link);
        }
        // Without a backup, a delayed write error must surface before the rename.
        if (backupFile == null || channel.size() >= MIN_SYNC_BYTES) {
            channel.force(false);
        }
    }

    private static void copyPermissions(Path source, Path destination) throws IOException {
        PosixFileAttributes attributes = readPosixAttributes(source);
        if (attributes == null) {
            return;
        }
        Set<PosixFilePermission> permissions = new HashSet<>(attributes.permissions());
        PosixFileAttributeView view = Files.getFileAttributeView(destination, PosixFileAttributeView.class);
        try {
            if (!view.readAttributes().group().equals(attributes.group())) {
                view.setGroup(attributes.group());
            }
        } catch (IOException _) {
            // The group's permissions must not pass to a different group.
            permissions.removeAll(Set.of(GROUP_READ, GROUP_WRITE, GROUP_EXECUTE));
        }
        view.setPermissions(permissions);
    }

    private void rename() throws IOException {
        if (tempFile != null) {
            Files.move(tempFile, target, ATOMIC_MOVE);
            isRenamed = true;
        }
    }

    private void rollBack(IOException failure) {
        try {
            if (isRenamed && backupFile != null) {
                Files.move(backupFile, target, ATOMIC_MOVE);
            } else if (isRenamed && !replacesFile) {
                Files.delete(target);
            }
        } catch (IOException e) {
            failure.addSuppressed(e);
        }
    }

    @Override
    public boolean isOpen() {
        return channel.isOpen();
    }

    /** Deletes the temporary file unless it was committed. */
    @Override
    public void close() throws IOException {
        try (channel) {
            if (tempFile != null) {
                TempFileRegistry.releasePath(tempFile);
                tempFile = null;
            }
            if (backupFile != null) {
                TempFileRegistry.releasePath(backupFile);
                backupFile = null;
            }
        }
    }
}
