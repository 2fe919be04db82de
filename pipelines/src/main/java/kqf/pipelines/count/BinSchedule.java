package kqf.pipelines.count;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * Orders the bins so that a skewed one, such as that of a satellite or an amplicon, does not run alone at the end. It
 * starts first, as several tasks that drain it together; the sorter sums their partial counts. The other bins keep
 * their index order, which is the reverse of the order in which they are spilled.
 */
final class BinSchedule {
    /** A bin, the number of its bytes that the task is expected to read, and whether no other task reads it. */
    record Task(int bin, long expectedBytes, boolean isWholeBin) {}

    /** A bin is skewed if it exceeds both this multiple of the mean and the inverse fraction of a thread's work. */
    private static final int SKEW_FACTOR = 8;

    private BinSchedule() {}

    static List<Task> createTasks(int binCount, IntToLongFunction binBytes, int threadCount) {
        long totalBytes = IntStream.range(0, binCount).mapToLong(binBytes).sum();
        long maxTaskBytes = 1 + Math.max(SKEW_FACTOR * totalBytes / binCount, totalBytes / threadCount / SKEW_FACTOR);
        List<Task> skewedTasks = new ArrayList<>();
        List<Task> otherTasks = new ArrayList<>();
        for (int bin = 0; bin < binCount; bin++) {
            long sizeBytes = binBytes.applyAsLong(bin);
            if (sizeBytes > maxTaskBytes) {
                int taskCount = (int) Math.min(threadCount, Math.ceilDiv(sizeBytes, maxTaskBytes));
                skewedTasks.addAll(
                        Collections.nCopies(taskCount, new Task(bin, sizeBytes / taskCount, taskCount == 1)));
            } else if (sizeBytes > 0) {
                otherTasks.add(new Task(bin, sizeBytes, true));
            }
        }
        skewedTasks.addAll(otherTasks);
        return skewedTasks;
    }
}
