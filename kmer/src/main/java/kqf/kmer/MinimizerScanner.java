package kqf.kmer;

import static kqf.kmer.MinimizerScheme.POSITION_MASK;
import static kqf.kmer.SlidingMinima.CELLS;

/**
 * Divides a block of text into <em>runs</em> of adjacent k-mers with one {@linkplain MinimizerScheme minimizer key}.
 * Reusable; not thread-safe.
 */
public final class MinimizerScanner {
    /** The maximum number of positions in a block; a multiple of 64. */
    public static final int BLOCK_POSITIONS = PackedSequence.MAX_STARTS;

    /** The position of each cell of {@link SlidingMinima}. */
    private static final int[] CELL_POSITIONS = new int[CELLS];

    static {
        for (int position = 0; position < CELLS; position++) {
            CELL_POSITIONS[SlidingMinima.computeCellIndex(position)] = position;
        }
    }

    private final MinimizerScheme scheme;
    private final PackedSequence packed;
    private final SlidingMinima minima = new SlidingMinima();
    private final long[] keys = new long[BLOCK_POSITIONS];
    private final int[] lastPositions = new int[BLOCK_POSITIONS + BitPositions.PADDING];

    /** Creates a scanner for the k-mers of {@code scheme}. */
    public MinimizerScanner(MinimizerScheme scheme) {
        this.scheme = scheme;
        packed = new PackedSequence(scheme.k());
    }

    /**
     * Scans the k-mers that start in the {@link #BLOCK_POSITIONS} characters from {@code from} and end by {@code to},
     * which is at least k further, and returns the number of runs. Positions are relative to {@code from}.
     */
    public int scanBlock(byte[] text, int from, int to) {
        int positionCount = packed.pack(text, from, to);
        int firstBase = PackedSequence.FORWARD + scheme.getMargin();
        minima.loadStrands(packed.bases, firstBase);
        computeRanks(minima.values, minima.scratch, Integer.SIZE - 2 * scheme.getTmerLength());
        minima.computeMinima(2 * scheme.window());
        computeMmerPositions(minima.values, scheme.window());
        minima.markChanges();
        int runCount = listRunEnds(positionCount);
        readMmers(firstBase, runCount);
        scheme.convertToKeys(keys, runCount);
        return runCount;
    }

    /** Returns the key of each run. */
    public long[] getKeys() {
        return keys;
    }

    /** Returns the position of a run's first k-mer. */
    public int getRunStart(int run) {
        return packed.findNextStart(run == 0 ? 0 : lastPositions[run - 1] + 1, BLOCK_POSITIONS);
    }

    /** Returns the position after that of a run's last k-mer. */
    public int getRunEnd(int run) {
        return lastPositions[run] + 1;
    }

    /** Copies the block's little-endian bit set of the positions at which a k-mer starts. */
    public void copyKmerStarts(long[] target, int wordOffset) {
        System.arraycopy(packed.starts, 0, target, wordOffset, BLOCK_POSITIONS / Long.SIZE);
    }

    /** With its position in the low bits, the first of equal ranks is the lowest. */
    private static void computeRanks(int[] forward, int[] reverse, int unusedBits) {
        int mask = -1 >>> unusedBits;
        for (int i = 0; i < CELLS; i++) {
            forward[i] = MinimizerScheme.computeRank(forward[i] >>> unusedBits, reverse[i] & mask) | CELL_POSITIONS[i];
        }
    }

    /** Replaces each minimum by the position of the m-mer that it selects. */
    private static void computeMmerPositions(int[] minima, int window) {
        for (int i = 0; i < CELLS; i++) {
            int shiftedPosition = (minima[i] & POSITION_MASK) - window;
            minima[i] = shiftedPosition + (window & (shiftedPosition - CELL_POSITIONS[i]) >> 31);
        }
    }

    private int listRunEnds(int positionCount) {
        long[] starts = packed.starts;
        int runCount = 0;
        for (int group = 0; group * Long.SIZE < positionCount; group++) {
            long nextStarts = starts[group] >>> 1 | starts[group + 1] << -1;
            long ends = starts[group] & (minima.getChangeMask(group) | ~nextStarts);
            runCount = BitPositions.appendPositions(ends, group * Long.SIZE, lastPositions, runCount);
        }
        return runCount;
    }

    private void readMmers(int firstBase, int runCount) {
        for (int run = 0; run < runCount; run++) {
            keys[run] = PackedBases.readWord(packed.bases, firstBase + minima.getValue(lastPositions[run]));
        }
    }
}
