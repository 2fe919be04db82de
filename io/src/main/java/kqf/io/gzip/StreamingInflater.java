package kqf.io.gzip;

import static kqf.io.gzip.Page.NO_BIT;

import java.io.IOException;
import java.util.Objects;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * Inflates from a block start with zlib, in bounded memory, until the member ends or a given block start is confirmed.
 *
 * <p>zlib does not report block boundaries, so confirming one takes the range terminator, which destroys its state. If
 * the block start was false, the range is inflated again towards a later one, and the output so far is skipped.
 */
final class StreamingInflater implements AutoCloseable {
    /** The reason for which {@link #inflate} returned. */
    enum Status {
        SEGMENT_FULL,
        RANGE_END,
        MEMBER_END
    }

    /** Bounds the repeated work. After so many false block starts in a range, zlib inflates the rest of the member. */
    private static final int MAX_RESTART_COUNT = 3;

    private final Inflater inflater = new Inflater(true);
    private final byte[] framing = new byte[RangeFraming.MAX_FRAMING_BYTES];
    private final PageCursor cursor;
    private final GzipSettings settings;

    /** Retained only while a restart is possible, because it keeps all later pages reachable. */
    private @Nullable Page startPage;

    private byte @Nullable [] startWindow;
    private long startBit;
    private long endBit;
    private int restartCount;
    private long skipBytes;

    StreamingInflater(PageCursor cursor, GzipSettings settings) {
        this.cursor = cursor;
        this.settings = settings;
    }

    /**
     * Starts a range at the cursor.
     *
     * @param endBit a probable block start, or {@link Page#NO_BIT} for the end of the member
     * @param window the preceding output, or null at the start of a member
     */
    void startRange(long startBit, long endBit, byte @Nullable [] window) throws IOException {
        this.startBit = startBit;
        this.endBit = endBit;
        startWindow = window == null ? null : window.clone();
        restartCount = 0;
        resetInflater();
    }

    private void resetInflater() throws IOException {
        startPage = endBit == NO_BIT ? null : cursor.getPage();
        inflater.reset();
        if (startWindow != null) {
            inflater.setDictionary(startWindow);
        }
        inflater.setInput(framing, 0, RangeFraming.writePadding(framing, 0, startBit, cursor.readByte()));
    }

    /** Returns the first page that may be read again. */
    Page getOldestPage() {
        return startPage != null ? startPage : cursor.getPage();
    }

    /** Returns whether the range extends to the end of the member. */
    boolean isUnbounded() {
        return endBit == NO_BIT;
    }

    /** Appends to the segment and sets its {@link Segment#endBit}. At the end of a member, the cursor is at the trailer. */
    Status inflate(Segment segment) throws IOException {
        try {
            while (segment.end < settings.segmentBytes()) {
                int length = (int)
                        Math.min(settings.segmentBytes() - segment.end, skipBytes > 0 ? skipBytes : Long.MAX_VALUE);
                int count = inflater.inflate(segment.bytes, segment.end, length);
                if (skipBytes > 0) {
                    skipBytes -= count;
                } else {
                    segment.end += count;
                }
                if (inflater.finished()) {
                    startPage = null;
                    cursor.seek(getInputOffset());
                    return Status.MEMBER_END;
                }
                if (count > 0 || !inflater.needsInput()) {
                    continue;
                }
                long endOffset = isUnbounded() ? Long.MAX_VALUE : endBit / Byte.SIZE;
                if (cursor.getOffset() < endOffset) {
                    cursor.supplyInput(inflater, endOffset);
                } else if (terminateRange(segment)) {
                    return Status.RANGE_END;
                }
            }
        } catch (DataFormatException e) {
            throw GzipException.createDamage(getInputOffset(), String.valueOf(e.getMessage()));
        }
        segment.endBit = Byte.SIZE * getInputOffset();
        return Status.SEGMENT_FULL;
    }

    /** Inflates the range's last bits and the terminator, or restarts the range and returns false. */
    private boolean terminateRange(Segment segment) throws IOException {
        Page page = Objects.requireNonNull(startPage);
        long outputBytes = inflater.getBytesWritten();
        framing[0] = (byte) (endBit % Byte.SIZE == 0 ? 0 : cursor.readByte());
        inflater.setInput(framing, 0, RangeFraming.writeTerminator(framing, 0, endBit));
        int end = segment.end;
        try {
            end += inflater.inflate(segment.bytes, end, segment.bytes.length - end);
        } catch (DataFormatException _) {
            // The block start is false. Damage in these few bits is reported after the restart.
        }
        if (inflater.finished() && RangeFraming.endsWithSentinel(segment.bytes, segment.end, end)) {
            startPage = null;
            segment.end = end - RangeFraming.SENTINEL_BYTES;
            segment.endBit = endBit;
            return true;
        }
        long startOffset = startBit / Byte.SIZE;
        endBit = restartCount++ < MAX_RESTART_COUNT
                ? page.findRangeEnd(endBit, startOffset + settings.getMaxRangeBytes())
                : NO_BIT;
        skipBytes = outputBytes;
        cursor.rewind(page, startOffset);
        resetInflater();
        return false;
    }

    private long getInputOffset() {
        return cursor.getOffset() - inflater.getRemaining();
    }

    @Override
    public void close() {
        inflater.end();
    }
}
