package kqf.core.source;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.atomic.LongAdder;
import kqf.core.FingerprintSource;
import kqf.core.Resources;
import kqf.core.support.PrefixRanges;

/**
 * Counts the entries of a source, or extrapolates their number from a fixed sample: the first 1/1024 of the fingerprint
 * space. An estimate depends on the entries alone, and so does a file layout that is derived from it.
 */
public final class SizeEstimator {
    private static final PrefixRanges SAMPLE_RANGES = new PrefixRanges(10);

    /** The last head of the sample. */
    private static final long SAMPLE_LAST_HEAD = SAMPLE_RANGES.getLastHead(0);

    /** Minimum entry count in the sample for an upper bound with at most about 10% relative error. */
    private static final int MIN_SAMPLE_SIZE = 1 << 12;

    private static final int BOUND_STANDARD_DEVIATIONS = 7;

    /** Counts entries, which may be distributed over a cluster. */
    public interface EntryCounter {
        /** Returns the number of entries with heads up to {@code last}, inclusive and unsigned. */
        long countUpTo(long last) throws IOException;
    }

    private SizeEstimator() {}

    /** Returns a counter that reads {@code source} in parallel. */
    public static EntryCounter createCounter(FingerprintSource source, Resources resources) {
        return last -> {
            LongAdder size = new LongAdder();
            ParallelScan.forEachUpTo(source, last, resources, () -> entries -> size.add(entries.size()));
            return size.sum();
        };
    }

    /** Returns the exact number of entries, from a parallel pass. */
    public static long countEntries(FingerprintSource source, Resources resources) throws IOException {
        return createCounter(source, resources).countUpTo(-1L);
    }

    /** Counts, on the calling thread, the entries with heads from {@code first} to {@code last}, inclusive and unsigned. */
    public static long countEntries(FingerprintSource source, long first, long last) throws IOException {
        try {
            return new WindowReader(source).countEntries(first, last);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Returns the number of entries, extrapolated from the sample. */
    public static long estimateSize(EntryCounter counter) throws IOException {
        return counter.countUpTo(SAMPLE_LAST_HEAD) * SAMPLE_RANGES.getCount();
    }

    /** Returns an upper confidence bound on the number of entries, or their exact number if the sample is small. */
    static long estimateUpperBound(EntryCounter counter) throws IOException {
        long sampleSize = counter.countUpTo(SAMPLE_LAST_HEAD);
        return sampleSize < MIN_SAMPLE_SIZE
                ? counter.countUpTo(-1L)
                : (sampleSize + (long) (BOUND_STANDARD_DEVIATIONS * Math.sqrt((double) sampleSize)))
                        * SAMPLE_RANGES.getCount();
    }
}
