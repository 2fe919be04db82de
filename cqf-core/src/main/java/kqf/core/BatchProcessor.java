package kqf.core;

import java.util.concurrent.ThreadLocalRandom;
import kqf.core.slot.PartitionedBatch;
import kqf.core.support.Bits;

/**
 * Adds and looks up batches of fingerprints. A batch is partitioned by shard, so each shard is locked once and its
 * cache misses overlap. Reusable; not thread-safe.
 *
 * <p>Fingerprints are not sorted within a shard, since ascending inserts would overfill one end before it grew.
 */
final class BatchProcessor implements BulkLookup {
    /** The maximum number of fingerprints partitioned at once. */
    private static final int MAX_CHUNK_SIZE = 1 << 20;

    /** Replaces the batch index of a record once it is in the table. */
    private static final int ADDED = -1;

    private final ShardTable table;
    private final PartitionedBatch batch;

    BatchProcessor(ShardTable table) {
        this.table = table;
        batch = new PartitionedBatch(table.fingerprintBits());
    }

    @Override
    public void lookUp(long[] fingerprints, int count, long[] counts) {
        for (int from = 0; from < count; ) {
            from = partitionChunk(fingerprints, from, count);
            for (int offset = 0; offset < batch.getEndOffset(); ) {
                offset = lookUpShardRecords(offset, counts);
            }
        }
    }

    /** Increments the count of each fingerprint, or rolls back all increments and throws. */
    void addFingerprints(long[] fingerprints, int count) {
        table.addOrReject(() -> addOrRollBack(fingerprints, count));
    }

    private void addOrRollBack(long[] fingerprints, int count) {
        for (int from = 0; from < count; ) {
            int to = partitionChunk(fingerprints, from, count);
            // A random start keeps concurrent batches from contending for the same shard locks.
            int start = ThreadLocalRandom.current().nextInt(to - from) * batch.getStride();
            try {
                addRecords(start, batch.getEndOffset());
                addRecords(0, start);
            } catch (FilterFullException | CountOverflowException e) {
                rollBackAdds(fingerprints, from);
                throw e;
            }
            from = to;
        }
    }

    /** Partitions the chunk that starts at index {@code from}, and returns its end index. */
    private int partitionChunk(long[] fingerprints, int from, int count) {
        int to = from + Math.min(MAX_CHUNK_SIZE, count - from);
        batch.partitionFingerprints(fingerprints, from, to, table.samplePrefixBits());
        return to;
    }

    private int lookUpShardRecords(int from, long[] counts) {
        long[] records = batch.getRecords();
        ConcurrentShard shard = table.findShard(records[from]);
        int to = batch.findShardEnd(shard.slots.geometry.prefixBits, from, batch.getEndOffset());
        long stamp = shard.acquireReadLock();
        try {
            batch.lookUp(shard.slots, from, to, counts);
        } finally {
            shard.releaseReadLock(stamp);
        }
        return to;
    }

    private void addRecords(int from, int to) {
        long[] records = batch.getRecords();
        for (int offset = from; offset < to; ) {
            ConcurrentShard shard = table.lockShard(records[offset]);
            try {
                int end = batch.findShardEnd(shard.slots.geometry.prefixBits, offset, to);
                batch.prefetchSlots(shard.slots, offset, end);
                for (;
                        offset < end && table.addOrGrowShard(shard, records[offset], records, offset, 1);
                        offset += batch.getStride()) {
                    records[offset + batch.getStride() - 1] = ADDED;
                }
            } finally {
                shard.releaseWriteLock();
            }
        }
    }

    /** Removes the first {@code count} fingerprints, and what has been added of the chunk after them. */
    private void rollBackAdds(long[] fingerprints, int count) {
        int words = Bits.countWords(table.fingerprintBits());
        for (int offset = 0; offset < count * words; offset += words) {
            table.removeCount(fingerprints[offset], fingerprints, offset, 1);
        }
        long[] records = batch.getRecords();
        for (int offset = 0; offset < batch.getEndOffset(); offset += batch.getStride()) {
            if (batch.getBatchIndex(offset) == ADDED) {
                table.removeCount(records[offset], records, offset, 1);
            }
        }
    }
}
