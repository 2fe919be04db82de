package kqf.pipelines.lookup;

import java.util.function.IntUnaryOperator;
import kqf.core.BulkLookup;
import kqf.kmer.KmerScanner;
import kqf.kmer.shape.KmerShape;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.input.SelectedSamples;
import kqf.pipelines.lookup.batch.SegmentBatch;
import kqf.pipelines.text.TextBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Lists the k-mers of a whole batch that need a lookup, segment by segment. A k-mer that the sampling does not select is
 * neither listed nor counted. One that a prefilter rejects is counted, but not listed. Reusable; not thread-safe.
 */
public final class BatchScanner {
    private final TextBuffer bases = new TextBuffer();
    private final KmerScanner scanner;
    private final int k;
    private final @Nullable PrefilterScanner prefilter;
    private int[] firstKmers = {};
    private int kmerCount;

    /** Creates a scanner that lists every selected k-mer. */
    public BatchScanner(KmerShape shape, Sampling sampling) {
        this(shape, sampling, null);
    }

    /** Creates a scanner for lookups in {@code samples}. If they are in one filter, it uses that filter's prefilter. */
    public BatchScanner(SelectedSamples samples) {
        this(
                samples.getFilters().getFirst().shape(),
                samples.getSampling(),
                samples.getFilters().size() > 1 || samples.getSampling().isSampled()
                        ? null
                        : PrefilterScanner.create(samples.getFilters().getFirst()));
    }

    private BatchScanner(KmerShape shape, Sampling sampling, @Nullable PrefilterScanner prefilter) {
        this.prefilter = prefilter;
        scanner = new KmerScanner(shape, sampling);
        k = shape.k();
    }

    /** Scans a batch, and fills its {@link SegmentBatch#getKmerCounts}. */
    public void scanBatch(SegmentBatch batch) {
        batch.copyBases(bases);
        scanSegments(bases, batch.getSegmentCount(), batch::getEnd, batch.getKmerCounts());
    }

    /**
     * Scans a text of segments that each end with a line feed.
     *
     * @param segmentEnds gives the position of a segment's line feed
     * @param kmerCounts receives the number of k-mers of each segment
     */
    void scanSegments(TextBuffer text, int segmentCount, IntUnaryOperator segmentEnds, int[] kmerCounts) {
        TextBuffer scanned = prefilter == null ? text : prefilter.extractCandidates(text);
        kmerCount = scanner.scanBases(scanned.getArray(), 0, scanned.size());
        if (prefilter != null) {
            prefilter.listPositions(scanner.getPositions());
        }
        if (firstKmers.length <= segmentCount) {
            firstKmers = new int[2 * segmentCount];
        }
        divideKmers(segmentCount, segmentEnds, kmerCounts);
    }

    private void divideKmers(int segmentCount, IntUnaryOperator segmentEnds, int[] kmerCounts) {
        for (int segment = 0, start = 0; segment < segmentCount; segment++) {
            int end = segmentEnds.applyAsInt(segment);
            int first = firstKmers[segment];
            firstKmers[segment + 1] = findKmersEnd(first, Math.max(0, end - start - k + 1), end);
            kmerCounts[segment] =
                    prefilter == null ? firstKmers[segment + 1] - first : prefilter.countKmers(start, end);
            start = end + 1;
        }
    }

    /** Returns the index of the first k-mer after {@code endPosition}, which is up to {@code maxCount} after {@code first}. */
    private int findKmersEnd(int first, int maxCount, int endPosition) {
        int[] positions = scanner.getPositions();
        int maxEnd = Math.min(kmerCount, first + maxCount);
        if (maxEnd == first || positions[maxEnd - 1] < endPosition) {
            return maxEnd;
        }
        int end = first;
        while (positions[end] < endPosition) {
            end++;
        }
        return end;
    }

    /** Returns the value of each k-mer, in {@code values} if that is large enough and otherwise in a new array. */
    public long[] lookUpKmers(BulkLookup lookup, long[] values) {
        long[] target = values.length < kmerCount ? new long[kmerCount + kmerCount / 4] : values;
        lookup.lookUp(scanner.getFingerprints(), kmerCount, target);
        return target;
    }

    /** Returns the index of a segment's first k-mer, which is the exclusive end of the previous segment's k-mers. */
    public int getFirstKmer(int segment) {
        return firstKmers[segment];
    }

    public int getKmerCount() {
        return kmerCount;
    }

    public byte[] getBases() {
        return bases.getArray();
    }

    public int[] getPositions() {
        return scanner.getPositions();
    }

    public long[] getFingerprints() {
        return scanner.getFingerprints();
    }
}
