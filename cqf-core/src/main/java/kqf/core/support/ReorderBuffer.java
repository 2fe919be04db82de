package kqf.core.support;

import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Passes results that are submitted in any order to a sink in the order of their indexes: 0, 1, 2 and so on.
 *
 * <p>Submitting never waits for another thread. The thread that submits the next expected index runs the sink on that
 * result and on all consecutive ones, without holding the lock. Producers bound the number of pending results, for
 * example by recycling a fixed number of buffers. Thread-safe.
 *
 * @param <T> the type of a result
 */
public final class ReorderBuffer<T> {
    /** Consumes results on one thread at a time. Each call happens before the next. */
    public interface Sink<T> {
        /** Consumes the result with {@code index}. */
        void accept(long index, T result) throws IOException;
    }

    private static final long NO_FAILURE = Long.MAX_VALUE;

    private final Sink<T> sink;
    private final ReentrantLock lock = new ReentrantLock();
    private final Long2ObjectOpenHashMap<T> pendingResults = new Long2ObjectOpenHashMap<>();

    /** One condition per awaited index, so that a commit wakes one thread, not all. */
    private final Long2ObjectOpenHashMap<Condition> waiters = new Long2ObjectOpenHashMap<>();

    private long nextIndex;
    private volatile long failedIndex = NO_FAILURE;

    /** Creates an empty buffer that expects index 0. */
    public ReorderBuffer(Sink<T> sink) {
        this.sink = sink;
    }

    /**
     * Submits the one result with {@code index}.
     *
     * @throws IOException if the sink throws it, on this result or a later one; that index then counts as failed
     */
    public void submitResult(long index, T result) throws IOException {
        lock.lock();
        try {
            if (index != nextIndex) {
                pendingResults.put(index, result);
                return;
            }
        } finally {
            lock.unlock();
        }
        long current = index;
        try {
            for (T next = result; next != null; next = advanceTo(++current)) {
                sink.accept(current, next);
            }
        } catch (IOException | RuntimeException | Error failure) {
            reportFailure(current);
            throw failure;
        }
    }

    /**
     * Waits until the sink has consumed every result before {@code index}, which has not been submitted. The caller then
     * has exclusive access to the sink's state until it submits {@code index}.
     *
     * @return false if a lower index has failed
     */
    public boolean awaitPredecessors(long index) throws InterruptedIOException {
        lock.lock();
        try {
            while (nextIndex < index && index <= failedIndex) {
                waiters.computeIfAbsent(index, _ -> lock.newCondition()).await();
            }
            return index <= failedIndex;
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for the results before index " + index);
        } finally {
            waiters.remove(index);
            lock.unlock();
        }
    }

    /** Declares that {@code index} will never be submitted. Results with lower indexes still reach the sink. */
    public void reportFailure(long index) {
        lock.lock();
        try {
            failedIndex = Math.min(failedIndex, index);
            waiters.values().forEach(Condition::signalAll);
        } finally {
            lock.unlock();
        }
    }

    /** Returns whether any index has failed. */
    public boolean hasFailed() {
        return failedIndex != NO_FAILURE;
    }

    /** Makes {@code index} the next expected one, and removes its result if that is pending. */
    private @Nullable T advanceTo(long index) {
        lock.lock();
        try {
            nextIndex = index;
            Condition waiter = waiters.get(index);
            if (waiter != null) {
                waiter.signalAll();
            }
            return pendingResults.remove(index);
        } finally {
            lock.unlock();
        }
    }
}
