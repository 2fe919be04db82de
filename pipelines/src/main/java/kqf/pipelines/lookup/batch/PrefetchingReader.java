package kqf.pipelines.lookup.batch;

import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import kqf.core.support.Workers;
import kqf.io.format.FileHeader;
import kqf.io.format.ReadOptions;
import kqf.io.format.SequenceBatch;
import kqf.io.sequence.SequenceReader;
import kqf.pipelines.input.SequenceInput;
import org.jspecify.annotations.Nullable;

/**
 * Decompresses and parses one input on its own threads, and returns its chunks in order.
 *
 * <p>The threads run at most a window of chunks ahead of the consumer. A record that spans many chunks leaves all but
 * the last of them empty, and empty chunks count, so the window bounds the memory for long records too. One thread at a
 * time may consume; any thread may recycle.
 */
final class PrefetchingReader implements Closeable {
    /** The part of the window that covers one batch, beside the chunks that are being parsed. */
    private static final int MIN_WINDOW_CHUNKS = 8;

    /** An upper estimate of the heap that a parsed chunk of short records occupies. */
    private static final int CHUNK_BYTES = 1 << 20;

    /** Covers the read-ahead of a decompressor under any memory budget. */
    private static final int MIN_EXTENDED_WINDOW_CHUNKS = 64;

    private static final int MAX_EXTENDED_WINDOW_CHUNKS = 1024;
    private static final long STALL_TIMEOUT_MILLIS = 20;

    private final ExecutorService executor;
    private final FutureTask<SequenceReader> opening;
    private final Queue<Future<Optional<SequenceBatch>>> pendingReads = new ArrayDeque<>();
    private final Long2ObjectOpenHashMap<SequenceBatch> parsedChunks = new Long2ObjectOpenHashMap<>();
    private final Queue<SequenceBatch> freeChunks = new ConcurrentLinkedQueue<>();
    private final int windowChunks;
    private long nextIndex;

    PrefetchingReader(SequenceInput input, ReadOptions options, int threadCount) {
        executor = Executors.newFixedThreadPool(
                threadCount, Thread.ofPlatform().name("kqf-parser-", 0).daemon().factory());
        opening = new FutureTask<>(() -> input.open(options));
        windowChunks = MIN_WINDOW_CHUNKS + 3 * (threadCount - 1);
        fillWindow(windowChunks);
    }

    /**
     * Returns the next chunk that has a record or a part of one, or null at the end of the input.
     *
     * @param stallHandler if not null, runs repeatedly while no chunk arrives
     */
    @Nullable
    SequenceBatch takeChunk(@Nullable Runnable stallHandler) throws IOException {
        while (true) {
            SequenceBatch chunk = parsedChunks.remove(nextIndex);
            if (chunk != null) {
                nextIndex++;
                fillWindow(windowChunks);
                if (chunk.getSegmentCount() > 0) {
                    return chunk;
                }
                recycleChunk(chunk);
            } else if (pendingReads.isEmpty()) {
                return null;
            } else {
                // Reads may claim chunks in another order than they were submitted in.
                Future<Optional<SequenceBatch>> read = pendingReads.remove();
                while (stallHandler != null && !completesInTime(read)) {
                    stallHandler.run();
                }
                Workers.awaitResult(read).ifPresent(parsed -> parsedChunks.put(parsed.getBatchIndex(), parsed));
            }
        }
    }

    /** Reads further ahead, by up to about {@code maxBytes} in total. The window shrinks again as chunks are taken. */
    void extendWindow(long maxBytes) {
        int maxChunks = windowChunks
                + Math.clamp(maxBytes / CHUNK_BYTES, MIN_EXTENDED_WINDOW_CHUNKS, MAX_EXTENDED_WINDOW_CHUNKS);
        fillWindow(Math.min(maxChunks, pendingReads.size() + parsedChunks.size() + windowChunks));
    }

    /** Makes a chunk available for reuse. */
    void recycleChunk(SequenceBatch chunk) {
        chunk.release();
        freeChunks.add(chunk);
    }

    /** Returns the header of the input, once {@link #takeChunk} has returned. */
    FileHeader getHeader() {
        return opening.resultNow().getHeader();
    }

    /** Returns the number of bytes consumed of the input as it is stored. */
    long getBytesRead() {
        return opening.state() == Future.State.SUCCESS ? opening.resultNow().getBytesRead() : 0;
    }

    private void fillWindow(int chunkCount) {
        while (pendingReads.size() + parsedChunks.size() < chunkCount) {
            pendingReads.add(executor.submit(this::readChunk));
        }
    }

    private Optional<SequenceBatch> readChunk() throws IOException {
        // Opening a named pipe blocks, so it happens here. Only the first call has an effect.
        opening.run();
        SequenceBatch recycled = freeChunks.poll();
        SequenceBatch chunk = recycled != null ? recycled : new SequenceBatch();
        boolean hasChunk = Workers.awaitResult(opening).read(chunk);
        // The window bounds parsed chunks. Left in the reader's budget, a first mate would block the second.
        chunk.unchargeBudget();
        return hasChunk ? Optional.of(chunk) : Optional.empty();
    }

    private static boolean completesInTime(Future<?> future) throws InterruptedIOException {
        try {
            future.get(STALL_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
            return true;
        } catch (ExecutionException _) {
            return true;
        } catch (TimeoutException _) {
            return false;
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for input");
        }
    }

    @Override
    public void close() throws IOException {
        executor.shutdownNow();
        if (opening.state() == Future.State.SUCCESS) {
            opening.resultNow().close();
        }
    }
}
