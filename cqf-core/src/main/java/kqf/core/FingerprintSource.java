package kqf.core;

/**
 * An ascending stream of distinct fingerprints with positive counts. It is read by ranges, so many threads can read it
 * concurrently. Filters implement it and are built from it.
 */
public interface FingerprintSource {
    /** Returns the width of the fingerprints. */
    int fingerprintBits();

    /** Returns the approximate number of entries that a full pass processes. It affects task sizes, never results. */
    long work();

    /** Returns a reader for one thread. */
    Reader reader();

    /** Returns the maximum prefix length by which the source can be divided efficiently among readers. */
    default int grainBits() {
        return 30;
    }

    /** Returns the approximate memory use of one reader. */
    default long readerBytes() {
        return 0;
    }

    /**
     * Signals that a writer has finished reading a range, whose prefix is no longer than {@link #grainBits}. A
     * single-use source may free the range; filters ignore the call.
     */
    default void release(long first, long last) {}

    /** Reads ranges of a source, in any order; ascending ones are fastest. Not thread-safe. */
    interface Reader {
        /**
         * Appends, in ascending order, the entries whose head is from {@code first} to {@code last}, both inclusive
         * and unsigned.
         */
        void read(long first, long last, Entries destination);
    }
}
