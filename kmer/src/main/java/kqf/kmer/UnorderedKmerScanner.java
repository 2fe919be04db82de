package kqf.kmer;

import static kqf.kmer.KmerSink.BATCH;
import static kqf.kmer.PackedBases.PER_WORD;

import java.util.Arrays;
import kqf.kmer.shape.KmerShape;

/**
 * Emits the fingerprint of every k-mer of a text, with a weight of 1. The order is unspecified, which makes this faster
 * than a {@link KmerScanner}. Not thread-safe.
 */
public final class UnorderedKmerScanner {
    /** The approximate number of k-mers that fills the batches. */
    public static final int BLOCK_KMERS = 8 * PackedSequence.MAX_STARTS;

    private final int k;
    private final KmerSink sink;
    private final PackedSequence packed;
    private final VariableLengthLanes lanes;

    // For each segment of the text, of up to 32 k-mers: its bases, its k-mer count, and their weight.
    private final long[][] segments;
    private final int[] kmerCounts = new int[BATCH];
    private final long[] unitWeights = new long[BATCH];
    private int count;

    /** Creates a scanner for k-mers of one shape. */
    public UnorderedKmerScanner(KmerShape shape, KmerSink sink) {
        this.sink = sink;
        k = shape.k();
        packed = new PackedSequence(k);
        segments = new long[shape.words() + 1][BATCH];
        lanes = new VariableLengthLanes(shape, segments.length, 0, PER_WORD);
        Arrays.fill(unitWeights, 1);
    }

    /** Emits all k-mers of the characters {@code from} (inclusive) to {@code to} (exclusive). */
    public void scanText(byte[] text, int from, int to) {
        for (int start = from; start + k <= to; start += PackedSequence.MAX_STARTS) {
            int end = packed.pack(text, start, to);
            for (int runStart = packed.findNextStart(0, end); runStart < end; ) {
                int runEnd = packed.findNextGap(runStart, end);
                while ((runStart = addSegments(runStart, runEnd)) < runEnd) {
                    flushBatch();
                }
                runStart = packed.findNextStart(runEnd, end);
            }
        }
        flushBatch();
    }

    /** Adds k-mers of a run until the batch is full, and returns the next position. */
    private int addSegments(int from, int to) {
        int addedCount = Math.min(BATCH - count, Math.ceilDiv(to - from, PER_WORD));
        for (int i = 0; i < addedCount; i++) {
            kmerCounts[count + i] = Math.min(PER_WORD, to - from - i * PER_WORD);
        }
        for (int word = 0; word < segments.length; word++) {
            copyWords(PackedSequence.FORWARD + from + word * PER_WORD, segments[word], addedCount);
        }
        count += addedCount;
        return from + addedCount * PER_WORD;
    }

    private void copyWords(int position, long[] target, int words) {
        for (int i = 0; i < words; i++) {
            target[count + i] = PackedBases.readWord(packed.bases, position + i * PER_WORD);
        }
    }

    private void flushBatch() {
        lanes.extractAllFingerprints(segments, kmerCounts, unitWeights, count, sink);
        count = 0;
    }
}
