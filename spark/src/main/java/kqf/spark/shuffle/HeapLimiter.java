package kqf.spark.shuffle;

import java.io.InterruptedIOException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;

/**
 * Bounds the heap that the concurrent tasks of one executor use outside Spark's memory manager. Spark schedules by
 * cores alone, so on an executor with many cores and a small heap some tasks must wait. A task has at most one
 * reservation and waits without any, so tasks cannot deadlock.
 */
public final class HeapLimiter {
    /** Two fifths of the heap: by default Spark's memory manager has the rest. */
    public static final long CAPACITY_BYTES = Runtime.getRuntime().maxMemory() / 5 * 2;

    private static final int CAPACITY_MEBIBYTES = Math.clamp(CAPACITY_BYTES >> 20, 1, Integer.MAX_VALUE);
    private static final Semaphore FREE_MEBIBYTES = new Semaphore(CAPACITY_MEBIBYTES, true);
    private static final Map<Long, Integer> MEBIBYTES_BY_TASK = new ConcurrentHashMap<>();

    private HeapLimiter() {}

    /** Replaces the current task's reservation, which ends with the task. One above the capacity runs alone. */
    public static void reserveHeap(long sizeBytes) throws InterruptedIOException {
        TaskContext task = TaskContext.get();
        releaseHeap(task);
        int mebibytes = Math.clamp(Math.ceilDiv(sizeBytes, 1 << 20), 1, CAPACITY_MEBIBYTES);
        try {
            FREE_MEBIBYTES.acquire(mebibytes);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for " + mebibytes + " MiB of heap");
        }
        MEBIBYTES_BY_TASK.put(task.taskAttemptId(), mebibytes);
        task.addTaskCompletionListener((TaskCompletionListener) HeapLimiter::releaseHeap);
    }

    private static void releaseHeap(TaskContext task) {
        FREE_MEBIBYTES.release(Objects.requireNonNullElse(MEBIBYTES_BY_TASK.remove(task.taskAttemptId()), 0));
    }
}
