package kqf.pipelines.indexing;

import java.util.Arrays;
import kqf.core.support.Bits;
import kqf.pipelines.index.RowCodec;
import kqf.pipelines.index.RowList;

/** A hash set of encoded rows, which numbers them in the order of insertion. Any threads may read it once it is built. */
final class RowDictionary {
    private static final long HASH_MULTIPLIER = 0x9E3779B97F4A7C15L;

    private final RowList rows = new RowList();

    /** Open addressing at a load of at most 1/2. A slot holds a row's index plus 1, or 0 if it is empty. */
    private final int[] slots;

    private final int slotBits;

    /** Creates an empty dictionary for at most {@code capacity} rows. */
    RowDictionary(int capacity) {
        slotBits = Bits.computeSplitBits(2L * capacity, 1);
        slots = new int[1 << slotBits];
    }

    RowList getRows() {
        return rows;
    }

    /** Returns the index of the row at {@code bytes[offset]}, or -1. {@link RowCodec#PADDING_BYTES} must follow it. */
    int findRow(byte[] bytes, int offset, int length) {
        return slots[findSlot(bytes, offset, length)] - 1;
    }

    /** Adds a row that is absent, and returns its index. */
    int addRow(byte[] bytes, int offset, int length) {
        int slot = findSlot(bytes, offset, length);
        int row = rows.addRow(bytes, offset, length);
        slots[slot] = row + 1;
        return row;
    }

    private int findSlot(byte[] bytes, int offset, int length) {
        int slot = (int) Bits.extractPrefix(computeHash(bytes, offset, length), slotBits);
        for (int next; (next = slots[slot]) != 0; slot = (slot + 1) & (slots.length - 1)) {
            if (Arrays.equals(
                    bytes, offset, offset + length, rows.getBytes(), rows.getOffset(next - 1), rows.getOffset(next))) {
                break;
            }
        }
        return slot;
    }

    private static long computeHash(byte[] bytes, int offset, int length) {
        long hash = length;
        int lastOffset = offset + (length & -Long.BYTES);
        for (int wordOffset = offset; wordOffset < lastOffset; wordOffset += Long.BYTES) {
            hash = mixWord(hash, (long) RowCodec.LONG.get(bytes, wordOffset));
        }
        long lastWord = (long) RowCodec.LONG.get(bytes, lastOffset) & ~(-1L << (Byte.SIZE * length));
        return mixWord(mixWord(hash, lastWord), 0);
    }

    private static long mixWord(long hash, long word) {
        return (hash ^ (hash >>> Integer.SIZE) ^ word) * HASH_MULTIPLIER;
    }
}
