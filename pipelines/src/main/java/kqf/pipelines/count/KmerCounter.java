package kqf.pipelines.count;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import kqf.core.Resources;
import kqf.core.support.Workers;
import kqf.io.format.ReadOptions;
import kqf.kmer.shape.KmerShape;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.Progress;
import kqf.pipelines.input.SequenceInput;
import kqf.pipelines.spill.EntrySorter;
import kqf.pipelines.spill.PagePool;
import kqf.pipelines.spill.Partitions;
import kqf.pipelines.spill.SpillBudget;

/**
 * Counts the k-mers of some inputs into an {@link EntrySorter}. Repetitive input takes two parallel passes: reads are
 * split into super-k-mers and binned by minimizer, then each bin is counted in cache, and the sorter reuses the bins'
 * pages as they are freed. Input whose k-mers are mostly distinct bypasses the bins (see {@link Route}), and so do short
 * k-mers and a sparse sample (see {@link TableCounter}).
 */
public final class KmerCounter {
    /**
     * The result of counting.
     *
     * @param sorter the k-mer counts, which the caller must close
     * @param recordCounts the number of records that start in each input, in the order of the inputs
     */
    public record Result(EntrySorter sorter, List<Long> recordCounts) {}

    private static final int MIN_BINS = 32;
    private static final int MAX_BINS = 1 << 15;
    private static final int BINS_FOR_UNKNOWN_SIZE = 1 << 13;
    private static final long INPUT_BYTES_PER_BIN = 1 << 17;

    private static final long MIN_ARRAY_BYTES = 1 << 20;

    /** Scattering into more bins costs more than subdividing each bin. */
    private static final int PREFERRED_MAX_BINS = 1 << 11;

    /** The tables for the parts of a larger bin would exceed the cache. */
    private static final long MAX_INPUT_BYTES_PER_BIN = 1 << 22;

    private final List<SequenceInput> inputs;
    private final KmerSelection selection;
    private final Progress progress;
    private final long storedBytes;
    private final CountBudget budget;
    private final int threadCount;
    private final int binCount;
    private final long maxArrayBytes;
    private final boolean usesBins;
    private final PagePool pool;

    private KmerCounter(List<SequenceInput> inputs, KmerSelection selection, Resources resources, Progress progress)
            throws IOException {
        this.inputs = inputs;
        this.selection = selection;
        this.progress = progress;
        storedBytes = SequenceInput.sizeOf(inputs);
        long textBytes = storedBytes == SequenceInput.UNKNOWN
                ? Long.MAX_VALUE
                : inputs.stream()
                        .mapToLong(SequenceInput::estimateDecompressedBytes)
                        .sum();
        budget = new CountBudget(inputs, textBytes != storedBytes, resources);
        threadCount = budget.spill.threads();
        binCount = chooseBinCount(textBytes, budget.spill);
        // An array is allocated once, so it needs no headroom; one that the input cannot fill is not worth scanning.
        maxArrayBytes = Math.min(budget.spill.workerBytes(), Math.max(MIN_ARRAY_BYTES, textBytes / threadCount));
        usesBins = !TableCounter.isApplicable(selection, maxArrayBytes);
        pool = usesBins
                ? new PagePool(budget.spill, Math.max(binCount, EntrySorter.PARTITIONS), textBytes)
                : new PagePool(
                        budget.spill,
                        EntrySorter.PARTITIONS,
                        textBytes / Math.max(1, selection.sampling().scaled() / Long.BYTES));
    }

    /**
     * Reads all {@code inputs}, and counts the k-mers that {@code sampling} selects under their stored fingerprints.
     *
     * @param minCount the sorter may omit k-mers with a lower count, but its total count includes them. It must be 1 if
     *     the result will be added to other counts.
     */
    public static Result countKmers(
            List<SequenceInput> inputs,
            KmerShape shape,
            Sampling sampling,
            long minCount,
            ReadOptions options,
            Resources resources,
            Progress progress)
            throws IOException {
        return new KmerCounter(inputs, new KmerSelection(shape, sampling, minCount), resources, progress)
                .countKmers(options.withOverlap(shape.k() - 1));
    }

    private Result countKmers(ReadOptions options) throws IOException {
        EntrySorter sorter = new EntrySorter(selection.getStoredBits(), pool);
        try (InputQueue queue = new InputQueue(inputs, budget.limitMemory(options))) {
            if (usesBins) {
                // A bin has the complete count of a k-mer only if no occurrence has bypassed it.
                Route route =
                        new Route(() -> selection.minCount() == 1 && sorter.readerBytes() < budget.maxDirectSortBytes);
                Partitions bins = new Partitions(pool, binCount, Partitions.PageReleasePolicy.POOL);
                readInputs(queue, () -> new KmerRouter(selection, route, sorter, bins));
                if (!route.isDirect()) {
                    countBins(bins, sorter);
                }
            } else {
                readInputs(queue, () -> new TableCounter(selection, sorter.createWriter(), maxArrayBytes));
            }
            return new Result(sorter, queue.getRecordCounts());
        } catch (IOException | RuntimeException | Error e) {
            sorter.close();
            throw e;
        }
    }

    private static int chooseBinCount(long textBytes, SpillBudget spill) {
        long countForSize = textBytes == Long.MAX_VALUE
                ? BINS_FOR_UNKNOWN_SIZE
                : Math.max(
                        Math.min(textBytes / INPUT_BYTES_PER_BIN, PREFERRED_MAX_BINS),
                        textBytes / MAX_INPUT_BYTES_PER_BIN);
        long preferredCount = Math.max(countForSize, 8L * spill.threads());
        return Math.clamp(Math.min(preferredCount, spill.computeMaxPartitionCount()), MIN_BINS, MAX_BINS);
    }

    private void readInputs(InputQueue queue, Supplier<InputReaderTask.Consumer> consumerFactory) throws IOException {
        Map<Integer, InputReaderTask.Consumer> consumers = new ConcurrentHashMap<>(threadCount);
        AtomicInteger nextThreadIndex = new AtomicInteger();
        Workers.runLoops(budget.readerThreadCount, () -> {
            int consumerIndex = nextThreadIndex.getAndIncrement() % threadCount;
            InputReaderTask.Consumer consumer = consumers.computeIfAbsent(consumerIndex, _ -> consumerFactory.get());
            return new InputReaderTask(
                    queue, consumer, progress, storedBytes, () -> pool.limitGrowth(budget.longRecordPoolBytes));
        });
    }

    private void countBins(Partitions bins, EntrySorter sorter) throws IOException {
        List<BinSchedule.Task> tasks =
                BinSchedule.createTasks(bins.getPartitionCount(), bins::getSizeBytes, threadCount);
        Workers.runTasks(
                threadCount,
                tasks.size(),
                () -> new BinCounter(selection, bins, tasks, sorter, budget.tableBytes, progress));
    }
}
