package kqf.spark.storage;

import java.io.IOException;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import kqf.io.format.SequenceFileType;
import kqf.io.source.Chunk;
import kqf.io.source.DecompressedInput;
import kqf.io.source.FailureDetail;
import kqf.io.source.StandardStreamPath;
import kqf.pipelines.OptionException;
import kqf.pipelines.storage.LocalFile;
import kqf.pipelines.storage.Location;
import kqf.pipelines.storage.Storage;
import kqf.pipelines.support.OutputValidator;
import kqf.pipelines.support.Preconditions;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Resolves Hadoop URIs, and paths in the default file system. A {@code file:} location is a {@link LocalFile}. */
public final class HadoopStorage implements Storage {
    private final Configuration hadoop;

    /** Creates the storage of the file systems that {@code hadoop} configures. */
    public HadoopStorage(Configuration hadoop) {
        this.hadoop = hadoop;
    }

    /** Returns whether {@code uri} is in the local file system. */
    public static boolean isLocal(URI uri) {
        return "file".equals(uri.getScheme());
    }

    @Override
    public Location resolveLocation(String text) {
        Preconditions.require(
                !StandardStreamPath.isStandardStream(text), "a cluster has no stdin or stdout (-); name a file");
        try {
            Path path = new Path(text);
            URI uri = path.getFileSystem(hadoop).makeQualified(path).toUri();
            return isLocal(uri)
                    ? LocalFile.parse(path.toUri().getScheme() == null ? text : uri.getPath())
                    : new HadoopFile(new Path(uri), hadoop);
        } catch (IllegalArgumentException | IOException e) {
            throw OptionException.of("{}: invalid path or URI: {}", text, FailureDetail.describeFailure(e));
        }
    }

    /** Hadoop cannot detect that two URIs name one file, so files of equal name, size and time count as one. */
    @Override
    public void validateOutputs(List<Location> outputs, List<Location> inputs) throws IOException {
        Storage.super.validateOutputs(outputs, inputs);
        Set<List<Object>> inputVersions = new HashSet<>();
        inputs.forEach(input -> findVersion(input).ifPresent(inputVersions::add));
        for (Location output : outputs) {
            Optional<List<Object>> version = findVersion(output);
            if (version.isPresent()) {
                Preconditions.require(
                        !inputVersions.contains(version.get()), "{}: the output would replace an input", output);
                if (output.getLocalPath().isEmpty()) {
                    requireNoSequenceFile(output);
                }
            }
        }
    }

    private static Optional<List<Object>> findVersion(Location file) {
        return file.findStatus()
                .filter(Location.Status::isRegularFile)
                .map(status -> List.of(
                        file.getFileName(),
                        status.sizeBytes(),
                        status.modifiedTime().toEpochMilli()));
    }

    private static void requireNoSequenceFile(Location output) throws IOException {
        try (DecompressedInput input =
                DecompressedInput.open(output.openStream(), output.toString(), Chunk.DEFAULT_BYTES)) {
            SequenceFileType type = SequenceFileType.of(input);
            if (type != SequenceFileType.OTHER && type != SequenceFileType.EMPTY) {
                throw OutputValidator.createSequenceFileException(output);
            }
        }
    }

    /** Returns the location of an absolute {@code uri}. */
    public Location resolveUri(URI uri) {
        return isLocal(uri) ? new LocalFile(java.nio.file.Path.of(uri)) : new HadoopFile(new Path(uri), hadoop);
    }
}
