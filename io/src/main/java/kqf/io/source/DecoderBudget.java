package kqf.io.source;

import java.io.InterruptedIOException;

/**
 * The memory for decompressing the inputs of one job. Thread-safe.
 *
 * <p>A gzip input adapts its buffers to an equal part of the budget. The window of an xz or zstd input is fixed by its
 * writer, so the input is rejected if the window does not fit.
 */
public final class DecoderBudget {
    /** Limited only by the size of the heap. */
    public static final DecoderBudget UNLIMITED = new DecoderBudget(Long.MAX_VALUE, 1, false);

    private final long totalBytes;
    private final int inputCount;
    private final boolean isBlocking;
    private long reservedBytes;

    private DecoderBudget(long totalBytes, int inputCount, boolean isBlocking) {
        this.totalBytes = totalBytes;
        this.inputCount = Math.max(1, inputCount);
        this.isBlocking = isBlocking;
    }

    /**
     * Creates a budget for inputs of which up to {@code maxOpenCount} are read at once, each by its own threads. Opening
     * one blocks until others have released enough memory for its window.
     */
    public static DecoderBudget createForIndependentInputs(long totalBytes, int maxOpenCount) {
        return new DecoderBudget(totalBytes, maxOpenCount, true);
    }

    /** Creates a budget for {@code inputCount} inputs that must all be open at once, such as mates, in equal parts. */
    public static DecoderBudget createForSimultaneousInputs(long totalBytes, int inputCount) {
        return new DecoderBudget(totalBytes, inputCount, false);
    }

    /** Returns the largest window of one input. Even without a budget, it must leave part of the heap free. */
    long getMaxWindowBytes() {
        return Math.min(
                isBlocking ? totalBytes : totalBytes / inputCount,
                Runtime.getRuntime().maxMemory() / 2);
    }

    long getBytesPerInput() {
        return Math.min(totalBytes, Runtime.getRuntime().maxMemory() / 4) / inputCount;
    }

    /** Reserves {@code bytes}, or {@link #getMaxWindowBytes} if that is less, and returns the amount reserved. */
    synchronized long reserveUpTo(long bytes) throws InterruptedIOException {
        long grantedBytes = Math.min(bytes, getMaxWindowBytes());
        try {
            while (isBlocking && grantedBytes > totalBytes - reservedBytes) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for decompression memory");
        }
        reservedBytes += grantedBytes;
        return grantedBytes;
    }

    synchronized void release(long bytes) {
        reservedBytes -= bytes;
        notifyAll();
    }
}
