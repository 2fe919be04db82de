package kqf.pipelines.query;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import kqf.core.Resources;
import kqf.core.support.OrderedJob;
import kqf.io.format.ReadOptions;
import kqf.kmer.Fingerprinter;
import kqf.kmer.shape.KmerShape;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.OptionException;
import kqf.pipelines.Output;
import kqf.pipelines.Progress;
import kqf.pipelines.lookup.BatchScanner;
import kqf.pipelines.lookup.LookupJob;
import kqf.pipelines.lookup.batch.LookupBudget;
import kqf.pipelines.lookup.batch.SegmentBatch;
import kqf.pipelines.text.OutputBuffer;
import kqf.pipelines.text.TextBuffer;

/** Writes a table with a row for each k-mer, selected or not, and a column for each sample. */
public final class PerKmerJob extends LookupJob<OutputBuffer> {
    private final QueryFilters filters;
    private final Output output;

    /** Creates a job that writes to {@code output}. */
    public PerKmerJob(QueryFilters filters, Output output, Resources resources, Progress progress) {
        super(
                filters.getShape(),
                Sampling.ALL,
                LookupBudget.of(resources, filters.getShape(), filters.getFilterCount(), estimateRowBytes(filters), 1),
                progress);
        this.filters = filters;
        this.output = output;
    }

    private static long estimateRowBytes(QueryFilters filters) {
        return 128L + filters.getShape().k() + 12L * filters.getSampleCount();
    }

    /** Writes the header, and a row for each k-mer of the sequences in {@code files}. */
    public void writeSequenceRows(List<Path> files) throws IOException {
        OutputBuffer header = createResult();
        header.appendText("query\tposition\tkmer")
                .appendCells(filters.getSampleNames())
                .appendNewline();
        header.flush();
        for (Path file : files) {
            processSegments(file, ReadOptions.DEFAULT.withOriginalStrand(true));
        }
    }

    /** Writes the header, and a row for each of {@code kmers}. */
    public void writeKmerRows(List<String> kmers) throws IOException {
        long[] fingerprints = computeFingerprints(kmers, shape);
        KmerCellFormatter cells = new KmerCellFormatter(filters);
        cells.lookUpKmers(fingerprints, kmers.size());
        OutputBuffer rows = createResult();
        rows.appendText("kmer").appendCells(filters.getSampleNames()).appendNewline();
        for (int kmer = 0; kmer < kmers.size(); kmer++) {
            cells.appendCells(kmer, rows.appendText(kmers.get(kmer)));
            rows.endRow();
        }
        rows.flush();
    }

    private static long[] computeFingerprints(List<String> kmers, KmerShape shape) {
        long[] fingerprints = new long[kmers.size() * shape.words()];
        for (int i = 0; i < kmers.size(); i++) {
            long[] fingerprint = Fingerprinter.computeFingerprint(kmers.get(i), shape);
            if (fingerprint == null) {
                throw OptionException.of(
                        "{} is not a k-mer of this filter: it takes {} of A, C, G, T", kmers.get(i), shape.k());
            }
            System.arraycopy(fingerprint, 0, fingerprints, i * shape.words(), shape.words());
        }
        return fingerprints;
    }

    @Override
    protected OutputBuffer createResult() {
        return new OutputBuffer(output);
    }

    @Override
    protected Processor<OutputBuffer> createProcessor(OrderedJob.Barrier barrier) {
        return new RowFormatter(barrier);
    }

    @Override
    protected void commitResult(SegmentBatch batch, OutputBuffer rows) throws IOException {
        rows.flush();
    }

    private final class RowFormatter implements Processor<OutputBuffer> {
        private final OrderedJob.Barrier barrier;
        private final BatchScanner scanner = new BatchScanner(shape, Sampling.ALL);
        private final KmerCellFormatter cells = new KmerCellFormatter(filters);
        private final TextBuffer nameCell = new TextBuffer();
        private final long maxResultBytes = Math.min(1 << 30, 2 * estimateRowBytes(filters) * budget.batchBases());

        RowFormatter(OrderedJob.Barrier barrier) {
            this.barrier = barrier;
        }

        @Override
        public void processBatch(SegmentBatch batch, OutputBuffer rows) throws IOException {
            scanner.scanBatch(batch);
            cells.lookUpKmers(scanner.getFingerprints(), scanner.getKmerCount());
            for (int segment = 0; segment < batch.getSegmentCount(); segment++) {
                appendRows(batch, segment, rows);
            }
        }

        private void appendRows(SegmentBatch batch, int segment, OutputBuffer rows) throws IOException {
            nameCell.clear();
            batch.appendNameCell(segment, nameCell).appendTab();
            long origin = batch.getRecordOffset(segment, 0) + 1;
            for (int kmer = scanner.getFirstKmer(segment), end = scanner.getFirstKmer(segment + 1);
                    kmer < end;
                    kmer++) {
                int position = scanner.getPositions()[kmer];
                rows.appendBuffer(nameCell).appendNumber(origin + position).appendTab();
                rows.appendBytes(scanner.getBases(), position, position + shape.k());
                cells.appendCells(kmer, rows);
                rows.appendNewline();
                if (rows.size() > maxResultBytes) {
                    // Only names far longer than the estimate exceed the limit.
                    barrier.awaitPredecessors(batch.getIndex());
                    rows.flush();
                }
            }
        }
    }
}
