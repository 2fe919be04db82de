package kqf.spark;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import kqf.core.Resources;
import kqf.core.support.PrefixRanges;
import kqf.io.format.ReadOptions;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.Progress;
import kqf.pipelines.backend.CountOptions;
import kqf.pipelines.backend.PendingCount;
import kqf.pipelines.count.KmerCounter;
import kqf.pipelines.input.SequenceInput;
import kqf.pipelines.support.Closeables;
import kqf.spark.shuffle.HeapLimiter;
import kqf.spark.shuffle.ShuffleBlockEncoder;
import kqf.spark.shuffle.ShufflePlan;
import kqf.spark.storage.FileSplit;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;
import org.apache.spark.util.CollectionAccumulator;
import org.jspecify.annotations.Nullable;

/**
 * Counts some splits, as the local backend would, into one lane.
 *
 * @param reference an absolute path on each executor, or the name of a file that Spark has distributed
 */
record CountTask(
        int lane,
        List<FileSplit> splits,
        CountOptions options,
        Sampling sampling,
        @Nullable String reference) implements Serializable {
    /** While counting, the tables and decoders take about this fraction of the memory on the heap. */
    private static final int HEAP_FRACTION_DIVISOR = 8;

    private static final long THREAD_BUFFER_BYTES = 8 << 20;

    /** What a task has read, with one record count per split. Every attempt of a task reports the same. */
    record Report(int lane, PendingCount.Statistics statistics) implements Serializable {}

    ShuffleBlockEncoder runTask(ShufflePlan plan, TaskConfig config, CollectionAccumulator<Report> reports)
            throws IOException {
        ReadOptions readOptions = options.toReadOptions(
                reference == null
                        ? null
                        : Path.of(SparkFiles.getRootDirectory()).resolve(reference));
        List<SequenceInput> inputs = splits.stream()
                .map(split -> split.toInput(config.getHadoopConfiguration()))
                .toList();
        Resources resources = config.createResources();
        TaskContext task = TaskContext.get();
        Progress cancellationCheck = (_, _, _) -> task.killTaskIfInterrupted();
        HeapLimiter.reserveHeap(
                resources.memoryBytes() / HEAP_FRACTION_DIVISOR + resources.threads() * THREAD_BUFFER_BYTES);
        // A k-mer that is rare in each task may be frequent in their sum, so the minimum count is 1.
        KmerCounter.Result result = KmerCounter.countKmers(
                inputs, options.toShape(), sampling, 1, readOptions, resources, cancellationCheck);
        return Closeables.transferOwnership(result.sorter(), sorter -> {
            reports.add(new Report(
                    lane, new PendingCount.Statistics(List.copyOf(result.recordCounts()), sorter.getTotalCount())));
            long heapBytes =
                    Math.clamp(HeapLimiter.CAPACITY_BYTES, Resources.MIN_MEMORY_BYTES, resources.memoryBytes());
            Resources readResources = sorter.finishWriting(resources);
            // Each thread holds a reader and the blocks that it has encoded.
            long threadBytes = 1 + sorter.readerBytes() * 3 / 2;
            int threadCount =
                    Math.clamp(heapBytes / threadBytes, 1, readResources.computeWorkerCount(sorter.readerBytes()));
            HeapLimiter.reserveHeap(threadCount * threadBytes);
            return new ShuffleBlockEncoder(plan, lane, sorter, new PrefixRanges(0), 0, threadCount, sorter);
        });
    }

    /** Sums the {@code reports} of {@code tasks} by input file, ignoring those of repeated attempts. */
    static PendingCount.Statistics sumReports(List<CountTask> tasks, List<Report> reports, int inputCount) {
        Map<Integer, PendingCount.Statistics> statisticsByLane = new HashMap<>();
        reports.forEach(report -> statisticsByLane.put(report.lane, report.statistics));
        long[] recordCounts = new long[inputCount];
        double totalOccurrences = 0;
        for (CountTask task : tasks) {
            PendingCount.Statistics statistics = Objects.requireNonNull(statisticsByLane.get(task.lane));
            totalOccurrences += statistics.totalOccurrences();
            for (int i = 0; i < task.splits.size(); i++) {
                recordCounts[task.splits.get(i).inputIndex()] +=
                        statistics.recordCounts().get(i);
            }
        }
        return new PendingCount.Statistics(Arrays.stream(recordCounts).boxed().toList(), totalOccurrences);
    }
}
