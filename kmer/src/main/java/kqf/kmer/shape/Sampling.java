package kqf.kmer.shape;

import java.io.Serializable;

/**
 * The selection of one in {@code scaled} k-mers by hash (FracMinHash): an unbiased sample that is the same in every
 * file, and a subset of the sample at any smaller {@code scaled}.
 *
 * <p>A k-mer is selected if the top log2({@code scaled}) bits of its hash are all ones. They are not zeros because
 * poly-A hashes to 0: the most frequent k-mer of many genomes would be in every sample, and inflate its estimates.
 * Filters store the head (the first word) with those bits shifted out, so that stored fingerprints are uniform again;
 * further words are unchanged.
 *
 * @param scaled a power of two from 1 to {@link #MAX_SCALED}
 */
public record Sampling(int scaled) implements Serializable {
    /** The maximum {@code scaled}. */
    public static final int MAX_SCALED = 1 << 20;

    /** Selects every k-mer. */
    public static final Sampling ALL = new Sampling(1);

    /** Checks the bounds. */
    public Sampling {
        if (!isValid(scaled)) {
            throw new IllegalArgumentException(
                    "scaled must be a power of two from 1 to " + MAX_SCALED + ", not " + scaled);
        }
    }

    /** Returns whether {@code scaled} is a power of two from 1 to {@link #MAX_SCALED}. */
    public static boolean isValid(long scaled) {
        return Long.bitCount(scaled) == 1 && scaled > 0 && scaled <= MAX_SCALED;
    }

    /** Returns whether any k-mer is left out. */
    public boolean isSampled() {
        return scaled > 1;
    }

    /** Returns the sampling at which filters of this and {@code other} combine: that of the larger {@code scaled}. */
    public Sampling max(Sampling other) {
        return other.scaled > scaled ? other : this;
    }

    /** Returns log2({@code scaled}): the number of hash bits that the selection tests. */
    public int getPrefixBits() {
        return Integer.numberOfTrailingZeros(scaled);
    }

    /** Returns the number of hash bits in a stored head, which bounds the width of an approximate filter. */
    public int getHeadBits() {
        return Long.SIZE - getPrefixBits();
    }

    /** Returns the bits that are set in the head of every selected k-mer's hash; 0 for {@link #ALL}. */
    public long getPrefixMask() {
        return ~(-1L >>> getPrefixBits());
    }

    /** Returns whether the k-mer whose hash starts with the word {@code head} is selected. */
    public boolean isSelected(long head) {
        return (~head & getPrefixMask()) == 0;
    }

    /** Returns the stored form of a selected k-mer's head. */
    public long toStoredHead(long head) {
        return head << getPrefixBits();
    }

    /** The inverse of {@link #toStoredHead}. */
    public long toHashHead(long storedHead) {
        return storedHead >>> getPrefixBits() | getPrefixMask();
    }

    /** Applies {@link #toHashHead} in place to {@code count} fingerprints, which start every {@code stride} longs. */
    public void restoreHashes(long[] fingerprints, int count, int stride) {
        for (int offset = 0; isSampled() && offset < count * stride; offset += stride) {
            fingerprints[offset] = toHashHead(fingerprints[offset]);
        }
    }

    /**
     * Returns the width of an exact filter's stored fingerprints, which is below 1 if k is too small for {@code scaled}.
     * Beyond 32 bases it stays 2k: the low bits of the head are then zero.
     */
    public int getStoredBits(KmerShape shape) {
        return shape.words() == 1 ? shape.bits() - getPrefixBits() : shape.bits();
    }
}
