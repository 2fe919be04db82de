package kqf.pipelines.query;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import kqf.core.Resources;
import kqf.core.support.OrderedJob;
import kqf.core.support.Workers;
import kqf.io.format.ReadOptions;
import kqf.pipelines.Progress;
import kqf.pipelines.lookup.BatchScanner;
import kqf.pipelines.lookup.LookupJob;
import kqf.pipelines.lookup.batch.LookupBudget;
import kqf.pipelines.lookup.batch.SegmentBatch;
import kqf.pipelines.query.BestQuerySelector.Row;
import kqf.pipelines.support.Preconditions;

/** Reads all queries into memory, and produces those rows of a {@link PresenceJob} that {@link BestQuerySelector} keeps. */
public final class BestQueryJob extends LookupJob<BatchScanner> {
    /** Keeps the arrays of a {@link QuerySet} within Java's maximum length. */
    private static final int MAX_FINGERPRINT_WORDS = 1 << 29;

    /** Scanning is faster than the serial commit, so larger batches would only use memory. */
    private static final int BATCH_BASES = 1 << 15;

    private static final int FLUSH_THRESHOLD_BYTES = 1 << 20;

    private final QueryFilters filters;
    private final HitThreshold threshold;
    private final PresenceSink sink;
    private final Resources resources;
    private final QuerySet queries;

    /** Creates a job that passes the best of the rows that meet {@code threshold} to {@code sink}. */
    public BestQueryJob(
            QueryFilters filters, HitThreshold threshold, PresenceSink sink, Resources resources, Progress progress) {
        super(
                filters.getShape(),
                filters.getSampling(),
                new LookupBudget(1, BATCH_BASES, BATCH_BASES, resources.memoryBytes()),
                progress);
        this.filters = filters;
        this.threshold = threshold;
        this.sink = sink;
        this.resources = resources;
        queries = new QuerySet(shape.words());
    }

    /** Produces the rows of the sequences in {@code files}, which all compete with each other. */
    public void querySequences(List<Path> files) throws IOException {
        for (Path file : files) {
            processSegments(file, ReadOptions.DEFAULT.withOriginalStrand(true));
        }
        int previousQuery = -1;
        for (Row row : selectRows()) {
            if (row.query() != previousQuery) {
                sink.endQuery();
                if (sink.getSizeBytes() > FLUSH_THRESHOLD_BYTES) {
                    sink.flushRows();
                }
                QuerySet.Sequence sequence = queries.getSequences().get(row.query());
                sink.startQuery(sequence.name, sequence.length, sequence.kmerCount);
                previousQuery = row.query();
            }
            sink.addRow(row.sample(), row.hitCount(), row.coveredBases(), row.medianCount());
        }
        sink.endQuery();
        sink.flushRows();
    }

    private List<Row> selectRows() throws IOException {
        long freeBytes = resources.memoryBytes() - queries.estimateSizeBytes();
        long selectorBytes = estimateSelectorBytes();
        int threadCount = Math.clamp(
                freeBytes / (2 * selectorBytes + 1), 1, Math.min(resources.threads(), filters.getFilterCount()));
        // The other half is for the kept rows and the collector.
        long spareBytes = Math.max(0, freeBytes / threadCount - selectorBytes) / 2;
        List<Row> rows = Collections.synchronizedList(new ArrayList<>());
        Workers.runTasks(threadCount, filters.getFilterCount(), () -> {
            BestQuerySelector selector = new BestQuerySelector(filters, threshold, queries, spareBytes);
            return filterIndex -> rows.addAll(selector.selectRows((int) filterIndex));
        });
        rows.sort(Comparator.comparingInt(Row::query).thenComparingInt(Row::sample));
        return rows;
    }

    private long estimateSelectorBytes() {
        return (long) BestQuerySelector.BYTES_PER_KMER * queries.getDistinctCount();
    }

    @Override
    protected BatchScanner createResult() {
        return new BatchScanner(shape, filters.getSampling());
    }

    @Override
    protected Processor<BatchScanner> createProcessor(OrderedJob.Barrier barrier) {
        return (batch, scanner) -> scanner.scanBatch(batch);
    }

    @Override
    protected void commitResult(SegmentBatch batch, BatchScanner scanner) {
        for (int segment = 0; segment < batch.getSegmentCount(); segment++) {
            if (batch.startsRecord(segment)) {
                queries.startSequence(batch.copyName(segment));
            }
            long origin = batch.getRecordOffset(segment, 0);
            for (int kmer = scanner.getFirstKmer(segment); kmer < scanner.getFirstKmer(segment + 1); kmer++) {
                queries.addKmer(scanner.getFingerprints(), kmer, origin + scanner.getPositions()[kmer]);
            }
            queries.getSequences().getLast().length = origin + batch.getEnd(segment);
        }
        Preconditions.require(
                queries.getOccurrenceCount() <= MAX_FINGERPRINT_WORDS / shape.words(),
                "{best} takes queries of at most {} k-mers in total",
                MAX_FINGERPRINT_WORDS / shape.words());
        Preconditions.require(
                queries.estimateSizeBytes() + estimateSelectorBytes() <= resources.memoryBytes(),
                "{best} holds all queries in memory, and {memory} is exhausted after {} k-mers",
                queries.getOccurrenceCount());
    }
}
