package kqf.kmer;

import java.util.Optional;

/**
 * Defines the <em>minimizer key</em> of a k-mer, which a prefilter stores for all the adjacent k-mers that share it. It
 * is part of the file format.
 *
 * <p>The <em>core</em> of a k-mer is its central 32 bases (31 if k is odd), or all of it if k is smaller. With w =
 * {@code window}, the core has w m-mers and 2w shorter t-mers. If the first t-mer of the lowest {@linkplain #computeRank
 * rank} is at offset x, the key is the canonical m-mer at offset x mod w.
 *
 * <p>This is the mod-minimizer of Groot Koerkamp and Pibiri. It selects 3 / (2w + 1) of the m-mers, where the lowest hash
 * of an m-mer would select 2 / (w + 1), and its ranks fit in an int while its keys are long enough to be rare in a
 * genome. The two strands of a k-mer have the same key unless several t-mers have the lowest rank, so a prefilter stores
 * the key of each.
 *
 * @param k the length of a k-mer
 * @param window the number of m-mers in the core, for which t must be from 6 to 16
 */
public record MinimizerScheme(int k, int window) {
    /** The low bits of a rank, which are zero so that they can hold the t-mer's position. */
    static final int POSITION_MASK = 0xFFFF;

    /** A t-mer fits in an int. */
    static final int MAX_TMER_LENGTH = Integer.SIZE / 2;

    /** Shorter t-mers would often tie. */
    private static final int MIN_TMER_LENGTH = 6;

    /** With a smaller window, a prefilter would save too few lookups. */
    private static final int MIN_WINDOW = 7;

    private static final int MULTIPLIER = 0x9E3779B1;

    /** With this many possible m-mers for each k-mer of a set, a random m-mer is in it with a probability of 0.5%. */
    private static final int MMERS_PER_KMER = 400;

    /** Checks the bounds. */
    public MinimizerScheme {
        if (window < getMinWindow(k) || window > getMaxWindow(k)) {
            throw new IllegalArgumentException("window must be from " + getMinWindow(k) + " to " + getMaxWindow(k)
                    + " at k = " + k + ", not " + window);
        }
    }

    /** Returns the scheme with the largest window whose m-mers are rare in a set of {@code kmerCount}, if any. */
    public static Optional<MinimizerScheme> choose(int k, long kmerCount) {
        for (int window = getMaxWindow(k); window >= getMinWindow(k); window--) {
            MinimizerScheme scheme = new MinimizerScheme(k, window);
            if (Math.scalb(1.0, 2 * scheme.getMmerLength()) >= (double) MMERS_PER_KMER * kmerCount) {
                return Optional.of(scheme);
            }
        }
        return Optional.empty();
    }

    private static int getMinWindow(int k) {
        return Math.max(MIN_WINDOW, Math.ceilDiv(getCoreLength(k) + 1 - MAX_TMER_LENGTH, 2));
    }

    private static int getMaxWindow(int k) {
        return Math.floorDiv(getCoreLength(k) + 1 - MIN_TMER_LENGTH, 2);
    }

    private static int getCoreLength(int k) {
        return Math.min(k, PackedBases.PER_WORD - k % 2);
    }

    /** Returns the expected number of distinct keys among {@code kmerCount} k-mers of long sequences. */
    public long estimateKeyCount(long kmerCount) {
        return 3 * kmerCount / (2 * window + 1);
    }

    int getMmerLength() {
        return getCoreLength(k) + 1 - window;
    }

    int getTmerLength() {
        return getMmerLength() - window;
    }

    /** Returns the number of bases on either side of the core. */
    int getMargin() {
        return (k - getCoreLength(k)) / 2;
    }

    /** Returns the rank of a t-mer, given its two strands as numbers. Ranks are compared as signed. */
    static int computeRank(int forward, int reverse) {
        return Math.min(forward, reverse) * MULTIPLIER & ~POSITION_MASK;
    }

    /** Replaces each of {@code count} words, which start with an m-mer, by its key. */
    void convertToKeys(long[] words, int count) {
        int unusedBits = Long.SIZE - 2 * getMmerLength();
        long mask = -1L >>> unusedBits;
        for (int i = 0; i < count; i++) {
            words[i] = Math.min(words[i] >>> unusedBits, PackedBases.reverseComplement(words[i]) & mask);
        }
    }
}
