package kqf.pipelines.backend;

import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;

/**
 * The result of counting.
 *
 * @param statistics available once {@code filter} has been written, since a backend may count lazily
 */
public record PendingCount(PendingFilter filter, Supplier<Statistics> statistics) {
    /**
     * What was read.
     *
     * @param recordCounts the number of records in each input
     * @param totalOccurrences the sum of all counts
     */
    public record Statistics(List<Long> recordCounts, double totalOccurrences) implements Serializable {}
}
