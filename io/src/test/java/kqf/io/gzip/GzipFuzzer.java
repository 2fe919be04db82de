package kqf.io.gzip;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * A target for Jazzer, with raw deflate streams of many small blocks as the corpus. Each gets the gzip framing that
 * zlib's output implies, so that mutations pass the checksum. Inflating it in ranges, each of them speculatively if
 * possible, must give the same bytes as zlib, or fail if zlib does.
 */
public final class GzipFuzzer {
    private static final GzipSettings SETTINGS = new GzipSettings(32 << 10, 4, true);
    private static final byte[] HEADER = {0x1f, (byte) 0x8b, 8, 0, 0, 0, 0, 0, 0, 3};
    private static final byte[] ORACLE_BUFFER = new byte[1 << 20];

    private GzipFuzzer() {}

    public static void fuzzerTestOneInput(byte[] deflated) throws IOException {
        try (Inflater zlib = new Inflater(true)) {
            zlib.setInput(deflated);
            try {
                zlib.inflate(ORACLE_BUFFER);
            } catch (DataFormatException _) {
                // zlib.finished() is false.
            }
            int length = (int) zlib.getBytesWritten();
            if (length == ORACLE_BUFFER.length) {
                return;
            }
            byte[] data = Arrays.copyOf(ORACLE_BUFFER, length);
            byte[] member = frameMember(deflated, zlib.finished() ? (int) zlib.getBytesRead() : deflated.length, data);
            if (!Arrays.equals(inflateInRanges(member), zlib.finished() ? data : null)) {
                throw new AssertionError("the result differs from that of zlib, which finished: " + zlib.finished());
            }
        }
    }

    private static byte[] frameMember(byte[] deflated, int deflatedLength, byte[] data) {
        CRC32 crc = new CRC32();
        crc.update(data);
        byte[] member = new byte[HEADER.length + deflatedLength + 2 * Integer.BYTES];
        ByteBuffer.wrap(member)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(HEADER)
                .put(deflated, 0, deflatedLength)
                .putInt((int) crc.getValue())
                .putInt(data.length);
        return member;
    }

    /** Returns null if the stream is rejected. */
    private static byte @Nullable [] inflateInRanges(byte[] member) throws IOException {
        BufferPool pool = new BufferPool(SETTINGS.segmentBytes());
        MemberVerifier verifier = new MemberVerifier();
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        try (var inflater = new SequentialInflater(new ByteArrayInputStream(member), 0, SETTINGS, pool)) {
            for (boolean isLast = false; !isLast; ) {
                Segment segment = inflater.inflateSegment(
                        inflater.isAtPageBlockStart()
                                ? RangeInflater.inflatePage(pool, inflater.getPage(), SETTINGS)
                                : null);
                segment.complete(pool);
                verifier.verifySegment(segment);
                if (segment.failure != null) {
                    throw segment.failure;
                }
                output.write(segment.bytes, segment.start, segment.getSize());
                isLast = segment.isLast;
            }
        } catch (GzipException _) {
            return null;
        }
        return output.toByteArray();
    }
}
