package kqf.core.xor;

import java.util.Arrays;

/**
 * Builds one shard of an xor filter, in either layout and at any width. Reusable; not thread-safe.
 *
 * <p>A slot of degree one, which only one key uses, can be assigned last, to the value that this key requires. So the
 * key is peeled, which may reduce other slots to degree one; when no key remains, the slots are assigned in reverse
 * order.
 *
 * <p>The state is one long per slot, its <em>cell</em>. A cell starts as the sum of {@code hash + 1} over its keys: the
 * low bits are the degree, and at degree one the rest is the key's hash. A peeled key's hash stays in its cell until
 * the slot's value replaces it. Sums are commutative, so the table depends only on the set of keys.
 */
final class HypergraphPeeler {
    /** The maximum memory for cells and queue entries, per key. */
    static final int BYTES_PER_KEY = 16;

    private static final int MAX_ATTEMPTS = 64;
    private static final int MAX_KEYS = XorGeometry.MAX_SLOTS / 2;
    private static final int DEGREE_MASK = (1 << XorGeometry.DEGREE_BITS) - 1;

    /** The top bit of a degree. Only duplicate keys reach it. */
    private static final int DEGREE_OVERFLOW_BIT = 1 << (XorGeometry.DEGREE_BITS - 1);

    private final XorLayout layout;
    private final int bits;
    private final XorProbeBatch probes = new XorProbeBatch();
    private long[] cells = new long[0];

    /** The {@link #queueSize} slots of degree one. The {@link #peeledCount} peeled slots overwrite its start. */
    private int[] queue = new int[0];

    private int queueSize;
    private int peeledCount;

    HypergraphPeeler(XorLayout layout, int bits) {
        this.layout = layout;
        this.bits = bits;
    }

    /** Builds the table of {@code keys} into {@link #getWords}, and returns its geometry. Duplicates are removed. */
    XorGeometry buildTable(XorKeyBuffer keys) {
        if (keys.size() > MAX_KEYS) {
            throw new IllegalArgumentException("the top bits of fingerprints must be uniform, but one shard has "
                    + keys.size() + " keys; the maximum is " + MAX_KEYS);
        }
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            XorGeometry geometry = XorGeometry.createForAttempt(layout, keys.size(), attempt);
            if (initializeCells(geometry, keys.getArray(), keys.size()) && peelKeys(geometry) == keys.size()) {
                assignValues(geometry);
                packValues(geometry);
                return geometry;
            }
            // Duplicates fail every attempt, while distinct keys seldom fail two, so deduplication is deferred.
            if (attempt == 1 && keys.removeDuplicates()) {
                return buildTable(keys);
            }
        }
        throw new IllegalStateException(keys.size() + " keys did not peel with any of " + MAX_ATTEMPTS + " seeds");
    }

    /** Returns the array that starts with the last table solved. */
    long[] getWords() {
        return cells;
    }

    /** Adds every key to its cells, and returns false if a degree may have overflowed. */
    private boolean initializeCells(XorGeometry geometry, long[] keys, int size) {
        int paddedSlotCount = geometry.getSlotCount() + Long.SIZE;
        if (cells.length < paddedSlotCount) {
            cells = new long[paddedSlotCount + paddedSlotCount / 64];
            queue = new int[cells.length];
        }
        long[] cells = this.cells;
        Arrays.fill(cells, 0, paddedSlotCount, 0);
        long cellUnion = 0;
        for (int from = 0; from < size; from += XorProbeBatch.CAPACITY) {
            cellUnion |= addProbes(probes.loadKeys(geometry, keys, from, size));
        }
        return (cellUnion & DEGREE_OVERFLOW_BIT) == 0;
    }

    private long addProbes(int count) {
        long cellUnion = 0;
        for (int i = 0; i < count; i++) {
            long cell = probes.hashes[i] + 1;
            cellUnion |= addToCell(cells, (int) probes.firstSlots[i], cell)
                    | addToCell(cells, (int) probes.secondSlots[i], cell)
                    | addToCell(cells, (int) probes.thirdSlots[i], cell);
        }
        return cellUnion;
    }

    /** Returns the number of peeled keys. The queue is first in, first out, so that slots are processed in batches. */
    private int peelKeys(XorGeometry geometry) {
        queueSize = findDegreeOneSlots(geometry.getSlotCount());
        peeledCount = 0;
        for (int next = 0, count; next < queueSize; next += count) {
            count = Math.min(XorProbeBatch.CAPACITY, queueSize - next);
            probeQueue(geometry, next, count);
            removeProbes(next, count);
        }
        return peeledCount;
    }

    private int findDegreeOneSlots(int slots) {
        int end = 0;
        for (int slot = 0; slot < slots; slot++) {
            end = enqueueIfDegreeOne(queue, end, slot, cells[slot]);
        }
        return end;
    }

    /** Computes the slots of the keys whose hashes are in the cells of a range of the queue. */
    private void probeQueue(XorGeometry geometry, int from, int count) {
        for (int i = 0; i < count; i++) {
            probes.hashes[i] = cells[queue[from + i]] & ~DEGREE_MASK;
        }
        probes.computeSlots(geometry, count);
    }

    private void removeProbes(int from, int count) {
        long[] cells = this.cells;
        int[] queue = this.queue;
        int end = queueSize;
        int done = peeledCount;
        for (int i = 0; i < count; i++) {
            int slot = queue[from + i];
            long cell = cells[slot];
            // It is 0 if its key has since been peeled through another slot.
            if (cell != 0) {
                int first = (int) probes.firstSlots[i];
                int second = (int) probes.secondSlots[i];
                int third = (int) probes.thirdSlots[i];
                end = enqueueIfDegreeOne(queue, end, first, addToCell(cells, first, -cell));
                end = enqueueIfDegreeOne(queue, end, second, addToCell(cells, second, -cell));
                end = enqueueIfDegreeOne(queue, end, third, addToCell(cells, third, -cell));
                cells[slot] = cell - 1;
                queue[done++] = slot;
            }
        }
        queueSize = end;
        peeledCount = done;
    }

    private void assignValues(XorGeometry geometry) {
        for (int to = peeledCount; to > 0; to -= XorProbeBatch.CAPACITY) {
            int from = Math.max(0, to - XorProbeBatch.CAPACITY);
            probeQueue(geometry, from, to - from);
            assignProbes(from, to - from);
        }
    }

    private void assignProbes(int from, int count) {
        long[] cells = this.cells;
        for (int i = count - 1; i >= 0; i--) {
            long hash = probes.hashes[i];
            // One of the three is this cell, whose hash cancels out.
            cells[queue[from + i]] = hash
                    ^ cells[(int) probes.firstSlots[i]]
                    ^ cells[(int) probes.secondSlots[i]]
                    ^ cells[(int) probes.thirdSlots[i]]
                    ^ XorGeometry.computeSignature(hash);
        }
    }

    /** Packs the low bits of the cells into consecutive slots. */
    private void packValues(XorGeometry geometry) {
        long[] cells = this.cells;
        int bits = this.bits;
        for (int word = 0, slot = 0, words = geometry.countWords(bits); word < words; word++) {
            long packed = 0;
            for (int filled = 0; filled < Long.SIZE; filled += bits) {
                packed = packed >>> bits | cells[slot++] << -bits;
            }
            cells[word] = packed;
        }
    }

    private static long addToCell(long[] cells, int slot, long amount) {
        long sum = cells[slot] + amount;
        cells[slot] = sum;
        return sum;
    }

    /** Returns the queue's new end. Branch-free, since the condition is unpredictable. */
    private static int enqueueIfDegreeOne(int[] queue, int end, int slot, long cell) {
        queue[end] = slot;
        return end + (((((int) cell & DEGREE_MASK) ^ 1) - 1) >>> 31);
    }
}
