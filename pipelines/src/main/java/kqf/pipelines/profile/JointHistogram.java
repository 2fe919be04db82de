package kqf.pipelines.profile;

import kqf.core.Spectrum;

/** The number of distinct k-mers with each pair of values. Rows ascend by the first value, then the second. Immutable. */
public final class JointHistogram {
    /** The highest value; higher ones are counted as this. */
    public static final long MAX_VALUE = Integer.MAX_VALUE;

    /** Alternating keys and their numbers of k-mers. */
    private final long[] pairs;

    /** Creates the histogram from a spectrum whose counts are results of {@link #toKey}. */
    public JointHistogram(Spectrum keys) {
        pairs = keys.pairs();
    }

    /** Returns the key of two non-negative values, which are not both 0. */
    public static long toKey(long firstValue, long secondValue) {
        return (Math.min(firstValue, MAX_VALUE) << Integer.SIZE) | Math.min(secondValue, MAX_VALUE);
    }

    /** Returns the number of pairs of values that occur. */
    public int getRowCount() {
        return pairs.length / 2;
    }

    /** Returns the first value of a row. */
    public long getFirstValue(int row) {
        return pairs[2 * row] >>> Integer.SIZE;
    }

    /** Returns the second value of a row. */
    public long getSecondValue(int row) {
        return pairs[2 * row] & MAX_VALUE;
    }

    /** Returns the number of distinct k-mers in a row. */
    public long getKmerCount(int row) {
        return pairs[2 * row + 1];
    }
}
