package kqf.spark.storage;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.Optional;
import kqf.pipelines.storage.Location;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** A location in a Hadoop file system other than the local one, with a qualified {@code path}. */
record HadoopFile(Path path, Configuration hadoop) implements Location {
    @Override
    public URI getUri() {
        return path.toUri();
    }

    @Override
    public String getFileName() {
        return path.getName();
    }

    @Override
    public Optional<java.nio.file.Path> getLocalPath() {
        return Optional.empty();
    }

    @Override
    public Location resolveChild(String fileName) {
        return new HadoopFile(new Path(path, toRelativePath(fileName)), hadoop);
    }

    @Override
    public Location resolveSibling(String other) {
        return new HadoopFile(new Path(path.getParent(), toRelativePath(other)), hadoop);
    }

    /** Keeps a colon in {@code text} from being parsed as the end of a scheme. */
    private static Path toRelativePath(String text) {
        return new Path(null, null, text.startsWith("/") ? text : "./" + text);
    }

    @Override
    public Status readStatus() throws IOException {
        try {
            FileStatus status = getFileSystem().getFileStatus(path);
            return new Status(
                    getUri(), status.isFile(), status.getLen(), Instant.ofEpochMilli(status.getModificationTime()));
        } catch (FileNotFoundException e) {
            throw (IOException) new NoSuchFileException(toString()).initCause(e);
        }
    }

    @Override
    public InputStream openStream() throws IOException {
        return Channels.newInputStream(openChannel());
    }

    @Override
    public SeekableByteChannel openChannel() throws IOException {
        long sizeBytes = readStatus().sizeBytes();
        return new HadoopChannel(getFileSystem().open(path), sizeBytes);
    }

    @Override
    public void writeBytes(byte[] content) throws IOException {
        try (OutputStream stream = getFileSystem().create(path, true)) {
            stream.write(content);
        }
    }

    @Override
    public void createDirectories() throws IOException {
        if (!getFileSystem().mkdirs(path)) {
            throw new IOException("the file system rejected the request");
        }
    }

    private FileSystem getFileSystem() throws IOException {
        return path.getFileSystem(hadoop);
    }

    @Override
    public String toString() {
        return path.toString();
    }
}
