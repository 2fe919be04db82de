package kqf.pipelines.count;

import static kqf.kmer.KmerSink.BATCH;

import java.util.Arrays;
import kqf.kmer.KmerSink;

/**
 * Sums the weights of equal keys in a cache-sized hash table. A key's first word must be a hash.
 *
 * <p>The <em>entries</em> are stored in columns, in insertion order, and linear probing finds their indexes. So empty
 * slots cost little, and emitting the entries needs no scan of the slots.
 *
 * <p>A batch first probes each key's home slot, without a branch, so that the cache misses of many keys overlap. Only
 * the keys that collide there probe further. Probing compares first words only. The other words are stored or compared
 * afterwards, a column at a time, and a key whose hash equals that of a different key bypasses the table.
 *
 * <p>The table never grows while it holds keys. When it is full it is flushed, which preserves the result, because the
 * later stages also sum equal keys. Not thread-safe.
 */
final class AggregationTable implements KmerSink {
    private static final int SLOTS_PER_EXPECTED_KEY = 4;
    private static final int SLOTS_PER_KEY_WHEN_FULL = 2;

    /** The index in an empty slot. This sentinel entry receives the writes that a branch would otherwise skip. */
    private static final int NONE = 0;

    private final int maxKeys;
    private final KmerSink sink;
    private final long[][] outKeys;
    private final long[] outWeights = new long[BATCH];

    // For each key of a batch: its home slot, and its entry.
    private final int[] homeSlots = new int[BATCH];
    private final int[] entries = new int[BATCH];

    /** The batch indexes of the keys that collided. */
    private final int[] collisionIndexes = new int[BATCH];

    private int[] slots = new int[0];

    // For each entry: keys[word][entry], and its weight.
    private final long[][] keys;
    private long[] weights = new long[0];

    private int size;
    private int capacity;
    private long emittedKeyCount;

    /** Whether the table has been flushed for lack of capacity since the last call of {@link #flush}. */
    private boolean hasOverflowed;

    AggregationTable(int words, long maxBytes, KmerSink sink) {
        this.sink = sink;
        maxKeys = Math.clamp(maxBytes / computeBytesPerKey(words, SLOTS_PER_KEY_WHEN_FULL), 2 * BATCH, 1 << 27);
        keys = new long[words][0];
        outKeys = new long[words][BATCH];
    }

    /** Returns the size of a table that holds {@code keys} keys without an early flush. */
    static long computeMinTableBytes(int words, long keys) {
        return (keys + BATCH) * computeBytesPerKey(words, SLOTS_PER_KEY_WHEN_FULL);
    }

    private static long computeBytesPerKey(int words, int slotsPerKey) {
        return (words + 1L) * Long.BYTES + (long) slotsPerKey * Integer.BYTES;
    }

    /** Returns the size of a table in which {@code distinctCount} keys seldom collide. */
    long estimateTableBytes(long distinctCount) {
        return distinctCount * computeBytesPerKey(keys.length, SLOTS_PER_EXPECTED_KEY);
    }

    /** Sizes the empty table for about {@code distinctCount} keys. */
    void resizeTable(long distinctCount) {
        // A whole batch must fit in addition, since all its keys may be new.
        capacity = Math.clamp(distinctCount * SLOTS_PER_EXPECTED_KEY / SLOTS_PER_KEY_WHEN_FULL + BATCH, BATCH, maxKeys);
        if (slots.length < getSlotCount()) {
            int allocatedKeyCount = Math.min(maxKeys, capacity + capacity / 2);
            slots = new int[allocatedKeyCount * SLOTS_PER_KEY_WHEN_FULL];
            weights = new long[1 + allocatedKeyCount];
            Arrays.setAll(keys, _ -> new long[1 + allocatedKeyCount]);
        }
    }

    private int getSlotCount() {
        return capacity * SLOTS_PER_KEY_WHEN_FULL;
    }

    @Override
    public void accept(long[][] batch, long[] batchWeights, int count) {
        if (size + count > capacity) {
            flush();
            hasOverflowed = true;
            resizeTable(capacity);
        }
        int previousSize = size;
        computeHomeSlots(batch[0], count);
        claimHomeSlots(count);
        storeNewWords(batch[0], keys[0], previousSize, count);
        resolveCollisions(batch[0], listCollisions(batch[0], count));
        long differences = 0;
        for (int word = 1; word < keys.length; word++) {
            storeNewWords(batch[word], keys[word], previousSize, count);
            differences |= computeDifferenceMask(batch[word], keys[word], count);
        }
        if (differences != 0) {
            emitHashCollisions(batch, batchWeights, count);
        }
        addWeights(batchWeights, count);
    }

    private void computeHomeSlots(long[] hashes, int count) {
        long slotCount = getSlotCount();
        for (int i = 0; i < count; i++) {
            homeSlots[i] = (int) (((hashes[i] >>> 32) * slotCount) >>> 32);
        }
    }

    /** Assigns each key the entry in its home slot, or a new entry if that slot is empty. */
    private void claimHomeSlots(int count) {
        int[] slots = this.slots;
        int size = this.size;
        for (int i = 0; i < count; i++) {
            int entry = slots[homeSlots[i]];
            int isEmpty = (entry - 1) >> 31;
            size -= isEmpty;
            entry |= size & isEmpty;
            slots[homeSlots[i]] = entry;
            entries[i] = entry;
        }
        this.size = size;
    }

    /** Stores one word of each entry after {@code previousSize}. If several keys have one entry, the last is stored. */
    private void storeNewWords(long[] words, long[] stored, int previousSize, int count) {
        for (int i = 0; i < count; i++) {
            stored[entries[i] & (previousSize - entries[i]) >> 31] = words[i];
        }
    }

    /** Fills {@link #collisionIndexes}, and returns how many there are. */
    private int listCollisions(long[] hashes, int count) {
        long[] stored = keys[0];
        int collisions = 0;
        for (int i = 0; i < count; i++) {
            long difference = stored[entries[i]] ^ hashes[i];
            collisionIndexes[collisions] = i;
            collisions += (int) ((difference | -difference) >>> 63);
        }
        return collisions;
    }

    private void resolveCollisions(long[] hashes, int collisions) {
        int[] slots = this.slots;
        long[] stored = keys[0];
        for (int i = 0; i < collisions; i++) {
            int batchIndex = collisionIndexes[i];
            int slot = homeSlots[batchIndex];
            // The next entry is a sentinel, so that an empty slot ends the search as a match does.
            stored[size + 1] = hashes[batchIndex];
            do {
                slot = slot + 1 == getSlotCount() ? 0 : slot + 1;
                int isEmpty = (slots[slot] - 1) >> 31;
                size -= isEmpty;
                slots[slot] |= size & isEmpty;
            } while (stored[slots[slot]] != hashes[batchIndex]);
            entries[batchIndex] = slots[slot];
        }
    }

    /** Returns the union of the differences between one word of the keys and of their entries. */
    private long computeDifferenceMask(long[] words, long[] stored, int count) {
        long differences = 0;
        for (int i = 0; i < count; i++) {
            differences |= stored[entries[i]] ^ words[i];
        }
        return differences;
    }

    /** Emits, unaggregated, each key whose hash matches a stored key but whose other words differ. */
    private void emitHashCollisions(long[][] batch, long[] batchWeights, int count) {
        int collisionCount = 0;
        for (int i = 0; i < count; i++) {
            long differences = 0;
            for (int word = 0; word < keys.length; word++) {
                outKeys[word][collisionCount] = batch[word][i];
                differences |= batch[word][i] ^ keys[word][entries[i]];
            }
            if (differences != 0) {
                entries[i] = NONE;
                outWeights[collisionCount++] = batchWeights[i];
            }
        }
        sink.accept(outKeys, outWeights, collisionCount);
    }

    private void addWeights(long[] batchWeights, int count) {
        long[] weights = this.weights;
        for (int i = 0; i < count; i++) {
            weights[entries[i]] += batchWeights[i];
        }
    }

    /** Emits every key and empties the table. */
    void flush() {
        emittedKeyCount += size;
        emitEntries(size);
    }

    /**
     * Empties the table as {@link #flush} does, but omits the keys whose total weight is known to be below
     * {@code minWeight}. Returns the sum of their weights.
     */
    long flushAtLeast(long minWeight) {
        if (minWeight <= 1 || hasOverflowed) {
            flush();
            return 0;
        }
        emittedKeyCount += size;
        long omittedWeight = sumWeights(size);
        // The slots are not needed any more, and so they hold the list of the retained entries.
        int retainedCount = listEntriesAtLeast(minWeight, slots);
        for (long[] column : keys) {
            compactColumn(column, slots, retainedCount);
        }
        compactColumn(weights, slots, retainedCount);
        omittedWeight -= sumWeights(retainedCount);
        emitEntries(retainedCount);
        return omittedWeight;
    }

    private long sumWeights(int entryCount) {
        long sum = 0;
        for (int entry = 1; entry <= entryCount; entry++) {
            sum += weights[entry];
        }
        return sum;
    }

    private int listEntriesAtLeast(long minWeight, int[] retainedEntries) {
        int count = 0;
        for (int entry = 1; entry <= size; entry++) {
            retainedEntries[count] = entry;
            count += (int) ((minWeight - 1 - weights[entry]) >>> 63);
        }
        return count;
    }

    private static void compactColumn(long[] column, int[] retainedEntries, int count) {
        for (int i = 0; i < count; i++) {
            column[1 + i] = column[retainedEntries[i]];
        }
    }

    /** Emits the first {@code entryCount} entries and empties the table. */
    private void emitEntries(int entryCount) {
        for (int offset = 0; offset < entryCount; offset += BATCH) {
            int count = Math.min(BATCH, entryCount - offset);
            for (int word = 0; word < keys.length; word++) {
                System.arraycopy(keys[word], 1 + offset, outKeys[word], 0, count);
            }
            System.arraycopy(weights, 1 + offset, outWeights, 0, count);
            sink.accept(outKeys, outWeights, count);
        }
        Arrays.fill(slots, 0, getSlotCount(), NONE);
        Arrays.fill(weights, 0, 1 + size, 0);
        size = 0;
        hasOverflowed = false;
    }

    /** Returns the total number of keys that have been flushed, including omitted ones. */
    long getEmittedKeyCount() {
        return emittedKeyCount;
    }
}
