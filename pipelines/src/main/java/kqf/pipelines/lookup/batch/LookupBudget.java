package kqf.pipelines.lookup.batch;

import kqf.core.Resources;
import kqf.kmer.shape.KmerShape;

/**
 * The thread count and batch sizes of a lookup that fit in a memory budget.
 *
 * @param threadCount the number of worker threads
 * @param batchBases the number of bases at which a batch is full
 * @param batchSegments the number of segments at which a batch is full
 * @param inputBytes the memory for records that exceed a batch, and for input from a pipe that is ahead of its mate
 */
public record LookupBudget(int threadCount, int batchBases, int batchSegments, long inputBytes) {
    /** Larger batches no longer reduce the cost per lookup. */
    private static final int MAX_BATCH_BASES = 1 << 20;

    private static final int MAX_BATCH_ROWS = 1 << 15;
    private static final long MIN_WORKER_BYTES = 16 << 20;

    /**
     * Divides {@code resources} among workers.
     *
     * @param resultBytesPerBase the size of a batch's result, per base
     * @param rowsPerSegment the number of result rows per segment
     */
    public static LookupBudget of(
            Resources resources, KmerShape shape, int filterCount, long resultBytesPerBase, int rowsPerSegment) {
        // Text, positions, values, fingerprints, and a partitioned copy per filter; tripled for array growth.
        long kmerBytes = (long) Long.BYTES * shape.words();
        long bytesPerBase = 3 * (16 + kmerBytes + filterCount * (kmerBytes + 16) + resultBytesPerBase);
        int threadCount = resources.computeWorkerCount(MIN_WORKER_BYTES);
        return new LookupBudget(
                threadCount,
                Math.clamp(resources.memoryBytes() / threadCount / bytesPerBase, 1, MAX_BATCH_BASES),
                Math.max(1, MAX_BATCH_ROWS / rowsPerSegment),
                resources.memoryBytes());
    }

    /** Returns the maximum number of segments in a batch, which may be completed by a mate. */
    public int getMaxSegmentCount() {
        return batchSegments + 1;
    }

    /** Returns the maximum number of batches between claim and commit. */
    public int getBufferCount() {
        return 2 * threadCount;
    }
}
