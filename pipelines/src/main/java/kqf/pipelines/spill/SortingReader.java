package kqf.pipelines.spill;

import static kqf.pipelines.spill.EntryCodec.PREFIX_BITS;

import java.io.IOException;
import java.io.UncheckedIOException;
import kqf.core.Entries;
import kqf.core.FingerprintSource;
import kqf.core.MemoryBudgetException;
import kqf.core.support.Bits;
import kqf.core.support.ColumnTransposer;
import kqf.core.support.PrefixRanges;
import kqf.core.support.RecordOrder;
import kqf.core.support.WordSort;

/**
 * Reads an {@link EntrySorter} for one thread. It loads a range of a partition, and sorts each of its
 * {@link RadixBuckets} just before reading it. Single-word records are sorted in place, and wider ones indirectly.
 */
final class SortingReader implements FingerprintSource.Reader {
    private static final int BATCH = 1024;
    private static final int NONE = -1;

    /** A longer prefix could reach into the count field of a record. */
    private static final int MAX_PASS_BITS = 28;

    private final Partitions partitions;
    private final Partitions.Reader pageReader;
    private final EntryCodec codec;
    private final int wordCount;
    private final int keyBits;
    private final WordSort wordSort = new WordSort();
    private final RecordOrder order;
    private final long[][] columns;
    private final long[] counts = new long[BATCH];

    private final int minPassBits;
    private final long maxSortBytes;
    private RadixBuckets buckets;

    // The loaded range: its partition, and the length and value of its prefix.
    private int partition;
    private int prefixBits;
    private long prefix = NONE;

    // The bucket that is sorted, its records, and their number.
    private int sortedBucket = NONE;
    private long[] records = new long[0];
    private int recordCount;

    /**
     * Creates a reader that loads each partition in 2^{@code passBits} passes of up to {@code passBytes}. Only a range
     * that splitting does not reduce enlarges the buffer, up to {@code maxSortBytes}.
     */
    SortingReader(Partitions partitions, int fingerprintBits, int passBits, long passBytes, long maxSortBytes) {
        this.partitions = partitions;
        this.maxSortBytes = maxSortBytes;
        minPassBits = passBits;
        pageReader = partitions.createReader();
        codec = new EntryCodec(fingerprintBits);
        wordCount = Bits.countWords(fingerprintBits);
        keyBits = Math.max(1, fingerprintBits - PREFIX_BITS);
        buckets = new RadixBuckets(wordCount, passBytes / Long.BYTES);
        order = new RecordOrder(wordCount, keyBits);
        columns = new long[wordCount][BATCH];
    }

    @Override
    public void read(long first, long last, Entries entries) {
        long from = first;
        while (true) {
            if (Bits.extractPrefix(from, prefixBits) != prefix) {
                loadRange(from);
            }
            long loadedLast = Bits.getLastWithPrefix(prefix, prefixBits);
            long to = Bits.isUnsignedLess(loadedLast, last) ? loadedLast : last;
            new PrefixRanges(prefixBits + buckets.getBucketBits())
                    .forEachSubrange(from, to, (start, end) -> readBucket(start, end, entries));
            if (to == last) {
                return;
            }
            from = to + 1;
        }
    }

    /** Loads the widest range that contains {@code head} and fits the buffer. Keys that are not hashed may be skewed. */
    private void loadRange(long head) {
        partition = (int) EntryCodec.PARTITIONS.indexOf(head);
        int passBits = minPassBits;
        while (!tryLoadRange(head, passBits)) {
            long requiredBytes = buckets.getMatchedWordCount() * Long.BYTES;
            if (passBits < MAX_PASS_BITS) {
                passBits++;
            } else if (requiredBytes <= maxSortBytes) {
                buckets = new RadixBuckets(wordCount, buckets.getMatchedWordCount());
            } else {
                throw new MemoryBudgetException(2 * (requiredBytes - maxSortBytes));
            }
        }
        prefixBits = PREFIX_BITS + passBits;
        prefix = Bits.extractPrefix(head, prefixBits);
        sortedBucket = NONE;
    }

    private boolean tryLoadRange(long head, int passBits) {
        long partitionWords = partitions.getSizeBytes(partition) / Long.BYTES;
        buckets.reset(partitionWords >> passBits, Bits.extractPrefix(head << PREFIX_BITS, passBits), passBits);
        try {
            pageReader.readPartition(partition, buckets::addPage);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return !buckets.hasOverflowed();
    }

    private void readBucket(long first, long last, Entries entries) {
        sortBucket((int) Bits.extractPrefix(first << prefixBits, buckets.getBucketBits()));
        int start = entries.size();
        int end = findFirstRankAbove(last, false);
        for (int rank = findFirstRankAbove(first, true); rank < end; rank += BATCH) {
            int previousEntry = Math.max(start, entries.size() - 1);
            decodeRecords(rank, Math.min(BATCH, end - rank), entries);
            entries.mergeDuplicates(previousEntry);
        }
    }

    private void sortBucket(int bucket) {
        if (bucket != sortedBucket) {
            recordCount = buckets.gatherBucket(bucket);
            records = buckets.getGatheredRecords();
            if (wordCount == 1) {
                wordSort.sort(records, 0, recordCount, keyBits);
            } else {
                order.sort(records, recordCount, prefixBits - PREFIX_BITS + buckets.getBucketBits());
            }
            sortedBucket = bucket;
        }
    }

    /** Returns the rank of the first record whose head is above {@code head}, or equal to it if {@code orEqual}. */
    private int findFirstRankAbove(long head, boolean orEqual) {
        int low = 0;
        for (int high = recordCount; low < high; ) {
            int middle = (low + high) >>> 1;
            long middleHead = codec.decodeHead(
                    records[wordCount == 1 ? middle : order.getRecordIndex(middle) * wordCount], partition);
            if (Bits.isUnsignedLess(head, middleHead) || (orEqual && head == middleHead)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    private void decodeRecords(int firstRank, int count, Entries entries) {
        if (wordCount == 1) {
            System.arraycopy(records, firstRank, columns[0], 0, count);
        } else {
            order.gatherColumns(firstRank, columns, count);
        }
        codec.decode(columns, counts, count, partition);
        entries.reserve(count);
        for (int word = 0; word < wordCount; word++) {
            ColumnTransposer.scatterColumn(
                    columns[word], entries.fingerprints(), entries.size() * wordCount + word, wordCount, count);
        }
        System.arraycopy(counts, 0, entries.counts(), entries.size(), count);
        entries.setSize(entries.size() + count);
    }
}
