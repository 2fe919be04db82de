package kqf.core.slot;

import java.util.Arrays;
import kqf.core.support.Bits;
import kqf.core.support.CountingSort;

/**
 * A batch of fingerprints, partitioned by their top bits. A lookup in a large table is dominated by cache and TLB
 * misses, which processing one region at a time amortises. Reusable; not thread-safe.
 */
public final class PartitionedBatch {
    /** The approximate number of cache lines that load sequentially in the time of one record's random accesses. */
    private static final int SEQUENTIAL_LINES_PER_RECORD = 8;

    private static final int MIN_PARTITION_SIZE = 8;

    private final int words;
    private int[] partitionOffsets = new int[0];
    private long[] records = new long[0];
    private int endOffset;

    public PartitionedBatch(int fingerprintBits) {
        words = Bits.countWords(fingerprintBits);
    }

    /**
     * Partitions the fingerprints at indexes {@code from} (inclusive) to {@code to} (exclusive) by their top {@code
     * requestedBits} bits, or by fewer if the partitions would be very small.
     */
    public void partitionFingerprints(long[] fingerprints, int from, int to, int requestedBits) {
        int bits = Math.min(requestedBits, Bits.computeSplitBits(to - from, MIN_PARTITION_SIZE));
        endOffset = Math.multiplyExact(to - from, getStride());
        if (records.length < endOffset) {
            records = new long[endOffset + (endOffset >> 4)];
        }
        if (partitionOffsets.length < 1 << bits) {
            partitionOffsets = new int[1 << bits];
        }
        computePartitionOffsets(fingerprints, from, to, bits);
        scatterRecords(fingerprints, from, to, bits);
    }

    private void computePartitionOffsets(long[] fingerprints, int from, int to, int bits) {
        Arrays.fill(partitionOffsets, 0, 1 << bits, 0);
        for (int i = from; i < to; i++) {
            partitionOffsets[(int) Bits.extractPrefix(fingerprints[i * words], bits)]++;
        }
        CountingSort.convertSizesToOffsets(partitionOffsets, 1 << bits, 0);
    }

    private void scatterRecords(long[] fingerprints, int from, int to, int bits) {
        for (int i = from; i < to; i++) {
            long head = fingerprints[i * words];
            int recordOffset = partitionOffsets[(int) Bits.extractPrefix(head, bits)]++ * getStride();
            records[recordOffset] = head;
            for (int word = 1; word < words; word++) {
                records[recordOffset + word] = fingerprints[i * words + word];
            }
            records[recordOffset + words] = i;
        }
    }

    /** Returns the records, in input order within each partition: a fingerprint, then its batch index. */
    public long[] getRecords() {
        return records;
    }

    public int getStride() {
        return words + 1;
    }

    /** Returns the offset after the last record. */
    public int getEndOffset() {
        return endOffset;
    }

    /** Returns the batch index of the record at {@code offset}. */
    public int getBatchIndex(int offset) {
        return (int) records[offset + words];
    }

    /** Returns the end offset, at most {@code to}, of the records with the same prefix as the one at {@code from}. */
    public int findShardEnd(int prefixBits, int from, int to) {
        int recordOffset = from + getStride();
        while (recordOffset < to && Bits.extractPrefix(records[recordOffset] ^ records[from], prefixBits) == 0) {
            recordOffset += getStride();
        }
        return recordOffset;
    }

    /** Looks up the records between two offsets in their shard, and stores each count at the record's batch index. */
    public void lookUp(SlotArray slots, int from, int to, long[] counts) {
        // For sparser batches, the cache misses of the search overlap without a prefetch.
        if (isDense(from, to, slots.getSizeBytes())) {
            slots.prefetchUpTo(slots.getSizeBytes());
        } else if (isDense(from, to, slots.getFlagBytes())) {
            slots.prefetchUpTo(slots.getFlagBytes());
        }
        BatchRunSearch.THREAD_INSTANCE.get().lookUp(slots, this, from, to, counts);
    }

    /** Prefetches the slots that the records between two offsets will access, so that the cache misses overlap. */
    public void prefetchSlots(SlotArray slots, int from, int to) {
        if (isDense(from, to, slots.getSizeBytes())) {
            slots.prefetchUpTo(slots.getSizeBytes());
        } else {
            for (int recordOffset = from; recordOffset < to; recordOffset += getStride()) {
                slots.prefetchHome(slots.geometry.computeHome(records[recordOffset]));
            }
        }
    }

    private boolean isDense(int from, int to, long bytes) {
        return (long) (to - from) / getStride() * SEQUENTIAL_LINES_PER_RECORD * SlotArray.CACHE_LINE_BYTES > bytes;
    }
}
