package kqf.io.gzip;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Recycles the buffers for segments and wrapped ranges, most recently used first. Thread-safe. */
final class BufferPool {
    private final Deque<byte[]> freeBuffers = new ConcurrentLinkedDeque<>();
    private final int bufferBytes;

    /** Each buffer holds {@code segmentBytes} and either a window or the output of a range terminator. */
    BufferPool(int segmentBytes) {
        bufferBytes = segmentBytes + RangeFraming.WINDOW_BYTES;
    }

    byte[] acquire() {
        byte[] buffer = freeBuffers.poll();
        return buffer == null ? new byte[bufferBytes] : buffer;
    }

    void release(byte[] buffer) {
        if (buffer.length == bufferBytes) {
            freeBuffers.push(buffer);
        }
    }

    void clear() {
        freeBuffers.clear();
    }
}
