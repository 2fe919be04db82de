package kqf.pipelines.index;

/**
 * Decodes the rows of one index. A row has a cell for each sample that contains its k-mer, in ascending order of sample.
 * Equal row IDs have equal cells, and frequent rows have a single ID. Not thread-safe.
 */
public interface RowDecoder {
    /**
     * Decodes a row, and returns its number of cells.
     *
     * @param rowId a value from the index's source or lookup; 0, the value of an absent k-mer, has no cells
     * @throws kqf.core.FilterFileException if the row is corrupt
     */
    int decodeRow(long rowId);

    /** Returns the sample index of each cell of the last row. The next {@link #decodeRow} overwrites it. */
    int[] getSamples();

    /** Returns the count of each cell of the last row, or 1 in an index without counts. Callers must not modify it. */
    long[] getCounts();
}
