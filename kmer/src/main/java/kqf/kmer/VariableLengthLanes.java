package kqf.kmer;

import static kqf.kmer.KmerSink.BATCH;

import java.util.Arrays;
import kqf.kmer.shape.KmerShape;

/**
 * Extracts every k-mer from a batch of short sequences of different lengths. They are assigned to {@link KmerLanes}
 * longest first, so those that have a k-mer at an offset are always the first lanes. Reusable; not thread-safe.
 */
final class VariableLengthLanes {
    private final int firstOffset;
    private final KmerLanes lanes;
    private final long[][] fingerprints;
    private final int[] laneIndexes = new int[BATCH];
    private final long[] laneWeights = new long[BATCH];

    /** For each k-mer count, the next lane for a sequence with that count. */
    private final int[] nextLane;

    /** Allocates lanes of {@code words} words, with 1 to {@code maxKmers} k-mers starting at {@code firstOffset}. */
    VariableLengthLanes(KmerShape shape, int words, int firstOffset, int maxKmers) {
        this.firstOffset = firstOffset;
        lanes = new KmerLanes(shape, words, BATCH);
        fingerprints = new long[shape.words()][BATCH];
        nextLane = new int[maxKmers + 1];
    }

    /** Emits the fingerprint of each k-mer of {@code sequences[word][i]}, with its sequence's weight. */
    void extractAllFingerprints(long[][] sequences, int[] kmerCounts, long[] weights, int count, KmerSink sink) {
        assignLanes(kmerCounts, count);
        fillLanes(weights, laneWeights, count);
        for (int word = 0; word < sequences.length; word++) {
            fillLanes(sequences[word], lanes.forward[word], count);
        }
        lanes.computeReverseStrand(count);
        for (int kmerCount = 1; kmerCount < nextLane.length && nextLane[kmerCount] > 0; kmerCount++) {
            lanes.extractFingerprints(firstOffset + kmerCount - 1, nextLane[kmerCount], fingerprints);
            sink.accept(fingerprints, laneWeights, nextLane[kmerCount]);
        }
    }

    private void assignLanes(int[] kmerCounts, int count) {
        Arrays.fill(nextLane, 0);
        for (int i = 0; i < count; i++) {
            nextLane[kmerCounts[i]]++;
        }
        for (int kmerCount = nextLane.length - 1, lane = 0; kmerCount > 0; kmerCount--) {
            int size = nextLane[kmerCount];
            nextLane[kmerCount] = lane;
            lane += size;
        }
        for (int i = 0; i < count; i++) {
            laneIndexes[i] = nextLane[kmerCounts[i]]++;
        }
    }

    private void fillLanes(long[] column, long[] target, int count) {
        for (int i = 0; i < count; i++) {
            target[laneIndexes[i]] = column[i];
        }
    }
}
