package kqf.core;

import java.util.concurrent.locks.StampedLock;
import java.util.function.Function;
import kqf.core.slot.Shard;
import kqf.core.slot.ShardEditor;
import kqf.core.slot.SlotArray;

/**
 * One shard of an updatable filter, with its lock. Its size is fixed; to grow, shrink or split, it is frozen and
 * replaced.
 *
 * <p>An add to a large filter is bound by memory latency, so single adds are queued and applied together, which
 * overlaps their cache misses. The queue is not observable: only an add that cannot fail is queued, and every other
 * operation drains the queue first.
 */
final class ConcurrentShard {
    /**
     * The number of adds that bypass the queue after it was drained with one element, as when reads and adds alternate.
     */
    static final int QUEUE_BYPASS_ADDS = 64;

    final SlotArray slots;

    /** The inclusive, unsigned bounds of this shard's heads. */
    final long firstHead;

    final long lastHead;

    /** Guards the slots and the fields below. */
    private final StampedLock lock = new StampedLock();

    final ShardEditor editor;

    /** Whether writers must wait and then look up their shard again. A frozen shard's queue is empty. */
    boolean frozen;

    private final long[] queue = new long[ShardEditor.MAX_RESERVATIONS];
    private int queueSize;

    /** The data race on this field is benign: it affects only speed. */
    private int remainingBypassAdds;

    ConcurrentShard(ShardEditor editor, long firstHead) {
        this.editor = editor;
        this.firstHead = firstHead;
        slots = editor.slots;
        lastHead = firstHead | -1L >>> slots.geometry.prefixBits;
    }

    boolean containsHead(long head) {
        return (head | (firstHead ^ lastHead)) == lastHead;
    }

    /** Returns a count with an optimistic read, which takes the lock only if a writer is active or adds are queued. */
    long lookUpCount(long head, long[] fingerprints, int offset) {
        long stamp = lock.tryOptimisticRead();
        if (queueSize == 0) {
            try {
                long count = Shard.lookUpCount(slots, head, fingerprints, offset);
                if (lock.validate(stamp)) {
                    return count;
                }
            } catch (IndexOutOfBoundsException _) {
                // A concurrent shift can lead the scan out of bounds. Any other cause throws again under the lock.
            }
        }
        return readLocked(_ -> Shard.lookUpCount(slots, head, fingerprints, offset));
    }

    /** Applies {@code reader} under the read lock. */
    <T> T readLocked(Function<ConcurrentShard, T> reader) {
        long stamp = acquireReadLock();
        try {
            return reader.apply(this);
        } finally {
            releaseReadLock(stamp);
        }
    }

    /** Drains the queue, acquires the read lock, and returns the stamp for {@link #releaseReadLock}. */
    long acquireReadLock() {
        if (queueSize == 0) {
            long stamp = lock.readLock();
            if (queueSize == 0) {
                return stamp;
            }
            lock.unlockRead(stamp);
        }
        return lock.tryConvertToReadLock(acquireWriteLock());
    }

    void releaseReadLock(long stamp) {
        lock.unlockRead(stamp);
    }

    /** Acquires the write lock, drains the queue, and returns the lock's stamp. */
    long acquireWriteLock() {
        long stamp = lock.writeLock();
        if (queueSize > 0) {
            remainingBypassAdds = queueSize == 1 ? QUEUE_BYPASS_ADDS : 0;
            drainQueue();
        }
        return stamp;
    }

    void releaseWriteLock() {
        lock.tryUnlockWrite();
    }

    /** Queues an increment of a single-word fingerprint, or returns false if the caller must apply it directly. */
    boolean tryEnqueueAdd(long head) {
        if (remainingBypassAdds > 0) {
            remainingBypassAdds--;
            return false;
        }
        lock.writeLock();
        try {
            if (frozen || !editor.tryReserveAdd(head, queueSize)) {
                return false;
            }
            queue[queueSize++] = head;
            if (queueSize == queue.length) {
                drainQueue();
            }
            return true;
        } finally {
            releaseWriteLock();
        }
    }

    private void drainQueue() {
        for (int i = 0; i < queueSize; i++) {
            slots.prefetchHome(slots.geometry.computeHome(queue[i]));
        }
        for (; queueSize > 0; queueSize--) {
            editor.applyReservedAdd(queue, queueSize - 1);
        }
    }
}
