package kqf.pipelines.index;

/**
 * What all shards of an index have in common.
 *
 * @param fingerprintBits the width of a fingerprint
 * @param shardBits the length of the prefix that selects a shard
 * @param dictionarySize the number of frequent rows, which are stored once for the whole file
 */
public record IndexGeometry(int fingerprintBits, int shardBits, int dictionarySize) {
    public static final int MAX_SHARD_BITS = 30;

    /** Returns the ID of the row with {@code rowNumber} in a shard: a dictionary row has one ID in all shards. */
    long toRowId(long rowNumber, long shardIndex) {
        long inlineRow = rowNumber - dictionarySize;
        long inlineMask = ~(inlineRow >> 63);
        return 1 + rowNumber + (((inlineRow << shardBits | shardIndex) - inlineRow) & inlineMask);
    }

    boolean isInline(long rowId) {
        return rowId > dictionarySize;
    }

    /** Returns the shard that stores an inline row. */
    int getShardIndex(long rowId) {
        return (int) (rowId - 1 - dictionarySize) & ((1 << shardBits) - 1);
    }

    /** Returns the index of an inline row within its shard. */
    long getInlineRow(long rowId) {
        return (rowId - 1 - dictionarySize) >>> shardBits;
    }
}
