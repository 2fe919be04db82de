package kqf.kmer;

import static kqf.kmer.PackedBases.PER_WORD;

import java.util.Arrays;
import kqf.kmer.shape.KmerShape;

/**
 * Extracts the fingerprints of k-mers from many short sequences at once. Each sequence is a <em>lane</em>, with one
 * array for each word, so extracting the k-mer at one offset is the same operation in every lane, which the JIT
 * compiler vectorises. Reusable; not thread-safe.
 */
final class KmerLanes {
    /** The caller's sequences: {@code forward[word][lane]}. The last array is padding. */
    final long[][] forward;

    private final int k;
    private final int kmerWords;
    private final int wordsPerLane;
    private final boolean canonical;
    private final long[][] reverse;

    private final KmerHash hash;

    /** The reverse complement of each lane's k-mer. */
    private final long[][] reverseKmers;

    private final long[] scratch;

    KmerLanes(KmerShape shape, int wordsPerLane, int maxLanes) {
        this.wordsPerLane = wordsPerLane;
        k = shape.k();
        kmerWords = shape.words();
        canonical = shape.canonical();
        forward = new long[wordsPerLane + 1][maxLanes];
        reverse = new long[wordsPerLane + 1][maxLanes];
        hash = new KmerHash(k);
        reverseKmers = new long[kmerWords][maxLanes];
        scratch = new long[maxLanes];
    }

    /** Computes the reverse complements, once {@link #forward} is filled. */
    void computeReverseStrand(int laneCount) {
        for (int word = 0; word < wordsPerLane; word++) {
            reverseComplement(forward[word], reverse[wordsPerLane - 1 - word], laneCount);
        }
    }

    /**
     * Sets {@code target[word][lane]} to the fingerprint of the k-mer at {@code offset}, in {@code laneCount} lanes.
     */
    void extractFingerprints(int offset, int laneCount, long[][] target) {
        int reverseOffset = wordsPerLane * PER_WORD - offset - k;
        for (int word = 0; word < kmerWords; word++) {
            extractWords(forward, offset, word, target[word], laneCount);
        }
        if (canonical && kmerWords == 1) {
            extractSmallerWords(reverseOffset, target[0], laneCount);
        } else if (canonical) {
            for (int word = 0; word < kmerWords; word++) {
                extractWords(reverse, reverseOffset, word, reverseKmers[word], laneCount);
            }
            selectCanonical(target, laneCount);
        }
        hash.hash(target, laneCount, scratch);
    }

    /** Replaces each single-word k-mer by its reverse complement, at {@code offset}, if that is smaller. */
    private void extractSmallerWords(int offset, long[] kmers, int laneCount) {
        long[] first = reverse[offset / PER_WORD];
        long[] second = reverse[offset / PER_WORD + 1];
        int shift = 2 * (offset % PER_WORD);
        int complementShift = Long.SIZE - 1 - shift;
        long mask = PackedBases.createPrefixMask(k);
        for (int lane = 0; lane < laneCount; lane++) {
            long other = (first[lane] << shift | second[lane] >>> 1 >>> complementShift) & mask;
            kmers[lane] = Math.min(kmers[lane] ^ Long.MIN_VALUE, other ^ Long.MIN_VALUE) ^ Long.MIN_VALUE;
        }
    }

    private void extractWords(long[][] strand, int offset, int word, long[] target, int laneCount) {
        long[] first = strand[offset / PER_WORD + word];
        long[] second = strand[offset / PER_WORD + word + 1];
        int shift = 2 * (offset % PER_WORD);
        int complementShift = Long.SIZE - 1 - shift;
        long mask = PackedBases.createPrefixMask(k - word * PER_WORD);
        for (int lane = 0; lane < laneCount; lane++) {
            target[lane] = (first[lane] << shift | second[lane] >>> 1 >>> complementShift) & mask;
        }
    }

    private static void reverseComplement(long[] from, long[] to, int laneCount) {
        for (int lane = 0; lane < laneCount; lane++) {
            to[lane] = PackedBases.reverseComplement(from[lane]);
        }
    }

    private void selectCanonical(long[][] kmers, int laneCount) {
        Arrays.fill(scratch, 0, laneCount, 0);
        for (int word = kmerWords - 1; word >= 0; word--) {
            propagateBorrows(reverseKmers[word], kmers[word], scratch, laneCount);
        }
        for (int word = 0; word < kmerWords; word++) {
            blendWords(kmers[word], reverseKmers[word], scratch, laneCount);
        }
    }

    /** Computes the borrow (0 or -1) of one step of a multi-word subtraction. The last borrow is the comparison. */
    private static void propagateBorrows(long[] from, long[] subtrahends, long[] borrows, int laneCount) {
        for (int lane = 0; lane < laneCount; lane++) {
            long a = from[lane];
            long b = subtrahends[lane];
            borrows[lane] = ((~a & b) | (~(a ^ b) & (a - b + borrows[lane]))) >> 63;
        }
    }

    private static void blendWords(long[] words, long[] others, long[] masks, int laneCount) {
        for (int lane = 0; lane < laneCount; lane++) {
            words[lane] ^= (words[lane] ^ others[lane]) & masks[lane];
        }
    }
}
