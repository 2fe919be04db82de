package kqf.core.slot;

import java.util.concurrent.atomic.AtomicLongArray;
import kqf.core.FilterFullException;
import kqf.core.support.PrefixRanges;

/**
 * The number of further fingerprints that a filter accepts. The counter is striped to reduce contention; an exhausted
 * stripe falls back on the others. Thread-safe.
 *
 * <p>A queued add reserves capacity immediately, and releases it if the fingerprint is already present. So a rejection
 * is final only after reservations are disabled.
 */
public final class CapacityLimiter {
    private static final PrefixRanges STRIPES = new PrefixRanges(8);

    /** Keeps each stripe on a cache line of its own. */
    private static final int STRIPE_STRIDE = 8;

    private final long capacity;
    private final AtomicLongArray remaining;

    private volatile boolean reservationsEnabled = true;

    /** Allows up to {@code capacity} fingerprints, any number if that is {@link Long#MAX_VALUE}. */
    public CapacityLimiter(long capacity) {
        this.capacity = capacity;
        remaining = new AtomicLongArray(capacity == Long.MAX_VALUE ? 0 : (int) STRIPES.getCount() * STRIPE_STRIDE);
    }

    public long getCapacity() {
        return capacity;
    }

    /** Sets the usage to {@code usedCount}, or throws and changes nothing. No other call may be concurrent. */
    public void resetUsage(long usedCount) {
        if (usedCount > capacity) {
            throw createFullException();
        }
        for (int index = 0; index < remaining.length(); index += STRIPE_STRIDE) {
            remaining.set(index, Math.ceilDiv(capacity - usedCount - index / STRIPE_STRIDE, STRIPES.getCount()));
        }
    }

    /** Acquires capacity for one fingerprint, or throws. */
    void acquireCapacity(long head) {
        if (!tryAcquireCapacity(head)) {
            throw createFullException();
        }
    }

    /** Reserves capacity for one fingerprint, or returns false. */
    boolean tryReserveCapacity(long head) {
        return reservationsEnabled && tryAcquireCapacity(head);
    }

    public boolean areReservationsEnabled() {
        return reservationsEnabled;
    }

    /** Disables reservations permanently. None may be pending. */
    public void disableReservations() {
        reservationsEnabled = false;
    }

    /** Releases the capacity of one fingerprint. */
    void releaseCapacity(long head) {
        if (remaining.length() > 0) {
            remaining.incrementAndGet(getStripeIndex(head));
        }
    }

    private boolean tryAcquireCapacity(long head) {
        for (int step = 0; step < remaining.length(); step += STRIPE_STRIDE) {
            if (remaining.getAndUpdate(getStripeIndex(head) ^ step, available -> Math.max(0, available - 1)) > 0) {
                return true;
            }
        }
        return remaining.length() == 0;
    }

    private static int getStripeIndex(long head) {
        return (int) STRIPES.indexOf(head) * STRIPE_STRIDE;
    }

    private FilterFullException createFullException() {
        return new FilterFullException("more than " + capacity
                + " fingerprints would exceed this filter's target false-positive rate: create one for more keys");
    }
}
