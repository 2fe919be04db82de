package kqf.core.support;

/**
 * Reads and writes unsigned fields of 1 to 64 bits, packed from the low bits of consecutive words up. A field at
 * {@code bitOffset} starts in the <em>low word</em>, at index {@code bitOffset >>> 6}, and may end in the <em>high
 * word</em> after it. The caller loads and stores the words, so any storage works. All methods are branch-free.
 */
public final class BitFields {
    private BitFields() {}

    /** Returns a mask of the low {@code width} bits, for 1 to 64 bits. */
    public static long createMask(int width) {
        return -1L >>> -width;
    }

    /** Returns the field of {@code width} bits at {@code bitOffset}. */
    public static long extractField(long lowWord, long highWord, long bitOffset, int width) {
        return (lowWord >>> bitOffset | highWord << 1 << ~bitOffset) & createMask(width);
    }

    /** Returns the bits of {@code field} that belong in the low word, in position. */
    public static long shiftToLowWord(long field, long bitOffset) {
        return field << bitOffset;
    }

    /** Returns the bits of {@code field} that belong in the high word, in position: 0 if it fits in the low word. */
    public static long shiftToHighWord(long field, long bitOffset) {
        return field >>> 1 >>> ~bitOffset;
    }

    /**
     * Returns the partial word to which a sequential writer appends after {@code field}: {@code lowWord} if it has free
     * bits, or else the start of the high word.
     *
     * @param lowWord the low word, including its part of {@code field}
     */
    public static long carryPartialWord(long lowWord, long field, long bitOffset, int width) {
        long notFullMask = ((bitOffset & 63) + width - Long.SIZE) >> 63;
        return (lowWord & notFullMask) | shiftToHighWord(field, bitOffset);
    }

    /** Writes a field of up to 64 bits over zeros. {@code words} must extend one word past that of {@code bitOffset}. */
    public static void writeField(long[] words, long bitOffset, long field) {
        int word = (int) (bitOffset >>> 6);
        words[word] |= shiftToLowWord(field, bitOffset);
        words[word + 1] |= shiftToHighWord(field, bitOffset);
    }
}
