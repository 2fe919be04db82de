package kqf.core.slot;

import kqf.core.support.Bits;

/**
 * Reconstructs a head from its home and remainder. That is a 128-bit division by the number of homes, computed in three
 * passes of 64-bit multiplications, each small enough for the compiler to vectorise.
 */
final class FingerprintDecoder {
    private static final long LOW_HALF = 0xFFFFFFFFL;

    /** The scale of {@link #coarseReciprocal}, which divides numbers below 8 times the homes exactly. */
    private static final int COARSE_RECIPROCAL_BITS = 60;

    private final long homes;
    private final int inlineBits;
    private final int remainderShift;
    private final int prefixBits;
    private final long prefix;
    private final long unusedBitsMask;
    private final long coarseReciprocal;

    // The two words of (2^128 - 1) / homes, the low one to 32 bits.
    private final long reciprocal;
    private final long reciprocalFraction;

    /** Creates a decoder for the shard that contains {@code anyHead}. */
    FingerprintDecoder(ShardGeometry geometry, long anyHead) {
        homes = geometry.homeCount;
        inlineBits = geometry.inlineBits;
        remainderShift = 63 - geometry.remainderBits;
        prefixBits = geometry.prefixBits;
        prefix = anyHead & ~(-1L >>> prefixBits);
        unusedBitsMask = ~Bits.createHighMask(geometry.splitBits);
        coarseReciprocal = (1L << COARSE_RECIPROCAL_BITS) / homes + 1;
        reciprocal = Long.divideUnsigned(-1L, homes);
        reciprocalFraction = ((Long.remainderUnsigned(-1L, homes) << 32) + LOW_HALF) / homes;
    }

    /** Returns the head of the entry with a home, and a value in its own slot. */
    long decodeHead(long home, long value) {
        return correctEstimate(computeHomeTerm(home) + computeRemainderTerm(value), value);
    }

    /** Replaces the first {@code count} homes with the results of {@link #decodeHead}. */
    void decodeHeads(long[] homes, long[] values, int count) {
        for (int i = 0; i < count; i++) {
            homes[i] = computeHomeTerm(homes[i]);
        }
        for (int i = 0; i < count; i++) {
            homes[i] += computeRemainderTerm(values[i]);
        }
        for (int i = 0; i < count; i++) {
            homes[i] = correctEstimate(homes[i], values[i]);
        }
    }

    private long extractFraction(long value) {
        return value >>> inlineBits << 1 << remainderShift;
    }

    private long computeHomeTerm(long home) {
        return home * reciprocal + ((home * reciprocalFraction) >>> 32);
    }

    private long computeRemainderTerm(long value) {
        long high = extractFraction(value) >>> 32;
        long low = extractFraction(value) & LOW_HALF;
        return high * (reciprocal >>> 32)
                + ((high * (reciprocal & LOW_HALF)) >>> 32)
                + ((low * (reciprocal >>> 32)) >>> 32);
    }

    /** The sum of the two terms underestimates the quotient by less than 7. */
    private long correctEstimate(long estimate, long value) {
        long residual = extractFraction(value) - estimate * homes;
        long ceiling = estimate + (((residual + homes - 1) * coarseReciprocal) >>> COARSE_RECIPROCAL_BITS);
        return prefix | ((ceiling + unusedBitsMask) & ~unusedBitsMask) >>> prefixBits;
    }
}
