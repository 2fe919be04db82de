package kqf.core.slot;

import kqf.core.support.Bits;

/**
 * How one shard splits a fingerprint into a home slot and a remainder, and how wide its slots are.
 *
 * <p>The shard's prefix is dropped from the head, and the rest, read as a fraction of 1, is multiplied by the
 * number of home slots. The integer part is the quotient, and the top bits of the fractional part are the remainder:
 * just enough of them to keep adjacent fingerprints apart. This is monotone and invertible for any number of
 * homes, and with 2^q homes it is the textbook split into q high and r low bits.
 */
public final class ShardGeometry {
    /** The limit up to which {@link FingerprintDecoder} is exact. */
    static final long MAX_HOMES = 1L << 28;

    private static final long LOW_HALF = 0xFFFFFFFFL;

    /** The length of the prefix common to all fingerprints of the shard; less than their width and than 64. */
    public final int prefixBits;

    /** The number of home slots, from 2 to {@link #MAX_HOMES}. */
    public final long homeCount;

    /** How many low bits of count - 1 each slot holds below its remainder. */
    public final int inlineBits;

    /** The width of the remainder, from 0 to 63. */
    public final int remainderBits;

    /** The width of a slot's value, which is also that of a counter digit: from 1 to 64 when valid. */
    public final int valueBits;

    /** The bits after the head, which a slot keeps beside its value. */
    public final int tailBits;

    /** The total width of quotient and remainder. */
    final int splitBits;

    private final long inlineMask;

    public ShardGeometry(int fingerprintBits, int prefixBits, long homeCount, int inlineBits) {
        this.prefixBits = prefixBits;
        this.homeCount = homeCount;
        this.inlineBits = inlineBits;
        inlineMask = ~(-1L << inlineBits);
        splitBits = Math.min(fingerprintBits, Long.SIZE) - prefixBits;
        remainderBits = Math.max(0, splitBits - (Bits.getBitLength(homeCount) - 1));
        valueBits = remainderBits + inlineBits;
        tailBits = Math.max(0, fingerprintBits - Long.SIZE);
    }

    public boolean isValid() {
        return homeCount >= 2
                && homeCount <= MAX_HOMES
                && inlineBits >= 0
                && inlineBits < Long.SIZE
                && valueBits >= 1
                && valueBits <= Long.SIZE;
    }

    public long computeHome(long head) {
        return Math.unsignedMultiplyHigh(head << prefixBits, homeCount);
    }

    /** Applies {@link #computeHome} to {@code count} heads. It multiplies half words, which can be vectorised. */
    public void computeHomes(long[] heads, int[] destination, int count) {
        for (int i = 0; i < count; i++) {
            long fraction = heads[i] << prefixBits;
            destination[i] =
                    (int) (((fraction >>> 32) * homeCount + (((fraction & LOW_HALF) * homeCount) >>> 32)) >>> 32);
        }
    }

    long computeRemainder(long head) {
        return Bits.extractPrefix((head << prefixBits) * homeCount, remainderBits);
    }

    /** Returns the value of an entry's first slot. */
    public long encodeValue(long head, long count) {
        return computeRemainder(head) << inlineBits | ((count - 1) & inlineMask);
    }

    /** Returns the count of an entry that has no counter slots. */
    long decodeInlineCount(long value) {
        return (value & inlineMask) + 1;
    }

    /** Returns how many counter slots follow an entry with this count. */
    public int countCounterSlots(long count) {
        return Math.ceilDiv(Bits.getBitLength((count - 1) >>> inlineBits), valueBits);
    }
}
