package kqf.pipelines.spill;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;
import kqf.core.support.Bits;

/**
 * The records of one range of a partition, distributed by their top bits into buckets that can each be sorted in cache.
 * A bucket is a linked list of blocks, so its size need not be known in advance. Reusable; not thread-safe.
 */
final class RadixBuckets {
    /** Up to this size, distributing the records costs more than the cache misses of one sort. */
    private static final int MAX_UNSPLIT_WORDS = 1 << 17;

    private static final int BUCKET_WORDS = 1 << 15;
    private static final int MAX_BITS = 10;
    private static final int BLOCK_RECORDS = 1024;
    private static final int BATCH = 1024;

    private final int stride;
    private final long maxWords;
    private final long[] batch;
    private final int[] recordIndexes = new int[BATCH];

    /** All blocks. Bucket i starts with block i. */
    private final long[] records;

    private final int[] nextBlock;

    /** For each bucket, the index of its next record. */
    private final int[] ends;

    private long prefix;
    private int prefixBits;
    private long matchedWordCount;
    private int bucketBits;
    private int blockCount;

    /** The records of the bucket that was gathered last. */
    private long[] gatheredRecords = new long[0];

    /** Allocates capacity for {@code maxWords} words, in records of {@code stride} words. */
    RadixBuckets(int stride, long maxWords) {
        this.stride = stride;
        this.maxWords = maxWords;
        batch = new long[BATCH * stride];
        ends = new int[1 << chooseBucketBits(maxWords)];
        nextBlock = new int[Math.toIntExact(maxWords / stride / BLOCK_RECORDS + ends.length)];
        records = new long[Math.multiplyExact(nextBlock.length, BLOCK_RECORDS * stride)];
    }

    private int chooseBucketBits(long words) {
        // Single-word records are sorted in sequential passes, which need no cache.
        return stride == 1 || words <= MAX_UNSPLIT_WORDS
                ? 0
                : Math.min(MAX_BITS, Bits.computeSplitBits(words, BUCKET_WORDS));
    }

    /**
     * Empties the buckets for about {@code expectedWords} words of records whose top {@code prefixBits} are
     * {@code prefix}.
     */
    void reset(long expectedWords, long prefix, int prefixBits) {
        this.prefix = prefix;
        this.prefixBits = prefixBits;
        matchedWordCount = 0;
        bucketBits = chooseBucketBits(Math.min(expectedWords, maxWords));
        blockCount = 1 << bucketBits;
        Arrays.setAll(ends, bucket -> bucket * BLOCK_RECORDS);
    }

    /** Returns how many bits of a record, after the prefix, select its bucket. */
    int getBucketBits() {
        return bucketBits;
    }

    /** Returns the size of all records with the prefix, including those that did not fit. */
    long getMatchedWordCount() {
        return matchedWordCount;
    }

    boolean hasOverflowed() {
        return matchedWordCount > maxWords;
    }

    /** Adds the records of a page that have the prefix. */
    void addPage(ByteBuffer buffer, int offset, int length) {
        LongBuffer page =
                buffer.slice(offset, length).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
        if (prefixBits == 0 && bucketBits == 0) {
            matchedWordCount += page.remaining();
            page.get(records, ends[0] * stride, page.remaining());
            ends[0] += page.limit() / stride;
            return;
        }
        while (page.hasRemaining()) {
            int count = Math.min(BATCH, page.remaining() / stride);
            page.get(batch, 0, count * stride);
            addBatch(prefixBits == 0 ? count : retainMatches(count));
        }
    }

    /** Moves the records of the batch that have the prefix to its start, and returns their number. */
    private int retainMatches(int count) {
        int end = 0;
        for (int start = 0; start < count * stride; start += stride) {
            long first = batch[start];
            batch[end] = first;
            for (int word = 1; word < stride; word++) {
                batch[end + word] = batch[start + word];
            }
            end += stride & (int) (((first >>> -prefixBits ^ prefix) - 1) >> 63);
        }
        return end / stride;
    }

    private void addBatch(int count) {
        matchedWordCount += (long) count * stride;
        if (hasOverflowed()) {
            return;
        }
        if (bucketBits == 0) {
            System.arraycopy(batch, 0, records, ends[0] * stride, count * stride);
            ends[0] += count;
            return;
        }
        scatterFirstWords(count);
        for (int word = 1; word < stride; word++) {
            scatterWords(word, count);
        }
    }

    private void scatterFirstWords(int count) {
        for (int i = 0; i < count; i++) {
            long first = batch[i * stride];
            int bucket = (int) (first << prefixBits >>> -bucketBits);
            int recordIndex = ends[bucket]++;
            recordIndexes[i] = recordIndex;
            records[recordIndex * stride] = first;
            if ((recordIndex & (BLOCK_RECORDS - 1)) == BLOCK_RECORDS - 1) {
                nextBlock[recordIndex / BLOCK_RECORDS] = blockCount;
                ends[bucket] = blockCount++ * BLOCK_RECORDS;
            }
        }
    }

    private void scatterWords(int word, int count) {
        for (int i = 0; i < count; i++) {
            records[recordIndexes[i] * stride + word] = batch[i * stride + word];
        }
    }

    /** Copies the records of {@code bucket} to the start of {@link #getGatheredRecords}, and returns their number. */
    int gatherBucket(int bucket) {
        if (bucketBits == 0) {
            return ends[0];
        }
        int last = ends[bucket] / BLOCK_RECORDS;
        int count = ends[bucket] % BLOCK_RECORDS;
        for (int block = bucket; block != last; block = nextBlock[block]) {
            count += BLOCK_RECORDS;
        }
        if (gatheredRecords.length < count * stride) {
            gatheredRecords = new long[(count + BLOCK_RECORDS) * stride];
        }
        for (int block = bucket, copiedCount = 0;
                copiedCount < count;
                block = nextBlock[block], copiedCount += BLOCK_RECORDS) {
            int length = Math.min(BLOCK_RECORDS, count - copiedCount) * stride;
            System.arraycopy(records, block * BLOCK_RECORDS * stride, gatheredRecords, copiedCount * stride, length);
        }
        return count;
    }

    long[] getGatheredRecords() {
        return bucketBits == 0 ? records : gatheredRecords;
    }
}
