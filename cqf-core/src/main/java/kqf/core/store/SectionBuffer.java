package kqf.core.store;

import static kqf.core.store.SectionFormat.BLOCK_BYTES;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Buffers checksummed sections for a {@link SectionWriter}. Reusable; not thread-safe. */
public final class SectionBuffer {
    private final IntArrayList endOffsets = new IntArrayList();
    private ByteBuffer bytes = ByteBuffer.allocate(0);
    private int size;

    /** Appends a section made of the first {@code count} words. */
    public void addSection(long[] words, int count) {
        int dataBytes = Math.multiplyExact(count, Long.BYTES);
        reserveSection(dataBytes).asLongBuffer().put(words, 0, count);
        appendChecksums(dataBytes);
    }

    /** Appends a section, padded with zeros to a multiple of 8 bytes. */
    public void addSection(MemorySegment data) {
        int dataBytes = Math.toIntExact((data.byteSize() + 7) & -8);
        MemorySegment.ofBuffer(reserveSection(dataBytes)).fill((byte) 0).copyFrom(data);
        appendChecksums(dataBytes);
    }

    public ByteBuffer getBytes() {
        return bytes.slice(0, size);
    }

    /** Returns the end offset of each section in {@link #getBytes}. */
    IntArrayList getEndOffsets() {
        return endOffsets;
    }

    public void clear() {
        endOffsets.clear();
        size = 0;
    }

    /** Returns a view for the next section's data. */
    private ByteBuffer reserveSection(int dataBytes) {
        int requiredBytes = Math.toIntExact(size + SectionFormat.computeStoredBytes(dataBytes));
        if (requiredBytes > bytes.capacity()) {
            bytes = ByteBuffer.allocate(Math.max(requiredBytes, bytes.capacity() + (bytes.capacity() >> 1)))
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .put(getBytes());
        }
        return bytes.slice(size, dataBytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private void appendChecksums(int dataBytes) {
        int dataEnd = size + dataBytes;
        int end = dataEnd;
        for (int blockOffset = size; blockOffset < dataEnd; blockOffset += BLOCK_BYTES, end += Long.BYTES) {
            bytes.putLong(
                    end,
                    SectionFormat.computeChecksum(
                            bytes.slice(blockOffset, Math.min(BLOCK_BYTES, dataEnd - blockOffset))));
        }
        size = end;
        endOffsets.add(end);
    }
}
