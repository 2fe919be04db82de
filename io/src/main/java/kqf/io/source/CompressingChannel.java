package kqf.io.source;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;

/**
 * Compresses a byte stream in parallel. The stream is divided into spans of a fixed size, which are compressed
 * independently, so the output depends neither on the thread count nor on the sizes of the writes.
 *
 * <p>One thread at a time may call it. A write only copies, unless the bounded queue of spans is full.
 */
public final class CompressingChannel implements WritableByteChannel {
    private static final int SPANS_PER_THREAD = 2;

    private record PendingSpan(ByteBuffer data, FutureTask<byte[]> compressed) {}

    private final WritableByteChannel target;
    private final OutputCompression compression;
    private final int threadCount;
    private final ExecutorService executor;
    private final Deque<PendingSpan> pendingSpans = new ArrayDeque<>();
    private final Deque<ByteBuffer> freeSpans = new ArrayDeque<>();
    private ByteBuffer span;
    private boolean hasSubmittedSpan;

    /**
     * Creates a channel that writes to {@code target} and leaves it open.
     *
     * @param threadCount the maximum number of compressing threads; with 1, the caller compresses
     * @param memoryBytes the memory for spans and encoders, which limits the threads to no fewer than 1
     * @throws IOException if the codec cannot be loaded
     */
    public CompressingChannel(
            WritableByteChannel target, OutputCompression compression, int threadCount, long memoryBytes)
            throws IOException {
        if (compression == OutputCompression.ZSTD) {
            ZstdLibrary.load();
        }
        this.target = target;
        this.compression = compression;
        long bytesPerThread = compression.encoderBytes + 2L * SPANS_PER_THREAD * compression.spanBytes;
        this.threadCount = Math.clamp(memoryBytes / bytesPerThread, 1, threadCount);
        executor = Executors.newFixedThreadPool(
                this.threadCount,
                Thread.ofPlatform().name("kqf-compressor-", 0).daemon().factory());
        span = ByteBuffer.allocate(compression.spanBytes);
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        if (!isOpen()) {
            throw new ClosedChannelException();
        }
        int byteCount = source.remaining();
        while (source.hasRemaining()) {
            int length = Math.min(source.remaining(), span.remaining());
            span.put(source.slice(source.position(), length));
            source.position(source.position() + length);
            if (!span.hasRemaining()) {
                submitSpan(threadCount == 1);
                writeSpans(SPANS_PER_THREAD * threadCount - 1);
                span = freeSpans.isEmpty() ? ByteBuffer.allocate(compression.spanBytes) : freeSpans.pop();
            }
        }
        return byteCount;
    }

    /** Writes the remaining data and the format's end marker, and closes this channel. */
    public void finish() throws IOException {
        // An empty file is not valid in these formats, but an empty member is.
        if (span.position() > 0 || !hasSubmittedSpan) {
            submitSpan(true);
        }
        writeSpans(0);
        if (compression == OutputCompression.BGZF) {
            writeFully(BgzfCompressor.getEndMarker());
        }
        close();
    }

    @SuppressWarnings("ByteBufferBackingArray") // Spans come from ByteBuffer.allocate.
    private void submitSpan(boolean onCallingThread) {
        ByteBuffer data = span;
        FutureTask<byte[]> task = new FutureTask<>(() -> compression.compressSpan(data.array(), data.position()));
        pendingSpans.add(new PendingSpan(data, task));
        hasSubmittedSpan = true;
        if (onCallingThread) {
            task.run();
        } else {
            executor.execute(task);
        }
    }

    /** Writes the completed spans at the head of the queue, and blocks until at most {@code maxPendingCount} remain. */
    private void writeSpans(int maxPendingCount) throws IOException {
        while (pendingSpans.size() > maxPendingCount
                || (!pendingSpans.isEmpty()
                        && pendingSpans.getFirst().compressed.isDone())) {
            PendingSpan first = pendingSpans.removeFirst();
            try {
                writeFully(first.compressed.get());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("interrupted while compressing");
            } catch (ExecutionException e) {
                if (e.getCause() instanceof Error error) {
                    throw error;
                }
                throw new IOException(compression + " compression failed: " + e.getCause(), e);
            }
            freeSpans.push(first.data.clear());
        }
    }

    private void writeFully(byte[] bytes) throws IOException {
        for (ByteBuffer buffer = ByteBuffer.wrap(bytes); buffer.hasRemaining(); ) {
            target.write(buffer);
        }
    }

    @Override
    public boolean isOpen() {
        return !executor.isShutdown();
    }

    /** Stops the threads and discards any data that {@link #finish} has not written. */
    @Override
    public void close() {
        executor.shutdownNow();
    }
}
