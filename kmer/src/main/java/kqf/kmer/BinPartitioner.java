package kqf.kmer;

import static kqf.kmer.SuperKmerSplitter.PARTS;
import static kqf.kmer.SuperKmerSplitter.computeRecordBytes;
import static kqf.kmer.SuperKmerSplitter.decodeKmerCount;
import static kqf.kmer.SuperKmerSplitter.decodePartIndex;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import kqf.kmer.shape.KmerShape;

/**
 * Partitions the records of a bin that exceeds the cache into parts that can be counted independently: all occurrences
 * of a k-mer are in one part. Reusable; not thread-safe.
 */
public final class BinPartitioner {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    /** Receives parts. */
    public interface Consumer {
        /**
         * Receives bytes {@code from} (inclusive) to {@code to} (exclusive), followed by padding of one key.
         *
         * @param isWholePart false if the part became full, and so is passed in several calls
         */
        void accept(byte[] records, int from, int to, boolean isWholePart);
    }

    private final int k;
    private final int keyBytes;
    private final int maxPartBytes;
    private final Consumer consumer;
    private final int[] partSizes = new int[PARTS];
    private final boolean[] hasOverflowed = new boolean[PARTS];
    private byte[] buffer = new byte[0];
    private int partBytes;

    /** Creates parts of at most {@code maxBytes} in total. A part that becomes full is flushed early. */
    public BinPartitioner(KmerShape shape, long maxBytes, Consumer consumer) {
        this.consumer = consumer;
        k = shape.k();
        keyBytes = SuperKmerSplitter.computeRecordWords(k) * Long.BYTES;
        maxPartBytes = Math.clamp(maxBytes / PARTS, 2 * keyBytes, (1 << 30) / PARTS);
    }

    /** Sizes the parts, which must be empty, for a bin of {@code binBytes}. */
    public void ensureCapacity(long binBytes) {
        int requiredBytes = Math.clamp(2 * binBytes / PARTS, 2 * keyBytes, maxPartBytes);
        if (partBytes < requiredBytes) {
            partBytes = Math.min(maxPartBytes, requiredBytes + requiredBytes / 2);
            buffer = new byte[PARTS * partBytes];
        }
    }

    /** Adds the records in the first {@code length} bytes, which must be followed by padding of one key. */
    public void addRecords(byte[] records, int length) {
        for (int position = 0; (position = addUntilPartIsFull(records, position, length)) < length; ) {
            int part = decodePartIndex(records[position]);
            hasOverflowed[part] = true;
            flushPart(part);
        }
    }

    /** Copies whole keys; the next record overwrites the excess. */
    private int addUntilPartIsFull(byte[] records, int from, int to) {
        int position = from;
        while (position < to) {
            int header = records[position];
            int size = partSizes[decodePartIndex(header)];
            if (size > partBytes - 2 * keyBytes) {
                break;
            }
            int targetOffset = decodePartIndex(header) * partBytes + size;
            copyWord(records, position, targetOffset, 0);
            copyWord(records, position, targetOffset, Long.BYTES);
            for (int wordOffset = 2 * Long.BYTES; wordOffset < keyBytes; wordOffset += Long.BYTES) {
                copyWord(records, position, targetOffset, wordOffset);
            }
            int recordBytes = computeRecordBytes(decodeKmerCount(header) + k - 1);
            partSizes[decodePartIndex(header)] = size + recordBytes;
            position += recordBytes;
        }
        return position;
    }

    private void copyWord(byte[] records, int recordOffset, int targetOffset, int offset) {
        LONGS.set(buffer, targetOffset + offset, (long) LONGS.get(records, recordOffset + offset));
    }

    /** Passes every non-empty part to the consumer. */
    public void flush() {
        for (int part = 0; part < PARTS; part++) {
            flushPart(part);
            hasOverflowed[part] = false;
        }
    }

    private void flushPart(int part) {
        if (partSizes[part] > 0) {
            consumer.accept(buffer, part * partBytes, part * partBytes + partSizes[part], !hasOverflowed[part]);
            partSizes[part] = 0;
        }
    }
}
