package kqf.pipelines.index;

import java.util.Arrays;
import java.util.function.IntFunction;
import kqf.core.slot.PartitionedBatch;
import kqf.core.support.Bits;

/**
 * Looks up batches of fingerprints, partitioned by shard and then in groups. A lookup is a chain of dependent reads, so a
 * pass over a group computes one position for each member, and {@link ShardMapping#gatherFields} then reads them all. A
 * group may span shards, so the cache misses overlap in an index of any size. Use it only within {@link
 * kqf.core.store.SectionFile#runGuarded}. Not thread-safe.
 */
final class IndexLookup {
    private static final int GROUP_SIZE = 128;

    /** A row number needs the flags of its block, the block's rank and its low part. */
    private static final int NUMBER_FIELDS = 3;

    private final ShardMapping mapping;
    private final int shardBits;
    private final IntFunction<IndexShard> shardReader;
    private final PartitionedBatch batch;

    /** The offset of the first record of the group. */
    private int groupOffset;

    // For each member of the group. A search narrows the entries from start (inclusive) to end (exclusive).
    private final IndexShard[] shards = new IndexShard[GROUP_SIZE];
    private final int[] buckets = new int[GROUP_SIZE];
    private final int[] starts = new int[GROUP_SIZE];
    private final int[] ends = new int[GROUP_SIZE];

    private final int[] searchingMembers = new int[GROUP_SIZE];
    private final int[] foundMembers = new int[GROUP_SIZE];
    private final int[] foundEntries = new int[GROUP_SIZE];
    private int foundCount;

    private final long[] positions = new long[NUMBER_FIELDS * GROUP_SIZE];
    private final long[] fields = new long[NUMBER_FIELDS * GROUP_SIZE];
    private final long[] highFields = new long[GROUP_SIZE];

    IndexLookup(ShardMapping mapping, IndexGeometry geometry, IntFunction<IndexShard> shardReader) {
        this.mapping = mapping;
        this.shardReader = shardReader;
        shardBits = geometry.shardBits();
        batch = new PartitionedBatch(geometry.fingerprintBits());
    }

    /** Stores the ID of each fingerprint's row, or 0 if it is absent. */
    void lookUp(long[] fingerprints, int count, long[] rowIds) {
        batch.partitionFingerprints(fingerprints, 0, count, shardBits);
        Arrays.fill(rowIds, 0, count, 0);
        for (int first = 0; first < count; first += GROUP_SIZE) {
            groupOffset = first * batch.getStride();
            lookUpGroup(Math.min(GROUP_SIZE, count - first), rowIds);
        }
    }

    private void lookUpGroup(int size, long[] rowIds) {
        locateGroupOffsets(size);
        mapping.gatherFields(positions, size, fields);
        locateBucketSizes(size);
        mapping.gatherFields(positions, size, fields);
        for (int searchCount = startSearches(size); searchCount > 0; searchCount = bisectRanges(searchCount)) {
            mapping.gatherFields(positions, searchCount, fields);
        }
        locateNumbers();
        mapping.gatherFields(positions, NUMBER_FIELDS * foundCount, fields);
        locateHighParts();
        mapping.gatherFields(positions, foundCount, highFields);
        storeRowIds(rowIds);
    }

    private int getRecordOffset(int member) {
        return groupOffset + member * batch.getStride();
    }

    private void locateGroupOffsets(int size) {
        long[] records = batch.getRecords();
        for (int member = 0; member < size; ) {
            IndexShard shard = shardReader.apply((int) Bits.extractPrefix(records[getRecordOffset(member)], shardBits));
            do {
                shards[member] = shard;
                buckets[member] = shard.layout.getBucket(records[getRecordOffset(member)]);
                positions[member] = shard.locateGroupOffset(buckets[member]);
            } while (++member < size
                    && Bits.extractPrefix(records[getRecordOffset(member)], shardBits) == shard.shardIndex);
        }
    }

    private void locateBucketSizes(int size) {
        for (int member = 0; member < size; member++) {
            positions[member] = shards[member].locateBucketSizes(buckets[member], fields[member]);
        }
    }

    /** Starts a binary search in each bucket that is not empty, and returns their number. */
    private int startSearches(int size) {
        foundCount = 0;
        int searchCount = 0;
        for (int member = 0; member < size; member++) {
            long range = shards[member].decodeBucketRange(buckets[member], positions[member], fields[member]);
            searchCount = appendSearch(searchCount, member, (int) range, (int) (range >>> Integer.SIZE));
        }
        return searchCount;
    }

    /** Takes one step of each search, and returns the number that continue. */
    private int bisectRanges(int searchCount) {
        int continuingCount = 0;
        int found = foundCount;
        for (int search = 0; search < searchCount; search++) {
            int member = searchingMembers[search];
            int start = starts[member];
            int end = ends[member];
            int middle = (start + end) >>> 1;
            long order = shards[member].compareWithEntry(
                    batch.getRecords(), getRecordOffset(member), middle, fields[search]);
            int smallerMask = (int) (order >> 63);
            int largerMask = (int) (-order >> 63);
            foundMembers[found] = member;
            foundEntries[found] = middle;
            found += 1 + (smallerMask | largerMask);
            continuingCount = appendSearch(
                    continuingCount,
                    member,
                    start + ((middle + 1 - start) & ~smallerMask),
                    end + ((middle - end) & ~largerMask));
        }
        foundCount = found;
        return continuingCount;
    }

    /** Appends a search unless its range is empty, and returns the new number of searches. */
    private int appendSearch(int searchCount, int member, int start, int end) {
        starts[member] = start;
        ends[member] = end;
        searchingMembers[searchCount] = member;
        positions[searchCount] = shards[member].locateRemainder((start + end) >>> 1);
        return searchCount + ((start - end) >>> 31);
    }

    private void locateNumbers() {
        for (int i = 0; i < foundCount; i++) {
            IndexShard shard = shards[foundMembers[i]];
            long flagsPosition = shard.locateFlags(foundEntries[i]);
            positions[NUMBER_FIELDS * i] = flagsPosition;
            positions[NUMBER_FIELDS * i + 1] = flagsPosition + ShardLayout.FLAG_BLOCK_ENTRIES;
            positions[NUMBER_FIELDS * i + 2] = shard.locateLowPart(foundEntries[i]);
        }
    }

    private void locateHighParts() {
        for (int i = 0; i < foundCount; i++) {
            positions[i] = shards[foundMembers[i]].locateHighPart(
                    foundEntries[i], fields[NUMBER_FIELDS * i], fields[NUMBER_FIELDS * i + 1]);
        }
    }

    private void storeRowIds(long[] rowIds) {
        for (int i = 0; i < foundCount; i++) {
            rowIds[batch.getBatchIndex(getRecordOffset(foundMembers[i]))] =
                    shards[foundMembers[i]].decodeRowId(fields[NUMBER_FIELDS * i + 2], positions[i], highFields[i]);
        }
    }
}
