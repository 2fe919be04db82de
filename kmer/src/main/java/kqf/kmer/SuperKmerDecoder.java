package kqf.kmer;

import static kqf.kmer.KmerSink.BATCH;
import static kqf.kmer.PackedBases.PER_WORD;
import static kqf.kmer.SuperKmerSplitter.HEADER_BASES;
import static kqf.kmer.SuperKmerSplitter.decodeKmerCount;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import kqf.kmer.shape.KmerShape;

/**
 * Decodes the records of a {@link SuperKmerSplitter}: first to fixed-size keys whose first word is a hash, so that a
 * table can deduplicate them, and then from keys to the fingerprints of their k-mers. Not thread-safe.
 */
public final class SuperKmerDecoder {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private final int k;
    private final int wordCount;
    private final KmerHash keyHash;
    private final VariableLengthLanes lanes;

    /** For each k-mer count, the bits of a key's words that belong to its record. */
    private final long[] masks;

    private final long[][] keys;
    private final long[] unitWeights = new long[BATCH];
    private final long[] scratch = new long[BATCH];

    // For each key of a batch: the offset of its record, and its k-mer count.
    private final int[] recordOffsets = new int[BATCH];
    private final int[] kmerCounts = new int[BATCH];

    /** Creates a decoder for k-mers of one shape. */
    public SuperKmerDecoder(KmerShape shape) {
        k = shape.k();
        int maxKmers = SuperKmerSplitter.computeMaxKmers(k);
        wordCount = SuperKmerSplitter.computeRecordWords(k);
        keyHash = new KmerHash(wordCount * PER_WORD);
        lanes = new VariableLengthLanes(shape, wordCount, HEADER_BASES, maxKmers);
        masks = new long[(maxKmers + 1) * wordCount];
        for (int i = 0; i < masks.length; i++) {
            masks[i] = PackedBases.createPrefixMask(HEADER_BASES + i / wordCount + k - 1 - i % wordCount * PER_WORD);
        }
        keys = new long[wordCount][BATCH];
        Arrays.fill(unitWeights, 1);
    }

    /** Returns the number of longs in a key. */
    public int getKeyWordCount() {
        return wordCount;
    }

    /** Emits the keys of bytes {@code from} (inclusive) to {@code to} (exclusive), followed by padding of one key. */
    public void parseRecords(byte[] records, int from, int to, KmerSink sink) {
        for (int offset = from; offset < to; ) {
            offset = parseBatch(records, offset, to, sink);
        }
    }

    private int parseBatch(byte[] records, int from, int to, KmerSink sink) {
        long[] first = keys[0];
        long[] second = keys[1];
        int offset = from;
        int count = 0;
        // Each offset depends on the previous record; that latency hides the loads of the first two words.
        for (; count < BATCH && offset < to; count++) {
            recordOffsets[count] = offset;
            first[count] = readKeyWord(records, offset, 0);
            second[count] = readKeyWord(records, offset, 1);
            offset += SuperKmerSplitter.computeRecordBytes(decodeKmerCount(records[offset]) + k - 1);
        }
        for (int word = 2; word < wordCount; word++) {
            readWords(records, word, count);
        }
        keyHash.hash(keys, count, scratch);
        sink.accept(keys, unitWeights, count);
        return offset;
    }

    private void readWords(byte[] records, int word, int count) {
        long[] column = keys[word];
        for (int i = 0; i < count; i++) {
            column[i] = readKeyWord(records, recordOffsets[i], word);
        }
    }

    private long readKeyWord(byte[] records, int record, int word) {
        return (long) LONGS.get(records, record + word * Long.BYTES)
                & masks[decodeKmerCount(records[record]) * wordCount + word];
    }

    /** Emits the fingerprint of each k-mer of {@code count} keys, with its key's weight. Overwrites {@code keys}. */
    public void expandKeys(long[][] keys, long[] weights, int count, KmerSink sink) {
        keyHash.unhash(keys, count, scratch);
        readLengths(keys[0], count);
        lanes.extractAllFingerprints(keys, kmerCounts, weights, count, sink);
    }

    private void readLengths(long[] firstWords, int count) {
        for (int i = 0; i < count; i++) {
            kmerCounts[i] = decodeKmerCount(firstWords[i] >>> 56);
        }
    }
}
