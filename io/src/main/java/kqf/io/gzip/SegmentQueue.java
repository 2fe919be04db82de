package kqf.io.gzip;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The segments in stream order, from which it verifies and claims slices. Its owner's lock guards it. */
final class SegmentQueue {
    /** A segment in the queue. */
    static final class Entry {
        final Segment segment;

        /** Whether {@link Segment#complete} has returned. */
        boolean isComplete;

        /** The slices not yet copied, and 1 for the queue. */
        private final AtomicInteger referenceCount = new AtomicInteger(1);

        private int claimedEnd;
        private boolean isVerified;

        private Entry(Segment segment) {
            this.segment = segment;
            claimedEnd = segment.start;
        }

        void releaseReference(BufferPool pool) {
            if (referenceCount.decrementAndGet() == 0) {
                segment.releaseBuffers(pool);
            }
        }
    }

    /** The count of slices once the last segment is among them, after which a claim never waits. */
    private static final int UNLIMITED_COUNT = Integer.MAX_VALUE;

    private final Deque<Entry> entries = new ArrayDeque<>();
    private final MemberVerifier verifier = new MemberVerifier();
    private final BufferPool pool;
    private long firstEntryOffset;
    private volatile long claimedOffset;

    SegmentQueue(BufferPool pool, long startOffset) {
        this.pool = pool;
        firstEntryOffset = startOffset;
        claimedOffset = startOffset;
    }

    Entry addSegment(Segment segment) {
        entries.add(new Entry(segment));
        return entries.getLast();
    }

    int getSegmentCount() {
        return entries.size();
    }

    /** Returns the offset in the input that corresponds to the bytes claimed. Thread-safe. */
    long getClaimedOffset() {
        return claimedOffset;
    }

    /** Counts the slices of {@code sliceBytes} in all segments, or only in those that can be claimed now. */
    int countSlices(int sliceBytes, boolean onlyClaimable) {
        int count = 0;
        for (Entry entry : entries) {
            if (onlyClaimable && !entry.isComplete) {
                break;
            }
            if (entry.segment.isLast) {
                return UNLIMITED_COUNT;
            }
            // An empty segment counts too, or a run of them would fill the queue unseen.
            count += Math.max(1, Math.ceilDiv(entry.segment.end - entry.claimedEnd, sliceBytes));
        }
        return count;
    }

    /** Claims up to {@code maxBytes}, or returns null if the first segment with any bytes is missing or incomplete. */
    @Nullable
    Slice claimSlice(int maxBytes) throws IOException {
        for (Entry entry; (entry = entries.peek()) != null && entry.isComplete; ) {
            Segment segment = entry.segment;
            if (!entry.isVerified) {
                verifier.verifySegment(segment);
                entry.isVerified = true;
            }
            int start = entry.claimedEnd;
            int remaining = segment.end - start;
            if (remaining == 0 && segment.failure != null) {
                throw segment.failure;
            }
            // Slices of equal size leave no small remainder.
            entry.claimedEnd += remaining == 0 ? 0 : Math.ceilDiv(remaining, Math.ceilDiv(remaining, maxBytes));
            boolean isExhausted = entry.claimedEnd == segment.end;
            boolean isLast = isExhausted && segment.isLast && segment.failure == null;
            Slice slice = null;
            if (remaining > 0 || isLast) {
                entry.referenceCount.incrementAndGet();
                slice = new Slice(entry, pool, start, entry.claimedEnd - start, isLast);
            }
            long endOffset = segment.endBit / Byte.SIZE;
            claimedOffset = endOffset
                    - (endOffset - firstEntryOffset)
                            * (segment.end - entry.claimedEnd)
                            / Math.max(1, segment.getSize());
            if (isExhausted && !segment.isLast) {
                firstEntryOffset = endOffset;
                entries.remove().releaseReference(pool);
            }
            if (slice != null) {
                return slice;
            }
        }
        return null;
    }
}
