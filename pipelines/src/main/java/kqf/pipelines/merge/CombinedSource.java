package kqf.pipelines.merge;

import java.util.BitSet;
import kqf.core.Entries;
import kqf.pipelines.MergeRule;

/** Combines each row of a matrix to one count, and drops the rows that subtracted samples contain. */
public final class CombinedSource extends MatrixSource {
    private final SampleBounds sampleBounds;
    private final MergeRule rule;
    private final int subtractMinSamples;
    private final boolean hasSubtraction;

    /** Whether the subtracted columns follow all others, as they do unless they are selected by name. */
    private final boolean areSubtractedLast;

    private final boolean[] isSubtracted;

    /**
     * Creates the merge of the columns of {@code matrix} that are not in {@code subtractedColumns}.
     *
     * @param subtractMinSamples the number of subtracted samples that must contain a k-mer for it to be dropped
     */
    public CombinedSource(
            SampleMatrix matrix,
            SampleBounds sampleBounds,
            MergeRule rule,
            BitSet subtractedColumns,
            int subtractMinSamples) {
        super(matrix);
        this.sampleBounds = sampleBounds;
        this.rule = rule;
        this.subtractMinSamples = subtractMinSamples;
        hasSubtraction = !subtractedColumns.isEmpty();
        areSubtractedLast =
                subtractedColumns.cardinality() == matrix.getSampleCount() - subtractedColumns.nextSetBit(0);
        isSubtracted = new boolean[matrix.getSampleCount()];
        subtractedColumns.stream().forEach(column -> isSubtracted[column] = true);
    }

    /** Returns the union of the columns of {@code matrix}, with their counts summed. */
    public static CombinedSource sumColumns(SampleMatrix matrix) {
        return new CombinedSource(matrix, new SampleBounds(1, Integer.MAX_VALUE), MergeRule.SUM, new BitSet(), 1);
    }

    @Override
    protected RowMapper createRowMapper() {
        boolean isPlainSum = rule == MergeRule.SUM
                && !hasSubtraction
                && !matrix.hasIndex()
                && sampleBounds.min() == 1
                && sampleBounds.max() >= isSubtracted.length;
        return isPlainSum ? SampleMatrix.Rows::copySums : this::combineRows;
    }

    private void combineRows(SampleMatrix.Rows rows, Entries destination) {
        for (int row = 0, rowCount = rows.getRowCount(); row < rowCount; row++) {
            int cellCount = rows.openRow(row);
            int inputCount = hasSubtraction ? moveInputCellsFirst(rows, row, cellCount) : cellCount;
            if (sampleBounds.contains(inputCount) && cellCount - inputCount < subtractMinSamples) {
                rows.copyRow(row, combineCells(rows, inputCount), destination);
            }
        }
    }

    private long combineCells(SampleMatrix.Rows rows, int cellCount) {
        long count = rule == MergeRule.SAMPLES ? 1 : rows.getCount(0);
        for (int cell = 1; cell < cellCount; cell++) {
            count = addCell(count, rows, cell);
        }
        return count;
    }

    /** Makes the cells that are not subtracted the first of the open row, and returns their number. */
    private int moveInputCellsFirst(SampleMatrix.Rows rows, int row, int cellCount) {
        if (!areSubtractedLast) {
            return rows.removeCells(row, cellCount, isSubtracted);
        }
        int inputCount = cellCount;
        while (inputCount > 0 && isSubtracted[rows.getSample(inputCount - 1)]) {
            inputCount--;
        }
        return inputCount;
    }

    private long addCell(long count, SampleMatrix.Rows rows, int cell) {
        return switch (rule) {
            case SUM -> Entries.addCounts(count, rows.getCount(cell));
            case MIN -> Math.min(count, rows.getCount(cell));
            case MAX -> Math.max(count, rows.getCount(cell));
            case FIRST -> count;
            case SAMPLES -> count + 1;
        };
    }
}
