package kqf.kmer;

import kqf.kmer.shape.KmerShape;
import org.jspecify.annotations.Nullable;

/** Converts packed k-mers of either strand to fingerprints. Reusable; not thread-safe. */
public final class Fingerprinter {
    private final int wordCount;
    private final KmerLanes lanes;
    private final long[][] columns;

    /** Allocates buffers for batches of up to {@code maxCount} k-mers. */
    public Fingerprinter(KmerShape shape, int maxCount) {
        wordCount = shape.words();
        lanes = new KmerLanes(shape, wordCount, maxCount);
        columns = new long[wordCount][maxCount];
    }

    /**
     * Returns the fingerprint of one k-mer, or null unless {@code kmer} is exactly k of A, C, G, T and U, in either
     * case.
     */
    public static long @Nullable [] computeFingerprint(String kmer, KmerShape shape) {
        if (kmer.length() != shape.k()) {
            return null;
        }
        long[] packed = new long[shape.words()];
        for (int i = 0; i < kmer.length(); i++) {
            long code = "AaCcGgTtUu".indexOf(kmer.charAt(i)) >> 1;
            if (code < 0) {
                return null;
            }
            packed[i / PackedBases.PER_WORD] |= Math.min(code, 3) << (Long.SIZE - 2 - 2 * (i % PackedBases.PER_WORD));
        }
        new Fingerprinter(shape, 1).apply(packed, 1);
        return packed;
    }

    /** Replaces the first {@code count} k-mers of a batch by their fingerprints. */
    public void apply(long[] kmers, int count) {
        for (int word = 0; word < wordCount; word++) {
            for (int i = 0; i < count; i++) {
                lanes.forward[word][i] = kmers[i * wordCount + word];
            }
        }
        lanes.computeReverseStrand(count);
        lanes.extractFingerprints(0, count, columns);
        for (int word = 0; word < wordCount; word++) {
            for (int i = 0; i < count; i++) {
                kmers[i * wordCount + word] = columns[word][i];
            }
        }
    }
}
