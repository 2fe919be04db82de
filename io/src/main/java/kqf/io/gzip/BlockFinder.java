package kqf.io.gzip;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Finds bit offsets at which the header of a dynamic deflate block (RFC 1951, section 3.2.7) is valid. Three tests of
 * increasing cost apply: the fixed fields, 48 offsets at a time; the completeness of the precode; and the completeness
 * of the two codes that the precode describes. Compressed data can pass all three, so a result is only probable.
 *
 * <pre>
 * final (1) | type = 2 (2) | literal count - 257 (5) | distance count - 1 (5) | precode count - 4 (4) | precode lengths
 * </pre>
 */
final class BlockFinder {
    /** The longest header, and 8 bytes for reading whole words. */
    private static final int MAX_HEADER_BYTES = 300;

    private static final int FIXED_FIELD_BITS = 17;
    private static final int STRIDE_BYTES = 6;
    private static final long BYTE_ALIGNED_OFFSETS = 0x0101_0101_0101L;
    private static final int MAX_PRECODE_BITS = 7;
    private static final int MAX_CODE_BITS = 15;
    private static final int END_OF_BLOCK = 256;
    private static final byte[] PRECODE_ORDER = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** The Kraft sum of each combination of four precode lengths, in units of 2^-7. */
    private static final short[] KRAFT_SUMS = new short[1 << 12];

    static {
        for (int i = 1; i < KRAFT_SUMS.length; i++) {
            KRAFT_SUMS[i] = (short) (KRAFT_SUMS[i >>> 3] + computeKraftTerm(i & 7, MAX_PRECODE_BITS));
        }
    }

    private BlockFinder() {}

    /** Returns the first such bit offset in {@code bytes[0, length)}, or -1. Headers near the end are not found. */
    static int findBlockStart(byte[] bytes, int length) {
        for (int index = 0; index + STRIDE_BYTES + MAX_HEADER_BYTES <= length; index += STRIDE_BYTES) {
            int bit = searchWord(bytes, index);
            if (bit >= 0) {
                return bit;
            }
        }
        return -1;
    }

    private static int searchWord(byte[] bytes, int index) {
        long word = (long) WORDS.get(bytes, index);
        // Final blocks would double the work, but one that is its member's only block is byte-aligned.
        long offsets = (~word | BYTE_ALIGNED_OFFSETS) & ~(word >>> 1) & (word >>> 2);
        // A complete code of at most 30 distances has a length of 4 or less, which takes a precode count of 12 or more.
        offsets &= word >>> 16;
        // The two other counts are at most 29, so their four high bits are not all set.
        long runsOfFour = word & (word >>> 1) & (word >>> 2) & (word >>> 3);
        offsets &= ~(runsOfFour >>> 4) & ~(runsOfFour >>> 9) & ((1L << (Byte.SIZE * STRIDE_BYTES)) - 1);
        for (; offsets != 0; offsets &= offsets - 1) {
            int shift = Long.numberOfTrailingZeros(offsets);
            int bit = Byte.SIZE * index + shift;
            int precodeBits = 3 * (4 + (int) ((word >>> (shift + 13)) & 15));
            long precodeLengths = readBits(bytes, bit + FIXED_FIELD_BITS) & ((1L << precodeBits) - 1);
            if (isCompletePrecode(precodeLengths) && hasCompleteCodes(bytes, bit, precodeBits, precodeLengths)) {
                return bit;
            }
        }
        return -1;
    }

    private static boolean isCompletePrecode(long lengths) {
        int sum = KRAFT_SUMS[(int) lengths & 0xfff]
                + KRAFT_SUMS[(int) (lengths >>> 12) & 0xfff]
                + KRAFT_SUMS[(int) (lengths >>> 24) & 0xfff]
                + KRAFT_SUMS[(int) (lengths >>> 36) & 0xfff]
                + KRAFT_SUMS[(int) (lengths >>> 48) & 0xfff];
        return sum == 1 << MAX_PRECODE_BITS;
    }

    private static boolean hasCompleteCodes(byte[] bytes, int headerBit, int precodeBits, long precodeLengths) {
        byte[] precode = createPrecodeTable(precodeLengths);
        int fields = (int) readBits(bytes, headerBit);
        int literalCount = 257 + ((fields >>> 3) & 31);
        int symbolCount = literalCount + 1 + ((fields >>> 8) & 31);
        int bit = headerBit + FIXED_FIELD_BITS + precodeBits;
        int complete = 1 << MAX_CODE_BITS;
        int literalSum = 0;
        int distanceSum = 0;
        int codeLength = -1;
        for (int symbol = 0; symbol < symbolCount; ) {
            long bits = readBits(bytes, bit);
            int entry = precode[(int) bits & (precode.length - 1)] & 0xff;
            int instruction = entry >>> 3;
            int repeatBits = instruction < 16 ? 0 : instruction == 18 ? 7 : instruction - 14;
            int repeatCount = instruction < 16 ? 1 : instruction == 18 ? 11 : 3;
            int runEnd = symbol + repeatCount + ((int) (bits >>> (entry & 7)) & ((1 << repeatBits) - 1));
            bit += (entry & 7) + repeatBits;
            codeLength = instruction < 16 ? instruction : instruction == 16 ? codeLength : 0;
            boolean lacksEndOfBlock = codeLength == 0 && symbol <= END_OF_BLOCK && END_OF_BLOCK < runEnd;
            if (codeLength < 0 || runEnd > symbolCount || lacksEndOfBlock) {
                return false;
            }
            int runLiteralCount = Math.clamp(literalCount - symbol, 0, runEnd - symbol);
            literalSum += runLiteralCount * computeKraftTerm(codeLength, MAX_CODE_BITS);
            distanceSum += (runEnd - symbol - runLiteralCount) * computeKraftTerm(codeLength, MAX_CODE_BITS);
            if (literalSum > complete) {
                return false;
            }
            symbol = runEnd;
        }
        // A block may have one distance code of one bit, or none.
        return literalSum == complete && (distanceSum == complete || distanceSum == complete / 2 || distanceSum == 0);
    }

    /** Returns {@code symbol << 3 | length} for each value of the next 7 input bits. */
    private static byte[] createPrecodeTable(long precodeLengths) {
        int[] symbolsByLength = new int[MAX_PRECODE_BITS + 1];
        for (int i = 0; i < PRECODE_ORDER.length; i++) {
            symbolsByLength[(int) (precodeLengths >>> (3 * i)) & 7] |= 1 << PRECODE_ORDER[i];
        }
        byte[] table = new byte[1 << MAX_PRECODE_BITS];
        int code = 0;
        for (int length = 1; length <= MAX_PRECODE_BITS; length++, code <<= 1) {
            for (int symbols = symbolsByLength[length]; symbols != 0; symbols &= symbols - 1, code++) {
                byte entry = (byte) ((Integer.numberOfTrailingZeros(symbols) << 3) | length);
                for (int i = Integer.reverse(code) >>> (Integer.SIZE - length); i < table.length; i += 1 << length) {
                    table[i] = entry;
                }
            }
        }
        return table;
    }

    private static int computeKraftTerm(int codeLength, int maxCodeLength) {
        return codeLength == 0 ? 0 : 1 << (maxCodeLength - codeLength);
    }

    /** Returns at least 57 bits from {@code bit} on. */
    private static long readBits(byte[] bytes, int bit) {
        return (long) WORDS.get(bytes, bit >>> 3) >>> (bit & 7);
    }
}
