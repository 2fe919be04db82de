package kqf.pipelines.query;

import java.io.IOException;

/** Buffers the rows of consecutive queries. Sinks are filled in parallel, and flushed one at a time in input order. */
public abstract class PresenceSink {
    final QueryFilters filters;

    // The current query.
    byte[] name = {};
    long length;
    long kmerCount;

    PresenceSink(QueryFilters filters) {
        this.filters = filters;
    }

    /** Returns an empty sink with the same destination, which writes no header. */
    abstract PresenceSink createSibling();

    /** Starts the rows of a query, which may be none. */
    void startQuery(byte[] name, long length, long kmerCount) {
        this.name = name;
        this.length = length;
        this.kmerCount = kmerCount;
    }

    /** Adds a row of the current query, in ascending order of sample. {@code medianCount} is 0 without counts. */
    abstract void addRow(int sample, long hitCount, long coveredBases, double medianCount);

    final void addRow(int sample, HitStatistics hits) {
        addRow(sample, hits.getHitCount(), hits.getCoveredBases(), hits.computeMedianCount());
    }

    /** Follows the last row of the current query. */
    void endQuery() {}

    /** Returns the approximate memory of the buffered rows. */
    abstract long getSizeBytes();

    /** Emits the buffered rows. */
    abstract void flushRows() throws IOException;

    final double computeIdentity(int sample, long hitCount) {
        return IdentityModel.computeIdentity(
                (double) hitCount / kmerCount,
                filters.getFalsePositiveRate(sample),
                filters.getShape().k());
    }
}
