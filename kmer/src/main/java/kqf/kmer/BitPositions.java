package kqf.kmer;

/** Converts bit sets to lists of positions. */
final class BitPositions {
    /** The number of elements after the list that {@link #appendPositions} may overwrite. */
    static final int PADDING = 10;

    private BitPositions() {}

    /**
     * Appends {@code origin} plus the index of each set bit to a list of {@code size} positions, and returns its new
     * size. It writes a fixed number at a time, which avoids a branch misprediction for most words.
     */
    static int appendPositions(long bits, int origin, int[] positions, int size) {
        int newSize = size + Long.bitCount(bits);
        long remainingBits = bits;
        int index = size;
        do {
            for (int i = 0; i < PADDING; i++) {
                positions[index + i] = origin + Long.numberOfTrailingZeros(remainingBits);
                remainingBits &= remainingBits - 1;
            }
            index += PADDING;
        } while (index < newSize);
        return newSize;
    }
}
