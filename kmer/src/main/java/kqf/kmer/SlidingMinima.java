package kqf.kmer;

import java.util.Arrays;

/**
 * Finds the lowest rank in each window of a block of positions, and where it changes. The caller loads the bases,
 * replaces the {@link #values} by ranks, computes the minima, and marks the changes.
 *
 * <p>Positions are stored transposed, position p in row p % 16 and column p / 16. Then each step, including the
 * extraction of m-mers from packed words and of changes into bit masks, is one long loop of the same operation on ints,
 * which the JIT compiler vectorises. Reusable; not thread-safe.
 */
final class SlidingMinima {
    private static final int ROWS = 16;
    private static final int COLUMNS = 256;

    /** The number of positions that have a value. */
    static final int CELLS = ROWS * COLUMNS;

    /** The number of windows in a block. The last columns only complete them. */
    static final int POSITIONS = ROWS * (COLUMNS - 4);

    static final int MAX_WINDOW = 32;

    /** The number of values that a pass with constant offsets compares. */
    private static final int SPAN = 4;

    final int[] values = new int[CELLS + 3 * SPAN * COLUMNS];
    final int[] scratch = new int[CELLS + COLUMNS];

    /** Returns the index of a position in {@link #values}. */
    static int computeCellIndex(int position) {
        return (position & (ROWS - 1)) * COLUMNS + (position >>> 4);
    }

    /** Sets each value to 16 bases from {@code position} on, and each cell of {@link #scratch} to their reverse complement. */
    void loadStrands(long[] packed, int position) {
        for (int column = 0; column < COLUMNS; column += 2) {
            long forward = PackedBases.readWord(packed, position + ROWS * column);
            long reverse = PackedBases.reverseComplement(forward);
            values[column] = (int) (forward >>> 32);
            values[column + 1] = (int) forward;
            scratch[column] = (int) reverse;
            scratch[column + 1] = (int) (reverse >>> 32);
        }
        slideForward(values);
        slideReverse(scratch);
    }

    /** Replaces each value by the minimum of the {@code window} values that start with it. */
    void computeMinima(int window) {
        int span = 1;
        if (window >= SPAN * SPAN) {
            computeMinOfFour(values);
            computeMinOfSixteen(values);
            span = SPAN * SPAN;
        }
        while (span < window) {
            int step = Math.min(span, window - span);
            copyShifted(step);
            computePairwiseMin(values, scratch);
            span += step;
        }
    }

    /** Prepares {@link #getChangeMask}. */
    void markChanges() {
        markChanges(values, scratch);
    }

    int getValue(int position) {
        return values[computeCellIndex(position)];
    }

    /** Returns, for the 64 positions of a group, a bit for each whose value differs from the next one's. */
    long getChangeMask(int group) {
        int index = CELLS + 4 * group;
        return scratch[index]
                | (long) scratch[index + 1] << 16
                | (long) scratch[index + 2] << 32
                | (long) scratch[index + 3] << 48;
    }

    /** Shifts each row by one base relative to the previous row, reading the new base from the next column. */
    private static void slideForward(int[] bases) {
        for (int i = 0; i < CELLS - COLUMNS; i++) {
            bases[i + COLUMNS] = bases[i] << 2 | bases[i + 1] >>> 30;
        }
    }

    private static void slideReverse(int[] bases) {
        for (int i = 0; i < CELLS - COLUMNS; i++) {
            bases[i + COLUMNS] = bases[i] >>> 2 | bases[i + 1] << 30;
        }
    }

    /** Constant offsets need no shifted copy, only the first rows appended with a shift of one column. */
    private static void computeMinOfFour(int[] values) {
        System.arraycopy(values, 1, values, CELLS, 3 * COLUMNS);
        for (int i = 0; i < CELLS; i++) {
            values[i] = computeStridedMin(values, i, COLUMNS);
        }
    }

    private static void computeMinOfSixteen(int[] values) {
        System.arraycopy(values, 1, values, CELLS, 3 * SPAN * COLUMNS);
        for (int i = 0; i < CELLS; i++) {
            values[i] = computeStridedMin(values, i, SPAN * COLUMNS);
        }
    }

    private static int computeStridedMin(int[] values, int i, int step) {
        return Math.min(Math.min(values[i], values[i + step]), Math.min(values[i + 2 * step], values[i + 3 * step]));
    }

    /** Sets each position p of {@link #scratch} to the value at p + {@code step}, for a step of 1 to 16. */
    private void copyShifted(int step) {
        System.arraycopy(values, step * COLUMNS, scratch, 0, CELLS - step * COLUMNS);
        System.arraycopy(values, 1, scratch, CELLS - step * COLUMNS, step * COLUMNS);
    }

    private static void computePairwiseMin(int[] values, int[] others) {
        for (int i = 0; i < CELLS; i++) {
            values[i] = Math.min(values[i], others[i]);
        }
    }

    /** Writes to the row after the last one bit for each row: whether the next position has a different value. */
    private static void markChanges(int[] values, int[] marks) {
        System.arraycopy(values, 1, values, CELLS, COLUMNS);
        Arrays.fill(marks, 0, COLUMNS, 0);
        for (int i = 0; i < CELLS; i++) {
            int difference = values[i] ^ values[i + COLUMNS];
            marks[i + COLUMNS] = marks[i] >>> 1 | (difference | -difference) >>> 31 << (ROWS - 1);
        }
    }
}
