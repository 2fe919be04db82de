package kqf.pipelines.lookup;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;

/** The distinct hits of one read or pair at a time, each as the first word of its fingerprint. Not thread-safe. */
final class HitSet {
    private static final int MAX_RETAINED_CAPACITY = 1 << 16;

    private final int minCapacity;
    private final LongOpenHashSet heads;

    /** Creates a set that holds {@code minCapacity} hits without growing. */
    HitSet(int minCapacity) {
        this.minCapacity = minCapacity;
        heads = new LongOpenHashSet(minCapacity);
    }

    /** Adds a hit, and returns whether it is new. */
    boolean addHit(long head) {
        return heads.add(head);
    }

    void clear() {
        int size = heads.size();
        if (size > 0) {
            heads.clear();
            // Clearing takes time in proportion to the capacity, which one long read may have raised.
            heads.trim(Math.clamp(4L * size, minCapacity, MAX_RETAINED_CAPACITY));
        }
    }
}
