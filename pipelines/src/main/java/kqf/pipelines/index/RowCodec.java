package kqf.pipelines.index;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import kqf.core.support.BitFields;
import kqf.core.support.Bits;

/**
 * Converts between the cells of a row and its bytes. Equal rows have equal bytes. Reusable; not thread-safe.
 *
 * <pre>
 * tag       a byte: 4 * count width + set encoding
 * minimum   only in an index with counts: the smallest count minus 1, as a varint
 * counts    only if the width is positive: their number as a varint, then each minus the minimum, bit-packed
 * set       the samples, up to the end of the row
 * </pre>
 *
 * <p>The set is a bitmap where that is shorter than one varint for each sample. A varint has 7 bits per byte, lowest
 * first, with the top bit set in all bytes but the last.
 */
public final class RowCodec {
    public static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** The bytes that an array needs after a row, for accesses of whole words. */
    public static final int PADDING_BYTES = 2 * Long.BYTES;

    /** For each sample, the number skipped before it, as a varint. */
    private static final int GAPS = 0;

    /** One bit for each sample, lowest first. */
    private static final int BITMAP = 1;

    /** A bitmap whose leading zero bytes are replaced by their number, as a varint. */
    private static final int OFFSET_BITMAP = 2;

    private static final int SET_ENCODING_BITS = 2;
    private static final int MAX_VARINT_BYTES = 9;

    private final int sampleCount;
    private final boolean hasCounts;
    private final byte[] bytes;
    private int position;

    public RowCodec(int sampleCount, boolean hasCounts) {
        this.sampleCount = sampleCount;
        this.hasCounts = hasCounts;
        bytes = new byte[getMaxLength() + PADDING_BYTES];
    }

    /** Returns an upper bound on the length of a valid row. */
    int getMaxLength() {
        return 1 + 3 * MAX_VARINT_BYTES + sampleCount * (hasCounts ? 1 + Long.BYTES : 1);
    }

    /** Returns the array that {@link #encodeRow} writes and {@link #decodeRow} reads. */
    public byte[] getBytes() {
        return bytes;
    }

    /** Encodes one or more cells with ascending samples, and returns the length. */
    public int encodeRow(int[] samples, long[] counts, int cellCount) {
        position = 1;
        int countWidth = hasCounts ? encodeCounts(counts, cellCount) : 0;
        int firstByte = samples[0] >>> 3;
        int bitmapLength = (samples[cellCount - 1] >>> 3) - firstByte + 1;
        int setEncoding;
        if (bitmapLength + Integer.signum(firstByte) >= cellCount) {
            setEncoding = GAPS;
            encodeGaps(samples, cellCount);
        } else {
            setEncoding = firstByte == 0 ? BITMAP : OFFSET_BITMAP;
            if (firstByte > 0) {
                writeVarint(firstByte);
            }
            encodeBitmap(samples, cellCount, firstByte * Byte.SIZE);
            position += bitmapLength;
        }
        bytes[0] = (byte) (countWidth << SET_ENCODING_BITS | setEncoding);
        return position;
    }

    /** Returns the count width. */
    private int encodeCounts(long[] counts, int cellCount) {
        long differingBits = 0;
        for (int cell = 1; cell < cellCount; cell++) {
            differingBits |= counts[cell] ^ counts[0];
        }
        if (differingBits == 0) {
            writeVarint(counts[0] - 1);
            return 0;
        }
        long minCount = Long.MAX_VALUE;
        long maxCount = 0;
        for (int cell = 0; cell < cellCount; cell++) {
            minCount = Math.min(minCount, counts[cell]);
            maxCount = Math.max(maxCount, counts[cell]);
        }
        int width = Bits.getBitLength(maxCount - minCount);
        writeVarint(minCount - 1);
        writeVarint(cellCount);
        long word = 0;
        long bitOffset = 0;
        for (int cell = 0; cell < cellCount; cell++, bitOffset += width) {
            long field = counts[cell] - minCount;
            word |= BitFields.shiftToLowWord(field, bitOffset);
            LONG.set(bytes, position + (int) (bitOffset >>> 6) * Long.BYTES, word);
            word = BitFields.carryPartialWord(word, field, bitOffset, width);
        }
        LONG.set(bytes, position + (int) (bitOffset >>> 6) * Long.BYTES, word);
        position += (int) Math.ceilDiv(bitOffset, Byte.SIZE);
        return width;
    }

    private void encodeGaps(int[] samples, int cellCount) {
        for (int cell = 0, previous = -1; cell < cellCount; previous = samples[cell++]) {
            writeVarint(samples[cell] - previous - 1);
        }
    }

    private void encodeBitmap(int[] samples, int cellCount, int firstSample) {
        int offset = position;
        for (int cell = 0, wordEnd = firstSample + Long.SIZE; cell < cellCount; wordEnd += Long.SIZE) {
            long word = 0;
            for (; cell < cellCount && samples[cell] < wordEnd; cell++) {
                word |= 1L << (samples[cell] - firstSample);
            }
            LONG.set(bytes, offset, word);
            offset += Long.BYTES;
        }
    }

    private void writeVarint(long value) {
        long remaining = value;
        for (; remaining > Byte.MAX_VALUE; remaining >>>= 7) {
            bytes[position++] = (byte) (remaining | 0x80);
        }
        bytes[position++] = (byte) remaining;
    }

    /**
     * Decodes a row of at most {@link #getMaxLength} bytes, and returns its number of cells, or 0 if it is invalid.
     * {@code counts} is left unchanged in an index without counts.
     */
    public int decodeRow(int length, int[] samples, long[] counts) {
        int countWidth = (bytes[0] & 0xFF) >>> SET_ENCODING_BITS;
        position = 1;
        long minCount = hasCounts ? readVarint(length) + 1 : 1;
        long packedCount = countWidth > 0 ? readVarint(length) : 0;
        if (minCount <= 0 || packedCount < 0 || packedCount > sampleCount || (countWidth > 0 && !hasCounts)) {
            return 0;
        }
        int countsOffset = position;
        position += (int) Math.ceilDiv(packedCount * countWidth, Byte.SIZE);
        int cellCount = switch (bytes[0] & ((1 << SET_ENCODING_BITS) - 1)) {
            case GAPS -> decodeGaps(length, samples);
            case BITMAP -> decodeBitmap(length, 0, samples);
            case OFFSET_BITMAP -> decodeBitmap(length, readVarint(length), samples);
            default -> 0;
        };
        if (countWidth > 0) {
            return cellCount == packedCount && decodeCounts(countsOffset, countWidth, minCount, cellCount, counts)
                    ? cellCount
                    : 0;
        }
        if (hasCounts) {
            Arrays.fill(counts, 0, cellCount, minCount);
        }
        return cellCount;
    }

    /** Returns false if a count overflows. */
    private boolean decodeCounts(int offset, int width, long minCount, int cellCount, long[] counts) {
        long signBits = 0;
        for (int cell = 0; cell < cellCount; cell++) {
            long bitOffset = (long) cell * width;
            int wordOffset = offset + (int) (bitOffset >>> 6) * Long.BYTES;
            long lowWord = (long) LONG.get(bytes, wordOffset);
            long highWord = (long) LONG.get(bytes, wordOffset + Long.BYTES);
            counts[cell] = minCount + BitFields.extractField(lowWord, highWord, bitOffset, width);
            signBits |= counts[cell];
        }
        return signBits >= 0;
    }

    private int decodeGaps(int length, int[] samples) {
        int cellCount = 0;
        for (int nextSample = 0; position < length; ) {
            long gap = readVarint(length);
            if (gap < 0 || gap >= sampleCount - nextSample) {
                return 0;
            }
            nextSample += (int) gap;
            samples[cellCount++] = nextSample++;
        }
        return cellCount;
    }

    private int decodeBitmap(int length, long skippedBytes, int[] samples) {
        if (position >= length || skippedBytes < 0 || skippedBytes > sampleCount) {
            return 0;
        }
        long lastByteSample = (skippedBytes + length - position - 1) * Byte.SIZE;
        if (lastByteSample + Bits.getBitLength(bytes[length - 1] & 0xFF) > sampleCount) {
            return 0;
        }
        LONG.set(bytes, length, 0L);
        int cellCount = 0;
        int firstSample = (int) skippedBytes * Byte.SIZE;
        for (int offset = position; offset < length; offset += Long.BYTES, firstSample += Long.SIZE) {
            for (long word = (long) LONG.get(bytes, offset); word != 0; word &= word - 1) {
                samples[cellCount++] = firstSample + Long.numberOfTrailingZeros(word);
            }
        }
        return cellCount;
    }

    /** Returns -1 if the varint does not end before {@code length}, or exceeds 63 bits. */
    private long readVarint(int length) {
        long value = 0;
        for (int shift = 0; shift < 7 * MAX_VARINT_BYTES && position < length; shift += 7) {
            byte next = bytes[position++];
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
        return -1;
    }
}
