package kqf.core.xor;

import java.util.Arrays;
import kqf.core.BulkLookup;
import kqf.core.support.Bits;
import kqf.core.support.CountingSort;
import kqf.core.support.PrefixRanges;

/**
 * Looks up a batch in an xor filter, one shard at a time.
 *
 * <p>A lookup is so cheap that partitioning whole fingerprints with their batch indexes would dominate it. So only the
 * 64-bit keys are scattered to their shards; the results replace them, and are gathered in the same order.
 */
public final class XorLookup implements BulkLookup {
    private final XorShard[] shards;
    private final PrefixRanges ranges;
    private final int words;
    private final XorProbeBatch probes = new XorProbeBatch();

    /** Each shard's offset in {@link #keys}: its end before the scatter, and its start after it. */
    private final int[] shardOffsets;

    private long[] keys = new long[0];

    public XorLookup(XorShard[] shards, PrefixRanges ranges, int fingerprintBits) {
        this.shards = shards;
        this.ranges = ranges;
        words = Bits.countWords(fingerprintBits);
        shardOffsets = new int[shards.length + 1];
    }

    @Override
    public void lookUp(long[] fingerprints, int count, long[] values) {
        if (keys.length < count) {
            keys = new long[count + (count >> 4)];
        }
        computeShardOffsets(fingerprints, count);
        scatterKeys(fingerprints, count);
        for (int shard = 0; shard < shards.length; shard++) {
            if (shardOffsets[shard] < shardOffsets[shard + 1]) {
                shards[shard].lookUp(keys, shardOffsets[shard], shardOffsets[shard + 1], probes);
            }
        }
        gatherResults(fingerprints, count, values);
    }

    private void computeShardOffsets(long[] fingerprints, int count) {
        Arrays.fill(shardOffsets, 0);
        for (int i = 0; i < count; i++) {
            shardOffsets[(int) ranges.indexOf(fingerprints[i * words])]++;
        }
        // The scatter runs backwards, so each shard needs its end offset: the start offset of the next.
        CountingSort.convertSizesToOffsets(shardOffsets, shardOffsets.length, 0);
        System.arraycopy(shardOffsets, 1, shardOffsets, 0, shards.length);
    }

    private void scatterKeys(long[] fingerprints, int count) {
        for (int i = count - 1; i >= 0; i--) {
            int offset = --shardOffsets[(int) ranges.indexOf(fingerprints[i * words])];
            keys[offset] = XorGeometry.computeKey(fingerprints, i * words, words);
        }
    }

    private void gatherResults(long[] fingerprints, int count, long[] values) {
        for (int i = 0; i < count; i++) {
            int offset = shardOffsets[(int) ranges.indexOf(fingerprints[i * words])]++;
            values[i] = keys[offset];
        }
    }
}
