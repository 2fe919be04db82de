package kqf.pipelines.spill;

import java.nio.file.Path;
import kqf.core.Resources;

/**
 * How a job divides its memory between the pages of a {@link PagePool} and the threads that write to them.
 *
 * @param threads the number of threads that may write
 * @param workerBytes the memory of each thread in addition to its input and its writer
 * @param poolBytes the memory for pages
 * @param scratch the directory for the pages that do not fit
 */
public record SpillBudget(int threads, long workerBytes, long poolBytes, Path scratch) {
    /** The fixed memory of a thread: a batch of input, a decompressor, and an {@link EntrySorter.Writer}. */
    private static final long WRITER_BYTES = 5 << 20;

    /** Twice the size of one thread's open pages. */
    private static final long MIN_POOL_BYTES = 2L * EntrySorter.PARTITIONS * PagePool.MIN_PAGE_BYTES;

    /** Assigns the threads 1/16 of the memory or their minimum, and runs fewer if that would exceed half. */
    public static SpillBudget of(Resources resources, long minWorkerBytes) {
        long memoryBytes = resources.memoryBytes();
        long requiredBytes = WRITER_BYTES + minWorkerBytes;
        int threads = Math.clamp(memoryBytes / 2 / requiredBytes, 1, resources.computeWorkerCount(requiredBytes));
        long workerBytes = Math.max(minWorkerBytes, memoryBytes / 16 / threads);
        long poolBytes = Math.max(MIN_POOL_BYTES, memoryBytes - threads * (WRITER_BYTES + workerBytes));
        return new SpillBudget(threads, workerBytes, poolBytes, resources.scratch());
    }

    /** Returns a copy whose pool is smaller by {@code bytes}, as far as the open pages allow. */
    public SpillBudget reserveBytes(long bytes) {
        long minPoolBytes = Math.min(poolBytes, Math.max(poolBytes / 2, threads * MIN_POOL_BYTES));
        return new SpillBudget(threads, workerBytes, Math.max(minPoolBytes, poolBytes - bytes), scratch);
    }

    /** Returns the maximum number of partitions that the threads can fill at once. */
    public long computeMaxPartitionCount() {
        return poolBytes / 4 / threads / PagePool.MIN_PAGE_BYTES;
    }
}
