package kqf.pipelines.index;

import java.util.function.IntFunction;

/**
 * Gives consecutive equal inline rows the ID of the first. Adjacent k-mers of a sequence mostly have equal rows, but each
 * has its own copy of an inline one. A caller can then decode a run once. Works in passes, as {@link IndexLookup} does.
 * Not thread-safe.
 */
final class InlineRowUnifier {
    private static final int GROUP_SIZE = 128;

    private final ShardMapping mapping;
    private final IndexGeometry geometry;
    private final IntFunction<IndexShard> shardReader;

    // For each inline row of the group.
    private final int[] batchIndexes = new int[GROUP_SIZE];
    private final IndexShard[] shards = new IndexShard[GROUP_SIZE];
    private final long[] rowBits = new long[GROUP_SIZE];
    private int size;

    // Two for each row: first for its start and end offsets, and then for its first two words.
    private final long[] positions = new long[2 * GROUP_SIZE];
    private final long[] fields = new long[2 * GROUP_SIZE];

    InlineRowUnifier(ShardMapping mapping, IndexGeometry geometry, IntFunction<IndexShard> shardReader) {
        this.mapping = mapping;
        this.geometry = geometry;
        this.shardReader = shardReader;
    }

    void unifyRowIds(long[] rowIds, int count) {
        for (int next = 0; next < count; ) {
            next = collectInlineRows(rowIds, next, count);
            locateOffsets(rowIds);
            mapping.gatherFields(positions, 2 * size, fields);
            locateRows();
            mapping.gatherFields(positions, 2 * size, fields);
            replaceRepeatedRows(rowIds);
        }
    }

    /** Fills the group from the batch index {@code from} on, and returns the index after it. */
    private int collectInlineRows(long[] rowIds, int from, int count) {
        int rowCount = 0;
        int next = from;
        for (; next < count && rowCount < GROUP_SIZE; next++) {
            batchIndexes[rowCount] = next;
            rowCount += (int) ((geometry.dictionarySize() - rowIds[next]) >>> 63);
        }
        size = rowCount;
        return next;
    }

    private void locateOffsets(long[] rowIds) {
        for (int row = 0; row < size; row++) {
            long rowId = rowIds[batchIndexes[row]];
            IndexShard shard = shardReader.apply(geometry.getShardIndex(rowId));
            shards[row] = shard;
            positions[2 * row] = shard.locateRowOffset(geometry.getInlineRow(rowId));
            positions[2 * row + 1] = positions[2 * row] + shard.layout.rowOffsetBits;
        }
    }

    /** The padding of a shard makes two words readable from the start of any row. */
    private void locateRows() {
        for (int row = 0; row < size; row++) {
            long start = shards[row].locateRowByte(fields[2 * row]);
            rowBits[row] = shards[row].locateRowByte(fields[2 * row + 1]) - start;
            positions[2 * row] = start;
            positions[2 * row + 1] = start + Long.SIZE;
        }
    }

    private void replaceRepeatedRows(long[] rowIds) {
        for (int row = 1; row < size; row++) {
            if (rowBits[row] == rowBits[row - 1] && equalsPreviousRow(row)) {
                rowIds[batchIndexes[row]] = rowIds[batchIndexes[row - 1]];
            }
        }
    }

    /** The rows have equal lengths. */
    private boolean equalsPreviousRow(int row) {
        for (int word = 0; (long) word * Long.SIZE < rowBits[row]; word++) {
            long difference = readWord(row, word) ^ readWord(row - 1, word);
            if (Long.numberOfTrailingZeros(difference) < Math.min(Long.SIZE, rowBits[row] - (long) word * Long.SIZE)) {
                return false;
            }
        }
        return true;
    }

    private long readWord(int row, int word) {
        return word < 2 ? fields[2 * row + word] : mapping.readBits(positions[2 * row] + (long) word * Long.SIZE);
    }
}
