package kqf.kmer;

import kqf.kmer.shape.KmerShape;
import kqf.kmer.shape.Sampling;

/**
 * Passes on the fingerprints that a {@link Sampling} selects, in their stored form, and collects them into full batches.
 * Not thread-safe.
 */
public final class KmerSampler implements KmerSink {
    private static final int COLUMNS = 32;

    private final Sampling sampling;
    private final KmerSink sink;
    private final int[] selectedIndexes = new int[BATCH + 2];
    private final long[] marks = new long[BATCH + COLUMNS];
    private final long[][] selectedKeys;
    private final long[] selectedWeights = new long[BATCH];
    private int size;

    /** Creates a sampler for k-mers of one shape. */
    public KmerSampler(KmerShape shape, Sampling sampling, KmerSink sink) {
        this.sampling = sampling;
        this.sink = sink;
        selectedKeys = new long[shape.words()][BATCH];
    }

    @Override
    public void accept(long[][] keys, long[] weights, int count) {
        if (!sampling.isSampled()) {
            sink.accept(keys, weights, count);
            return;
        }
        markSelected(keys[0], marks, count, sampling.getPrefixBits());
        int selectedCount = listSelected(count);
        if (size + selectedCount > BATCH) {
            flush();
        }
        for (int word = 0; word < keys.length; word++) {
            appendSelected(keys[word], selectedKeys[word], selectedCount);
        }
        appendSelected(weights, selectedWeights, selectedCount);
        size += selectedCount;
    }

    /**
     * Treats the batch as rows of {@link #COLUMNS} heads, and accumulates for each column a bit for each row, so that the
     * loop is vectorised. Bit b of {@code marks[i + COLUMNS]} is set if head {@code i - b * COLUMNS} is selected.
     */
    private static void markSelected(long[] heads, long[] marks, int count, int prefixBits) {
        int suffixBits = Long.SIZE - prefixBits;
        for (int i = 0; i < count; i++) {
            // Only a prefix of ones overflows.
            marks[i + COLUMNS] = marks[i] << 1 | ((heads[i] >>> suffixBits) + 1) >>> prefixBits;
        }
    }

    /** Fills {@link #selectedIndexes} from the last marks of each column, and returns their number. */
    private int listSelected(int count) {
        int selectedCount = 0;
        for (int last = count - COLUMNS; last < count; last++) {
            long rows = marks[last + COLUMNS];
            // Most columns have at most two, and writing those unconditionally avoids mispredictions.
            selectedIndexes[selectedCount] = last - COLUMNS * Long.numberOfTrailingZeros(rows);
            int next = selectedCount + 1;
            selectedCount += Long.bitCount(rows);
            do {
                rows &= rows - 1;
                selectedIndexes[next++] = last - COLUMNS * Long.numberOfTrailingZeros(rows);
            } while (next < selectedCount);
        }
        return selectedCount;
    }

    private void appendSelected(long[] column, long[] target, int selectedCount) {
        for (int i = 0; i < selectedCount; i++) {
            target[size + i] = column[selectedIndexes[i]];
        }
    }

    /** Emits the buffered fingerprints. */
    public void flush() {
        if (size > 0) {
            long[] heads = selectedKeys[0];
            for (int i = 0; i < size; i++) {
                heads[i] = sampling.toStoredHead(heads[i]);
            }
            sink.accept(selectedKeys, selectedWeights, size);
            size = 0;
        }
    }
}
