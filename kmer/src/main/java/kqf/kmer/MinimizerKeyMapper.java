package kqf.kmer;

import static kqf.kmer.PackedBases.PER_WORD;

import java.util.Arrays;
import java.util.function.ObjIntConsumer;

/**
 * Computes the {@linkplain MinimizerScheme minimizer keys} of isolated k-mers, for both strands. It ranks the t-mers at
 * one offset of many k-mers in one loop, which the JIT compiler vectorises. Reusable; not thread-safe.
 */
public final class MinimizerKeyMapper {
    private static final int BLOCK_KMERS = 1024;

    /** The low bits of a minimum are the offset of its m-mer, and above them that of its t-mer. */
    private static final int MMER_OFFSET_BITS = 4;

    private static final int MMER_OFFSET_MASK = (1 << MMER_OFFSET_BITS) - 1;
    private static final int TMER_OFFSET_MASK = MinimizerScheme.POSITION_MASK & ~MMER_OFFSET_MASK;

    private final MinimizerScheme scheme;
    private final KmerHash hash;
    private final int wordCount;
    private final ObjIntConsumer<long[]> sink;
    private final long[] cores = new long[BLOCK_KMERS];
    private final long[] reverseCores = new long[BLOCK_KMERS];

    // 16 bases of each core, and their reverse complement.
    private final int[] forward = new int[BLOCK_KMERS];
    private final int[] reverse = new int[BLOCK_KMERS];

    // The first t-mer of the lowest rank, and the last, which is the first of the other strand.
    private final int[] firstMinima = new int[BLOCK_KMERS];
    private final int[] lastMinima = new int[BLOCK_KMERS];

    private final long[] keys = new long[2 * BLOCK_KMERS];

    /** Creates a mapper that passes batches of keys, with their number, to {@code sink}, which may overwrite them. */
    public MinimizerKeyMapper(MinimizerScheme scheme, ObjIntConsumer<long[]> sink) {
        this.scheme = scheme;
        this.sink = sink;
        hash = new KmerHash(scheme.k());
        wordCount = Math.ceilDiv(scheme.k(), PER_WORD);
    }

    /** Emits the one or two keys of each of {@code count} full-width fingerprints, which it overwrites. */
    public void emitKeys(long[] fingerprints, int count) {
        hash.unhash(fingerprints, count);
        for (int first = 0; first < count; first += BLOCK_KMERS) {
            int blockCount = Math.min(BLOCK_KMERS, count - first);
            loadCores(fingerprints, first, blockCount);
            findMinima(blockCount);
            int keyCount = listMmers(blockCount);
            scheme.convertToKeys(keys, keyCount);
            sink.accept(keys, keyCount);
        }
    }

    private void loadCores(long[] kmers, int first, int count) {
        if (wordCount == 1) {
            System.arraycopy(kmers, first, cores, 0, count);
        } else {
            for (int i = 0; i < count; i++) {
                int word = (first + i) * wordCount + scheme.getMargin() / PER_WORD;
                int shift = 2 * scheme.getMargin();
                cores[i] = kmers[word] << shift | kmers[word + 1] >>> 1 >>> ~shift;
            }
        }
        for (int i = 0; i < count; i++) {
            reverseCores[i] = PackedBases.reverseComplement(cores[i]);
        }
    }

    private void findMinima(int count) {
        Arrays.fill(firstMinima, Integer.MAX_VALUE);
        Arrays.fill(lastMinima, Integer.MAX_VALUE);
        int tmersPerInt = MinimizerScheme.MAX_TMER_LENGTH + 1 - scheme.getTmerLength();
        for (int offset = 0; offset < 2 * scheme.window(); offset++) {
            if (offset % tmersPerInt == 0) {
                loadBases(offset, count);
            }
            lowerMinima(offset % tmersPerInt, offset << MMER_OFFSET_BITS | offset % scheme.window(), count);
        }
    }

    private void loadBases(int offset, int count) {
        for (int i = 0; i < count; i++) {
            forward[i] = (int) (cores[i] << (2 * offset) >>> Integer.SIZE);
        }
        for (int i = 0; i < count; i++) {
            reverse[i] = (int) (reverseCores[i] >>> (2 * offset));
        }
    }

    private void lowerMinima(int loadedOffset, int offsets, int count) {
        int unusedBits = Integer.SIZE - 2 * scheme.getTmerLength();
        int forwardShift = unusedBits - 2 * loadedOffset;
        int reverseShift = 2 * loadedOffset;
        int mask = -1 >>> unusedBits;
        for (int i = 0; i < count; i++) {
            int rank =
                    MinimizerScheme.computeRank(forward[i] >>> forwardShift & mask, reverse[i] >>> reverseShift & mask)
                            | offsets;
            firstMinima[i] = Math.min(firstMinima[i], rank);
            lastMinima[i] = Math.min(lastMinima[i], rank ^ TMER_OFFSET_MASK);
        }
    }

    /** Fills {@link #keys} with words that start with the selected m-mers, and returns their number. */
    private int listMmers(int count) {
        int keyCount = count;
        for (int i = 0; i < count; i++) {
            int firstOffset = firstMinima[i] & MMER_OFFSET_MASK;
            int lastOffset = lastMinima[i] & MMER_OFFSET_MASK;
            keys[i] = cores[i] << (2 * firstOffset);
            if (lastOffset != firstOffset) {
                keys[keyCount++] = cores[i] << (2 * lastOffset);
            }
        }
        return keyCount;
    }
}
