package kqf.core.source;

import java.util.Arrays;
import java.util.List;
import kqf.core.CountOverflowException;
import kqf.core.Entries;
import kqf.core.FingerprintSource;
import kqf.core.support.Bits;
import kqf.core.support.PrefixRanges;
import kqf.core.support.RecordOrder;

/**
 * Merges any number of sources, grouping their entries by fingerprint.
 *
 * <p>Instead of passing each entry through a heap, it reads a small window of the fingerprint space from every source
 * and radix sorts it, so the cost per entry is the same for two sources or thousands. Not thread-safe.
 */
public final class KWayMerge {
    /** The minimum mean number of entries per source in a window, which amortises the seek. */
    private static final int ENTRIES_PER_SOURCE = 128;

    private static final int MIN_WINDOW_ENTRIES = 1 << 14;
    private static final int MAX_WINDOW_ENTRIES = 1 << 17;

    private final FingerprintSource.Reader[] readers;
    private final PrefixRanges windows;
    private final Entries windowEntries;
    private final int words;

    /** A cell is the rank of an entry of the window, by fingerprint and then by source. */
    private final RecordOrder cells;

    /** For each record index, the index of its source. */
    private int[] sourceIndexes = new int[0];

    // For each row: its first cell, and the record index of any of its cells.
    private int[] rowStarts = new int[1];
    private int[] rowRecordIndexes = new int[0];

    /** Negative until computed. */
    private int rowCount;

    /** Prepares to merge sources, which must have the same width. */
    public KWayMerge(List<? extends FingerprintSource> sources) {
        int bits = sources.getFirst().fingerprintBits();
        readers = new FingerprintSource.Reader[sources.size()];
        for (int i = 0; i < readers.length; i++) {
            if (sources.get(i).fingerprintBits() != bits) {
                throw new IllegalArgumentException("sources differ in fingerprint width: truncate the wider ones");
            }
            readers[i] = sources.get(i).reader();
        }
        windows = new PrefixRanges(Bits.computeSplitBits(sumWork(sources), computeWindowSize(sources)));
        windowEntries = new Entries(bits);
        words = windowEntries.words();
        cells = new RecordOrder(words, bits);
    }

    /** Returns the {@link FingerprintSource#work} of merging sources. */
    public static long sumWork(List<? extends FingerprintSource> sources) {
        long work = 0;
        for (FingerprintSource source : sources) {
            work += source.work();
        }
        return work;
    }

    /** Returns the approximate memory use of one merge of {@code sources}. */
    public static long estimateMemoryBytes(List<? extends FingerprintSource> sources) {
        long bytes = 6L
                * computeWindowSize(sources)
                * (Bits.countWords(sources.getFirst().fingerprintBits()) + 1)
                * Long.BYTES;
        for (FingerprintSource source : sources) {
            bytes += source.readerBytes();
        }
        return bytes;
    }

    private static int computeWindowSize(List<? extends FingerprintSource> sources) {
        return Math.clamp((long) ENTRIES_PER_SOURCE * sources.size(), MIN_WINDOW_ENTRIES, MAX_WINDOW_ENTRIES);
    }

    /**
     * Merges the heads from {@code first} to {@code last}, inclusive and unsigned. The action runs once for each
     * window, in ascending order, and reads its rows from this object: one row for each fingerprint, with one cell for
     * each source that holds it, in the order of the sources.
     */
    public void forEachWindow(long first, long last, Runnable action) {
        windows.forEachSubrange(first, last, (from, to) -> {
            readWindow(from, to);
            cells.sort(windowEntries.fingerprints(), windowEntries.size(), windows.bits());
            rowCount = -1;
            action.run();
        });
    }

    /** Returns the number of rows in the window. Call it before accessing any row or cell. */
    public int getRowCount() {
        if (rowCount < 0) {
            findRows();
        }
        return rowCount;
    }

    /** Returns the first cell of a row, which is also the cell after the row before it; {@code row} may be the row count. */
    public int getFirstCell(int row) {
        return rowStarts[row];
    }

    /** Returns the index of the source that a cell comes from. */
    public int getSourceIndex(int cell) {
        return sourceIndexes[cells.getRecordIndex(cell)];
    }

    /** Returns the count in a cell. */
    public long getCount(int cell) {
        return windowEntries.counts()[cells.getRecordIndex(cell)];
    }

    /** Returns one word of a row's fingerprint. */
    public long getWord(int row, int word) {
        return windowEntries.fingerprints()[cells.getRecordIndex(rowStarts[row]) * words + word];
    }

    /** Appends a row's fingerprint with a count. */
    public void copyRow(int row, long count, Entries destination) {
        destination.add(windowEntries.fingerprints(), cells.getRecordIndex(rowStarts[row]) * words, count);
    }

    /**
     * Appends every row with the sum of its counts. Unlike a loop over rows and cells, it has no branch to mispredict.
     */
    public void copySums(Entries destination) {
        destination.reserve(windowEntries.size());
        long[] counts = windowEntries.counts();
        long[] sums = destination.counts();
        long sum = 0;
        long signBits = 0;
        int first = destination.size();
        int row = -1;
        for (int cell = 0; cell < windowEntries.size(); cell++) {
            int duplicateMask = cells.getDuplicateMask(cell);
            int recordIndex = cells.getRecordIndex(cell);
            sum = (sum & duplicateMask) + counts[recordIndex];
            signBits |= sum;
            row += 1 + duplicateMask;
            sums[first + row] = sum;
            rowRecordIndexes[row] = recordIndex;
        }
        if (signBits < 0) {
            throw new CountOverflowException();
        }
        for (int word = 0; word < words; word++) {
            copyWords(word, row + 1, destination.fingerprints(), first);
        }
        destination.setSize(first + row + 1);
    }

    private void copyWords(int word, int rowCount, long[] destination, int first) {
        long[] fingerprints = windowEntries.fingerprints();
        for (int row = 0; row < rowCount; row++) {
            destination[(first + row) * words + word] = fingerprints[rowRecordIndexes[row] * words + word];
        }
    }

    private void readWindow(long first, long last) {
        windowEntries.clear();
        for (int source = 0; source < readers.length; source++) {
            int start = windowEntries.size();
            readers[source].read(first, last, windowEntries);
            if (sourceIndexes.length < windowEntries.size()) {
                sourceIndexes = Arrays.copyOf(sourceIndexes, windowEntries.counts().length);
                rowRecordIndexes = new int[sourceIndexes.length];
                rowStarts = new int[sourceIndexes.length + 1];
            }
            Arrays.fill(sourceIndexes, start, windowEntries.size(), source);
        }
    }

    private void findRows() {
        int startCount = 0;
        for (int cell = 0; cell < windowEntries.size(); cell++) {
            rowStarts[startCount] = cell;
            startCount += 1 + cells.getDuplicateMask(cell);
        }
        rowStarts[startCount] = windowEntries.size();
        rowCount = startCount;
    }
}
