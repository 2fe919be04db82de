package kqf.pipelines.index;

import it.unimi.dsi.fastutil.bytes.ByteArrays;
import it.unimi.dsi.fastutil.ints.IntArrayList;

/** A list of encoded rows in one array. Reusable; not thread-safe. */
public final class RowList {
    private final IntArrayList offsets = IntArrayList.of(0);
    private byte[] bytes = new byte[RowCodec.PADDING_BYTES];

    /** Appends the row of {@code length} bytes at {@code source[offset]}, and returns its index. */
    public int addRow(byte[] source, int offset, int length) {
        int start = getSizeBytes();
        bytes = ByteArrays.grow(bytes, Math.addExact(start, length + RowCodec.PADDING_BYTES), start);
        System.arraycopy(source, offset, bytes, start, length);
        offsets.add(start + length);
        return getRowCount() - 1;
    }

    public int getRowCount() {
        return offsets.size() - 1;
    }

    public int getSizeBytes() {
        return offsets.topInt();
    }

    /** Returns the backing array, which has {@link RowCodec#PADDING_BYTES} after the last row. */
    public byte[] getBytes() {
        return bytes;
    }

    /** Returns the offset of a row in {@link #getBytes}; {@code row} may be the row count. */
    public int getOffset(int row) {
        return offsets.getInt(row);
    }

    public int getLength(int row) {
        return getOffset(row + 1) - getOffset(row);
    }

    public void clear() {
        offsets.size(1);
    }
}
