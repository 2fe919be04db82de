package kqf.spark;

import java.util.Map;
import kqf.core.Resources;
import org.apache.spark.SparkConf;

/** The default options and Spark settings. */
final class SparkDefaults {
    private static final String EXECUTOR_CORES = "spark.executor.cores";
    private static final long MEBIBYTES_PER_THREAD = 1024;
    private static final long MIN_HEAP_MEBIBYTES = 1024;
    private static final long MIN_HEAP_MEBIBYTES_PER_CORE = 256;
    private static final long JVM_MEBIBYTES = 384;

    /** The thresholds keep the optimizing compiler off Spark's startup code; the hot loops reach them immediately. */
    private static final String JAVA_OPTIONS = "-XX:+UseParallelGC -XX:InlineSmallCode=1000"
            + " -XX:Tier4InvocationThreshold=100000 -XX:Tier4CompileThreshold=300000 -XX:Tier4BackEdgeThreshold=2000000";

    private SparkDefaults() {}

    static int getExecutorCores(SparkConf conf) {
        return conf.getInt(EXECUTOR_CORES, 1);
    }

    /** A counting task occupies a whole executor: the more reads it has, the more it aggregates before the shuffle. */
    static Map<String, String> getOptionDefaults(SparkConf conf) {
        int threadCount = getExecutorCores(conf);
        return Map.of(
                "--threads",
                Integer.toString(threadCount),
                "--memory",
                threadCount * MEBIBYTES_PER_THREAD + "M",
                "--tmp",
                "");
    }

    /** Fills in the missing settings for executors whose counting tasks each have {@code taskResources}. */
    static void applyDefaults(SparkConf conf, Resources taskResources) {
        int cores = getExecutorCores(conf);
        long mebibytes = (taskResources.memoryBytes() >> 20) * Math.max(1, cores / taskResources.threads());
        long heapMebibytes = Math.max(MIN_HEAP_MEBIBYTES, Math.max(mebibytes / 2, cores * MIN_HEAP_MEBIBYTES_PER_CORE));
        conf.setIfMissing("spark.app.name", "kqf")
                // A standalone executor would otherwise take all cores of its worker, with the memory for one.
                .setIfMissing(EXECUTOR_CORES, Integer.toString(cores))
                // Counting uses mostly off-heap memory; reducers sort on the heap.
                .setIfMissing("spark.executor.memoryOverhead", mebibytes + JVM_MEBIBYTES + "m")
                .setIfMissing("spark.executor.memory", heapMebibytes + "m")
                // Packed hashes are incompressible.
                .setIfMissing("spark.shuffle.compress", "false")
                .setIfMissing("spark.shuffle.spill.compress", "false")
                // Spark uses these only to diagnose a failed decompression; each ShuffleBlock has its own checksum.
                .setIfMissing("spark.shuffle.checksum.enabled", "false")
                .setIfMissing("spark.shuffle.file.buffer", "256k")
                .setIfMissing("spark.executorEnv.GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
        // A JVM that is given two collectors does not start.
        if (!conf.contains("spark.executor.defaultJavaOptions")) {
            conf.setIfMissing("spark.executor.extraJavaOptions", JAVA_OPTIONS);
        }
    }
}
