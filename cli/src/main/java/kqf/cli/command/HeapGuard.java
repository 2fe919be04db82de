package kqf.cli.command;

/**
 * Keeps the garbage on the heap within a fraction of the memory budget. The launcher's maximum heap size does not depend
 * on {@code --memory}, and below that size the serial collector expands the old generation instead of collecting it.
 */
final class HeapGuard implements AutoCloseable {
    private static final int MEMORY_TO_GARBAGE_RATIO = 32;

    /** The size of the young generation, which is collected without the guard and is not part of the budget. */
    private static final long YOUNG_GENERATION_BYTES = 32L << 20;

    /** The heap is polled as often as this allocation rate would exhaust the permitted growth. */
    private static final long BYTES_PER_MILLI = 4 << 20;

    private static final long MAX_POLL_MILLIS = 50;

    private final long maxGrowthBytes;
    private final Thread thread =
            Thread.ofPlatform().name("kqf-heap-guard").daemon().unstarted(this::monitorHeap);

    HeapGuard(long memoryBytes) {
        maxGrowthBytes = YOUNG_GENERATION_BYTES + memoryBytes / MEMORY_TO_GARBAGE_RATIO;
    }

    void start() {
        thread.start();
    }

    private void monitorHeap() {
        long liveBytes = getUsedBytes();
        long heapBytes = Runtime.getRuntime().totalMemory();
        try {
            while (true) {
                Thread.sleep(Math.min(MAX_POLL_MILLIS, maxGrowthBytes / BYTES_PER_MILLI));
                // The collection before an expansion may have left objects in the young generation. Until the next
                // one, the serial collector then allocates every object in the old generation, under a lock.
                boolean hasExpanded = Runtime.getRuntime().totalMemory() > heapBytes;
                if (hasExpanded || getUsedBytes() > liveBytes + maxGrowthBytes) {
                    System.gc();
                    liveBytes = getUsedBytes();
                    heapBytes = Runtime.getRuntime().totalMemory();
                }
            }
        } catch (InterruptedException _) {
            // The command has ended.
        }
    }

    private static long getUsedBytes() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
