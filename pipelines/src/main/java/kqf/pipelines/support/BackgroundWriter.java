package kqf.pipelines.support;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.WritableByteChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import kqf.core.support.FileIo;
import kqf.core.support.Workers;
import org.jspecify.annotations.Nullable;

/**
 * Opens and writes a pipe on a dedicated thread, through a bounded queue.
 *
 * <p>A program such as {@code paste} opens two pipes in an order of its own and then reads them alternately. One thread
 * that blocked on either pipe would deadlock with it. Here a write blocks only while <em>earlier</em> writes fill the
 * queue, so both mates of a batch are always available to the reader, whatever the size of the batch.
 */
public final class BackgroundWriter implements WritableByteChannel {
    /** Lets an aborted writer open and close its pipe, so that a reader blocked in its own open sees the end. */
    private static final Duration ABORT_TIMEOUT = Duration.ofMillis(250);

    private final Thread thread;
    private final long capacityBytes;
    private final Deque<ByteBuffer> queue = new ArrayDeque<>();
    private final Queue<ByteBuffer> freeBuffers = new ConcurrentLinkedQueue<>();
    private final FutureTask<Boolean> transfer;
    private long queuedBytes;
    private boolean isInputEnded;

    /** Starts the thread, which calls {@code opener} and finally closes the channel that it returns. */
    public BackgroundWriter(Callable<WritableByteChannel> opener, long capacityBytes) {
        this.capacityBytes = capacityBytes;
        transfer = new FutureTask<>(() -> transferBuffers(opener)) {
            @Override
            protected void done() {
                endInput();
            }
        };
        thread = Thread.ofPlatform().name("kqf-writer").daemon().start(transfer);
    }

    private boolean transferBuffers(Callable<WritableByteChannel> opener) throws Exception {
        try (WritableByteChannel channel = opener.call()) {
            for (ByteBuffer buffer = takeBuffer(); buffer != null; buffer = takeBuffer()) {
                FileIo.writeFully(channel, buffer);
                freeBuffers.add(buffer);
            }
        }
        return true;
    }

    private synchronized @Nullable ByteBuffer takeBuffer() throws InterruptedException {
        while (queue.isEmpty() && !isInputEnded) {
            wait();
        }
        ByteBuffer buffer = queue.poll();
        if (buffer != null) {
            queuedBytes -= buffer.remaining();
            notifyAll();
        }
        return buffer;
    }

    /** Queues a copy of all remaining bytes, or throws the failure of an earlier write. */
    @Override
    public int write(ByteBuffer bytes) throws IOException {
        int byteCount = bytes.remaining();
        if (byteCount > 0 && !offerBuffer(acquireBuffer(byteCount).put(bytes).flip())) {
            if (!transfer.isCancelled()) {
                awaitCompletion();
            }
            throw new ClosedChannelException();
        }
        return byteCount;
    }

    /** Writes mostly have similar sizes. A buffer that is too small, or would be half empty, is discarded. */
    private ByteBuffer acquireBuffer(int byteCount) {
        ByteBuffer buffer = freeBuffers.poll();
        return buffer != null && buffer.capacity() >= byteCount && buffer.capacity() / 2 <= byteCount
                ? buffer.clear()
                : ByteBuffer.allocate(Math.max(byteCount, byteCount + byteCount / 8));
    }

    private synchronized boolean offerBuffer(ByteBuffer buffer) throws InterruptedIOException {
        while (queuedBytes >= capacityBytes && !isInputEnded) {
            Monitors.await(this);
        }
        if (isInputEnded) {
            return false;
        }
        queue.add(buffer);
        queuedBytes += buffer.remaining();
        notifyAll();
        return true;
    }

    /** Lets the thread close the channel once the queue is empty. Does not block. */
    public synchronized void endInput() {
        isInputEnded = true;
        notifyAll();
    }

    /** Blocks until the channel is closed after {@link #endInput}, and throws the thread's failure, if any. */
    public void awaitCompletion() throws IOException {
        Workers.awaitResult(transfer);
    }

    @Override
    public synchronized boolean isOpen() {
        return !isInputEnded;
    }

    /** Stops the thread and discards the queue. */
    @Override
    public void close() {
        synchronized (this) {
            queue.clear();
            endInput();
        }
        try {
            thread.join(ABORT_TIMEOUT);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        transfer.cancel(true);
    }
}
