package kqf.io.source;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.Deflater;

/**
 * Compresses to BGZF, the gzip of independent blocks that {@code bgzip} writes. Each thread compresses with its own
 * instance; the results in order, then {@link #getEndMarker}, are a file that any gzip reader accepts.
 *
 * <pre>
 * block: gzip header with the extra field "BC" (16 bytes) | block size - 1 (2) | deflate | CRC-32 (4) | data size (4)
 * </pre>
 */
@SuppressWarnings("ByteBufferBackingArray") // The buffer comes from ByteBuffer.allocate.
public final class BgzfCompressor implements AutoCloseable {
    static final int HEADER_BYTES = 18;
    static final int TRAILER_BYTES = 8;
    static final int MAX_BLOCK_BYTES = 1 << 16;

    /** The data per block, which fits even if it is incompressible. */
    static final int DATA_BYTES = 0xff00;

    private static final int LEVEL = 1;
    private static final byte[] END_MARKER = {
        31, -117, 8, 4, 0, 0, 0, 0, 0, -1, 6, 0, 'B', 'C', 2, 0, 27, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0
    };

    /** Instances are short-lived, and a buffer for each would be most of the garbage of a job that writes reads. */
    private static final ThreadLocal<ByteBuffer> THREAD_BUFFER = ThreadLocal.withInitial(() -> ByteBuffer.allocate(0));

    private final Deflater deflater = HtsjdkInitializer.createDeflater(LEVEL);
    private final CRC32 crc = new CRC32();

    /** Creates a compressor for one thread at a time. */
    public BgzfCompressor() {}

    /** Returns the empty block that ends a file. */
    public static byte[] getEndMarker() {
        return END_MARKER.clone();
    }

    /** Compresses {@code data[offset, offset + length)} into whole blocks; no data gives no bytes. */
    public byte[] compress(byte[] data, int offset, int length) {
        int capacity = Math.multiplyExact(Math.ceilDiv(length, DATA_BYTES), MAX_BLOCK_BYTES);
        if (THREAD_BUFFER.get().capacity() < capacity) {
            THREAD_BUFFER.set(ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN));
        }
        ByteBuffer out = THREAD_BUFFER.get().clear();
        for (int start = 0; start < length; start += DATA_BYTES) {
            writeBlock(out, data, offset + start, Math.min(DATA_BYTES, length - start));
        }
        return Arrays.copyOf(out.array(), out.position());
    }

    private void writeBlock(ByteBuffer out, byte[] data, int offset, int length) {
        deflater.reset();
        deflater.setInput(data, offset, length);
        deflater.finish();
        int framingBytes = HEADER_BYTES + TRAILER_BYTES;
        int deflatedBytes =
                deflater.deflate(out.array(), out.position() + HEADER_BYTES, MAX_BLOCK_BYTES - framingBytes);
        if (!deflater.finished()) {
            throw new IllegalStateException("the deflate output exceeds a BGZF block");
        }
        crc.reset();
        crc.update(data, offset, length);
        out.put(END_MARKER, 0, HEADER_BYTES - Short.BYTES).putShort((short) (deflatedBytes + framingBytes - 1));
        out.position(out.position() + deflatedBytes)
                .putInt((int) crc.getValue())
                .putInt(length);
    }

    @Override
    public void close() {
        deflater.end();
    }

    /** Returns the size of the block whose header is at {@code bytes[index]}, or 0 if none is. */
    static int parseBlockBytes(byte[] bytes, int index) {
        // The time and operating system fields, between the two fixed parts, may have any value.
        boolean isHeader = bytes.length - index >= HEADER_BYTES
                && Arrays.equals(bytes, index, index + 4, END_MARKER, 0, 4)
                && Arrays.equals(bytes, index + 10, index + 16, END_MARKER, 10, 16);
        return isHeader ? (bytes[index + 16] & 0xff) + ((bytes[index + 17] & 0xff) << 8) + 1 : 0;
    }
}
