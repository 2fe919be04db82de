package kqf.io.source;

import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One thread's buffer of decompressed input, {@code bytes[start, end)}, which a source fills and a parser reads. */
public final class Chunk {
    /** Small enough that a chunk and its bases stay in the L2 cache. */
    public static final int DEFAULT_BYTES = 256 << 10;

    /** Space before the data for the previous chunk's incomplete record, so that prepending moves only that. */
    private static final int HEADROOM_BYTES = 64 << 10;

    /** Space after the data for a missing final line feed, and for scanning eight bytes at a time. */
    private static final int PADDING_BYTES = 16;

    public byte[] bytes = {};
    public int start;
    public int end;

    /** Whether the input ends with this chunk. */
    public boolean isLast;

    /** The work that a claim has deferred to {@link ChunkSource#loadChunk}, if any. */
    @Nullable
    Loader loader;

    /** Fills one claimed chunk. */
    interface Loader {
        void loadChunk() throws IOException;
    }

    public int getSize() {
        return end - start;
    }

    /** Empties the chunk and ensures a capacity of {@code capacity} bytes. */
    public void clear(int capacity) {
        if (bytes.length < HEADROOM_BYTES + capacity + PADDING_BYTES) {
            bytes = new byte[HEADROOM_BYTES + capacity + PADDING_BYTES];
        }
        loader = null;
        start = HEADROOM_BYTES;
        end = HEADROOM_BYTES;
    }

    public void append(byte[] source, int from, int to) {
        ensureCapacity(to - from);
        System.arraycopy(source, from, bytes, end, to - from);
        end += to - from;
    }

    public void prepend(Chunk other) {
        int missingBytes = other.getSize() - start;
        if (missingBytes > 0) {
            ensureCapacity(missingBytes);
            System.arraycopy(bytes, start, bytes, start + missingBytes, getSize());
            start += missingBytes;
            end += missingBytes;
        }
        start -= other.getSize();
        System.arraycopy(other.bytes, other.start, bytes, start, other.getSize());
    }

    /** Adds the line feed that the last line of a file may lack. */
    public void terminateLastLine() {
        if (end > start && bytes[end - 1] != '\n') {
            bytes[end++] = '\n';
        }
    }

    /** Returns the length that {@link #bytes} needs for appending {@code additionalBytes}. */
    public int computeRequiredBytes(int additionalBytes) {
        return end + additionalBytes + PADDING_BYTES;
    }

    private void ensureCapacity(int additionalBytes) {
        int requiredBytes = computeRequiredBytes(additionalBytes);
        if (requiredBytes > bytes.length) {
            bytes = Arrays.copyOf(bytes, requiredBytes + requiredBytes / 4);
        }
    }
}
