package kqf.core.slot;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import kqf.core.support.BitFields;
import kqf.core.support.Bits;
import org.jspecify.annotations.Nullable;

/**
 * The slot array of one shard, in memory or in a file. It implements the bit layout; {@link Shard} defines its meaning.
 *
 * <pre>
 * header     homes (4) | inline bits (4) | slots (8)
 * homes      for each block of 64 slots: is_occupied (8)
 * runs       for each block: is_continuation (8) | is_shifted (8)
 * backlogs   for each block: how many runs of earlier homes have yet to start, or 255 if more (1)
 * values     valueBits per slot, packed from the low bits up
 * tails      tailBits per slot, likewise; absent for fingerprints of up to 64 bits
 * </pre>
 *
 * <p>There are at least as many slots as homes; the rest hold entries shifted past the last home. The flags reach
 * past the last slot, so every scan ends at an empty one, and a padding word at the end lets any field be read as two
 * words. Stored separately, is_occupied and the backlogs often stay in cache: the first alone rejects many absent
 * fingerprints, and together they give the rank of the run while the other cache lines are still loading.
 */
public final class SlotArray {
    public static final int HEADER_WORDS = 2;
    static final int OCCUPIED = 0;
    static final int CONTINUATION = 1;
    static final int SHIFTED = 2;
    static final int FLAGS = 3;

    /** The value at which a stored backlog saturates. */
    static final int MAX_BACKLOG = 255;

    static final int CACHE_LINE_BYTES = 64;

    /** The minimum number of bits that one unaligned word read yields, at any bit offset. */
    private static final int READ_BITS = Long.SIZE - Byte.SIZE + 1;

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    public final ShardGeometry geometry;
    public final long slotCount;

    /** The number of values that {@link #readLanes} returns: 0 if they are too wide, or have tails. */
    final int laneCount;

    /** A buffer compiles much faster than a segment, and runs much faster before it is compiled. */
    private final ByteBuffer memory;

    /** The backing array of a heap buffer. It needs fewer checks, so more single lookups overlap their cache misses. */
    private final byte @Nullable [] array;

    private final int blockCount;
    private final int backlogsOffset;
    private final int valueBits;
    private final int tailBits;

    // The lowest and the highest bit of each lane.
    private final long laneOnes;
    private final long laneTops;

    // The lowest bit of each lane's remainder, and all its bits.
    private final long remainderOnes;
    private final long laneRemainders;

    private final long valuesBitOffset;
    private final long tailsBitOffset;

    /** Wraps a shard's bytes. For untrusted bytes, call {@link #isWellFormed} before any other method. */
    public SlotArray(ByteBuffer bytes, int fingerprintBits, int prefixBits) {
        memory = bytes.order(ByteOrder.LITTLE_ENDIAN);
        array = bytes.hasArray() && bytes.arrayOffset() == 0 ? bytes.array() : null;
        long header = readWord(0);
        geometry = new ShardGeometry(fingerprintBits, prefixBits, header & 0xFFFFFFFFL, (int) (header >>> 32));
        slotCount = readWord(Long.BYTES);
        blockCount = (int) countBlocks(slotCount);
        backlogsOffset = (int) getBacklogsWordOffset(slotCount) * Long.BYTES;
        valueBits = geometry.valueBits;
        tailBits = geometry.tailBits;
        laneCount = tailBits > 0 ? 0 : READ_BITS / Math.max(1, valueBits);
        laneOnes = laneCount == 0 ? 0 : ((1L << (laneCount * valueBits)) - 1) / Math.max(1, (1L << valueBits) - 1);
        laneTops = laneOnes << (valueBits - 1);
        remainderOnes = laneOnes << geometry.inlineBits;
        laneRemainders = remainderOnes * ((1L << geometry.remainderBits) - 1);
        valuesBitOffset = getValuesWordOffset(slotCount) * Long.SIZE;
        tailsBitOffset = getTailsWordOffset(geometry, slotCount) * Long.SIZE;
    }

    public static long encodeHeaderWord(ShardGeometry geometry) {
        return (long) geometry.inlineBits << 32 | geometry.homeCount;
    }

    public static long countBlocks(long slots) {
        return (slots >>> 6) + 1;
    }

    public static int getFlagsWordOffset(int flag, long block, long blockCount) {
        return HEADER_WORDS
                + (flag == OCCUPIED ? (int) block : (int) blockCount + 2 * (int) block + flag - CONTINUATION);
    }

    public static long getBacklogsWordOffset(long slots) {
        return HEADER_WORDS + FLAGS * countBlocks(slots);
    }

    public static long getValuesWordOffset(long slots) {
        return getBacklogsWordOffset(slots) + Math.ceilDiv(countBlocks(slots), Long.BYTES);
    }

    public static long getTailsWordOffset(ShardGeometry geometry, long slots) {
        return getValuesWordOffset(slots) + ((slots * geometry.valueBits + 63) >>> 6);
    }

    public static long computeSizeWords(ShardGeometry geometry, long slots) {
        return getTailsWordOffset(geometry, slots) + ((slots * geometry.tailBits + 63) >>> 6) + 1;
    }

    /** Returns whether the header agrees with the size of the memory. */
    public boolean isWellFormed() {
        return geometry.isValid()
                && slotCount >= geometry.homeCount
                && slotCount <= (long) memory.capacity() * Byte.SIZE
                && computeSizeWords(geometry, slotCount) * Long.BYTES == memory.capacity();
    }

    public long getSizeBytes() {
        return memory.capacity();
    }

    /** Returns the size of the header, flags and backlogs. */
    long getFlagBytes() {
        return valuesBitOffset >>> 3;
    }

    /** Returns one flag of the 64 slots of a block, the first slot's in the lowest bit. */
    long getFlags(int flag, long block) {
        return readWord(getFlagsWordOffset(flag, block, blockCount) * Long.BYTES);
    }

    /** Returns the stored backlog of a block. */
    int getBacklog(long block) {
        return readByte(backlogsOffset + (int) block);
    }

    boolean hasFlag(int flag, long slot) {
        return (getFlags(flag, slot >>> 6) & 1L << slot) != 0;
    }

    /** Returns which slots of a block are not empty. */
    long getFilledMask(long block) {
        return getFlags(OCCUPIED, block) | getFlags(CONTINUATION, block) | getFlags(SHIFTED, block);
    }

    /** Returns which slots of a block start a run. */
    long getRunHeadMask(long block) {
        return (getFlags(OCCUPIED, block) | getFlags(SHIFTED, block)) & ~getFlags(CONTINUATION, block);
    }

    /** Returns which slots of a block hold counter digits: continuation without shifted. */
    long getCounterMask(long block) {
        return getFlags(CONTINUATION, block) & ~getFlags(SHIFTED, block);
    }

    /** Returns which slots of a block are empty or start a cluster. */
    long getUnshiftedMask(long block) {
        return ~(getFlags(CONTINUATION, block) | getFlags(SHIFTED, block));
    }

    boolean isCounter(long slot) {
        return (getCounterMask(slot >>> 6) & 1L << slot) != 0;
    }

    long getValue(long slot) {
        return valueBits <= READ_BITS
                ? readLanes(slot) & (1L << valueBits) - 1
                : readField(valuesBitOffset + slot * valueBits, valueBits);
    }

    /** Reads the values of the first {@code slotCount} slot indexes. */
    void readValues(int[] slots, int slotCount, long[] values) {
        for (int i = 0; i < slotCount; i++) {
            values[i] = getValue(slots[i]);
        }
    }

    /** Returns the values of {@link #laneCount} slots, the first one lowest. */
    long readLanes(long slot) {
        return readBits(valuesBitOffset + slot * valueBits);
    }

    /** Returns how many of the first {@code length} lanes are below a value. Branch-free. */
    int countLanesBelow(long stored, int length, long value) {
        long broadcast = value * laneOnes;
        // A lane's top bit survives this subtraction unless its lower bits are the smaller.
        long lowerBitsBelow = ~((stored | laneTops) - (broadcast & ~laneTops));
        long below = (~stored & broadcast) | (~(stored ^ broadcast) & lowerBitsBelow);
        return Long.bitCount(below & laneTops & ~(-1L << (length * valueBits)));
    }

    /** Returns the count in the first of {@code length} lanes that holds a remainder, or 0. Branch-free. */
    long lookUpCountInLanes(long stored, int length, long remainder) {
        long differences = (stored & laneRemainders) ^ (remainder * remainderOnes);
        long equal = (differences - laneOnes) & ~differences & laneTops & ~(-1L << (length * valueBits));
        return geometry.decodeInlineCount(stored >>> (Long.numberOfTrailingZeros(equal) + 1 - valueBits))
                & -equal >> 63;
    }

    /** Returns word {@code word} (from 1) of the fingerprint in a slot. */
    long getTailWord(long slot, int word) {
        int skippedBits = (word - 1) * Long.SIZE;
        int width = Math.min(Long.SIZE, tailBits - skippedBits);
        return readField(tailsBitOffset + slot * tailBits + skippedBits, width) << -width;
    }

    /** Reads one word of the fingerprints in the first {@code slotCount} of some slots. */
    void readTailWords(int[] slots, int slotCount, int word, long[] words) {
        for (int i = 0; i < slotCount; i++) {
            words[i] = getTailWord(slots[i], word);
        }
    }

    /** Compares the tail in a slot with that of the fingerprint at {@code fingerprints[offset]}. */
    int compareTail(long slot, long[] fingerprints, int offset) {
        for (int word = 1; word <= Bits.countWords(tailBits); word++) {
            int order = Long.compareUnsigned(getTailWord(slot, word), fingerprints[offset + word]);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }

    /** Prefetches, concurrently, all cache lines that an operation at {@code home} reads. */
    public void prefetchHome(long home) {
        consumeWord(getFlags(OCCUPIED, home >>> 6)
                ^ getFlags(SHIFTED, home >>> 6)
                ^ getBacklog(home >>> 6)
                ^ readLanes(home));
    }

    /** Prefetches the values of a home's run, which at high load usually starts a few slots after it. */
    void prefetchRun(long home) {
        consumeWord(readByte((int) ((valuesBitOffset + home * valueBits) >>> 3) + Long.BYTES));
    }

    /** Prefetches the shard sequentially, which costs much less per cache line than random access. */
    void prefetchUpTo(long endByte) {
        long words = 0;
        for (int offset = 0; offset < endByte; offset += CACHE_LINE_BYTES) {
            words ^= readWord(offset);
        }
        consumeWord(words);
    }

    /** Java has no prefetch instruction and eliminates unused reads. This branch is harmless and almost never taken. */
    private void consumeWord(long word) {
        if (word == ~slotCount) {
            Thread.onSpinWait();
        }
    }

    /** Replaces one flag of the slots of a block that {@code mask} selects. */
    void setFlags(int flag, long block, long mask, long bits) {
        writeMaskedWord(getFlagsWordOffset(flag, block, blockCount), mask, bits);
    }

    void setBacklog(long block, int backlog) {
        memory.put(backlogsOffset + (int) block, (byte) Math.min(backlog, MAX_BACKLOG));
    }

    void setFlag(int flag, long slot, boolean set) {
        setFlags(flag, slot >>> 6, 1L << slot, set ? -1 : 0);
    }

    /** Stores as many low bits of a value as a slot holds. */
    void setValue(long slot, long value) {
        writeField(valuesBitOffset + slot * valueBits, valueBits, value);
    }

    /** Stores the tail of the fingerprint at {@code fingerprints[offset]}. */
    void setTail(long slot, long[] fingerprints, int offset) {
        for (int doneBits = 0; doneBits < tailBits; doneBits += Long.SIZE) {
            int width = Math.min(Long.SIZE, tailBits - doneBits);
            writeField(
                    tailsBitOffset + slot * tailBits + doneBits,
                    width,
                    fingerprints[offset + 1 + (doneBits >>> 6)] >>> -width);
        }
    }

    /** Zeroes the value and tail of a slot. */
    void clearSlot(long slot) {
        setValue(slot, 0);
        for (int doneBits = 0; doneBits < tailBits; doneBits += Long.SIZE) {
            writeField(tailsBitOffset + slot * tailBits + doneBits, Math.min(Long.SIZE, tailBits - doneBits), 0);
        }
    }

    /** Copies the values and tails of the slots {@code from} (inclusive) to {@code to} (exclusive) one slot right. */
    void shiftSlotsRight(long from, long to) {
        shiftBitsUp(valuesBitOffset + (from + 1) * valueBits, (to - from) * valueBits, valueBits);
        if (tailBits > 0) {
            shiftBitsUp(tailsBitOffset + (from + 1) * tailBits, (to - from) * tailBits, tailBits);
        }
    }

    /** Copies the values and tails of the slots {@code from} (inclusive) to {@code to} (exclusive) one slot left. */
    void shiftSlotsLeft(long from, long to) {
        shiftBitsDown(valuesBitOffset + (from - 1) * valueBits, (to - from) * valueBits, valueBits);
        if (tailBits > 0) {
            shiftBitsDown(tailsBitOffset + (from - 1) * tailBits, (to - from) * tailBits, tailBits);
        }
    }

    /** Fills {@code length} bits at {@code target} from {@code distance} bits below them, a word at a time. */
    private void shiftBitsUp(long target, long length, int distance) {
        for (long end = target + length; end > target; ) {
            long start = Math.max(target, (end - 1) & -Long.SIZE);
            fillWord(start, end, start - distance);
            end = start;
        }
    }

    /** Fills {@code length} bits at {@code target} from {@code distance} bits above them, a word at a time. */
    private void shiftBitsDown(long target, long length, int distance) {
        for (long start = target; start < target + length; ) {
            long end = Math.min(target + length, (start | 63) + 1);
            fillWord(start, end, start + distance);
            start = end;
        }
    }

    /** Fills the bits {@code start} (inclusive) to {@code end} (exclusive) of one word from those at {@code source}. */
    private void fillWord(long start, long end, long source) {
        writeMaskedWord(start >>> 6, -1L << start & -1L >>> -end, readField(source, Long.SIZE) << start);
    }

    /** Writes 1 to 64 bits. */
    private void writeField(long bitOffset, int width, long field) {
        long mask = BitFields.createMask(width);
        long word = bitOffset >>> 6;
        writeMaskedWord(word, BitFields.shiftToLowWord(mask, bitOffset), BitFields.shiftToLowWord(field, bitOffset));
        writeMaskedWord(
                word + 1, BitFields.shiftToHighWord(mask, bitOffset), BitFields.shiftToHighWord(field, bitOffset));
    }

    private void writeMaskedWord(long word, long mask, long bits) {
        int byteOffset = (int) word * Long.BYTES;
        WORDS.set(array, byteOffset, (readWord(byteOffset) & ~mask) | (bits & mask));
    }

    private long readWord(int byteOffset) {
        return array != null ? (long) WORDS.get(array, byteOffset) : memory.getLong(byteOffset);
    }

    private int readByte(int byteOffset) {
        return Byte.toUnsignedInt(array != null ? array[byteOffset] : memory.get(byteOffset));
    }

    /** Returns at least {@link #READ_BITS} bits. */
    private long readBits(long bitOffset) {
        return readWord((int) (bitOffset >>> 3)) >>> (bitOffset & 7);
    }

    /** Reads 1 to 64 bits. */
    private long readField(long bitOffset, int width) {
        int byteOffset = (int) (bitOffset >>> 6) * Long.BYTES;
        return BitFields.extractField(readWord(byteOffset), readWord(byteOffset + Long.BYTES), bitOffset, width);
    }
}
