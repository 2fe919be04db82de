package kqf.spark;

import java.io.OutputStream;
import kqf.cli.BackendCommandLine;
import kqf.core.Resources;
import kqf.pipelines.backend.ExecutionBackend;
import kqf.pipelines.support.Preconditions;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;

/** Starts Spark once the options are known, since they size the executors. Closing stops it. */
final class SparkLauncher implements ExecutionBackend.Factory, AutoCloseable {
    private final SparkConf conf;
    private @Nullable SparkContext context;

    SparkLauncher(SparkConf conf) {
        this.conf = conf;
    }

    @Override
    public ExecutionBackend startBackend(Resources taskResources) {
        int executorCores = SparkDefaults.getExecutorCores(conf);
        Preconditions.require(
                taskResources.threads() <= executorCores
                        || conf.get("spark.master", "").matches("local(\\[.*)?"),
                "{threads} applies to each task, so it must be at most spark.executor.cores, {}, not {}",
                executorCores,
                taskResources.threads());
        SparkDefaults.applyDefaults(conf, taskResources);
        context = SparkContext.getOrCreate(conf);
        return new SparkBackend(JavaSparkContext.fromSparkContext(context), conf, taskResources);
    }

    /** Runs a command in the active Spark context, which it starts if necessary, and returns the exit code. */
    int runCommand(String[] args, OutputStream stderr) {
        return BackendCommandLine.runCommand(args, this, SparkDefaults.getOptionDefaults(conf), stderr);
    }

    @Override
    public void close() {
        if (context != null) {
            context.stop();
        }
    }
}
