package kqf.core.slot;

import static kqf.core.slot.SlotArray.CONTINUATION;
import static kqf.core.slot.SlotArray.FLAGS;
import static kqf.core.slot.SlotArray.OCCUPIED;
import static kqf.core.slot.SlotArray.SHIFTED;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import kqf.core.Entries;
import kqf.core.support.BitFields;
import kqf.core.support.Bits;
import kqf.core.support.ColumnTransposer;
import kqf.core.support.CountHistogram;

/** Encodes ascending entries as a {@link SlotArray}, left to right, without shifting. Reusable; not thread-safe. */
public final class ShardWriter {
    /** The load of a stored shard, in percent. Lookups slow down steeply above it. */
    private static final int LOAD_PERCENT = 90;

    /** A counter slot also slows every reader, so it is charged this many extra bits. */
    private static final int COUNTER_PENALTY_BITS = 16;

    private static final VarHandle WORD_VIEW =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** For each entry: its home, and then its slot. */
    private int[] slotIndexes = new int[0];

    /** For each entry: its head, then the value of its own slot, and then each word of its tail. */
    private long[] column = new long[0];

    // The unpacked slots, one byte of flags each: OCCUPIED in one array, CONTINUATION and SHIFTED in the other.
    private byte[] occupied = new byte[0];
    private byte[] states = new byte[0];
    private long[] values = new long[0];

    private long[] words = new long[0];

    /** Returns the array that starts with the last result of {@link #encodeEntries}. */
    public long[] getWords() {
        return words;
    }

    /** Returns how many slots of that shard are not empty. */
    public long countFilledSlots() {
        long filled = 0;
        long blocks = SlotArray.countBlocks(words[1]);
        for (int block = 0; block < blocks; block++) {
            filled += Long.bitCount(words[SlotArray.getFlagsWordOffset(OCCUPIED, block, blocks)]
                    | words[SlotArray.getFlagsWordOffset(CONTINUATION, block, blocks)]
                    | words[SlotArray.getFlagsWordOffset(SHIFTED, block, blocks)]);
        }
        return filled;
    }

    /** Returns the geometry in which entries with these counts take about the fewest bits. */
    public static ShardGeometry selectSmallestGeometry(CountHistogram counts, int fingerprintBits, int prefixBits) {
        long[] countLengths = new long[Long.SIZE];
        counts.forEach((count, frequency) -> countLengths[Bits.getBitLength(count - 1)] += frequency);
        long entries = 0;
        int maxCountBits = 1;
        for (int length = 0; length < Long.SIZE; length++) {
            entries += countLengths[length];
            maxCountBits = countLengths[length] > 0 ? Math.max(maxCountBits, length) : maxCountBits;
        }
        ShardGeometry best = new ShardGeometry(fingerprintBits, prefixBits, computeHomeCount(entries), 1);
        int remainderBits = best.remainderBits;
        long minBits = Long.MAX_VALUE;
        for (int inlineBits = remainderBits == 0 ? 1 : 0; inlineBits < maxCountBits + 1; inlineBits++) {
            long counterSlots = 0;
            for (int length = inlineBits + 1; length < maxCountBits + 1; length++) {
                counterSlots += countLengths[length] * Math.ceilDiv(length - inlineBits, remainderBits + inlineBits);
            }
            ShardGeometry geometry = new ShardGeometry(
                    fingerprintBits, prefixBits, computeHomeCount(entries + counterSlots), inlineBits);
            long bits = geometry.homeCount * (FLAGS + geometry.valueBits + geometry.tailBits)
                    + counterSlots * COUNTER_PENALTY_BITS;
            if (geometry.isValid() && bits < minBits) {
                best = geometry;
                minBits = bits;
            }
        }
        return best;
    }

    private static long computeHomeCount(long slots) {
        return Math.max(2, Math.ceilDiv(slots * 100, LOAD_PERCENT));
    }

    /**
     * Encodes entries into {@link #getWords}, with {@code spareSlots} empty slots after the last home or entry, and
     * returns the number of words.
     */
    public int encodeEntries(Entries entries, ShardGeometry geometry, int spareSlots) {
        int count = entries.size();
        if (slotIndexes.length < count) {
            slotIndexes = new int[count + (count >> 3)];
            column = new long[slotIndexes.length];
        }
        splitFingerprints(entries, geometry);
        int maxSlotCount = Math.toIntExact(
                geometry.homeCount + count + estimateMaxCounterSlots(entries, geometry) + spareSlots + Long.SIZE);
        if (values.length < maxSlotCount) {
            values = new long[maxSlotCount + (maxSlotCount >> 3)];
            states = new byte[values.length];
            occupied = new byte[values.length];
        }
        int slots = Math.max((int) geometry.homeCount, assignSlots(entries.counts(), count, geometry)) + spareSlots;
        int size = Math.toIntExact(SlotArray.computeSizeWords(geometry, slots));
        if (words.length < size) {
            words = new long[size + (size >> 3)];
        }
        int valuesStart = (int) SlotArray.getValuesWordOffset(slots);
        int tailsStart = (int) SlotArray.getTailsWordOffset(geometry, slots);
        words[0] = SlotArray.encodeHeaderWord(geometry);
        words[1] = slots;
        packFlags((int) SlotArray.countBlocks(slots), (int) SlotArray.getBacklogsWordOffset(slots));
        packValues(slots, geometry.valueBits, valuesStart);
        Arrays.fill(words, tailsStart, size, 0);
        if (geometry.tailBits > 0) {
            writeTails(entries, geometry.tailBits, (long) tailsStart * Long.SIZE);
        }
        Arrays.fill(occupied, 0, slots, (byte) 0);
        Arrays.fill(states, 0, slots, (byte) 0);
        Arrays.fill(values, 0, slots, 0);
        return size;
    }

    private void splitFingerprints(Entries entries, ShardGeometry geometry) {
        long[] counts = entries.counts();
        ColumnTransposer.gatherColumn(entries.fingerprints(), 0, entries.words(), column, entries.size());
        geometry.computeHomes(column, slotIndexes, entries.size());
        for (int i = 0; i < entries.size(); i++) {
            column[i] = geometry.encodeValue(column[i], counts[i]);
        }
    }

    /** Returns an upper bound, which assumes that each count that overflows its slot is as long as the longest. */
    private static long estimateMaxCounterSlots(Entries entries, ShardGeometry geometry) {
        long[] counts = entries.counts();
        long inlineLimit = 1L << geometry.inlineBits;
        long overflowing = 0;
        long union = 0;
        for (int i = 0; i < entries.size(); i++) {
            overflowing += (inlineLimit - counts[i]) >>> 63;
            union |= counts[i];
        }
        return overflowing * geometry.countCounterSlots(Math.max(1, union));
    }

    /** Fills the unpacked slots, and returns the index after the last used slot. */
    private int assignSlots(long[] counts, int count, ShardGeometry geometry) {
        long inlineLimit = 1L << geometry.inlineBits;
        int previousHome = -1;
        int next = 0;
        for (int i = 0; i < count; i++) {
            int home = slotIndexes[i];
            int slot = Math.max(home, next);
            slotIndexes[i] = slot;
            occupied[home] = 1 << OCCUPIED;
            states[slot] = (byte) ((home - previousHome - 1) >>> 31 << CONTINUATION | (home - slot) >>> 31 << SHIFTED);
            values[slot] = column[i];
            previousHome = home;
            next = counts[i] <= inlineLimit ? slot + 1 : writeCounterDigits(counts[i], slot + 1, geometry);
        }
        return next;
    }

    private int writeCounterDigits(long count, int firstSlot, ShardGeometry geometry) {
        int valueBits = geometry.valueBits;
        int slot = firstSlot;
        for (long remainingDigits = (count - 1) >>> geometry.inlineBits;
                remainingDigits != 0;
                remainingDigits = remainingDigits >>> 1 >>> (valueBits - 1)) {
            states[slot] = 1 << CONTINUATION;
            values[slot++] = remainingDigits & -1L >>> -valueBits;
        }
        return slot;
    }

    private void packFlags(int blocks, int backlogsStart) {
        Arrays.fill(words, backlogsStart, backlogsStart + Math.ceilDiv(blocks, Long.BYTES), 0);
        for (int block = 0, backlog = 0; block < blocks; block++) {
            long homes = gatherBitPlane(occupied, block, OCCUPIED);
            long continuations = gatherBitPlane(states, block, CONTINUATION);
            long shifted = gatherBitPlane(states, block, SHIFTED);
            words[SlotArray.getFlagsWordOffset(OCCUPIED, block, blocks)] = homes;
            words[SlotArray.getFlagsWordOffset(CONTINUATION, block, blocks)] = continuations;
            words[SlotArray.getFlagsWordOffset(SHIFTED, block, blocks)] = shifted;
            BitFields.writeField(
                    words,
                    (long) backlogsStart * Long.SIZE + (long) block * Byte.SIZE,
                    Math.min(backlog, SlotArray.MAX_BACKLOG));
            backlog += Long.bitCount(homes) - Long.bitCount((homes | shifted) & ~continuations);
        }
    }

    /** Gathers one bit from each of a block's 64 bytes, 8 with each multiplication. */
    private static long gatherBitPlane(byte[] flags, int block, int bit) {
        long plane = 0;
        for (int i = 0; i < Long.SIZE; i += Long.BYTES) {
            long flagBytes = (long) WORD_VIEW.get(flags, block * Long.SIZE + i) >>> bit & 0x0101010101010101L;
            plane |= (flagBytes * 0x0102040810204080L) >>> 56 << i;
        }
        return plane;
    }

    /** The partial word stays in a register: reloading it for each value is several times slower. */
    private void packValues(int slots, int valueBits, int start) {
        long[] words = this.words;
        long partialWord = 0;
        long bit = (long) start * Long.SIZE;
        for (int slot = 0; slot < slots; slot++) {
            long value = values[slot];
            partialWord |= BitFields.shiftToLowWord(value, bit);
            words[(int) (bit >>> 6)] = partialWord;
            partialWord = BitFields.carryPartialWord(partialWord, value, bit, valueBits);
            bit += valueBits;
        }
        words[(int) (bit >>> 6)] = partialWord;
    }

    private void writeTails(Entries entries, int tailBits, long bitOffset) {
        for (int word = 1; word < entries.words(); word++) {
            ColumnTransposer.gatherColumn(entries.fingerprints(), word, entries.words(), column, entries.size());
            int skippedBits = (word - 1) * Long.SIZE;
            int width = Math.min(Long.SIZE, tailBits - skippedBits);
            for (int i = 0; i < entries.size(); i++) {
                BitFields.writeField(
                        words, bitOffset + (long) slotIndexes[i] * tailBits + skippedBits, column[i] >>> -width);
            }
        }
    }
}
