package kqf.io.gzip;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A part of the compressed input, immutable until {@link PageReader} recycles its buffer. Pages form a list that grows
 * on demand. Thread-safe.
 */
final class Page {
    /** The absence of a bit offset. */
    static final long NO_BIT = -1;

    private static final long NOT_SEARCHED = -2;

    /** No block is shorter than 10 bits; with this minimum, the two ends of a range lie in different bytes. */
    private static final int MIN_RANGE_BITS = 16;

    final long index;
    final long offset;
    final byte[] bytes;
    final int length;

    /** The following page, if it has been read. */
    volatile @Nullable Page next;

    private final PageReader reader;
    private volatile long blockStartBit = NOT_SEARCHED;

    Page(PageReader reader, long index, long offset, byte[] bytes, int length) {
        this.reader = reader;
        this.index = index;
        this.offset = offset;
        this.bytes = bytes;
        this.length = length;
    }

    long getEndOffset() {
        return offset + length;
    }

    /** Returns the following page, reading it if necessary, or null at the end of the input. */
    @Nullable
    Page readNext() throws IOException {
        Page known = next;
        return known != null ? known : reader.readPageAfter(this);
    }

    /** Returns the bit offset in the input of this page's first probable block start, or {@link #NO_BIT}. */
    synchronized long findBlockStart() {
        if (blockStartBit == NOT_SEARCHED) {
            int bit = BlockFinder.findBlockStart(bytes, length);
            blockStartBit = bit < 0 ? NO_BIT : Byte.SIZE * offset + bit;
        }
        return blockStartBit;
    }

    /** Returns whether {@link #findBlockStart} has returned {@code bit}. Never blocks. */
    boolean isKnownBlockStart(long bit) {
        return blockStartBit == bit;
    }

    /**
     * Returns the first page's block start after {@code afterBit}, or the end of the input, provided that it is no later
     * than {@code limitOffset}. Otherwise returns {@link #NO_BIT}.
     */
    long findRangeEnd(long afterBit, long limitOffset) throws IOException {
        long endBit = NO_BIT;
        for (Page page = this; page != null && page.offset <= limitOffset; ) {
            endBit = page.findBlockStart();
            if (endBit >= afterBit + MIN_RANGE_BITS) {
                break;
            }
            endBit = Byte.SIZE * page.getEndOffset();
            page = page.readNext();
        }
        return endBit >= afterBit + MIN_RANGE_BITS && endBit <= Byte.SIZE * limitOffset ? endBit : NO_BIT;
    }
}
