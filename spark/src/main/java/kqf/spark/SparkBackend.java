package kqf.spark;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import kqf.core.FingerprintSource;
import kqf.core.Resources;
import kqf.core.support.Bits;
import kqf.kmer.shape.KmerShape;
import kqf.pipelines.Progress;
import kqf.pipelines.backend.CountPlan;
import kqf.pipelines.backend.ExecutionBackend;
import kqf.pipelines.backend.MergeOperator;
import kqf.pipelines.backend.MergePlan;
import kqf.pipelines.backend.OutputPlan;
import kqf.pipelines.backend.PendingCount;
import kqf.pipelines.backend.PendingFilter;
import kqf.pipelines.merge.CombinedSource;
import kqf.pipelines.merge.SampleMatrix;
import kqf.pipelines.storage.Location;
import kqf.pipelines.storage.Storage;
import kqf.spark.shuffle.DistributedSource;
import kqf.spark.shuffle.ShufflePlan;
import kqf.spark.storage.FileSplit;
import kqf.spark.storage.HadoopInputFile;
import kqf.spark.storage.HadoopStorage;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.resource.ResourceProfileBuilder;
import org.apache.spark.resource.TaskResourceRequests;
import org.apache.spark.util.CollectionAccumulator;
import org.apache.spark.util.SerializableConfiguration;

/** Divides count and merge plans into Spark tasks. */
final class SparkBackend implements ExecutionBackend {
    /** The setting for the input bytes of one task, which replaces an even division. */
    static final String TASK_BYTES = "spark.kqf.taskBytes";

    /** Below this size, the overhead of a task exceeds its benefit. */
    private static final long MIN_TASK_BYTES = 16L << 20;

    /** Large tasks aggregate more before the shuffle, but cost more to retry. */
    private static final long MAX_COUNT_BYTES_PER_THREAD = 8L << 30;

    /** The nominal memory of one task slot: enough that the scheduler gives a sample of one task's size one slot. */
    private static final long SLOT_MEMORY_BYTES = 10 * MAX_COUNT_BYTES_PER_THREAD;

    private static final long MAX_MERGE_TASK_BYTES = 1L << 30;
    private static final long INPUT_BYTES_PER_REDUCER = 128L << 20;
    private static final int REDUCERS_PER_TASK = 4;
    private static final int MAX_RANGE_BITS = 14;

    private final JavaSparkContext spark;
    private final SparkConf conf;
    private final HadoopStorage storage;
    private final TaskConfig taskConfig;
    private final int totalCores;
    private final Resources clusterResources;

    SparkBackend(JavaSparkContext spark, SparkConf conf, Resources taskResources) {
        this.spark = spark;
        this.conf = conf;
        storage = new HadoopStorage(spark.hadoopConfiguration());
        Path scratch = taskResources.scratch();
        taskConfig = new TaskConfig(
                taskResources.threads(),
                taskResources.memoryBytes(),
                scratch.toString().isEmpty() ? "" : scratch.toAbsolutePath().toString(),
                conf.get("spark.local.dir", ""),
                spark.broadcast(new SerializableConfiguration(spark.hadoopConfiguration())));
        // Requested executors may not have registered yet.
        int requestedCores = conf.getInt(
                "spark.cores.max", conf.getInt("spark.executor.instances", 0) * SparkDefaults.getExecutorCores(conf));
        totalCores = Math.max(requestedCores, spark.defaultParallelism());
        int taskSlots = Math.max(1, totalCores / taskResources.threads());
        clusterResources = new Resources(taskSlots, SLOT_MEMORY_BYTES * taskSlots, scratch);
    }

    @Override
    public Storage getStorage() {
        return storage;
    }

    /** Returns one thread for each counting task that can run concurrently. The memory is nominal, never allocated. */
    @Override
    public Resources getResources() {
        return clusterResources;
    }

    @Override
    public PendingCount countKmers(CountPlan plan, Resources resources, Progress progress) throws IOException {
        TaskConfig config = taskConfig;
        List<HadoopInputFile> files = captureVersions(plan.inputs());
        long taskBytes = computeTaskBytes(
                sumSizes(files), resources.threads(), MAX_COUNT_BYTES_PER_THREAD * config.threadCount());
        String reference = plan.reference() == null ? null : distributeReference(plan.reference());
        List<CountTask> tasks = new ArrayList<>();
        for (List<FileSplit> splits : FileSplit.partitionFiles(files, taskBytes, spark.hadoopConfiguration())) {
            tasks.add(new CountTask(tasks.size(), splits, plan.options(), plan.getSampling(), reference));
        }
        int laneCount = tasks.size();
        KmerShape shape = plan.options().toShape();
        ShufflePlan shufflePlan = new ShufflePlan(
                plan.getSampling().getStoredBits(shape),
                laneCount,
                computeRangeBits(
                        sumSizes(files) * shape.words() / plan.getSampling().scaled(),
                        laneCount * config.threadCount()));
        CollectionAccumulator<CountTask.Report> reports = spark.sc().collectionAccumulator();
        JavaPairRDD<Long, byte[]> blocks =
                spark.parallelize(tasks, laneCount).flatMapToPair(task -> task.runTask(shufflePlan, config, reports));
        if (config.threadCount() > 1 && !spark.isLocal()) {
            blocks.rdd()
                    .withResources(new ResourceProfileBuilder()
                            .require(new TaskResourceRequests().cpus(config.threadCount()))
                            .build());
        }
        DistributedSource counts = DistributedSource.shuffleBlocks(blocks, shufflePlan, SparkBackend::sumLanes);
        return new PendingCount(
                createPendingFilter(counts, plan.output(), plan.listFiles()),
                () -> CountTask.sumReports(tasks, reports.value(), files.size()));
    }

    private static FingerprintSource sumLanes(List<FingerprintSource> lanes) {
        return lanes.size() == 1 ? lanes.getFirst() : CombinedSource.sumColumns(SampleMatrix.ofSources(lanes));
    }

    @Override
    public PendingFilter mergeFilters(MergePlan plan, MergeOperator operator, Progress progress) throws IOException {
        TaskConfig config = taskConfig;
        List<HadoopInputFile> files = captureVersions(plan.listFiles());
        long[] selectedBytes = new long[files.size()];
        Arrays.setAll(
                selectedBytes,
                lane -> files.get(lane).sizeBytes()
                        >> operator.filterPrefixBits().get(lane));
        long totalBytes = Arrays.stream(selectedBytes).sum();
        long taskBytes = computeTaskBytes(totalBytes, totalCores, MAX_MERGE_TASK_BYTES);
        List<MergeTask> tasks = new ArrayList<>();
        for (int lane = 0; lane < files.size(); lane++) {
            // Fingerprints that collide after truncation must be in one range.
            int rangeBits = Math.min(operator.fingerprintBits(), Bits.computeSplitBits(selectedBytes[lane], taskBytes));
            for (long rangeIndex = 0; rangeIndex < 1L << rangeBits; rangeIndex++) {
                tasks.add(new MergeTask(lane, files.get(lane), rangeBits, rangeIndex));
            }
        }
        int partitionCount = Math.clamp(Math.ceilDiv(totalBytes, taskBytes), 1, tasks.size());
        ShufflePlan shufflePlan =
                new ShufflePlan(operator.fingerprintBits(), files.size(), computeRangeBits(totalBytes, partitionCount));
        JavaPairRDD<Long, byte[]> blocks = spark.parallelize(tasks, partitionCount)
                .flatMapToPair(task -> task.runTask(shufflePlan, operator, config));
        DistributedSource merged = DistributedSource.shuffleBlocks(blocks, shufflePlan, operator::combineSources);
        return createPendingFilter(merged, plan.output(), plan.listFiles());
    }

    private PendingFilter createPendingFilter(DistributedSource source, OutputPlan output, List<Location> inputs)
            throws IOException {
        return new SparkPendingFilter(source, SparkOutputCommitter.openOutput(output, inputs, taskConfig));
    }

    private static List<HadoopInputFile> captureVersions(List<Location> inputs) throws IOException {
        List<HadoopInputFile> files = new ArrayList<>();
        for (Location input : inputs) {
            files.add(HadoopInputFile.of(input));
        }
        return files;
    }

    /** Returns the executors' path of a CRAM reference, which must be local to them, as must its indexes. */
    private String distributeReference(Location reference) {
        Optional<Path> localPath = reference.getLocalPath();
        if (localPath.isPresent()) {
            return localPath.get().toAbsolutePath().toString();
        }
        for (String suffix : List.of("", ".fai", ".gzi")) {
            // The CRAM reader reports a missing file if it needs it.
            Location file = reference.resolveSibling(reference.getFileName() + suffix);
            if (file.findStatus().isPresent()) {
                spark.addFile(file.getUri().toString());
            }
        }
        return reference.getFileName();
    }

    /** Returns the bytes per task at which {@code totalBytes} fill a whole number of rounds of concurrent tasks. */
    private long computeTaskBytes(long totalBytes, int concurrentTasks, long maxTaskBytes) {
        long roundCount = Math.max(1, Math.ceilDiv(totalBytes, maxTaskBytes * concurrentTasks));
        long evenBytes = Math.max(MIN_TASK_BYTES, Math.ceilDiv(totalBytes, roundCount * concurrentTasks));
        return Math.max(1, conf.getSizeAsBytes(TASK_BYTES, evenBytes));
    }

    private static int computeRangeBits(long inputBytes, int taskCount) {
        long reducerCount = Math.max(inputBytes / INPUT_BYTES_PER_REDUCER, (long) REDUCERS_PER_TASK * taskCount);
        return Math.min(MAX_RANGE_BITS, Bits.computeSplitBits(reducerCount, 1));
    }

    private static long sumSizes(List<HadoopInputFile> files) {
        return files.stream().mapToLong(HadoopInputFile::sizeBytes).sum();
    }
}
