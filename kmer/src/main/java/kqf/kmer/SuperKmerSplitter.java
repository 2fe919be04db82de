package kqf.kmer;

import static kqf.kmer.PackedBases.PER_WORD;
import static kqf.kmer.PackedBases.readWord;

import kqf.kmer.shape.KmerShape;

/**
 * Splits text into super-k-mers, runs of k-mers with one minimizer, and assigns them to bins by that minimizer. All
 * occurrences of a k-mer are in one bin, at about one byte each.
 *
 * <p>A record is a header byte, then the packed bases of the lexicographically smaller strand; the unused bits of its
 * last byte are arbitrary. The header holds 3 further bits of the minimizer's hash, which partition a large bin, above
 * the k-mer count minus one. {@link SuperKmerDecoder} decodes records.
 *
 * <p>It runs short passes over a few thousand bases, each with few enough variables to fit in registers. Not
 * thread-safe.
 */
public final class SuperKmerSplitter {
    /** More bins need longer minimizers for a uniform distribution. */
    private static final int MAX_BINS_OF_SHORT_MINIMIZERS = 1 << 12;

    /** The size of a record's header byte, in bases. */
    static final int HEADER_BASES = 4;

    static final int PARTS = 8;

    private static final int KMERS_BITS = 5;

    /** Receives records. */
    public interface RecordSink {
        /**
         * Receives {@code count} records. Record {@code i} is for bin {@code bins[i]}, and is the first
         * {@code sizes[i]} bytes of {@code words[0][i]}, {@code words[1][i]} and so on, each little-endian.
         */
        void addAll(int[] bins, int[] sizes, long[][] words, int count);
    }

    private final int k;
    private final long canonicalMask;
    private final int maxKmers;
    private final int binCount;
    private final RecordSink sink;
    private final PackedSequence packed;
    private final Minimizers minimizers;
    private final int[] boundaries = new int[PackedSequence.MAX_STARTS + 2 * Long.SIZE];

    // For each record of a block.
    private final int[] binIndexes = new int[PackedSequence.MAX_STARTS];
    private final int[] kmerCounts = new int[PackedSequence.MAX_STARTS];
    private final int[] headers = new int[PackedSequence.MAX_STARTS];
    private final int[] sizes = new int[PackedSequence.MAX_STARTS];
    private final long[][] words;

    /** The start of each record in the text; once its strand is chosen, its start in the packed bases. */
    private final int[] origins = new int[PackedSequence.MAX_STARTS];

    /** Creates a splitter for {@code binCount} bins, at most 2^15. */
    public SuperKmerSplitter(KmerShape shape, int binCount, RecordSink sink) {
        this.binCount = binCount;
        this.sink = sink;
        k = shape.k();
        canonicalMask = shape.canonical() ? -1 : 0;
        packed = new PackedSequence(k);
        minimizers = new Minimizers(k, binCount > MAX_BINS_OF_SHORT_MINIMIZERS);
        maxKmers = computeMaxKmers(k);
        words = new long[computeRecordWords(k)][PackedSequence.MAX_STARTS];
    }

    /** Returns the maximum k-mer count of a record. In a repeat, a run can be longer and is then split. */
    static int computeMaxKmers(int k) {
        return Minimizers.computeWindowSize(k);
    }

    /** Returns the number of longs that hold any record, at least 2. */
    static int computeRecordWords(int k) {
        return Math.max(2, Math.ceilDiv(computeRecordBytes(computeMaxKmers(k) + k - 1), Long.BYTES));
    }

    static int decodeKmerCount(long header) {
        return ((int) header & (1 << KMERS_BITS) - 1) + 1;
    }

    static int decodePartIndex(int header) {
        return header >>> KMERS_BITS & (PARTS - 1);
    }

    static int computeRecordBytes(int bases) {
        return (HEADER_BASES + bases + 3) >>> 2;
    }

    /** Emits the k-mers from {@code from} (inclusive) to {@code to} (exclusive). Any non-base separates sequences. */
    public void split(byte[] text, int from, int to) {
        for (int start = from; start + k <= to; start += PackedSequence.MAX_STARTS) {
            int positions = packed.pack(text, start, to);
            minimizers.findMinimizers(packed.bases, PackedSequence.FORWARD);
            int count = listRuns(findBoundaries(positions));
            chooseBins(count);
            chooseStrands(count);
            for (int word = 1; word < words.length; word++) {
                writeWords(word, count);
            }
            sink.addAll(binIndexes, sizes, words, count);
        }
    }

    /** Lists the positions at which a run of k-mers or a gap between them begins, and returns their number. */
    private int findBoundaries(int positions) {
        int count = 0;
        long previousStarts = 0;
        long previousChanges = 0;
        for (int group = 0; group <= positions >>> 6; group++) {
            long starts = packed.starts[group];
            long changes = minimizers.getChangeMask(group);
            long newMinimizer = starts & (changes << 1 | previousChanges >>> 63);
            long boundaryMask = newMinimizer | (starts ^ (starts << 1 | previousStarts >>> 63));
            previousStarts = starts;
            previousChanges = changes;
            count = BitPositions.appendPositions(boundaryMask, group * Long.SIZE, boundaries, count);
        }
        return count;
    }

    /** Lists the runs between the boundaries, omitting the gaps, and returns their number. */
    private int listRuns(int boundaryCount) {
        long[] starts = packed.starts;
        int count = 0;
        for (int i = 0; i < boundaryCount - 1; i++) {
            int start = boundaries[i];
            int kmerCount = boundaries[i + 1] - start;
            int isRun = (int) (starts[start >>> 6] >>> start) & 1;
            if ((kmerCount & -isRun) > maxKmers) {
                count = listSplitRun(start, kmerCount, count);
            } else {
                origins[count] = start;
                kmerCounts[count] = kmerCount;
                count += isRun;
            }
        }
        return count;
    }

    private int listSplitRun(int start, int kmerCount, int initialCount) {
        int count = initialCount;
        for (int offset = 0; offset < kmerCount; offset += maxKmers) {
            origins[count] = start + offset;
            kmerCounts[count++] = Math.min(maxKmers, kmerCount - offset);
        }
        return count;
    }

    private void chooseBins(int count) {
        for (int i = 0; i < count; i++) {
            // A minimum is not uniform, so it is hashed again.
            int hash = minimizers.getMinimizer(origins[i]) * 0x85EBCA6B;
            binIndexes[i] = ((hash >>> 16) * binCount) >>> 16;
            headers[i] = decodePartIndex(hash >>> Byte.SIZE) << KMERS_BITS | (kmerCounts[i] - 1);
            sizes[i] = computeRecordBytes(kmerCounts[i] + k - 1);
        }
    }

    private void chooseStrands(int count) {
        long[] bases = packed.bases;
        long[] first = words[0];
        int complementSum = PackedSequence.COMPLEMENT_POSITION_SUM - (k - 1);
        for (int i = 0; i < count; i++) {
            int forward = PackedSequence.FORWARD + origins[i];
            int reverse = complementSum - forward - kmerCounts[i];
            long forwardWord = readWord(bases, forward) >>> Byte.SIZE;
            long reverseWord = readWord(bases, reverse) >>> Byte.SIZE;
            long reverseMask = (reverseWord - forwardWord) >> 63 & canonicalMask;
            origins[i] = forward ^ ((forward ^ reverse) & (int) reverseMask);
            first[i] = Long.reverseBytes(forwardWord ^ ((forwardWord ^ reverseWord) & reverseMask)) | headers[i];
        }
    }

    private void writeWords(int word, int count) {
        long[] bases = packed.bases;
        long[] target = words[word];
        int offset = word * PER_WORD - HEADER_BASES;
        for (int i = 0; i < count; i++) {
            target[i] = Long.reverseBytes(readWord(bases, origins[i] + offset));
        }
    }
}
