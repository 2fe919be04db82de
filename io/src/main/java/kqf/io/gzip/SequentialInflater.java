package kqf.io.gzip;

import static kqf.io.gzip.Page.NO_BIT;

import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** The position in the stream and its window, from which it produces the segments in order. One thread at a time. */
final class SequentialInflater implements AutoCloseable {
    /** Bounds the memory of a segment of empty members. */
    private static final int MAX_TRAILER_COUNT = 4096;

    private enum State {
        BETWEEN_MEMBERS,
        AT_FIRST_BLOCK,
        AT_BLOCK,
        STREAMING
    }

    private final GzipSettings settings;
    private final BufferPool pool;
    private final PageReader pageReader;
    private final PageCursor cursor;
    private final StreamingInflater streaming;
    private final byte[] window = new byte[RangeFraming.WINDOW_BYTES];
    private State state = State.BETWEEN_MEMBERS;
    private long bit;
    private volatile boolean expectsBlockStarts;

    /** Reads {@code input}, whose first byte has the offset {@code startOffset}. */
    SequentialInflater(InputStream input, long startOffset, GzipSettings settings, BufferPool pool) {
        this.settings = settings;
        this.pool = pool;
        pageReader = new PageReader(input, startOffset, settings);
        cursor = new PageCursor(pageReader.getOldestPage(), startOffset, Long.MAX_VALUE);
        streaming = new StreamingInflater(cursor, settings);
        bit = Byte.SIZE * startOffset;
    }

    /** Returns the page of the position, or an earlier one. Thread-safe. */
    Page getPage() {
        return cursor.getPage();
    }

    /** Returns whether speculative segments are likely to be adopted. Thread-safe. */
    boolean expectsBlockStarts() {
        return expectsBlockStarts;
    }

    /** Returns whether the position is the block start of {@link #getPage}, where its speculative segment starts. */
    boolean isAtPageBlockStart() {
        return state == State.AT_BLOCK && getPage().isKnownBlockStart(bit);
    }

    /**
     * Returns the next segment, which is not yet {@link Segment#complete complete}. Errors are its failure.
     *
     * @param speculative the result of inflating from the current position, if there is one
     */
    Segment inflateSegment(@Nullable Segment speculative) {
        long startBit = bit;
        Segment segment = speculative;
        try {
            if (segment != null) {
                seekToEnd(segment);
            } else if (state != State.STREAMING) {
                segment = inflateRange();
            }
            if (segment == null) {
                segment = new Segment(pool.acquire(), 0);
                inflateStreaming(segment);
            }
        } catch (IOException e) {
            segment = segment == null ? new Segment(new byte[0], 0) : segment;
            segment.failure = e;
            segment.isLast = true;
            segment.endBit = Byte.SIZE * cursor.getOffset();
        }
        segment.advanceWindow(window);
        pageReader.recordCompression(Math.max(0, segment.endBit - startBit) / Byte.SIZE, segment.getSize());
        pageReader.releasePagesBefore(streaming.getOldestPage());
        bit = segment.endBit;
        expectsBlockStarts = settings.usesLibdeflate() && !(state == State.STREAMING && streaming.isUnbounded());
        return segment;
    }

    /** Returns the next range or the empty last segment. Failing that, starts streaming and returns null. */
    private @Nullable Segment inflateRange() throws IOException {
        if (state == State.BETWEEN_MEMBERS && !startMember()) {
            Segment last = new Segment(new byte[0], 0);
            last.endBit = bit;
            last.isLast = true;
            return last;
        }
        long endBit = findRangeEnd();
        Segment segment = endBit == NO_BIT ? null : RangeInflater.inflateRange(pool, getPage(), bit, endBit, window);
        if (segment == null) {
            startStreaming(endBit);
        } else {
            seekToEnd(segment);
        }
        return segment;
    }

    private void inflateStreaming(Segment segment) throws IOException {
        StreamingInflater.Status status;
        while ((status = streaming.inflate(segment)) == StreamingInflater.Status.MEMBER_END) {
            segment.trailers.add(MemberFraming.readTrailer(cursor, segment.end));
            segment.isLast = !startMember();
            segment.endBit = bit;
            if (segment.isLast || segment.trailers.size() == MAX_TRAILER_COUNT || findRangeEnd() != NO_BIT) {
                return;
            }
            startStreaming(NO_BIT);
        }
        if (status == StreamingInflater.Status.RANGE_END) {
            seekToEnd(segment);
        }
    }

    /** Skips a member's header, or returns false at the end of the input. */
    private boolean startMember() throws IOException {
        boolean hasMember = cursor.hasRemaining();
        if (hasMember) {
            MemberFraming.skipHeader(cursor);
        }
        state = State.AT_FIRST_BLOCK;
        bit = Byte.SIZE * cursor.getOffset();
        return hasMember;
    }

    private long findRangeEnd() throws IOException {
        return settings.usesLibdeflate()
                ? getPage().findRangeEnd(bit, bit / Byte.SIZE + settings.getMaxRangeBytes())
                : NO_BIT;
    }

    private void startStreaming(long endBit) throws IOException {
        streaming.startRange(bit, endBit, state == State.AT_FIRST_BLOCK ? null : window);
        state = State.STREAMING;
    }

    private void seekToEnd(Segment segment) {
        cursor.seek(segment.endBit / Byte.SIZE);
        state = segment.endsBetweenMembers ? State.BETWEEN_MEMBERS : State.AT_BLOCK;
    }

    @Override
    public void close() {
        streaming.close();
    }
}
