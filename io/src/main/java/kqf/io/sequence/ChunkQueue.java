package kqf.io.sequence;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import kqf.core.support.ReorderBuffer;
import kqf.io.format.ParseState;
import kqf.io.source.Chunk;
import kqf.io.source.DecompressedInput;
import kqf.io.source.MalformedRecordException;
import org.jspecify.annotations.Nullable;

/**
 * Supplies the aligned chunks of one input in file order. The calling threads do the work: one that finds no aligned
 * chunk loads another, and whichever completes the oldest aligns it and its loaded successors. So a slow load delays
 * other threads only when the read-ahead limit is reached. Thread-safe.
 */
final class ChunkQueue {
    /** A chunk with the context for parsing it, or the failure that occurred in its place. */
    static final class Entry {
        final Chunk chunk = new Chunk();
        final ParseState state = new ParseState();
        long index;

        @Nullable
        Exception failure;
    }

    private static final byte[] NO_BUFFER = {};

    private final DecompressedInput input;
    private final RecordBoundaryAligner aligner;
    private final int chunkBytes;
    private final ReorderBuffer<Entry> loadedEntries = new ReorderBuffer<>((_, entry) -> alignEntry(entry));

    private final Object claimLock = new Object();
    private long claimedCount;
    private volatile boolean isFullyClaimed;

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition stateChanged = lock.newCondition();
    private final Deque<Entry> alignedEntries = new ArrayDeque<>();
    private final Deque<byte[]> freeBuffers = new ArrayDeque<>();
    private int callerCount;

    /** The chunks that are being loaded or have not been taken. */
    private int pendingCount;

    private volatile int readAheadCount;

    /** Whether the last chunk, or a failure, has been added to {@link #alignedEntries}. */
    private volatile boolean isComplete;

    private volatile boolean isAborted;

    ChunkQueue(DecompressedInput input, RecordBoundaryAligner aligner, int chunkBytes) {
        this.input = input;
        this.aligner = aligner;
        this.chunkBytes = chunkBytes;
    }

    /** Sets the number of chunks that may be pending in addition to one for each caller. */
    void setReadAheadCount(int readAheadCount) {
        this.readAheadCount = readAheadCount;
    }

    /**
     * Returns the next entry, or null at the end or after {@link #abort}. It takes the buffer of {@code spare}, and
     * loads into that one first, because it is in the caller's cache.
     */
    @Nullable
    Entry takeEntry(Chunk spare) throws IOException {
        lock.lock();
        try {
            callerCount++;
            freeBuffers.push(spare.bytes);
            spare.bytes = NO_BUFFER;
            while (alignedEntries.isEmpty() && !isComplete && !isAborted) {
                if (isFullyClaimed || pendingCount >= callerCount + readAheadCount) {
                    stateChanged.await();
                } else {
                    loadUnlocked();
                }
            }
            Entry entry = isAborted ? null : alignedEntries.poll();
            pendingCount -= entry == null ? 0 : 1;
            return entry;
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for a chunk of " + input.name);
        } finally {
            callerCount--;
            freeBuffers.removeIf(buffer -> isComplete || buffer.length == 0);
            lock.unlock();
        }
    }

    private void loadUnlocked() throws IOException {
        Entry entry = new Entry();
        entry.chunk.bytes = freeBuffers.isEmpty() ? NO_BUFFER : freeBuffers.pop();
        pendingCount++;
        boolean isSubmitted = false;
        lock.unlock();
        try {
            input.source.prefetch();
            isSubmitted = loadEntry(entry);
        } finally {
            lock.lock();
            if (!isSubmitted) {
                pendingCount--;
                stateChanged.signal();
            }
        }
    }

    /** Claims, loads and submits a chunk. Returns false if none was left. */
    private boolean loadEntry(Entry entry) throws IOException {
        try {
            if (!claimEntry(entry)) {
                return false;
            }
            if (entry.index > 0) {
                input.source.loadChunk(entry.chunk);
            }
        } catch (IOException e) {
            entry.failure = e;
        } catch (RuntimeException | Error e) {
            entry.failure = wrapUnchecked(e);
            loadedEntries.submitResult(entry.index, entry);
            throw e;
        }
        loadedEntries.submitResult(entry.index, entry);
        return true;
    }

    private boolean claimEntry(Entry entry) throws IOException {
        synchronized (claimLock) {
            if (isFullyClaimed) {
                return false;
            }
            entry.index = claimedCount++;
            boolean isLast = true; // Remains set if an exception is thrown.
            try {
                if (entry.index == 0) {
                    // The bytes that format detection has buffered.
                    entry.chunk.clear(0);
                    entry.chunk.append(input.unread.bytes, input.unread.start, input.unread.end);
                    entry.chunk.isLast = input.unread.isLast;
                } else {
                    input.source.claimChunk(entry.chunk, chunkBytes);
                }
                isLast = entry.chunk.isLast;
            } finally {
                isFullyClaimed = isLast;
            }
            return true;
        }
    }

    private void alignEntry(Entry entry) {
        if (isComplete) {
            return;
        }
        try {
            if (entry.failure == null) {
                aligner.alignChunk(entry.chunk, entry.state);
            }
        } catch (MalformedRecordException e) {
            entry.failure = e;
        } catch (RuntimeException | Error e) {
            entry.failure = wrapUnchecked(e);
            throw e;
        } finally {
            publishEntry(entry);
        }
    }

    private void publishEntry(Entry entry) {
        lock.lock();
        try {
            alignedEntries.add(entry);
            isComplete = entry.failure != null || entry.chunk.isLast;
            if (isComplete) {
                stateChanged.signalAll();
            } else {
                stateChanged.signal();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Returns the failure that other threads report for an unchecked exception. */
    IOException wrapUnchecked(Throwable cause) {
        return new IOException("reading " + input.name + " failed: " + cause, cause);
    }

    /** Discards the remaining chunks. When it returns, no thread claims from the source any more. */
    void abort() {
        lock.lock();
        try {
            isAborted = true;
            stateChanged.signalAll();
        } finally {
            lock.unlock();
        }
        synchronized (claimLock) {
            isFullyClaimed = true;
        }
    }

    boolean isAborted() {
        return isAborted;
    }
}
