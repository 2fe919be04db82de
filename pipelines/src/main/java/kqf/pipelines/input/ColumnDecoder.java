package kqf.pipelines.input;

import java.util.Arrays;
import java.util.List;
import kqf.pipelines.index.RowDecoder;
import kqf.pipelines.input.SelectedSamples.Column;

/** Maps the samples of a filter to columns, and applies their bounds. */
final class ColumnDecoder implements RowDecoder {
    private final RowDecoder decoder;

    // For each sample of the filter. One that is not selected has bounds that no count meets.
    private final int[] columnIndexes;
    private final long[] minCounts;
    private final long[] maxCounts;

    private final int[] samples;
    private final long[] counts;

    ColumnDecoder(RowDecoder decoder, int sampleCount, int firstColumn, List<Column> columns) {
        this.decoder = decoder;
        columnIndexes = new int[sampleCount];
        minCounts = new long[sampleCount];
        maxCounts = new long[sampleCount];
        Arrays.fill(minCounts, 1);
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            columnIndexes[column.sampleIndex()] = firstColumn + i;
            minCounts[column.sampleIndex()] = column.bounds().min();
            maxCounts[column.sampleIndex()] = column.bounds().max();
        }
        // A dropped cell is written too, and then overwritten.
        samples = new int[columns.size() + 1];
        counts = new long[columns.size() + 1];
    }

    @Override
    public int decodeRow(long rowId) {
        int storedCount = decoder.decodeRow(rowId);
        int[] storedSamples = decoder.getSamples();
        long[] storedCounts = decoder.getCounts();
        int cellCount = 0;
        for (int cell = 0; cell < storedCount; cell++) {
            int sample = storedSamples[cell];
            long count = storedCounts[cell];
            samples[cellCount] = columnIndexes[sample];
            counts[cellCount] = count;
            cellCount += (int) (~(count - minCounts[sample] | maxCounts[sample] - count) >>> 63);
        }
        return cellCount;
    }

    @Override
    public int[] getSamples() {
        return samples;
    }

    @Override
    public long[] getCounts() {
        return counts;
    }
}
