package kqf.core.support;

/** Bit operations on fingerprints and their ranges. */
public final class Bits {
    /** The maximum width of a fingerprint. */
    public static final int MAX_FINGERPRINT_BITS = 1024;

    private Bits() {}

    /** Returns {@code fingerprintBits}, or throws if no file can store that width. */
    public static int requireFingerprintBits(int fingerprintBits) {
        if (fingerprintBits < 1 || fingerprintBits > MAX_FINGERPRINT_BITS) {
            throw new IllegalArgumentException(
                    "fingerprintBits must be from 1 to " + MAX_FINGERPRINT_BITS + ", not " + fingerprintBits);
        }
        return fingerprintBits;
    }

    /** Returns the number of longs that hold {@code bits} bits. */
    public static int countWords(int bits) {
        return (bits + 63) >>> 6;
    }

    /** Returns a mask of the top {@code bits} bits, for 1 to 64 bits. */
    public static long createHighMask(int bits) {
        return -1L << -bits;
    }

    /** Returns the top {@code bits} bits of a word as a number, for 0 to 63 bits. */
    public static long extractPrefix(long word, int bits) {
        return word >>> 1 >>> (63 - bits);
    }

    /** Returns the smallest word that starts with a prefix of 0 to 63 bits. */
    public static long getFirstWithPrefix(long prefix, int bits) {
        return prefix << 1 << (63 - bits);
    }

    /** Returns the largest word, unsigned, that starts with a prefix of 0 to 63 bits. */
    public static long getLastWithPrefix(long prefix, int bits) {
        return getFirstWithPrefix(prefix, bits) | -1L >>> bits;
    }

    /** Returns the number of bits needed to write an unsigned value: 0 for 0. */
    public static int getBitLength(long value) {
        return Long.SIZE - Long.numberOfLeadingZeros(value);
    }

    /**
     * Returns the minimum prefix length that splits {@code size} uniform items into ranges of at most {@code
     * maxRangeSize}.
     */
    public static int computeSplitBits(long size, long maxRangeSize) {
        return getBitLength(Math.max(0, size - 1) / maxRangeSize);
    }

    /** Returns whether {@code a < b} as unsigned numbers. */
    public static boolean isUnsignedLess(long a, long b) {
        return a + Long.MIN_VALUE < b + Long.MIN_VALUE;
    }
}
