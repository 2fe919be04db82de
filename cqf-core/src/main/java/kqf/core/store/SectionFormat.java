package kqf.core.store;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.zip.CRC32C;

/**
 * The container of every filter file. Numbers are little-endian and everything is aligned to 8 bytes.
 *
 * <pre>
 * header     magic (8) | kind (4) | version (4) | checksum of these (8)
 * section*   data | one checksum (8) for each 8 KB block of it
 * directory  the offset (8) of each section, then of the directory itself
 * footer     number of sections (8) | checksum of the directory and that number (8) | magic (8)
 * </pre>
 *
 * <p>The last section is the {@link SummarySection}. There are no forward references, so a file is written in one pass.
 * Sections are position-independent, so threads and machines encode them separately. Checksums are CRC-32C.
 */
public final class SectionFormat {
    public static final ValueLayout.OfLong LONG = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

    /** "\x89KQF\r\n\x1a\n": like PNG's, it does not survive a transfer in text mode. */
    static final long MAGIC = 0x0A1A0A0D46514B89L;

    /** The newest version that this release reads. A file has the oldest version whose readers interpret it correctly. */
    public static final int MAX_VERSION = 2;

    /** The attribute of a file that older readers would misread. Its value is the version in the file's header. */
    public static final String VERSION_ATTRIBUTE = "kqf_format_version";

    public static final int HEADER_BYTES = 24;
    public static final int FOOTER_BYTES = 24;
    public static final int BLOCK_BYTES = 8192;

    private static final ThreadLocal<byte[]> CHECKSUM_BUFFER = ThreadLocal.withInitial(() -> new byte[BLOCK_BYTES]);

    private SectionFormat() {}

    /** Returns the version that {@code attributes} require. */
    public static int getRequiredVersion(Map<String, String> attributes) {
        return Integer.parseInt(attributes.getOrDefault(VERSION_ATTRIBUTE, "1"));
    }

    /** Returns the checksum of a range. It reads a copy, since a page fault in the CRC intrinsic would crash the JVM. */
    public static long computeChecksum(MemorySegment bytes, long offset, long length) {
        byte[] buffer = CHECKSUM_BUFFER.get();
        CRC32C crc = new CRC32C();
        for (long done = 0; done < length; done += buffer.length) {
            int size = (int) Math.min(buffer.length, length - done);
            MemorySegment.copy(bytes, ValueLayout.JAVA_BYTE, offset + done, buffer, 0, size);
            crc.update(buffer, 0, size);
        }
        return crc.getValue();
    }

    /** Consumes what remains of a buffer. */
    public static long computeChecksum(ByteBuffer bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return crc.getValue();
    }

    /** Returns the size of a section with its checksums. */
    static long computeStoredBytes(long dataBytes) {
        return dataBytes + Long.BYTES * Math.ceilDiv(dataBytes, BLOCK_BYTES);
    }

    /** The inverse of {@link #computeStoredBytes}. */
    public static long computeDataBytes(long storedBytes) {
        return storedBytes - Long.BYTES * Math.ceilDiv(storedBytes, BLOCK_BYTES + Long.BYTES);
    }
}
