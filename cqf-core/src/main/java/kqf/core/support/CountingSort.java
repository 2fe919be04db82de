package kqf.core.support;

/** The prefix sum of a counting sort. Each caller keeps its own histogram and scatter loops, which are specialised. */
public final class CountingSort {
    private CountingSort() {}

    /** Replaces the first {@code bucketCount} bucket sizes with start offsets, the first being {@code firstOffset}. */
    public static void convertSizesToOffsets(int[] buckets, int bucketCount, int firstOffset) {
        for (int bucket = 0, offset = firstOffset; bucket < bucketCount; bucket++) {
            int size = buckets[bucket];
            buckets[bucket] = offset;
            offset += size;
        }
    }
}
