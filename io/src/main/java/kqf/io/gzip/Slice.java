package kqf.io.gzip;

/** Inflated bytes that one thread has claimed, and that it copies in parallel with the others. */
public final class Slice {
    private final SegmentQueue.Entry entry;
    private final BufferPool pool;
    private final int start;
    private final int size;
    private final boolean isLast;

    Slice(SegmentQueue.Entry entry, BufferPool pool, int start, int size, boolean isLast) {
        this.entry = entry;
        this.pool = pool;
        this.start = start;
        this.size = size;
        this.isLast = isLast;
    }

    /** Returns the number of bytes, which is 0 only in a last slice. */
    public int getSize() {
        return size;
    }

    /** Returns whether the stream ends with this slice. */
    public boolean isLast() {
        return isLast;
    }

    /** Copies the bytes to {@code target} at {@code index}, and releases them. Call it at most once. */
    public void moveTo(byte[] target, int index) {
        System.arraycopy(entry.segment.bytes, start, target, index, size);
        entry.releaseReference(pool);
    }
}
