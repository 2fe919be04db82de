package kqf.core.slot;

import static kqf.core.slot.SlotArray.CONTINUATION;
import static kqf.core.slot.SlotArray.OCCUPIED;

import kqf.core.Entries;
import kqf.core.support.Bits;
import kqf.core.support.ColumnTransposer;

/**
 * Reads the entries of {@link Shard}s in order, in batches: one pass over the flags pairs slots with their homes, and
 * short passes over those pairs decode fingerprints and counts.
 */
public final class ShardReader {
    private static final int BATCH_SIZE = 512;

    /** A thread that merges thousands of filters needs only one set of buffers. */
    private static final ThreadLocal<ShardReader> THREAD_INSTANCE = ThreadLocal.withInitial(ShardReader::new);

    // For each entry of a batch, which may overshoot by a block.
    private final int[] entrySlots = new int[BATCH_SIZE + Long.SIZE];
    private final long[] entryHomes = new long[BATCH_SIZE + Long.SIZE];
    private final long[] entryValues = new long[BATCH_SIZE + Long.SIZE];

    /** The entries of the batch that have counter slots, or may have them in the next block. */
    private final int[] counterEntries = new int[BATCH_SIZE + Long.SIZE];

    private int size;
    private int counterEntryCount;

    // The lowest set bit of homes is the home of the current run.
    private long homes;
    private int homeBlock;
    private boolean hasCollectedEntry;

    private ShardReader() {}

    /** Appends the entries with heads from {@code first} to {@code last}, which both have the shard's prefix. */
    public static void readEntries(SlotArray slots, long first, long last, Entries destination) {
        int initialSize = destination.size();
        THREAD_INSTANCE.get().readRuns(slots, first, last, destination);
        // The runs of the first and last home may contain entries outside the range.
        trimToRange(first, last, destination, initialSize);
    }

    private void readRuns(SlotArray slots, long first, long last, Entries destination) {
        size = 0;
        counterEntryCount = 0;
        long lastHome = slots.geometry.computeHome(last);
        long firstHome = slots.geometry.computeHome(first);
        homeBlock = (int) (firstHome >>> 6);
        homes = slots.getFlags(OCCUPIED, homeBlock) & -1L << firstHome;
        hasCollectedEntry = false;
        long start = RunLocator.getRunStart(RunLocator.findRun(slots, firstHome));
        long end = RunLocator.getRunStart(RunLocator.findRun(slots, lastHome));
        if (slots.hasFlag(OCCUPIED, lastHome)) {
            do {
                end++;
            } while (slots.hasFlag(CONTINUATION, end));
        }
        FingerprintDecoder decoder = new FingerprintDecoder(slots.geometry, first);
        for (long slot = start; slot < end; slot = (slot | 63) + 1) {
            collectBlockEntries(slots, slot >>> 6, -1L << slot & (end > (slot | 63) ? -1 : ~(-1L << end)));
            if (size >= BATCH_SIZE || end <= (slot | 63) + 1) {
                decodeBatch(slots, decoder, destination);
            }
        }
    }

    /** Adds the entries of a block that {@code slotMask} selects to the batch. */
    private void collectBlockEntries(SlotArray slots, long block, long slotMask) {
        long counters = slots.getCounterMask(block);
        long entries = slots.getFilledMask(block) & ~counters & slotMask;
        for (long remaining = entries & (counters >>> 1 | Long.MIN_VALUE); remaining != 0; remaining &= remaining - 1) {
            counterEntries[counterEntryCount++] = size + Long.bitCount(entries & (Long.lowestOneBit(remaining) - 1));
        }
        // Each run head except the first advances to the next home.
        long runHeads = ~slots.getFlags(CONTINUATION, block) & (hasCollectedEntry ? -1 : entries - 1);
        hasCollectedEntry |= entries != 0;
        long homes = this.homes;
        int size = this.size;
        for (long remaining = entries; remaining != 0; remaining &= remaining - 1) {
            int slot = Long.numberOfTrailingZeros(remaining);
            homes &= homes - (runHeads >>> slot & 1);
            while (homes == 0) {
                homes = slots.getFlags(OCCUPIED, ++homeBlock);
            }
            entrySlots[size] = (int) block << 6 | slot;
            entryHomes[size++] = (long) homeBlock << 6 | Long.numberOfTrailingZeros(homes);
        }
        this.homes = homes;
        this.size = size;
    }

    /** Decodes the batch into {@code destination}, and clears it. */
    private void decodeBatch(SlotArray slots, FingerprintDecoder decoder, Entries destination) {
        destination.reserve(size);
        int words = destination.words();
        slots.readValues(entrySlots, size, entryValues);
        decoder.decodeHeads(entryHomes, entryValues, size);
        ColumnTransposer.scatterColumn(entryHomes, destination.fingerprints(), destination.size() * words, words, size);
        for (int word = 1; word < words; word++) {
            slots.readTailWords(entrySlots, size, word, entryHomes);
            ColumnTransposer.scatterColumn(
                    entryHomes, destination.fingerprints(), destination.size() * words + word, words, size);
        }
        decodeInlineCounts(slots.geometry);
        for (int i = 0; i < counterEntryCount; i++) {
            entryValues[counterEntries[i]] = RunLocator.readCount(slots, entrySlots[counterEntries[i]]);
        }
        System.arraycopy(entryValues, 0, destination.counts(), destination.size(), size);
        destination.setSize(destination.size() + size);
        size = 0;
        counterEntryCount = 0;
    }

    private void decodeInlineCounts(ShardGeometry geometry) {
        for (int i = 0; i < size; i++) {
            entryValues[i] = geometry.decodeInlineCount(entryValues[i]);
        }
    }

    private static void trimToRange(long first, long last, Entries entries, int start) {
        long[] fingerprints = entries.fingerprints();
        int from = start;
        int to = entries.size();
        while (from < to && Bits.isUnsignedLess(fingerprints[from * entries.words()], first)) {
            from++;
        }
        while (from < to && Bits.isUnsignedLess(last, fingerprints[(to - 1) * entries.words()])) {
            to--;
        }
        entries.setSize(from == start ? to : start);
        if (from > start) {
            entries.addAll(entries, from, to);
        }
    }
}
