package kqf.io.gzip;

import static kqf.io.gzip.RangeFraming.WINDOW_BYTES;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import kqf.io.gzip.MemberFraming.Trailer;
import org.jspecify.annotations.Nullable;

/** Consecutive inflated bytes, {@code bytes[start, end)}, which may span several members. */
final class Segment {
    final byte[] bytes;
    final int start;
    int end;

    /** The trailers of the members that end in this segment. */
    final List<Trailer> trailers = new ArrayList<>();

    /** The bit offset in the input after the segment's compressed data. */
    long endBit;

    /** Whether {@link #endBit} follows a trailer, rather than lying in a member's deflate stream. */
    boolean endsBetweenMembers;

    /** Whether the stream ends after this segment, correctly unless there is a {@link #failure}. */
    boolean isLast;

    @Nullable
    IOException failure;

    /** Present if the segment is speculative, until it is complete. */
    @Nullable
    WindowReferences references;

    private int[] checksums = {};

    Segment(byte[] bytes, int start) {
        this.bytes = bytes;
        this.start = start;
        end = start;
    }

    int getSize() {
        return end - start;
    }

    /** Replaces the window that precedes the segment by the one that follows it. This is all that must be in order. */
    void advanceWindow(byte[] window) {
        int length = Math.min(getSize(), WINDOW_BYTES);
        if (references != null) {
            references.setWindow(window);
            references.resolveFrom(bytes, end - length);
        }
        System.arraycopy(window, length, window, 0, WINDOW_BYTES - length);
        System.arraycopy(bytes, end - length, window, WINDOW_BYTES - length, length);
    }

    /** Resolves the remaining references and computes the checksums, after {@link #advanceWindow}. */
    void complete(BufferPool pool) {
        if (references != null) {
            references.resolveFrom(bytes, start);
            releaseReferences(pool);
        }
        checksums = new int[trailers.size() + 1];
        CRC32 crc = new CRC32();
        for (int i = 0, from = start; i < checksums.length; i++) {
            int to = i < trailers.size() ? trailers.get(i).outputEnd() : end;
            crc.reset();
            crc.update(bytes, from, to - from);
            checksums[i] = (int) crc.getValue();
            from = to;
        }
    }

    /** Returns the CRC-32 of the bytes that precede a trailer, or that follow the last, in this segment and member. */
    int getChecksum(int trailerIndex) {
        return checksums[trailerIndex];
    }

    void releaseBuffers(BufferPool pool) {
        releaseReferences(pool);
        pool.release(bytes);
    }

    private void releaseReferences(BufferPool pool) {
        if (references != null) {
            pool.release(references.secondOutput);
            references = null;
        }
    }
}
