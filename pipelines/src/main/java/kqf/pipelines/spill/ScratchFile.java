package kqf.pipelines.spill;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import kqf.core.support.FileIo;

/**
 * A private temporary file whose freed extents are reused before it grows. On Unix it is unlinked as soon as it is
 * open, so that not even SIGKILL leaves it on disk. Thread-safe; reads and writes are positional and take no lock.
 */
final class ScratchFile implements Closeable {
    private final Path directory;
    private final FileChannel channel;

    /** The offset and length of each free extent. */
    private final LongArrayList freeExtents = new LongArrayList();

    private long sizeBytes;
    private long usedBytes;

    ScratchFile(Path directory) throws IOException {
        this.directory = directory;
        Path path = directory.resolve(
                "kqf-" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
        FileAttribute<?>[] ownerOnly =
                directory.getFileSystem().supportedFileAttributeViews().contains("posix")
                        ? new FileAttribute<?>[] {
                            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))
                        }
                        : new FileAttribute<?>[0];
        try {
            channel = FileChannel.open(path, Set.of(CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE), ownerOnly);
        } catch (IOException e) {
            throw wrapException(e);
        }
    }

    /** Reserves {@code length} bytes, and returns the offset and length of each extent that they occupy. */
    synchronized LongArrayList allocateExtents(long length) {
        LongArrayList extents = new LongArrayList();
        long remaining = length;
        while (remaining > 0 && !freeExtents.isEmpty()) {
            long freeLength = freeExtents.popLong();
            long offset = freeExtents.popLong();
            long usedLength = Math.min(remaining, freeLength);
            if (usedLength < freeLength) {
                freeExtents.add(offset + usedLength);
                freeExtents.add(freeLength - usedLength);
            }
            extents.add(offset);
            extents.add(usedLength);
            remaining -= usedLength;
        }
        if (remaining > 0) {
            extents.add(sizeBytes);
            extents.add(remaining);
            sizeBytes += remaining;
        }
        usedBytes += length;
        return extents;
    }

    /** Frees extents that {@link #allocateExtents} returned. */
    synchronized void releaseExtents(LongArrayList extents) {
        for (int i = 1; i < extents.size(); i += 2) {
            usedBytes -= extents.getLong(i);
        }
        freeExtents.addAll(extents);
    }

    /** Returns the disk space to the system if every extent is free. No thread may allocate concurrently. */
    void truncateIfUnused() throws IOException {
        synchronized (this) {
            if (usedBytes > 0 || sizeBytes == 0) {
                return;
            }
            freeExtents.clear();
            sizeBytes = 0;
        }
        try {
            channel.truncate(0);
        } catch (IOException e) {
            throw wrapException(e);
        }
    }

    /** Writes {@code buffer}, whose position must be 0, at {@code offset}. */
    void writeFully(ByteBuffer buffer, long offset) throws IOException {
        try {
            while (buffer.hasRemaining()) {
                channel.write(buffer, offset + buffer.position());
            }
        } catch (IOException e) {
            throw wrapException(e);
        }
    }

    /** Fills {@code buffer}, whose position must be 0, from {@code offset}. */
    void readFully(ByteBuffer buffer, long offset) throws IOException {
        try {
            while (buffer.hasRemaining()) {
                if (channel.read(buffer, offset + buffer.position()) < 0) {
                    throw new EOFException("unexpected end of file: expected " + buffer.limit() + " bytes at offset "
                            + offset + ", read " + buffer.position());
                }
            }
        } catch (IOException e) {
            throw wrapException(e);
        }
    }

    private IOException wrapException(IOException cause) {
        return new IOException(
                directory + ": cannot use as scratch directory: " + FileIo.describeFailure(cause), cause);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
