package kqf.core;

import java.nio.ByteBuffer;
import kqf.core.slot.PartitionedBatch;
import kqf.core.slot.SlotArray;
import kqf.core.support.PrefixRanges;

/**
 * Looks up batches in a {@link MappedFilter}. A batch is partitioned by shard, so that the cache misses within a shard
 * overlap. A large filter has only a few lookups for each, and a header that must be read before them, so shards are
 * then processed in groups, one step for all of them at a time. Not thread-safe.
 */
final class MappedLookup implements BulkLookup {
    /** The number of lookups at which a group is full. */
    private static final int GROUP_LOOKUPS = 64;

    private final MappedFilter filter;
    private final PrefixRanges shards;
    private final PartitionedBatch batch;

    // For each shard of a group.
    private final ByteBuffer[] shardBytes = new ByteBuffer[GROUP_LOOKUPS];
    private final SlotArray[] slotArrays = new SlotArray[GROUP_LOOKUPS];
    private final int[] recordOffsets = new int[GROUP_LOOKUPS + 1];

    /** Receives the prefetching reads, so that the compiler does not eliminate them. */
    private final byte[] firstBytes = new byte[GROUP_LOOKUPS];

    MappedLookup(MappedFilter filter, PrefixRanges shards) {
        this.filter = filter;
        this.shards = shards;
        batch = new PartitionedBatch(filter.fingerprintBits());
    }

    @Override
    public void lookUp(long[] fingerprints, int count, long[] counts) {
        batch.partitionFingerprints(fingerprints, 0, count, shards.bits());
        for (int offset = 0; offset < batch.getEndOffset(); ) {
            int shardCount = collectGroup(offset);
            decodeHeaders(shardCount);
            if (shardCount > 1) {
                prefetchSlots(shardCount);
            }
            searchShards(shardCount, counts);
            offset = recordOffsets[shardCount];
        }
    }

    /** Lists the shards of the records from {@code firstOffset} on, and returns their number. */
    private int collectGroup(int firstOffset) {
        int minEndOffset = Math.min(batch.getEndOffset(), firstOffset + GROUP_LOOKUPS * batch.getStride());
        int shardCount = 0;
        recordOffsets[0] = firstOffset;
        for (int offset = firstOffset; offset < minEndOffset; ) {
            shardBytes[shardCount++] = filter.readShardBytes(shards.indexOf(batch.getRecords()[offset]));
            offset = batch.findShardEnd(shards.bits(), offset, batch.getEndOffset());
            recordOffsets[shardCount] = offset;
        }
        return shardCount;
    }

    private void decodeHeaders(int shardCount) {
        for (int shard = 0; shard < shardCount; shard++) {
            firstBytes[shard] = shardBytes[shard].get(0);
        }
        for (int shard = 0; shard < shardCount; shard++) {
            slotArrays[shard] = filter.decodeShard(shardBytes[shard]);
        }
    }

    private void prefetchSlots(int shardCount) {
        for (int shard = 0; shard < shardCount; shard++) {
            batch.prefetchSlots(slotArrays[shard], recordOffsets[shard], recordOffsets[shard + 1]);
        }
    }

    private void searchShards(int shardCount, long[] counts) {
        for (int shard = 0; shard < shardCount; shard++) {
            batch.lookUp(slotArrays[shard], recordOffsets[shard], recordOffsets[shard + 1], counts);
        }
    }
}
