package kqf.kmer;

import static kqf.kmer.SlidingMinima.CELLS;
import static kqf.kmer.SlidingMinima.MAX_WINDOW;

/**
 * Finds the minimizer of every k-mer in a block: the lowest rank among the m-mers in a window at its centre. Both
 * strands of a k-mer have the same minimizer, and so do most adjacent k-mers.
 *
 * <p>An m-mer ranks low if it has G or T before its middle and A or C after it, with more weight on the nearer bases; a
 * hash breaks ties. Such m-mers cannot be close together, so each remains the minimizer for longer: at k = 31 for 13.1
 * k-mers of random sequence, against 11.5 with a hash alone. Reusable; not thread-safe.
 */
final class Minimizers {
    /** The higher bits hold the score of up to 12 bases. */
    private static final int HASH_BITS = 18;

    private final int m;
    private final int window;
    private final int margin;
    private final SlidingMinima minima = new SlidingMinima();

    /** Very many bins need more distinct minimizers, and therefore {@code useLongMinimizers}. */
    Minimizers(int k, boolean useLongMinimizers) {
        m = Math.min(k, chooseLength(k) + (useLongMinimizers ? 2 : 0));
        window = computeWindowSize(k, m);
        margin = (k - m + 1 - window) / 2;
    }

    /** Returns m, which is even unless it is k. A smaller m gives longer super-k-mers, but more skewed bins. */
    private static int chooseLength(int k) {
        return Math.min(k, k < 13 ? 6 : k < 20 ? 8 : 10);
    }

    /** Returns the number of m-mers in a window, for the default m. */
    static int computeWindowSize(int k) {
        return computeWindowSize(k, chooseLength(k));
    }

    /** The window omits the same number of m-mers at both ends. */
    private static int computeWindowSize(int k, int m) {
        int mmerCount = k - m + 1;
        return mmerCount <= MAX_WINDOW ? mmerCount : MAX_WINDOW - (mmerCount - MAX_WINDOW) % 2;
    }

    /** Finds the minimizers of {@link SlidingMinima#POSITIONS} k-mers of {@code packed}, starting at {@code position}. */
    void findMinimizers(long[] packed, int position) {
        minima.loadStrands(packed, position + margin);
        computeRanks(minima.values, minima.scratch, m);
        minima.computeMinima(window);
        minima.markChanges();
    }

    /** Returns the minimizer of the k-mer at a position, as a rank. */
    int getMinimizer(int position) {
        return minima.getValue(position);
    }

    /** Returns, for the 64 k-mers of a group, a bit for each whose minimizer differs from the next one's. */
    long getChangeMask(int group) {
        return minima.getChangeMask(group);
    }

    private static void computeRanks(int[] forward, int[] reverse, int m) {
        int unusedBits = Integer.SIZE - 2 * m;
        int mask = -1 >>> unusedBits;
        // The high bit of a base is set for G and T, and the second half of one strand is the other's first.
        int secondHalf = 0xAAAAAAAA & ~(-1 << m);
        for (int i = 0; i < CELLS; i++) {
            int forwardMmer = forward[i] >>> unusedBits;
            int reverseMmer = reverse[i] & mask;
            int score = (forwardMmer & secondHalf) + (reverseMmer & secondHalf);
            forward[i] = score << HASH_BITS | (Math.min(forwardMmer, reverseMmer) * 0x9E3779B1) >>> -HASH_BITS;
        }
    }
}
