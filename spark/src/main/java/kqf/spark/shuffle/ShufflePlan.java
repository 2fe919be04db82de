package kqf.spark.shuffle;

import java.io.Serializable;
import kqf.core.support.Bits;
import kqf.core.support.PrefixRanges;
import org.apache.spark.Partitioner;

/**
 * The routing of blocks from their lanes to the reducers, each of which has one range of fingerprints. A block's key is
 * the first head of its own range, with the sign bit inverted so that signed keys sort as unsigned heads do.
 */
public record ShufflePlan(int fingerprintBits, int laneCount, int rangeBits) implements Serializable {
    /** The budget for a reducer's decoded blocks, one per lane. */
    private static final long DECODED_BYTES = 32 << 20;

    /** A reducer's merge window, shard and stream buffers. */
    private static final long REDUCER_BUFFER_BYTES = 8 << 20;

    private static final int MIN_BLOCK_ENTRIES = 1 << 7;
    private static final int MAX_BLOCK_ENTRIES = 1 << 13;

    static long toKey(long head) {
        return head ^ Long.MIN_VALUE;
    }

    static long toHead(long key) {
        return key ^ Long.MIN_VALUE;
    }

    PrefixRanges getReducerRanges() {
        return new PrefixRanges(rangeBits);
    }

    /** Returns the block ranges of a lane of about {@code entryCount} entries. No block spans two reducers. */
    PrefixRanges getBlockRanges(long entryCount) {
        return new PrefixRanges(Math.max(rangeBits, Bits.computeSplitBits(entryCount, getBlockEntries())));
    }

    /** Returns the heap of a reducer: a decoded and a queued block per lane, and its buffers. */
    long estimateReducerBytes() {
        return REDUCER_BUFFER_BYTES + 2L * laneCount * getBlockEntries() * getEntryBytes();
    }

    private int getBlockEntries() {
        return Math.clamp(DECODED_BYTES / getEntryBytes() / laneCount, MIN_BLOCK_ENTRIES, MAX_BLOCK_ENTRIES);
    }

    private long getEntryBytes() {
        return (Bits.countWords(fingerprintBits) + 1L) * Long.BYTES;
    }

    Partitioner createPartitioner() {
        return new PrefixPartitioner(rangeBits);
    }

    private static final class PrefixPartitioner extends Partitioner {
        private static final long serialVersionUID = 1;

        private final int prefixBits;

        PrefixPartitioner(int prefixBits) {
            this.prefixBits = prefixBits;
        }

        @Override
        public int numPartitions() {
            return 1 << prefixBits;
        }

        @Override
        public int getPartition(Object key) {
            return (int) Bits.extractPrefix(toHead((Long) key), prefixBits);
        }
    }
}
