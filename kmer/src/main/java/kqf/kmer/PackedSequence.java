package kqf.kmer;

import static kqf.kmer.PackedBases.PER_WORD;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import kqf.kmer.shape.KmerShape;

/**
 * A block of text as packed bases on both strands, with the positions at which a valid k-mer starts. Case is ignored, U
 * is T, and any other byte invalidates the k-mers that cover it. Reusable; not thread-safe.
 */
final class PackedSequence {
    /** The maximum number of k-mer starts in one block. */
    static final int MAX_STARTS = SlidingMinima.POSITIONS;

    /** The position in {@link #bases} of the text's first base. */
    static final int FORWARD = PER_WORD;

    private static final long ONES = 0x0101010101010101L;
    private static final int STRAND_WORDS = (MAX_STARTS + 2 * KmerShape.MAX_K) / PER_WORD + 8;

    /** The position of a base plus that of its complement, plus one. */
    static final int COMPLEMENT_POSITION_SUM = 2 * STRAND_WORDS * PER_WORD;

    /** The forward strand from {@link #FORWARD} on, and its reverse complement at the end of the array. */
    final long[] bases = new long[2 * STRAND_WORDS + 3];

    /** A little-endian bit set of the positions at which a k-mer starts. */
    final long[] starts = new long[STRAND_WORDS / 2 + 1];

    private final int k;

    /** The text, 8 characters in a word; after encoding, each word's 16 bits of codes and 8 validity bits. */
    private final long[] octets = new long[4 * STRAND_WORDS];

    PackedSequence(int k) {
        this.k = k;
    }

    /** Packs the text that starts at {@code from}, and returns the number of positions in {@link #starts}. */
    int pack(byte[] text, int from, int to) {
        int length = Math.min(to - from, MAX_STARTS + k - 1);
        int fullWordCount = length / Long.SIZE;
        int octetCount = 8 * (fullWordCount + 1);
        loadText(text, from, length, octetCount);
        encodeOctets(octets, octetCount);
        for (int group = 0; group <= fullWordCount; group++) {
            starts[group] = joinOctets(2 * group) | joinOctets(2 * group + 1) << PER_WORD;
        }
        Arrays.fill(starts, fullWordCount + 1, starts.length, 0);
        for (int span = 1; span < k; ) {
            int step = Math.min(Math.min(span, k - span), Long.SIZE - 1);
            for (int i = 0; i <= fullWordCount; i++) {
                starts[i] &= starts[i] >>> step | starts[i + 1] << -step;
            }
            span += step;
        }
        return length - k + 1;
    }

    /** Returns the first position from {@code from} on at which a k-mer starts, or else {@code end}. */
    int findNextStart(int from, int end) {
        return findNextBit(from, end, 0);
    }

    /** Returns the first position from {@code from} on at which no k-mer starts, or else {@code end}. */
    int findNextGap(int from, int end) {
        return findNextBit(from, end, -1);
    }

    private int findNextBit(int from, int end, long invertMask) {
        for (int position = from; position < end; position = (position | 63) + 1) {
            long remainingBits = (starts[position >>> 6] ^ invertMask) >>> position;
            if (remainingBits != 0) {
                return Math.min(end, position + Long.numberOfTrailingZeros(remainingBits));
            }
        }
        return end;
    }

    private void loadText(byte[] text, int from, int length, int octetCount) {
        int fullWordCount = length / Long.BYTES;
        ByteBuffer.wrap(text, from, length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .asLongBuffer()
                .get(octets, 0, fullWordCount);
        Arrays.fill(octets, fullWordCount, octetCount, 0);
        for (int i = fullWordCount * Long.BYTES; i < length; i++) {
            octets[fullWordCount] |= (text[from + i] & 0xFFL) << (Byte.SIZE * i);
        }
    }

    /** Each loop is small enough for the compiler to vectorise. */
    private static void encodeOctets(long[] octets, int count) {
        for (int i = 0; i < count; i++) {
            long characters = octets[i];
            octets[i] = ((characters >>> 1 ^ characters >>> 2) & 3 * ONES) | markBases(characters) << 7;
        }
        for (int i = 0; i < count; i++) {
            long codes = octets[i] & 3 * ONES;
            long isBase = octets[i] & ONES << 7;
            // Each multiplication gathers the fields, first character lowest, in the top bits.
            long pairs = (codes | codes >>> 6) & 0x000F000F000F000FL;
            octets[i] = (pairs * 0x0001001001001000L) >>> 48 | (isBase * 0x0002040810204081L) >>> 56 << 32;
        }
    }

    /** Marks each of 8 characters that is, in either case, A (00001), C (00011), G (00111), T or U (1010x). */
    private static long markBases(long characters) {
        long bit4 = characters >>> 4;
        long likeTorU = characters >>> 2 & ~(characters >>> 1);
        long isKnownCode = (bit4 & likeTorU) | (characters & ~(bit4 | likeTorU));
        return isKnownCode & characters >>> 6 & ~(characters >>> 3 | characters >>> 7) & ONES;
    }

    /** Joins four octets into one word of each strand, and returns the validity bits of its 32 characters. */
    private long joinOctets(int word) {
        long low = octets[4 * word] | octets[4 * word + 1] << 16;
        long high = octets[4 * word + 2] | octets[4 * word + 3] << 16;
        long reversed = (low & 0xFFFFFFFFL) | high << 32;
        bases[2 * STRAND_WORDS - 2 - word] = ~reversed;
        bases[word + 1] = PackedBases.reverseComplement(~reversed);
        long isBase = low >>> 32 | (high & 0xFFFFFFFF00000000L);
        isBase = (isBase | isBase >>> 8) & 0x0000FFFF0000FFFFL;
        return (isBase | isBase >>> 16) & 0xFFFFFFFFL;
    }
}
