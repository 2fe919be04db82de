package kqf.io.gzip;

import java.io.IOException;
import java.util.zip.CRC32;

/** Parses the header and the trailer of a gzip member (RFC 1952). */
final class MemberFraming {
    private static final int DEFLATE_METHOD = 8;
    private static final int HEADER_CRC_FLAG = 2;
    private static final int EXTRA_FLAG = 4;
    private static final int NAME_FLAG = 8;
    private static final int COMMENT_FLAG = 16;
    private static final int RESERVED_FLAGS = 0xe0;

    /**
     * A member's trailer.
     *
     * @param outputEnd the index in its segment after the member's last byte
     * @param offset the offset of the trailer in the input
     */
    record Trailer(int outputEnd, long offset, int crc, int lengthModulo32Bits) {}

    private final PageCursor cursor;
    private final CRC32 headerCrc = new CRC32();

    private MemberFraming(PageCursor cursor) {
        this.cursor = cursor;
    }

    static void skipHeader(PageCursor cursor) throws IOException {
        new MemberFraming(cursor).skipHeader();
    }

    static Trailer readTrailer(PageCursor cursor, int outputEnd) throws IOException {
        MemberFraming parser = new MemberFraming(cursor);
        return new Trailer(outputEnd, cursor.getOffset(), parser.readInteger(4), parser.readInteger(4));
    }

    private void skipHeader() throws IOException {
        long offset = cursor.getOffset();
        if (readInteger(1) != 0x1f || readInteger(1) != 0x8b) {
            throw GzipException.createDamage(
                    offset, "a member is followed by neither a whole header nor the end of the file");
        }
        int method = readInteger(1);
        int flags = readInteger(1);
        if (method != DEFLATE_METHOD || (flags & RESERVED_FLAGS) != 0) {
            throw GzipException.createDamage(offset, "unknown compression method or flags in a header");
        }
        skipBytes(6); // Time, compression level and operating system.
        if ((flags & EXTRA_FLAG) != 0) {
            skipBytes(readInteger(2));
        }
        for (int stringCount = Integer.bitCount(flags & (NAME_FLAG | COMMENT_FLAG)); stringCount > 0; ) {
            stringCount -= readInteger(1) == 0 ? 1 : 0;
        }
        if ((flags & HEADER_CRC_FLAG) != 0 && (headerCrc.getValue() & 0xffff) != readInteger(2)) {
            throw GzipException.createDamage(offset, "header checksum mismatch");
        }
    }

    private void skipBytes(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            readInteger(1);
        }
    }

    private int readInteger(int byteCount) throws IOException {
        int value = 0;
        for (int i = 0; i < byteCount; i++) {
            int next = cursor.readByte();
            headerCrc.update(next);
            value |= next << (Byte.SIZE * i);
        }
        return value;
    }
}
