package kqf.pipelines.index;

import kqf.core.support.Bits;

/**
 * The field widths and offsets of one shard of an index, all derived from its header.
 *
 * <pre>
 * header         entries (32 bits) | inline rows (32) | their bytes (32) | long numbers (32) | low width (64)
 * group offsets  for each 16 buckets, the number of entries before them
 * bucket sizes   for each bucket, a one for each entry and then a zero
 * flag blocks    for each 56 entries: which have a long number (56) | how many before them do
 * high parts     for each long number, its bits above the low width
 * entries        remainder | low part of the row number
 * tails          for each entry, the used bits of its further words
 * row offsets    the first byte of each inline row, then the number of bytes
 * rows           from the next multiple of 64 bits
 * padding        16 bytes, so that any field can be read with a whole word
 * </pre>
 *
 * <p>As in a quotient filter, a fingerprint's position implies its top bits: those of the shard, then those of the
 * bucket. Only the remainder is stored. Nothing is inserted later, so the entries are a sorted array without empty
 * slots, with 1 to 2 in a mean bucket: the Elias-Fano code.
 *
 * <p>A row number below the size of the file's dictionary is an index into it, and the numbers above are the inline
 * rows. Most numbers are small, so only the long ones have a high part, which is found by rank: a directly addressable
 * code (Brisaboa et al., 2013).
 */
final class ShardLayout {
    static final int HEADER_BYTES = 24;
    static final int PADDING_BYTES = 16;

    /** A field of at most this width lies within the 8 bytes from its first byte. */
    static final int MAX_FIELD_BITS = 56;

    /** The sizes of this many buckets nearly always fit in one field. */
    static final int GROUP_BUCKETS = 16;

    static final int FLAG_BLOCK_ENTRIES = MAX_FIELD_BITS;

    private static final int MAX_MEAN_BUCKET_SIZE = 2;

    final int entryCount;
    final int inlineRowCount;
    final int inlineBytes;
    final int longNumberCount;

    final int bucketBits;
    final int groupOffsetBits;
    final int rankBits;
    final int lowBits;
    final int highBits;
    final int remainderBits;
    final int tailBits;
    final int rowOffsetBits;

    /** The number of low bits of a head that are not part of the fingerprint. */
    final int headShift;

    // Offsets from the start of the shard, in bits.
    final long bucketSizesStart;
    final long flagBlocksStart;
    final long highPartsStart;
    final long entriesStart;
    final long tailsStart;
    final long rowOffsetsStart;

    final long rowsStartByte;

    ShardLayout(
            IndexGeometry geometry,
            int entryCount,
            int inlineRowCount,
            int inlineBytes,
            int longNumberCount,
            int lowBits) {
        this.entryCount = entryCount;
        this.inlineRowCount = inlineRowCount;
        this.inlineBytes = inlineBytes;
        this.longNumberCount = longNumberCount;
        this.lowBits = lowBits;
        int headBits = Math.min(Long.SIZE, geometry.fingerprintBits());
        int suffixBits = headBits - geometry.shardBits();
        headShift = Long.SIZE - headBits;
        bucketBits = Math.clamp(
                Bits.computeSplitBits(entryCount, MAX_MEAN_BUCKET_SIZE), suffixBits - MAX_FIELD_BITS, suffixBits);
        groupOffsetBits = Bits.getBitLength(entryCount);
        rankBits = Bits.getBitLength(longNumberCount);
        highBits = computeNumberBits(geometry, inlineRowCount) - lowBits;
        remainderBits = suffixBits - bucketBits;
        tailBits = geometry.fingerprintBits() - headBits;
        rowOffsetBits = Bits.getBitLength(inlineBytes);
        bucketSizesStart = getGroupStart(Math.ceilDiv(1 << bucketBits, GROUP_BUCKETS));
        flagBlocksStart = bucketSizesStart + entryCount + (1L << bucketBits);
        highPartsStart = getFlagBlockStart(entryCount / FLAG_BLOCK_ENTRIES + 1);
        entriesStart = highPartsStart + (long) longNumberCount * highBits;
        tailsStart = getEntryStart(entryCount);
        rowOffsetsStart = tailsStart + (long) entryCount * tailBits;
        rowsStartByte = Math.ceilDiv(rowOffsetsStart + (inlineRowCount + 1L) * rowOffsetBits, Long.SIZE) * Long.BYTES;
    }

    /** Returns the width of the largest row number of a shard. */
    static int computeNumberBits(IndexGeometry geometry, int inlineRowCount) {
        return Bits.getBitLength(Math.max(0, (long) geometry.dictionarySize() + inlineRowCount - 1));
    }

    long getGroupStart(int group) {
        return HEADER_BYTES * Byte.SIZE + (long) group * groupOffsetBits;
    }

    long getFlagBlockStart(int block) {
        return flagBlocksStart + (long) block * (FLAG_BLOCK_ENTRIES + rankBits);
    }

    long getEntryStart(int entry) {
        return entriesStart + (long) entry * (remainderBits + lowBits);
    }

    /** Returns the size of the shard, a multiple of 8. */
    long getSizeBytes() {
        return rowsStartByte + ((inlineBytes + 7L) & -Long.BYTES) + PADDING_BYTES;
    }

    int getBucket(long head) {
        return (int) (head >>> headShift >>> remainderBits) & ((1 << bucketBits) - 1);
    }

    long getRemainder(long head) {
        return (head >>> headShift) & ((1L << remainderBits) - 1);
    }

    /** Returns the used bits of a fingerprint's word after the head; the first has {@code word} 1. */
    int getTailWordBits(int word) {
        return Math.min(Long.SIZE, tailBits - (word - 1) * Long.SIZE);
    }
}
