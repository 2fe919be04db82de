package kqf.io.format;

import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.concurrent.TimeUnit;

/**
 * Bounds the memory that long records occupy across all readers and threads. Thread-safe.
 *
 * <p>Only buffers above {@link #LARGE_BUFFER_BYTES} are accounted, so short reads never take the lock. A long record is
 * first accumulated by its reader as a <em>partial record</em>, and then moves to a batch. While the total exceeds the
 * limit, threads wait before they claim more input, so the excess is at most the chunks already claimed and one record.
 * The reader with the oldest partial record waits only for batches, which guarantees progress.
 *
 * <p>Large buffers are recycled, because they outlive the young generation and would accumulate as garbage. A new one is
 * allocated only after all free ones have been discarded, so recycling does not raise the peak usage.
 */
public final class BufferBudget {
    /** A budget that never blocks. */
    public static final BufferBudget UNLIMITED = new BufferBudget(Long.MAX_VALUE);

    /** The size above which a buffer is accounted. */
    public static final int LARGE_BUFFER_BYTES = 1 << 20;

    /** A record is held as partial record, as text and as bases, each with spare capacity. */
    private static final int BUFFER_BYTES_PER_RECORD_BYTE = 4;

    /** Accepted under any limit: a FASTQ read of 8 million bases, twice the longest sequenced. */
    private static final int MIN_RECORD_LIMIT_BYTES = 16 << 20;

    /** If usage is constant for this long, its holder may depend on the waiting thread, as mates in pipes do. */
    private static final long STALL_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final long limitBytes;
    private final SequencedMap<Object, Long> partialRecordBytes = new LinkedHashMap<>();

    /** In ascending order of size. */
    private final List<byte[]> freeBuffers = new ArrayList<>();

    private long freeBytes;
    private long batchBytes;
    private volatile long usedBytes;

    BufferBudget(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** Returns whether {@code buffer} is large enough to be accounted. */
    public static boolean isLarge(byte[] buffer) {
        return buffer.length > LARGE_BUFFER_BYTES;
    }

    /** Returns the size of the longest record that fits in this budget. */
    public long getMaxRecordBytes() {
        return Math.max(MIN_RECORD_LIMIT_BYTES, limitBytes / BUFFER_BYTES_PER_RECORD_BYTE);
    }

    /** Returns whether an idle large buffer may be retained for reuse. */
    public boolean canRetainBuffers() {
        return usedBytes <= limitBytes / 2;
    }

    /** Returns whether usage exceeds the limit. */
    public boolean isExceeded() {
        return usedBytes > limitBytes;
    }

    /** Makes a large buffer available for reuse. The caller must keep no reference to it. */
    public synchronized void recycleBuffer(byte[] buffer) {
        if (isLarge(buffer) && limitBytes != Long.MAX_VALUE && freeBytes + buffer.length <= limitBytes) {
            freeBuffers.add(buffer);
            freeBuffers.sort(Comparator.comparingInt(free -> free.length));
            freeBytes += buffer.length;
        }
    }

    /**
     * Returns a buffer of at least {@code minBytes} and of any content: the smallest free one, or the largest if the
     * data {@code mayGrow}, or else a new one.
     */
    public byte[] acquireBuffer(int minBytes, boolean mayGrow) {
        synchronized (this) {
            for (int i = mayGrow ? Math.max(0, freeBuffers.size() - 1) : 0; i < freeBuffers.size(); i++) {
                if (freeBuffers.get(i).length >= minBytes) {
                    freeBytes -= freeBuffers.get(i).length;
                    return freeBuffers.remove(i);
                }
            }
            freeBuffers.clear();
            freeBytes = 0;
        }
        return new byte[minBytes + minBytes / 4];
    }

    /** Sets the size of the partial record buffer of {@code owner}; 0 releases it. */
    public synchronized void setPartialRecordBytes(Object owner, long bytes) {
        if (limitBytes == Long.MAX_VALUE) {
            return; // The shared instance must not retain readers.
        }
        Long previousBytes = bytes == 0 ? partialRecordBytes.remove(owner) : partialRecordBytes.put(owner, bytes);
        addUsedBytes(bytes - (previousBytes == null ? 0 : previousBytes));
    }

    synchronized void addBatchBytes(long deltaBytes) {
        batchBytes += deltaBytes;
        addUsedBytes(deltaBytes);
    }

    private synchronized void addUsedBytes(long deltaBytes) {
        usedBytes = usedBytes + deltaBytes;
        if (deltaBytes < 0) {
            notifyAll();
        }
    }

    /** Waits until the reader whose partial record belongs to {@code owner} may claim more input. */
    public synchronized void awaitCapacity(Object owner) throws InterruptedIOException {
        try {
            while (isExceeded() && (batchBytes > limitBytes / 2 || hasOlderPartialRecord(owner))) {
                long bytesBefore = usedBytes;
                long startNanos = System.nanoTime();
                TimeUnit.NANOSECONDS.timedWait(this, STALL_TIMEOUT_NANOS);
                if (usedBytes == bytesBefore && System.nanoTime() - startNanos >= STALL_TIMEOUT_NANOS) {
                    return;
                }
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for buffer memory");
        }
    }

    private boolean hasOlderPartialRecord(Object owner) {
        return !partialRecordBytes.isEmpty()
                && !partialRecordBytes.firstEntry().getKey().equals(owner);
    }
}
