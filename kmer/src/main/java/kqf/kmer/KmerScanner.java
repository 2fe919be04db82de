package kqf.kmer;

import static kqf.kmer.PackedBases.PER_WORD;

import java.util.Arrays;
import kqf.kmer.shape.KmerShape;
import kqf.kmer.shape.Sampling;

/**
 * Lists the fingerprints of the selected k-mers in some text, in order, with their positions.
 *
 * <p>Each word of the packed text is one of the {@link KmerLanes}. The k-mers at every position, valid or not, are hashed
 * and tested there, and only the valid and selected ones are then copied out. Reusable; not thread-safe.
 */
public final class KmerScanner {
    private static final int MAX_LANES = PackedSequence.MAX_STARTS / PER_WORD;

    /** Not a power of two, or the offsets of one lane would map to one cache set. */
    private static final int ROW_STRIDE = MAX_LANES + 10;

    private static final long HIGH_HALF = -1L << Integer.SIZE;

    private final int k;
    private final int wordCount;
    private final Sampling sampling;
    private final PackedSequence packed;
    private final KmerLanes lanes;
    private final long[][] laneFingerprints;

    /** For each word of a fingerprint: {@link #ROW_STRIDE} of them for each offset in a lane. */
    private final long[][] fingerprintsByOffset;

    /** For each lane, in the high half: a bit for each offset whose k-mer is selected. */
    private final long[] selectionMasks = new long[MAX_LANES];

    private long[] fingerprints = {};
    private int[] positions = {};

    /** Creates a scanner for the k-mers that {@code sampling} selects. It lists their hashes, not the stored form. */
    public KmerScanner(KmerShape shape, Sampling sampling) {
        this.sampling = sampling;
        k = shape.k();
        wordCount = shape.words();
        packed = new PackedSequence(k);
        lanes = new KmerLanes(shape, wordCount + 1, MAX_LANES);
        laneFingerprints = new long[wordCount][MAX_LANES];
        fingerprintsByOffset = new long[wordCount][PER_WORD * ROW_STRIDE];
        Arrays.fill(selectionMasks, HIGH_HALF);
    }

    /**
     * Scans the characters {@code from} (inclusive) to {@code to} (exclusive), and returns the number of k-mers. Case
     * is ignored, U is T, and any other byte invalidates the k-mers that cover it.
     */
    public int scanBases(byte[] text, int from, int to) {
        int size = 0;
        for (int start = from; start + k <= to; start += PackedSequence.MAX_STARTS) {
            int positionCount = packed.pack(text, start, to);
            int requiredCapacity = size + positionCount + BitPositions.PADDING;
            if (positions.length < requiredCapacity) {
                growArrays(requiredCapacity + (to - start - positionCount) / sampling.scaled());
            }
            extractAllFingerprints(Math.ceilDiv(positionCount, PER_WORD));
            int newSize = listPositions(start, positionCount, size);
            for (int word = 0; word < wordCount; word++) {
                gatherWords(word, start, size, newSize);
            }
            size = newSize;
        }
        return size;
    }

    /** Returns the batch of fingerprints of the last scan. */
    public long[] getFingerprints() {
        return fingerprints;
    }

    /** Returns the start index in the text of each k-mer of the last scan. */
    public int[] getPositions() {
        return positions;
    }

    private void growArrays(int expectedCount) {
        positions = Arrays.copyOf(positions, expectedCount + expectedCount / 16);
        fingerprints = Arrays.copyOf(fingerprints, Math.multiplyExact(positions.length, wordCount));
    }

    private void extractAllFingerprints(int laneCount) {
        for (int word = 0; word <= wordCount; word++) {
            System.arraycopy(packed.bases, PackedSequence.FORWARD / PER_WORD + word, lanes.forward[word], 0, laneCount);
        }
        lanes.computeReverseStrand(laneCount);
        for (int offset = 0; offset < PER_WORD; offset++) {
            lanes.extractFingerprints(offset, laneCount, laneFingerprints);
            if (sampling.isSampled()) {
                markSelected(laneFingerprints[0], selectionMasks, laneCount, sampling.getPrefixMask());
            }
            for (int word = 0; word < wordCount; word++) {
                System.arraycopy(laneFingerprints[word], 0, fingerprintsByOffset[word], offset * ROW_STRIDE, laneCount);
            }
        }
    }

    /** Shifts one bit into each mask. Incrementing a prefix clears its top bit only if the prefix is all ones. */
    private static void markSelected(long[] heads, long[] masks, int laneCount, long prefixMask) {
        for (int lane = 0; lane < laneCount; lane++) {
            masks[lane] = masks[lane] >>> 1 | (heads[lane] & ~(heads[lane] - prefixMask) & Long.MIN_VALUE);
        }
    }

    private int listPositions(int blockStart, int positionCount, int initialSize) {
        int size = initialSize;
        for (int group = 0; group * Long.SIZE < positionCount; group++) {
            long selected = selectionMasks[2 * group] >>> PER_WORD | (selectionMasks[2 * group + 1] & HIGH_HALF);
            size = BitPositions.appendPositions(
                    packed.starts[group] & selected, blockStart + group * Long.SIZE, positions, size);
        }
        return size;
    }

    private void gatherWords(int word, int blockStart, int from, int to) {
        long[] rows = fingerprintsByOffset[word];
        for (int kmer = from; kmer < to; kmer++) {
            int position = positions[kmer] - blockStart;
            fingerprints[kmer * wordCount + word] = rows[(position & (PER_WORD - 1)) * ROW_STRIDE + (position >>> 5)];
        }
    }
}
