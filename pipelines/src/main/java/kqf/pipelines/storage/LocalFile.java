package kqf.pipelines.storage;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import kqf.core.support.FileIo;
import kqf.io.source.StandardStreamPath;
import kqf.pipelines.OptionException;
import kqf.pipelines.input.InputValidator;

/** A location in the local file system; {@code -} is stdin or stdout. */
public record LocalFile(Path path) implements Location {
    /** Returns the location that {@code text} names. */
    public static LocalFile parse(String text) {
        try {
            return new LocalFile(Path.of(text));
        } catch (InvalidPathException e) {
            throw OptionException.of("{}: invalid path: {}", text, e.getReason());
        }
    }

    /** Returns the locations of {@code paths}. */
    public static List<Location> ofPaths(List<Path> paths) {
        return paths.stream().<Location>map(LocalFile::new).toList();
    }

    /** Returns the paths of those {@code locations} that are local. */
    public static List<Path> listLocalPaths(List<Location> locations) {
        return locations.stream()
                .flatMap(location -> location.getLocalPath().stream())
                .toList();
    }

    @Override
    public URI getUri() {
        return path.toAbsolutePath().toUri();
    }

    @Override
    public String getFileName() {
        return String.valueOf(path.getFileName());
    }

    @Override
    public Optional<Path> getLocalPath() {
        return Optional.of(path);
    }

    @Override
    public Location resolveChild(String fileName) {
        return new LocalFile(path.resolve(fileName));
    }

    @Override
    public Location resolveSibling(String other) {
        return new LocalFile(path.resolveSibling(other));
    }

    @Override
    public Status readStatus() throws IOException {
        if (StandardStreamPath.isStandardStream(path)) {
            return new Status(InputValidator.getInputKey(path), false, 0, Instant.EPOCH);
        }
        path.getFileSystem().provider().checkAccess(path, AccessMode.READ);
        BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
        return new Status(
                FileIo.getFileKey(path),
                attributes.isRegularFile(),
                attributes.size(),
                attributes.lastModifiedTime().toInstant());
    }

    @Override
    public InputStream openStream() throws IOException {
        return Files.newInputStream(path);
    }

    @Override
    public SeekableByteChannel openChannel() throws IOException {
        return FileChannel.open(path);
    }

    @Override
    public void writeBytes(byte[] content) throws IOException {
        // On ext4, a file that is truncated and rewritten is flushed when it is closed; a new one is not.
        Files.deleteIfExists(path);
        Files.write(path, content);
    }

    @Override
    public void createDirectories() throws IOException {
        Files.createDirectories(path);
    }

    @Override
    public String toString() {
        return path.toString();
    }
}
