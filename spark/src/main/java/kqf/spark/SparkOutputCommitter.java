package kqf.spark;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import kqf.core.Spectrum;
import kqf.core.support.FileIo;
import kqf.core.writer.FilterPartJoiner;
import kqf.core.writer.FilterPartWriter;
import kqf.pipelines.Output;
import kqf.pipelines.backend.LocalBackend;
import kqf.pipelines.backend.OutputPlan;
import kqf.pipelines.storage.Location;
import kqf.pipelines.support.Closeables;
import kqf.spark.shuffle.DistributedSource;
import kqf.spark.storage.HadoopStorage;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * An uncommitted output. Reducers write part files into a hidden directory beside it, and the driver concatenates
 * them. Each task attempt has its own part, and only those that Spark reports as successful are used.
 */
final class SparkOutputCommitter implements Closeable {
    private static final int BUFFER_BYTES = 1 << 18;

    private final String outputName;
    private final Path outputPath;
    private final Path partDirectory;
    private final FileSystem fileSystem;
    private final TaskConfig config;

    /** The output if it is in the local file system. */
    private final @Nullable Output localOutput;

    private SparkOutputCommitter(Location output, @Nullable Output localOutput, TaskConfig config) throws IOException {
        this.localOutput = localOutput;
        this.config = config;
        outputName = output.toString();
        outputPath = new Path(output.getUri());
        partDirectory = new Path(outputPath.getParent(), "." + UUID.randomUUID() + ".kqf-parts");
        fileSystem = getFileSystem(outputPath, config.getHadoopConfiguration());
        try {
            if (output.findStatus().filter(status -> !status.isRegularFile()).isPresent()) {
                throw new IOException("not a regular file");
            }
            if (!fileSystem.mkdirs(partDirectory)) {
                throw new IOException("cannot create a directory beside it");
            }
        } catch (IOException e) {
            throw FileIo.createWriteException(outputName, e);
        }
        // Covers a driver that receives SIGTERM, and parts that a failed job's last tasks write after close().
        fileSystem.deleteOnExit(partDirectory);
    }

    /** Validates the output and creates the part directory now, so that an unwritable output fails before any work. */
    static SparkOutputCommitter openOutput(OutputPlan plan, List<Location> inputs, TaskConfig config)
            throws IOException {
        Location output = plan.location();
        new HadoopStorage(config.getHadoopConfiguration())
                .validateOutputs(List.of(output), plan.listProtectedFiles(inputs));
        if (output.getLocalPath().isEmpty()) {
            return new SparkOutputCommitter(output, null, config);
        }
        return Closeables.transferOwnership(
                LocalBackend.openOutput(plan, inputs), local -> new SparkOutputCommitter(output, local, config));
    }

    /** Shards have checksums, so Hadoop's checksum files beside local files are unnecessary. */
    private static FileSystem getFileSystem(Path path, Configuration hadoop) throws IOException {
        FileSystem fileSystem = path.getFileSystem(hadoop);
        return fileSystem instanceof LocalFileSystem local ? local.getRaw() : fileSystem;
    }

    /** Writes {@code source} to a temporary file, and returns its spectrum. */
    Spectrum writeFilter(DistributedSource source, Map<String, String> attributes) throws IOException {
        int shardBits = FilterPartWriter.computeShardBits(source::countUpTo);
        List<String> partNames = writeParts(source.coalesceReducers(shardBits), shardBits);
        int fingerprintBits = source.getFingerprintBits();
        if (localOutput != null) {
            return joinParts(partNames, localOutput, attributes).finishFile(fingerprintBits, shardBits);
        }
        try (OutputStream stream = fileSystem.create(getJoinedPath(), false, BUFFER_BYTES)) {
            return joinParts(partNames, Channels.newChannel(stream), attributes).finishFile(fingerprintBits, shardBits);
        } catch (IOException e) {
            throw FileIo.createWriteException(outputName, e);
        }
    }

    private List<String> writeParts(DistributedSource source, int shardBits) throws IOException {
        // The task must not capture this object, which is not serializable.
        String name = outputName;
        URI directory = partDirectory.toUri();
        TaskConfig taskConfig = config;
        return source.runReducers(-1L, (entries, firstHead, lastHead) -> {
            TaskContext task = TaskContext.get();
            Path part = new Path(new Path(directory), task.partitionId() + "-" + task.taskAttemptId());
            try (OutputStream stream = createPart(part, taskConfig.getHadoopConfiguration())) {
                FilterPartWriter.writePart(entries, shardBits, firstHead, lastHead, stream);
            } catch (IOException e) {
                throw FileIo.createWriteException(name, e);
            }
            return part.getName();
        });
    }

    private static OutputStream createPart(Path part, Configuration hadoop) throws IOException {
        FileSystem fileSystem = getFileSystem(part, hadoop);
        // Creating a file would also create its directory: on a disk that the driver cannot read, or after the job.
        if (!fileSystem.exists(part.getParent())) {
            throw new IOException("its directory is not shared by the driver and the executors");
        }
        return fileSystem.create(part, false, BUFFER_BYTES);
    }

    private FilterPartJoiner joinParts(
            List<String> partNames, WritableByteChannel channel, Map<String, String> attributes) throws IOException {
        FilterPartJoiner joiner = new FilterPartJoiner(channel, attributes);
        for (String partName : partNames) {
            Path part = new Path(partDirectory, partName);
            try (InputStream stream = fileSystem.open(part, BUFFER_BYTES)) {
                joiner.appendPart(stream);
            }
            fileSystem.delete(part, false);
        }
        return joiner;
    }

    private Path getJoinedPath() {
        return new Path(partDirectory, "joined");
    }

    /** Renames the written file to the output. */
    void commitOutput() throws IOException {
        if (localOutput != null) {
            localOutput.commit();
            return;
        }
        try {
            FileUtil.rename(fileSystem, getJoinedPath(), outputPath, Options.Rename.OVERWRITE);
        } catch (IOException e) {
            throw FileIo.createWriteException(outputName, e);
        }
    }

    @Override
    public void close() throws IOException {
        try (localOutput) {
            fileSystem.delete(partDirectory, true);
        }
    }
}
