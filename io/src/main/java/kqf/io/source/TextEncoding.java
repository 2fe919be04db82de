package kqf.io.source;

import java.io.IOException;

/** Recognizes the encodings in which editors save text: UTF-8 with a byte order mark, and UTF-16. */
public final class TextEncoding {
    /** The first byte of the UTF-8 byte order mark, which no sequence line contains. */
    public static final byte BYTE_ORDER_MARK_START = (byte) 0xef;

    /** The error message for input that {@link #isUtf16}. */
    public static final String UTF16_MESSAGE = "the text is encoded as UTF-16; save it as UTF-8";

    private static final int BYTE_ORDER_MARK_LITTLE_ENDIAN = 0xbf_bb_ef;
    private static final int BYTE_ORDER_MARK_BYTES = 3;

    private TextEncoding() {}

    /** Returns the index after the byte order marks at {@code from}, which concatenated files have at line starts. */
    public static int skipByteOrderMarks(byte[] bytes, int from, int to) {
        int index = from;
        while (to - index >= BYTE_ORDER_MARK_BYTES
                && (LineScanner.readWord(bytes, index) & 0xff_ff_ff) == BYTE_ORDER_MARK_LITTLE_ENDIAN) {
            index += BYTE_ORDER_MARK_BYTES;
        }
        return index;
    }

    /** Returns whether the input starts with a UTF-16 byte order mark or with two ASCII characters in UTF-16. */
    public static boolean isUtf16(DecompressedInput input) throws IOException {
        byte[] head = input.peek(4);
        return LineScanner.startsWith(head, "\377\376")
                || LineScanner.startsWith(head, "\376\377")
                || (head.length == 4 && (isAsciiPair(head, 0) || isAsciiPair(head, 1)));
    }

    private static boolean isAsciiPair(byte[] head, int lowByte) {
        return head[lowByte] > 0 && head[lowByte + 2] > 0 && head[1 - lowByte] == 0 && head[3 - lowByte] == 0;
    }
}
