package kqf.spark;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import kqf.core.Resources;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;

/**
 * The resources and the Hadoop configuration of a task.
 *
 * @param scratchDirectory a directory on each executor, or empty for one of Spark's local directories
 * @param localDirectories the value of {@code spark.local.dir}, or empty
 */
record TaskConfig(
        int threadCount,
        long memoryBytes,
        String scratchDirectory,
        String localDirectories,
        Broadcast<SerializableConfiguration> hadoop)
        implements Serializable {
    /** The variables by which YARN, a standalone worker and Kubernetes override {@code spark.local.dir}. */
    private static final List<String> LOCAL_DIRECTORY_VARIABLES =
            List.of("LOCAL_DIRS", "SPARK_EXECUTOR_DIRS", "SPARK_LOCAL_DIRS");

    /** Returns the resources of the calling task. */
    Resources createResources() throws IOException {
        return new Resources(
                threadCount,
                memoryBytes,
                scratchDirectory.isEmpty() ? selectLocalDirectory() : Path.of(scratchDirectory));
    }

    private Path selectLocalDirectory() throws IOException {
        String[] directories = Stream.concat(
                        LOCAL_DIRECTORY_VARIABLES.stream().map(System::getenv), Stream.of(localDirectories))
                .filter(value -> value != null && !value.isEmpty())
                .findFirst()
                .orElse(System.getProperty("java.io.tmpdir"))
                .split("[,:]", -1);
        return Files.createDirectories(Path.of(directories[TaskContext.getPartitionId() % directories.length]));
    }

    Configuration getHadoopConfiguration() {
        return hadoop.value().value();
    }
}
