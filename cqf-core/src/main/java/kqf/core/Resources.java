package kqf.core;

import java.nio.file.Path;

/**
 * The resource limits of a job. Results never depend on these values.
 *
 * @param threads the maximum number of worker threads; a job runs fewer if they would exceed {@code memoryBytes}
 * @param memoryBytes the maximum working memory, on and off the heap, excluding mapped files and the JVM itself
 * @param scratch the directory for temporary files
 */
public record Resources(int threads, long memoryBytes, Path scratch) {
    /** The smallest memory budget. */
    public static final long MIN_MEMORY_BYTES = 16L << 20;

    /** Checks the bounds. */
    public Resources {
        if (threads < 1) {
            throw new IllegalArgumentException("threads must be at least 1, not " + threads);
        }
        if (memoryBytes < MIN_MEMORY_BYTES) {
            throw new IllegalArgumentException(
                    "memoryBytes must be at least " + MIN_MEMORY_BYTES + ", not " + memoryBytes);
        }
    }

    /** Returns every core, half of the maximum heap size, and {@code $TMPDIR} or else the JVM's temporary directory. */
    public static Resources defaults() {
        Runtime runtime = Runtime.getRuntime();
        String tempDirectory = System.getenv("TMPDIR");
        return new Resources(
                runtime.availableProcessors(),
                Math.max(MIN_MEMORY_BYTES, runtime.maxMemory() / 2),
                Path.of(
                        tempDirectory == null || tempDirectory.isEmpty()
                                ? System.getProperty("java.io.tmpdir")
                                : tempDirectory));
    }

    /** Returns a copy with another number of threads. */
    public Resources withThreads(int threads) {
        return new Resources(threads, memoryBytes, scratch);
    }

    /** Returns a copy with another memory budget. */
    public Resources withMemory(long memoryBytes) {
        return new Resources(threads, memoryBytes, scratch);
    }

    /** Returns a copy with another scratch directory. */
    public Resources withScratch(Path scratch) {
        return new Resources(threads, memoryBytes, scratch);
    }

    /**
     * Returns how many workers of a given size fit.
     *
     * @throws MemoryBudgetException if not even one does
     */
    public int computeWorkerCount(long bytesPerWorker) {
        if (bytesPerWorker > memoryBytes) {
            throw new MemoryBudgetException(bytesPerWorker - memoryBytes);
        }
        // The garbage collector needs headroom beyond the live data.
        return Math.clamp(memoryBytes / Math.max(1, bytesPerWorker + bytesPerWorker / 2), 1, threads);
    }
}
