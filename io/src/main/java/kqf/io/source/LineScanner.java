package kqf.io.source;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Scans lines of text eight bytes at a time. Arrays need seven readable bytes after the range scanned. */
public final class LineScanner {
    public static final long EACH_BYTE = 0x0101_0101_0101_0101L;

    private static final long TOP_BITS = EACH_BYTE << 7;
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private LineScanner() {}

    /** Returns eight bytes, the first in the low bits. */
    public static long readWord(byte[] bytes, int index) {
        return (long) WORDS.get(bytes, index);
    }

    /** Returns the index of the first line feed in {@code [from, to)}, or {@code to}. */
    public static int findLineEnd(byte[] bytes, int from, int to) {
        for (int i = from; i < to; i += Long.BYTES) {
            long matches = findLineFeeds(readWord(bytes, i));
            if (matches != 0) {
                return Math.min(to, i + (Long.numberOfTrailingZeros(matches) >>> 3));
            }
        }
        return to;
    }

    /** Returns the index after the last line feed in {@code [from, to)}, or {@code from}. */
    public static int findLineStart(byte[] bytes, int from, int to) {
        int i = to;
        while (i - from >= Long.BYTES && findLineFeeds(readWord(bytes, i - Long.BYTES)) == 0) {
            i -= Long.BYTES;
        }
        while (i > from && bytes[i - 1] != '\n') {
            i--;
        }
        return i;
    }

    /** Returns the end of {@code [from, to)} without its trailing blanks. */
    public static int trimEnd(byte[] bytes, int from, int to) {
        int i = to;
        while (i > from && isBlank(bytes[i - 1])) {
            i--;
        }
        return i;
    }

    /** Returns the index of the first blank from {@code from} on. There must be one. */
    public static int findBlank(byte[] bytes, int from) {
        int i = from;
        while (!isBlank(bytes[i])) {
            // The lowest bit set marks the first byte up to a space.
            long word = readWord(bytes, ++i);
            i += Long.numberOfTrailingZeros((word - '!' * EACH_BYTE) & ~word & TOP_BITS) >>> 3;
        }
        return i;
    }

    public static boolean isBlank(int symbol) {
        return symbol <= ' ' && (symbol == ' ' || symbol == '\t' || symbol == '\r' || symbol == '\n');
    }

    /** Rejects a header that contains a CR: a file whose lines end in CR alone is parsed as one such line. */
    public static void checkLineEnds(byte[] bytes, int header, int headerEnd) throws MalformedRecordException {
        for (int i = trimEnd(bytes, header, headerEnd) - 1; i > header; i--) {
            if (bytes[i] == '\r') {
                throw new MalformedRecordException("lines end in CR alone; convert them to LF");
            }
        }
    }

    /** Returns whether {@code bytes} begins with {@code magic}, each of whose characters is one byte. */
    public static boolean startsWith(byte[] bytes, String magic) {
        for (int i = 0; i < magic.length(); i++) {
            if (i == bytes.length || bytes[i] != (byte) magic.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    /** Returns 0 without a line feed; otherwise the lowest bit set is the top bit of the first one. */
    private static long findLineFeeds(long word) {
        long zeroed = word ^ ('\n' * EACH_BYTE);
        return (zeroed - EACH_BYTE) & ~zeroed & TOP_BITS;
    }
}
