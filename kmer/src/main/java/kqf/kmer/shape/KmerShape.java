package kqf.kmer.shape;

/**
 * The length and strandedness of k-mers.
 *
 * @param k the number of bases, from 1 to {@link #MAX_K}
 * @param canonical whether a k-mer and its reverse complement are both represented by the smaller of the two
 */
public record KmerShape(int k, boolean canonical) {
    /** The maximum k. */
    public static final int MAX_K = 256;

    /** The number of 2-bit bases in a {@code long}. */
    public static final int BASES_PER_WORD = 32;

    /** Checks the bounds. */
    public KmerShape {
        if (k < 1 || k > MAX_K) {
            throw new IllegalArgumentException("k must be from 1 to " + MAX_K + ", not " + k);
        }
    }

    /** Returns the number of bits in a k-mer, and in its fingerprint. */
    public int bits() {
        return 2 * k;
    }

    /** Returns the number of longs in a k-mer, and in its fingerprint. */
    public int words() {
        return Math.ceilDiv(k, BASES_PER_WORD);
    }
}
