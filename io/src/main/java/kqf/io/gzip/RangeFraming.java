package kqf.io.gzip;

import java.util.Arrays;

/**
 * Writes the blocks that make a range of deflate blocks a complete stream, without shifting the bits of the range.
 *
 * <pre>
 * window (a stored block) | padding (empty blocks, up to the range's bit alignment) | range | terminator
 * </pre>
 *
 * <p>The terminator is a final block that encodes a sentinel. If the range does not end at a block boundary, its bits
 * are decoded as something else, so the sentinel in the output confirms the boundary.
 */
final class RangeFraming {
    static final int WINDOW_BYTES = 32 << 10;
    static final int WINDOW_BLOCK_BYTES = 5 + WINDOW_BYTES;

    /** An upper bound on the size of the padding, and of the terminator. */
    static final int MAX_FRAMING_BYTES = 32;

    /** Values below 144, which have fixed codes of 8 bits. */
    private static final byte[] SENTINEL = {0x01, 0x7f, 0x12, 0x05, 0x1b, 0x0e, 0x17, 0x03};

    static final int SENTINEL_BYTES = SENTINEL.length;

    private final byte[] stream;
    private int bit;

    private RangeFraming(byte[] stream, int bit) {
        this.stream = stream;
        this.bit = bit;
    }

    /** Writes the stored block to {@code stream[0, WINDOW_BLOCK_BYTES)}. */
    static void writeWindow(byte[] stream, byte[] window) {
        RangeFraming writer = new RangeFraming(stream, 0);
        writer.writeBits(0, 8);
        writer.writeBits(WINDOW_BYTES, 16);
        writer.writeBits(~WINDOW_BYTES, 16);
        System.arraycopy(window, 0, stream, WINDOW_BLOCK_BYTES - WINDOW_BYTES, WINDOW_BYTES);
    }

    /**
     * Writes the padding at {@code index}, followed by the bits of {@code firstByte} that belong to a range from
     * {@code startBit}. Returns the index for the range's second byte.
     */
    static int writePadding(byte[] stream, int index, long startBit, int firstByte) {
        RangeFraming writer = new RangeFraming(stream, Byte.SIZE * index);
        int alignment = (int) (startBit % Byte.SIZE);
        if (alignment % 2 == 1) {
            writer.writeEmptyDynamicBlock();
        }
        while (writer.bit % Byte.SIZE != alignment) {
            writer.writeBits(0b010, 10); // An empty fixed block.
        }
        writer.writeBits(firstByte >>> alignment, Byte.SIZE - alignment);
        return writer.bit / Byte.SIZE;
    }

    /**
     * Writes the terminator of a range up to {@code endBit}, whose last partial byte, if any, is {@code stream[index]}.
     * Returns the size of the stream.
     */
    static int writeTerminator(byte[] stream, int index, long endBit) {
        RangeFraming writer = new RangeFraming(stream, Byte.SIZE * index + (int) (endBit % Byte.SIZE));
        writer.writeBits(0b011, 3);
        for (byte literal : SENTINEL) {
            writer.writeBits(Integer.reverse(0x30 + literal) >>> 24, 8);
        }
        writer.writeBits(0, 7); // End of block.
        return Math.ceilDiv(writer.bit, Byte.SIZE);
    }

    static boolean endsWithSentinel(byte[] output, int from, int to) {
        return to - from >= SENTINEL_BYTES
                && Arrays.equals(output, to - SENTINEL_BYTES, to, SENTINEL, 0, SENTINEL_BYTES);
    }

    /** Writes a block of 93 bits. Every empty stored or fixed block ends at an even offset from an even one. */
    private void writeEmptyDynamicBlock() {
        writeBits(0b100, 3);
        writeBits(0, 10); // 257 literal and length codes, 1 distance code.
        writeBits(15, 4); // 19 precode lengths: 1 bit for "1" (index 17) and for "a run of zeros" (index 2).
        for (int i = 0; i < 19; i++) {
            writeBits(i == 2 || i == 17 ? 1 : 0, 3);
        }
        writeBits(1 | ((138 - 11) << 1), 8); // No codes for the 138 + 118 literals.
        writeBits(1 | ((118 - 11) << 1), 8);
        writeBits(0, 3); // 1 bit for the end of block, 1 bit for the distance, and the end of block itself.
    }

    private void writeBits(int value, int count) {
        for (int i = 0; i < count; i++, bit++) {
            int shift = bit % Byte.SIZE;
            int index = bit / Byte.SIZE;
            stream[index] = (byte) ((stream[index] & ((1 << shift) - 1)) | (((value >>> i) & 1) << shift));
        }
    }
}
