package kqf.io.gzip;

import static kqf.io.gzip.RangeFraming.WINDOW_BYTES;

import com.fulcrumgenomics.jlibdeflate.DecompressionResult;
import com.fulcrumgenomics.jlibdeflate.LibdeflateDecompressor;
import com.fulcrumgenomics.jlibdeflate.LibdeflateException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Inflates the range between two block starts with libdeflate, across any member boundaries. It reports no error in the
 * data: it stops at the last member boundary before one, and leaves the diagnosis to {@link StreamingInflater}.
 */
final class RangeInflater {
    private final LibdeflateDecompressor decompressor;
    private final BufferPool pool;
    private final PageCursor cursor;
    private final long endBit;
    private final byte[] stream;
    private final int streamSize;

    /** The offset in the input that corresponds to {@code stream[0]}. */
    private final long streamOffset;

    private RangeInflater(LibdeflateDecompressor decompressor, BufferPool pool, Page page, long startBit, long endBit)
            throws IOException {
        this.decompressor = decompressor;
        this.pool = pool;
        this.endBit = endBit;
        cursor = new PageCursor(page, startBit / Byte.SIZE, endBit / Byte.SIZE);
        stream = pool.acquire();
        PageCursor source = new PageCursor(page, startBit / Byte.SIZE, Long.MAX_VALUE);
        int index = RangeFraming.writePadding(stream, RangeFraming.WINDOW_BLOCK_BYTES, startBit, source.readByte());
        streamOffset = source.getOffset() - index;
        source.readFully(stream, index, (int) (Math.ceilDiv(endBit, Byte.SIZE) - streamOffset));
        streamSize = RangeFraming.writeTerminator(stream, (int) (endBit / Byte.SIZE - streamOffset), endBit);
    }

    /**
     * Inflates the bits {@code [startBit, endBit)}, which start in {@code page}.
     *
     * @param window the preceding output, or null to inflate speculatively
     * @return null if the range is damaged, does not start and end at blocks, or inflates to more than a segment
     */
    static @Nullable Segment inflateRange(
            BufferPool pool, Page page, long startBit, long endBit, byte @Nullable [] window) throws IOException {
        try (LibdeflateDecompressor decompressor = new LibdeflateDecompressor()) {
            RangeInflater inflater = new RangeInflater(decompressor, pool, page, startBit, endBit);
            Segment segment = inflater.inflateMembers(window);
            pool.release(inflater.stream);
            return segment;
        }
    }

    /** Speculatively inflates the range from the block start of {@code page}, or returns null. */
    static @Nullable Segment inflatePage(BufferPool pool, Page page, GzipSettings settings) throws IOException {
        long startBit = page.findBlockStart();
        long endBit = startBit == Page.NO_BIT
                ? Page.NO_BIT
                : page.findRangeEnd(startBit, startBit / Byte.SIZE + settings.getMaxRangeBytes());
        return endBit == Page.NO_BIT ? null : inflateRange(pool, page, startBit, endBit, null);
    }

    private @Nullable Segment inflateMembers(byte @Nullable [] window) throws IOException {
        Segment segment = new Segment(pool.acquire(), WINDOW_BYTES);
        RangeFraming.writeWindow(stream, window == null ? WindowReferences.FIRST_PLACEHOLDER : window);
        if (!inflateMember(segment, 0, 0)) {
            segment.releaseBuffers(pool);
            return null;
        }
        // Only the first member can refer to the window.
        if (window == null) {
            byte[] secondOutput = pool.acquire();
            RangeFraming.writeWindow(stream, WindowReferences.SECOND_PLACEHOLDER);
            decompressor.deflateDecompressEx(stream, 0, streamSize, secondOutput, 0, secondOutput.length);
            segment.references = new WindowReferences(secondOutput, segment.end);
        }
        for (boolean isValid = true; isValid && segment.endsBetweenMembers; ) {
            isValid = skipHeader() && inflateMember(segment, (int) (cursor.getOffset() - streamOffset), segment.end);
        }
        return segment;
    }

    /** Extends the segment to the end of the member or of the range, or returns false and leaves it unchanged. */
    private boolean inflateMember(Segment segment, int streamIndex, int outputIndex) throws IOException {
        try {
            DecompressionResult result = decompressor.deflateDecompressEx(
                    stream,
                    streamIndex,
                    streamSize - streamIndex,
                    segment.bytes,
                    outputIndex,
                    segment.bytes.length - outputIndex);
            int streamEnd = streamIndex + result.inputBytesConsumed();
            int outputEnd = outputIndex + result.outputBytesProduced();
            if (streamEnd == streamSize && RangeFraming.endsWithSentinel(segment.bytes, segment.end, outputEnd)) {
                segment.end = outputEnd - RangeFraming.SENTINEL_BYTES;
                segment.endBit = endBit;
                segment.endsBetweenMembers = false;
            } else {
                cursor.seek(streamOffset + streamEnd);
                segment.trailers.add(MemberFraming.readTrailer(cursor, outputEnd));
                segment.end = outputEnd;
                segment.endBit = Byte.SIZE * cursor.getOffset();
                segment.endsBetweenMembers = true;
            }
            return true;
        } catch (LibdeflateException | GzipException _) {
            return false;
        }
    }

    private boolean skipHeader() throws IOException {
        try {
            MemberFraming.skipHeader(cursor);
            return true;
        } catch (GzipException _) {
            return false;
        }
    }
}
