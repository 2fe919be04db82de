package kqf.pipelines.lookup;

import java.util.Arrays;
import kqf.pipelines.lookup.batch.LookupBudget;
import kqf.pipelines.lookup.batch.SegmentBatch;
import kqf.pipelines.text.TextBuffer;

/**
 * Scans the whole records of a batch in rounds. A round takes one <em>range</em> of positions from each of any of the
 * reads, from where its previous range ended, up to a capacity that bounds the memory for long records. Not thread-safe.
 */
final class RangeScanner {
    private final BatchScanner scanner;
    private final TextBuffer text = new TextBuffer();
    private final int k;
    private final int capacityBases;

    // For each read: the number of positions that earlier ranges cover, and that remain.
    private final int[] scannedCounts;
    private final int[] remainingCounts;

    // For each range of the round.
    private final int[] reads;
    private final int[] ends;
    private final int[] kmerCounts;
    private int rangeCount;

    RangeScanner(BatchScanner scanner, int k, LookupBudget budget) {
        this.scanner = scanner;
        this.k = k;
        // A full batch exceeds its nominal size by up to a pair, which should not take a round of its own.
        capacityBases = budget.batchBases() + budget.batchBases() / 8;
        scannedCounts = new int[budget.getMaxSegmentCount()];
        remainingCounts = new int[scannedCounts.length];
        reads = new int[scannedCounts.length];
        ends = new int[scannedCounts.length];
        kmerCounts = new int[scannedCounts.length];
    }

    /** Rewinds to the start of each read, and zeroes {@link SegmentBatch#getKmerCounts}. */
    void startBatch(SegmentBatch batch) {
        Arrays.fill(scannedCounts, 0, batch.getSegmentCount(), 0);
        Arrays.fill(batch.getKmerCounts(), 0, batch.getSegmentCount(), 0);
        for (int read = 0; read < batch.getSegmentCount(); read++) {
            remainingCounts[read] = Math.max(0, batch.getLength(read) - k + 1);
        }
    }

    void startRound() {
        text.clear();
        rangeCount = 0;
    }

    int getScannedCount(int read) {
        return scannedCounts[read];
    }

    /** Returns the number of positions that no range has covered, which bounds the read's remaining k-mers. */
    int getRemainingCount(int read) {
        return remainingCounts[read];
    }

    /** Adds a range of up to {@code maxCount} positions, unless the read is exhausted or the round is full. */
    void addRange(SegmentBatch batch, int read, long maxCount) {
        int count = (int) Math.min(maxCount, Math.min(remainingCounts[read], capacityBases - text.size()));
        if (count > 0) {
            batch.appendBases(read, scannedCounts[read], scannedCounts[read] + count + k - 1, text);
            scannedCounts[read] += count;
            remainingCounts[read] -= count;
            reads[rangeCount] = read;
            ends[rangeCount++] = text.size();
            text.appendNewline();
        }
    }

    /** Scans the ranges as the segments of the {@link BatchScanner}, adds to the batch's k-mer counts, and returns their number. */
    int scanRound(SegmentBatch batch) {
        scanner.scanSegments(text, rangeCount, range -> ends[range], kmerCounts);
        int[] readKmerCounts = batch.getKmerCounts();
        for (int range = 0; range < rangeCount; range++) {
            readKmerCounts[reads[range]] += kmerCounts[range];
        }
        return rangeCount;
    }

    int getRead(int range) {
        return reads[range];
    }

    int getKmerCount(int range) {
        return kmerCounts[range];
    }
}
