package kqf.core.xor;

/**
 * The hashes and slots of a small batch of keys. They are computed in short loops, which the compiler vectorises,
 * separately from the loop that accesses the slots, whose cache misses can then overlap. Not thread-safe.
 */
final class XorProbeBatch {
    static final int CAPACITY = 256;

    final long[] hashes = new long[CAPACITY];
    final long[] firstSlots = new long[CAPACITY];
    final long[] secondSlots = new long[CAPACITY];
    final long[] thirdSlots = new long[CAPACITY];
    private final long[] startSlots = new long[CAPACITY];

    /** Receives an unused result, so that the compiler does not eliminate the prefetching reads. */
    int sink;

    /**
     * Loads at most {@link #CAPACITY} of the keys {@code from} (inclusive) to {@code to} (exclusive), and returns how
     * many.
     */
    int loadKeys(XorGeometry geometry, long[] keys, int from, int to) {
        int count = Math.min(CAPACITY, to - from);
        System.arraycopy(keys, from, hashes, 0, count);
        for (int i = 0; i < count; i++) {
            hashes[i] = geometry.computeHash(hashes[i]);
        }
        computeSlots(geometry, count);
        return count;
    }

    /** Finds the slots of the first {@code count} hashes. */
    void computeSlots(XorGeometry geometry, int count) {
        for (int i = 0; i < count; i++) {
            startSlots[i] = geometry.computeStartSlot(hashes[i]);
        }
        computeSlots(geometry, 0, firstSlots, count);
        computeSlots(geometry, 1, secondSlots, count);
        computeSlots(geometry, 2, thirdSlots, count);
    }

    /**
     * {@link XorGeometry#computeSlotOffset} in two passes: the compiler vectorises only loops with very few operations.
     */
    private void computeSlots(XorGeometry geometry, int segment, long[] slots, int count) {
        long factor = geometry.getSegmentMultiplier(segment);
        long length = geometry.segmentSlots();
        for (int i = 0; i < count; i++) {
            slots[i] = XorGeometry.reduceToRange(hashes[i] * factor, length);
        }
        long segmentOffset = segment * length;
        for (int i = 0; i < count; i++) {
            slots[i] += startSlots[i] + segmentOffset;
        }
    }
}
