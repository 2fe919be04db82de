package kqf.pipelines.merge;

import java.io.IOException;
import java.util.Arrays;
import kqf.core.Resources;
import kqf.core.support.PrefixRanges;
import kqf.core.support.Workers;
import kqf.pipelines.Progress;

/**
 * Counts, for each pair of samples, the rows of a matrix that contain both. A sparse row increments each of its pairs. A
 * dense row sets one bit in the column of each of its samples; pairs of columns are then intersected 64 rows per word.
 * Each thread has its own counter.
 */
public final class PairCounter {
    private static final int COLUMN_WORDS = 256;

    /** The columns that stay in cache while all others are intersected with them. */
    private static final int TILE_COLUMNS = 64;

    /** A row is dense if it has more than {@code sampleCount / DENSE_ROW_DIVISOR} samples. */
    private static final int DENSE_ROW_DIVISOR = 20;

    private final long[][] sharedCounts;
    private final long[][] columns;
    private final int[] sparseSamples;
    private int denseRowCount;

    private PairCounter(int sampleCount) {
        sharedCounts = createTriangle(sampleCount);
        columns = new long[sampleCount][COLUMN_WORDS];
        sparseSamples = new int[Math.max(1, sampleCount / DENSE_ROW_DIVISOR)];
    }

    /** Returns a lower triangular matrix of the shared rows of each pair. Its diagonal has the rows of each sample. */
    public static long[][] countPairs(SampleMatrix matrix, Resources resources, Progress progress) throws IOException {
        int sampleCount = matrix.getSampleCount();
        long counterBytes = (long) sampleCount * (sampleCount / 2 + COLUMN_WORDS + 8) * Long.BYTES;
        PrefixRanges tasks = PrefixRanges.createWindows(matrix.estimateCellCount() / Math.max(32, sampleCount / 4));
        int threadCount = (int)
                Math.min(tasks.getCount(), resources.computeWorkerCount(counterBytes + matrix.estimateReaderBytes()));
        // The first counter to finish becomes the total, which thus needs no memory of its own.
        long[][] total = new long[sampleCount][];
        Workers.runTasks(threadCount, tasks.getCount(), () -> new Workers.Task() {
            private final SampleMatrix.Rows rows = matrix.createReader();
            private final PairCounter counter = new PairCounter(sampleCount);

            @Override
            public void run(long taskIndex) {
                progress.update("comparing", taskIndex, tasks.getCount());
                rows.forEachWindow(
                        tasks.getFirstHead(taskIndex), tasks.getLastHead(taskIndex), () -> counter.addRows(rows));
            }

            @Override
            public void finish() {
                counter.addToTotal(total);
            }
        });
        return total;
    }

    private static long[][] createTriangle(int sampleCount) {
        long[][] triangle = new long[sampleCount][];
        Arrays.setAll(triangle, a -> new long[a + 1]);
        return triangle;
    }

    private void addRows(SampleMatrix.Rows rows) {
        for (int row = 0, rowCount = rows.getRowCount(); row < rowCount; row++) {
            int cellCount = rows.openRow(row);
            if (cellCount > sparseSamples.length) {
                addDenseRow(rows, cellCount);
                continue;
            }
            for (int a = 0; a < cellCount; a++) {
                sparseSamples[a] = rows.getSample(a);
                long[] pairs = sharedCounts[sparseSamples[a]];
                for (int b = 0; b <= a; b++) {
                    pairs[sparseSamples[b]]++;
                }
            }
        }
    }

    private void addToTotal(long[][] total) {
        flushColumns();
        synchronized (total) {
            for (int a = 0; a < sharedCounts.length; a++) {
                if (total[a] == null) {
                    total[a] = sharedCounts[a];
                    continue;
                }
                for (int b = 0; b <= a; b++) {
                    total[a][b] += sharedCounts[a][b];
                }
            }
        }
    }

    private void addDenseRow(SampleMatrix.Rows rows, int cellCount) {
        for (int cell = 0; cell < cellCount; cell++) {
            columns[rows.getSample(cell)][denseRowCount >>> 6] |= 1L << denseRowCount;
        }
        if (++denseRowCount == COLUMN_WORDS * Long.SIZE) {
            flushColumns();
        }
    }

    private void flushColumns() {
        int wordCount = Math.ceilDiv(denseRowCount, Long.SIZE);
        for (int tileStart = 0; wordCount > 0 && tileStart < columns.length; tileStart += TILE_COLUMNS) {
            for (int a = tileStart; a < columns.length; a++) {
                for (int b = tileStart; b < Math.min(a + 1, tileStart + TILE_COLUMNS); b++) {
                    sharedCounts[a][b] += countCommonBits(columns[a], columns[b], wordCount);
                }
            }
        }
        for (long[] column : columns) {
            Arrays.fill(column, 0);
        }
        denseRowCount = 0;
    }

    private static int countCommonBits(long[] a, long[] b, int wordCount) {
        int commonBitCount = 0;
        for (int i = 0; i < wordCount; i++) {
            commonBitCount += Long.bitCount(a[i] & b[i]);
        }
        return commonBitCount;
    }
}
