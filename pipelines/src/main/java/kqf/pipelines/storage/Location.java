package kqf.pipelines.storage;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import kqf.core.support.FileIo;
import kqf.io.BadInputException;

/** A file or directory in a {@link Storage}, which need not exist. {@code toString()} is its name in messages. */
public interface Location {
    /**
     * The metadata of a file.
     *
     * @param identity equal for all locations of one file, as far as the file system reveals
     */
    record Status(Object identity, boolean isRegularFile, long sizeBytes, Instant modifiedTime) {}

    /** Returns the absolute URI. */
    URI getUri();

    /** Returns the last component of the path. */
    String getFileName();

    /** Returns the path, if the file is in the local file system. */
    Optional<Path> getLocalPath();

    /** Returns an entry of this directory. */
    Location resolveChild(String fileName);

    /**
     * Resolves a relative or absolute path against the directory of this file.
     *
     * @throws IllegalArgumentException if {@code path} is invalid in this file system
     */
    Location resolveSibling(String path);

    /**
     * Reads the metadata without opening the file, since a pipe can be opened only once.
     *
     * @throws IOException if the file is missing or unreadable
     */
    Status readStatus() throws IOException;

    /** Opens the file for sequential reading. */
    InputStream openStream() throws IOException;

    /** Opens a regular file for random access. */
    SeekableByteChannel openChannel() throws IOException;

    /** Replaces the content of a small file, not atomically. */
    void writeBytes(byte[] content) throws IOException;

    /** Creates this directory and its missing ancestors. */
    void createDirectories() throws IOException;

    /** Returns the metadata of an input, or throws an exception that names it. */
    default Status requireReadable() throws BadInputException {
        try {
            return readStatus();
        } catch (IOException e) {
            throw new BadInputException(toString(), FileIo.describeFailure(e), e);
        }
    }

    /** Returns the metadata, or nothing if the file is missing or unreadable. */
    default Optional<Status> findStatus() {
        try {
            return Optional.of(readStatus());
        } catch (IOException _) {
            return Optional.empty();
        }
    }
}
