package kqf.kmer;

import java.util.Arrays;

/**
 * The invertible hash that maps a k-mer to a fingerprint of the same width. It is part of the file format.
 *
 * <p>The first word undergoes two rounds of an xor-shift and a multiplication by an odd constant, each a bijection,
 * after which its top bits depend on all of its bits. Beyond 32 bases, a digest of the other words is added to it
 * first, and those words are unchanged.
 */
public final class KmerHash {
    /** The name under which files record this function. */
    public static final String NAME = "kmer-1";

    private static final long FIRST_MULTIPLIER = 0x9E3779B97F4A7C15L;
    private static final long SECOND_MULTIPLIER = 0xD6E8FEB86659FD93L;
    private static final long FIRST_INVERSE = computeInverse(FIRST_MULTIPLIER);
    private static final long SECOND_INVERSE = computeInverse(SECOND_MULTIPLIER);

    private final int wordCount;
    private final int halfBits;
    private final long mask;

    /** Creates the hash of sequences of {@code k} bases. */
    public KmerHash(int k) {
        wordCount = Math.ceilDiv(k, PackedBases.PER_WORD);
        halfBits = Math.min(k, PackedBases.PER_WORD);
        mask = PackedBases.createPrefixMask(k);
    }

    /**
     * Replaces {@code count} k-mers by their fingerprints. They are stored in columns, {@code kmers[word][i]}, so that
     * the compiler vectorises each step. Overwrites {@code scratch}, which has the length of a column.
     */
    void hash(long[][] kmers, int count, long[] scratch) {
        long[] heads = kmers[0];
        if (wordCount > 1) {
            digestTails(kmers, count, scratch);
            for (int i = 0; i < count; i++) {
                heads[i] += scratch[i];
            }
        }
        for (int i = 0; i < count; i++) {
            heads[i] = foldHalves(foldHalves(heads[i]) * FIRST_MULTIPLIER) * SECOND_MULTIPLIER;
        }
    }

    private void digestTails(long[][] kmers, int count, long[] digests) {
        Arrays.fill(digests, 0, count, 0);
        for (int word = 1; word < wordCount; word++) {
            digestWords(digests, kmers[word], count);
        }
    }

    private static void digestWords(long[] digests, long[] column, int count) {
        for (int i = 0; i < count; i++) {
            digests[i] = digestWords(digests[i] + column[i]);
        }
    }

    /** The inverse of {@link #hash}. */
    void unhash(long[][] fingerprints, int count, long[] scratch) {
        long[] heads = fingerprints[0];
        digestTails(fingerprints, count, scratch);
        for (int i = 0; i < count; i++) {
            heads[i] = unmixWord(heads[i]) - scratch[i];
        }
    }

    /** Replaces the first {@code count} fingerprints of a batch by their k-mers. */
    public void unhash(long[] fingerprints, int count) {
        unhash(fingerprints, count, wordCount);
    }

    /** Replaces {@code count} fingerprints, which start every {@code stride} longs, by their k-mers. */
    public void unhash(long[] fingerprints, int count, int stride) {
        for (int offset = 0; offset < count * stride; offset += stride) {
            long digest = 0;
            for (int word = 1; word < wordCount; word++) {
                digest = digestWords(digest + fingerprints[offset + word]);
            }
            fingerprints[offset] = unmixWord(fingerprints[offset]) - digest;
        }
    }

    private long unmixWord(long word) {
        return foldHalves(foldHalves(word * SECOND_INVERSE) * FIRST_INVERSE);
    }

    /** An xor-shift by half the width, which is its own inverse. */
    private long foldHalves(long word) {
        return word ^ (word >>> halfBits & mask);
    }

    /** An xor-shift, a multiplication and an xor-shift of a 64-bit word. */
    private static long digestWords(long word) {
        long product = (word ^ word >>> Integer.SIZE) * SECOND_MULTIPLIER;
        return product ^ product >>> Integer.SIZE;
    }

    /** Each step of Newton's iteration doubles the number of correct bits; {@code odd} itself has 3. */
    private static long computeInverse(long odd) {
        long inverse = odd;
        for (int bits = 3; bits < Long.SIZE; bits *= 2) {
            inverse *= 2 - odd * inverse;
        }
        return inverse;
    }
}
