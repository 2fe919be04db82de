package kqf.pipelines.merge;

import java.util.Arrays;
import kqf.core.Entries;
import kqf.core.support.Bits;
import org.jspecify.annotations.Nullable;

/**
 * The nonzero cells of a matrix, in row-major order. A cell's fingerprint is its k-mer's plus one word whose upper half
 * is the column index, so code that sorts or reads k-mers also handles cells.
 */
public final class CellSource extends MatrixSource {
    private final SampleBounds sampleBounds;
    private final int @Nullable [] groupIndexes;

    /**
     * Creates the cells of the rows within {@code sampleBounds}.
     *
     * @param groupIndexes null for one column per sample; otherwise each sample's group, and a cell is the number of
     *     samples of one group that contain the k-mer
     */
    public CellSource(SampleMatrix matrix, SampleBounds sampleBounds, int @Nullable [] groupIndexes) {
        super(matrix);
        this.sampleBounds = sampleBounds;
        this.groupIndexes = groupIndexes;
    }

    /** Returns the column index in a cell's last word. */
    public static int getColumnIndex(long lastWord) {
        return (int) (lastWord >>> Integer.SIZE);
    }

    @Override
    public int fingerprintBits() {
        return Bits.countWords(super.fingerprintBits()) * Long.SIZE + Integer.SIZE;
    }

    @Override
    protected RowMapper createRowMapper() {
        int[] groupSizes = new int
                [groupIndexes == null ? 0 : Arrays.stream(groupIndexes).max().orElseThrow() + 1];
        return (rows, destination) -> {
            for (int row = 0, rowCount = rows.getRowCount(); row < rowCount; row++) {
                int cellCount = rows.loadRow(row);
                if (sampleBounds.contains(cellCount)) {
                    int columnCount =
                            groupIndexes == null ? cellCount : countGroups(rows, cellCount, groupIndexes, groupSizes);
                    appendCells(rows, row, columnCount, destination);
                }
            }
        };
    }

    /** Replaces the loaded cells by one for each of their groups, and returns their number. {@code groupSizes} is all 0. */
    private static int countGroups(SampleMatrix.Rows rows, int cellCount, int[] groupIndexes, int[] groupSizes) {
        for (int cell = 0; cell < cellCount; cell++) {
            groupSizes[groupIndexes[rows.getSamples()[cell]]]++;
        }
        int groupCount = 0;
        for (int group = 0; group < groupSizes.length; group++) {
            if (groupSizes[group] > 0) {
                rows.getSamples()[groupCount] = group;
                rows.getCounts()[groupCount++] = groupSizes[group];
                groupSizes[group] = 0;
            }
        }
        return groupCount;
    }

    private static void appendCells(SampleMatrix.Rows rows, int row, int cellCount, Entries destination) {
        destination.reserve(cellCount);
        long[] keys = destination.fingerprints();
        long[] counts = destination.counts();
        int stride = destination.words();
        int first = destination.size();
        long head = rows.getWord(row, 0);
        for (int cell = 0, offset = first * stride; cell < cellCount; cell++, offset += stride) {
            keys[offset] = head;
            for (int word = 1; word < stride - 1; word++) {
                keys[offset + word] = rows.getWord(row, word);
            }
            keys[offset + stride - 1] = (long) rows.getSamples()[cell] << Integer.SIZE;
            counts[first + cell] = rows.getCounts()[cell];
        }
        destination.setSize(first + cellCount);
    }
}
