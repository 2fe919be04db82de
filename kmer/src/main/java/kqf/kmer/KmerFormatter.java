package kqf.kmer;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** Decodes packed k-mers to ASCII. */
public final class KmerFormatter {
    /** The number of bytes after a k-mer that {@link #decodeKmer} may overwrite. */
    public static final int PADDING_BYTES = 31;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** The four characters of each byte of packed bases, little-endian. */
    private static final long[] ASCII_BY_BYTE = new long[256];

    static {
        for (int packed = 0; packed < ASCII_BY_BYTE.length; packed++) {
            for (int shift = 0; shift < Byte.SIZE; shift += 2) {
                ASCII_BY_BYTE[packed] = ASCII_BY_BYTE[packed] << 8 | "ACGT".charAt(packed >>> shift & 3);
            }
        }
    }

    private KmerFormatter() {}

    /** Writes the {@code k} bases of the k-mer at {@code kmers[offset]} to {@code text}, from {@code start}. */
    public static void decodeKmer(long[] kmers, int offset, int k, byte[] text, int start) {
        decodeWord(kmers[offset], text, start);
        for (int baseIndex = PackedBases.PER_WORD; baseIndex < k; baseIndex += PackedBases.PER_WORD) {
            decodeWord(kmers[offset + baseIndex / PackedBases.PER_WORD], text, start + baseIndex);
        }
    }

    /** Returns the k-mer at {@code kmers[offset]} as a string. */
    public static String toString(long[] kmers, int offset, int k) {
        byte[] text = new byte[k + PADDING_BYTES];
        decodeKmer(kmers, offset, k, text, 0);
        return new String(text, 0, k, StandardCharsets.US_ASCII);
    }

    private static void decodeWord(long word, byte[] text, int start) {
        LONGS.set(text, start, decodeEightBases(word >>> 48));
        LONGS.set(text, start + 8, decodeEightBases(word >>> 32));
        LONGS.set(text, start + 16, decodeEightBases(word >>> 16));
        LONGS.set(text, start + 24, decodeEightBases(word));
    }

    private static long decodeEightBases(long bases) {
        return ASCII_BY_BYTE[(int) bases >>> 8 & 0xFF] | ASCII_BY_BYTE[(int) bases & 0xFF] << 32;
    }
}
