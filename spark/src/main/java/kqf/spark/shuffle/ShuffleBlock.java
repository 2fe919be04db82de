package kqf.spark.shuffle;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;
import kqf.core.Entries;
import kqf.core.support.BitFields;
import kqf.core.support.Bits;

/**
 * The entries of one lane in a small range of fingerprints, encoded for the shuffle. A lane is one ascending stream:
 * the counts of a task, or an input of a merge.
 *
 * <pre>
 * header    checksum | lane | the lane's work | entry count | gap width | count width        8 bytes each
 * entry*    gap from the previous head, or from the range's start | count - 1 | the fingerprint's other words
 * </pre>
 *
 * <p>The checksum is the CRC-32C of the range's first head and of the rest of the block. Spark itself detects
 * corruption only when decompression fails, and these blocks are not compressed. A block is as small as a shard, and
 * simpler to encode and decode, since it needs no random access.
 */
final class ShuffleBlock {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private static final int CHECKSUM_OFFSET = 0;
    private static final int LANE_OFFSET = 8;
    private static final int WORK_OFFSET = 16;
    private static final int SIZE_OFFSET = 24;
    private static final int GAP_BITS_OFFSET = 32;
    private static final int COUNT_BITS_OFFSET = 40;
    private static final int HEADER_BYTES = 48;

    private final byte[] bytes;
    private long bitOffset = HEADER_BYTES * Byte.SIZE;

    /** The word being written. */
    private long partialWord;

    private ShuffleBlock(byte[] bytes) {
        this.bytes = bytes;
    }

    static int getLane(byte[] block) {
        return (int) (long) LONGS.get(block, LANE_OFFSET);
    }

    static long getWork(byte[] block) {
        return (long) LONGS.get(block, WORK_OFFSET);
    }

    /** Throws unless {@code block} and {@code firstHead} are as they were encoded. Call it before reading any field. */
    static void verifyChecksum(byte[] block, long firstHead) {
        if (block.length < HEADER_BYTES
                || (long) LONGS.get(block, CHECKSUM_OFFSET) != computeChecksum(block, firstHead)) {
            throw new UncheckedIOException(new IOException("checksum mismatch in a shuffle block of " + block.length
                    + " bytes: a disk or the network corrupted it"));
        }
    }

    private static long computeChecksum(byte[] block, long firstHead) {
        CRC32C checksum = new CRC32C();
        checksum.update(ByteBuffer.allocate(Long.BYTES).putLong(0, firstHead));
        checksum.update(block, LANE_OFFSET, block.length - LANE_OFFSET);
        return checksum.getValue();
    }

    /** Encodes ascending entries, whose heads are at least {@code firstHead}. */
    static byte[] encodeEntries(int lane, long work, long firstHead, Entries entries, int fingerprintBits) {
        long[] fingerprints = entries.fingerprints();
        long[] counts = entries.counts();
        int size = entries.size();
        int words = entries.words();
        int paddingBits = Math.max(0, Long.SIZE - fingerprintBits);
        long gapUnion = 1;
        long countUnion = 1;
        long previousHead = firstHead >>> paddingBits;
        for (int i = 0; i < size; i++) {
            long head = fingerprints[i * words] >>> paddingBits;
            gapUnion |= head - previousHead;
            countUnion |= counts[i] - 1;
            previousHead = head;
        }
        int gapBits = Bits.getBitLength(gapUnion);
        int countBits = Bits.getBitLength(countUnion);
        long totalBits = (long) size * (gapBits + countBits + Math.max(0, fingerprintBits - Long.SIZE));
        // With two words of padding, every field can be accessed as two words.
        ShuffleBlock block =
                new ShuffleBlock(new byte[Math.toIntExact(HEADER_BYTES + (totalBits / Long.SIZE + 2) * Long.BYTES)]);
        LONGS.set(block.bytes, LANE_OFFSET, (long) lane);
        LONGS.set(block.bytes, WORK_OFFSET, work);
        LONGS.set(block.bytes, SIZE_OFFSET, (long) size);
        LONGS.set(block.bytes, GAP_BITS_OFFSET, (long) gapBits);
        LONGS.set(block.bytes, COUNT_BITS_OFFSET, (long) countBits);
        previousHead = firstHead >>> paddingBits;
        for (int i = 0; i < size; i++) {
            long head = fingerprints[i * words] >>> paddingBits;
            block.writeField(head - previousHead, gapBits);
            block.writeField(counts[i] - 1, countBits);
            previousHead = head;
            for (int word = 1; word < words; word++) {
                int width = Math.min(Long.SIZE, fingerprintBits - word * Long.SIZE);
                block.writeField(fingerprints[i * words + word] >>> -width, width);
            }
        }
        LONGS.set(block.bytes, block.getWordOffset(), block.partialWord);
        LONGS.set(block.bytes, CHECKSUM_OFFSET, computeChecksum(block.bytes, firstHead));
        return block.bytes;
    }

    /** Replaces {@code destination} with a block that was encoded with the same {@code firstHead} and width. */
    static void decodeEntries(byte[] bytes, long firstHead, int fingerprintBits, Entries destination) {
        ShuffleBlock block = new ShuffleBlock(bytes);
        int size = (int) (long) LONGS.get(bytes, SIZE_OFFSET);
        int gapBits = (int) (long) LONGS.get(bytes, GAP_BITS_OFFSET);
        int countBits = (int) (long) LONGS.get(bytes, COUNT_BITS_OFFSET);
        destination.clear();
        destination.reserve(size);
        long[] fingerprints = destination.fingerprints();
        long[] counts = destination.counts();
        int words = destination.words();
        int paddingBits = Math.max(0, Long.SIZE - fingerprintBits);
        long head = firstHead >>> paddingBits;
        for (int i = 0; i < size; i++) {
            head += block.readField(gapBits);
            fingerprints[i * words] = head << paddingBits;
            counts[i] = block.readField(countBits) + 1;
            for (int word = 1; word < words; word++) {
                int width = Math.min(Long.SIZE, fingerprintBits - word * Long.SIZE);
                fingerprints[i * words + word] = block.readField(width) << -width;
            }
        }
        destination.setSize(size);
    }

    private void writeField(long field, int width) {
        long word = partialWord | BitFields.shiftToLowWord(field, bitOffset);
        LONGS.set(bytes, getWordOffset(), word);
        partialWord = BitFields.carryPartialWord(word, field, bitOffset, width);
        bitOffset += width;
    }

    private long readField(int width) {
        long lowWord = (long) LONGS.get(bytes, getWordOffset());
        long highWord = (long) LONGS.get(bytes, getWordOffset() + Long.BYTES);
        long field = BitFields.extractField(lowWord, highWord, bitOffset, width);
        bitOffset += width;
        return field;
    }

    private int getWordOffset() {
        return (int) (bitOffset >>> 6) * Long.BYTES;
    }
}
