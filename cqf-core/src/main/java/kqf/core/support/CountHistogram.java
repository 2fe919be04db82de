package kqf.core.support;

import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;

/**
 * The exact frequency of each non-negative count: an array for small counts and a hash map for the rest. It sizes a
 * shard's slots, accumulates spectra and computes medians. Reusable; not thread-safe.
 */
public final class CountHistogram {
    private static final int DENSE_LIMIT = 1 << 8;

    /** Adjacent counts increment different stripes, since repeated increments of one counter stall on each other. */
    private static final int STRIPE_COUNT = 4;

    /** Receives the distinct counts, in no particular order. */
    public interface Visitor {
        /** Receives a count and its positive frequency. */
        void visitCount(long count, long frequency);
    }

    private final long[] dense = new long[DENSE_LIMIT];
    private final Long2LongOpenHashMap sparse = new Long2LongOpenHashMap(0);
    private int[] stripes = new int[0];
    private long totalFrequency;

    /** Adds {@code frequency} occurrences of {@code count}. */
    public void add(long count, long frequency) {
        totalFrequency += frequency;
        if (count < DENSE_LIMIT) {
            dense[(int) count] += frequency;
        } else if (frequency > 0) {
            sparse.addTo(count, frequency);
        }
    }

    /** Adds the content of another histogram. */
    public void addAll(CountHistogram other) {
        other.forEach(this::add);
    }

    /** Adds one occurrence of each of the first {@code size} counts; meant for thousands at a time. */
    public void addAll(long[] counts, int size) {
        if (stripes.length == 0) {
            stripes = new int[STRIPE_COUNT * DENSE_LIMIT];
        }
        for (int index = 0; (index = addDenseRun(counts, index, size)) < size; index++) {
            sparse.addTo(counts[index], 1);
        }
        for (int index = 0; index < stripes.length; index++) {
            dense[index / STRIPE_COUNT] += stripes[index];
        }
        Arrays.fill(stripes, 0);
        totalFrequency += size;
    }

    /** Adds counts up to the first that is not below {@link #DENSE_LIMIT}, and returns its index or {@code to}. */
    private int addDenseRun(long[] counts, int from, int to) {
        int[] stripes = this.stripes;
        int index = from;
        for (; index < to && counts[index] < DENSE_LIMIT; index++) {
            stripes[STRIPE_COUNT * (int) counts[index] + (index & (STRIPE_COUNT - 1))]++;
        }
        return index;
    }

    /** Removes all counts. */
    public void clear() {
        Arrays.fill(dense, 0);
        int sparseSize = sparse.size();
        if (sparseSize > 0) {
            sparse.clear();
            // Clearing takes time in proportion to the capacity, so one large use must not slow all later ones.
            sparse.trim(2 * sparseSize);
        }
        totalFrequency = 0;
    }

    /** Returns the number of counts in the hash map, on which the memory use depends. */
    public int getSparseSize() {
        return sparse.size();
    }

    /** Passes each distinct count to {@code visitor}. */
    public void forEach(Visitor visitor) {
        for (int count = 0; count < DENSE_LIMIT; count++) {
            if (dense[count] > 0) {
                visitor.visitCount(count, dense[count]);
            }
        }
        if (!sparse.isEmpty()) {
            sparse.long2LongEntrySet()
                    .fastForEach(entry -> visitor.visitCount(entry.getLongKey(), entry.getLongValue()));
        }
    }

    /** Returns each distinct count followed by its frequency, in ascending order of count. */
    public long[] toPairs() {
        LongArrayList pairs = new LongArrayList();
        for (int count = 0; count < DENSE_LIMIT; count++) {
            if (dense[count] > 0) {
                pairs.add(count);
                pairs.add(dense[count]);
            }
        }
        for (long count : sortSparseCounts()) {
            pairs.add(count);
            pairs.add(sparse.get(count));
        }
        return pairs.toLongArray();
    }

    /** Returns the median count, or 0 if the histogram is empty. */
    public double computeMedian() {
        return totalFrequency == 0
                ? 0
                : ((double) selectCount((totalFrequency - 1) / 2) + (double) selectCount(totalFrequency / 2)) / 2;
    }

    /** Returns the count with a zero-based rank in ascending order. */
    private long selectCount(long rank) {
        long remaining = rank;
        for (int count = 0; count < DENSE_LIMIT; count++) {
            remaining -= dense[count];
            if (remaining < 0) {
                return count;
            }
        }
        long[] counts = sortSparseCounts();
        int index = 0;
        while ((remaining -= sparse.get(counts[index])) >= 0) {
            index++;
        }
        return counts[index];
    }

    private long[] sortSparseCounts() {
        long[] counts = sparse.keySet().toLongArray();
        Arrays.sort(counts);
        return counts;
    }
}
