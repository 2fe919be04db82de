package kqf.pipelines.query;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import kqf.core.Resources;
import kqf.core.support.OrderedJob;
import kqf.io.format.ReadOptions;
import kqf.pipelines.Progress;
import kqf.pipelines.lookup.LookupJob;
import kqf.pipelines.lookup.batch.LookupBudget;
import kqf.pipelines.lookup.batch.SegmentBatch;
import org.jspecify.annotations.Nullable;

/**
 * Produces a row for each sequence and sample. Workers format the rows of whole records; only a record that spans
 * batches is joined and formatted in the commit.
 */
public final class PresenceJob extends LookupJob<PresenceJob.BatchResult> {
    private static final int ROW_BYTES = 80;
    private static final long MAX_RESULT_BYTES = 32 << 20;

    /** A histogram of counts, in a worker and in each of its results. */
    private static final int STATISTICS_BYTES_PER_SAMPLE = 8 << 10;

    /** A batch is sized as if one in this many rows met a threshold. If more do, its worker flushes them early. */
    private static final int ASSUMED_SELECTIVITY = 4;

    /** The rows of one batch. */
    protected static final class BatchResult {
        private final PresenceSink wholeRecordRows;

        /** The statistics of the first segment, if it continues a record. */
        private HitStatistics @Nullable [] continuation;

        /** The statistics of the last segment, if it starts a record and does not end it. */
        private HitStatistics @Nullable [] unfinishedStart;

        private BatchResult(PresenceSink wholeRecordRows) {
            this.wholeRecordRows = wholeRecordRows;
        }
    }

    private final QueryFilters filters;
    private final HitThreshold threshold;
    private final PresenceSink joinedRecordRows;
    private HitStatistics[] unfinishedHits = {};
    private long unfinishedKmerCount;

    /** Creates a job that passes the rows that meet {@code threshold} to {@code sink} and its siblings. */
    public PresenceJob(
            QueryFilters filters, HitThreshold threshold, PresenceSink sink, Resources resources, Progress progress) {
        super(filters.getShape(), filters.getSampling(), computeBudget(filters, threshold, resources), progress);
        this.filters = filters;
        this.threshold = threshold;
        joinedRecordRows = sink;
    }

    private static LookupBudget computeBudget(QueryFilters filters, HitThreshold threshold, Resources resources) {
        long statisticsBytes = (long) STATISTICS_BYTES_PER_SAMPLE * filters.getSampleCount();
        int threadCount = Math.clamp(resources.memoryBytes() / 2 / statisticsBytes, 1, resources.threads());
        // A value for each filter, and the fingerprints and values of one pass.
        long bytesPerBase = (long) Long.BYTES
                * (filters.getFilterCount() + filters.getShape().words() + 1);
        LookupBudget budget = LookupBudget.of(
                resources.withThreads(threadCount), filters.getShape(), filters.getFilterCount(), bytesPerBase, 1);
        long rowCount = getMaxResultBytes(budget) / 2 / ROW_BYTES * (threshold.isActive() ? ASSUMED_SELECTIVITY : 1);
        return new LookupBudget(
                budget.threadCount(),
                budget.batchBases(),
                Math.clamp(rowCount / filters.getSampleCount(), 1, budget.batchSegments()),
                budget.inputBytes());
    }

    private static long getMaxResultBytes(LookupBudget budget) {
        return Math.min(MAX_RESULT_BYTES, budget.inputBytes() / 8 / budget.getBufferCount());
    }

    /** Produces the rows of the sequences in {@code files}. */
    public void querySequences(List<Path> files) throws IOException {
        for (Path file : files) {
            processSegments(file, ReadOptions.DEFAULT.withOriginalStrand(true));
        }
        joinedRecordRows.flushRows();
    }

    @Override
    protected BatchResult createResult() {
        return new BatchResult(joinedRecordRows.createSibling());
    }

    @Override
    protected Processor<BatchResult> createProcessor(OrderedJob.Barrier barrier) {
        PresenceCounter counter = new PresenceCounter(filters, threshold);
        long maxResultBytes = getMaxResultBytes(budget);
        return (batch, result) -> {
            counter.lookUpBatch(batch);
            for (int segment = 0; segment < batch.getSegmentCount(); segment++) {
                if (!batch.startsRecord(segment)) {
                    result.continuation = counter.computeStatistics(batch, segment);
                } else if (!batch.endsRecord(segment)) {
                    result.unfinishedStart = counter.computeStatistics(batch, segment);
                } else {
                    counter.addRows(batch, segment, result.wholeRecordRows);
                }
                if (result.wholeRecordRows.getSizeBytes() > maxResultBytes) {
                    barrier.awaitPredecessors(batch.getIndex());
                    flushRows(batch, result);
                }
            }
        };
    }

    @Override
    protected void commitResult(SegmentBatch batch, BatchResult result) throws IOException {
        flushRows(batch, result);
        if (result.unfinishedStart != null) {
            unfinishedHits = result.unfinishedStart;
            unfinishedKmerCount = batch.getKmerCounts()[batch.getSegmentCount() - 1];
            result.unfinishedStart = null;
        }
    }

    /** All earlier batches must be committed. */
    private void flushRows(SegmentBatch batch, BatchResult result) throws IOException {
        if (result.continuation != null) {
            continueRecord(batch, result.continuation);
            result.continuation = null;
        }
        joinedRecordRows.flushRows();
        result.wholeRecordRows.flushRows();
    }

    private void continueRecord(SegmentBatch batch, HitStatistics[] continuation) {
        unfinishedKmerCount += batch.getKmerCounts()[0];
        for (int sample = 0; sample < unfinishedHits.length; sample++) {
            unfinishedHits[sample].appendSegment(continuation[sample]);
        }
        if (!batch.endsRecord(0)) {
            return;
        }
        joinedRecordRows.startQuery(batch.copyName(0), batch.getRecordOffset(0, batch.getEnd(0)), unfinishedKmerCount);
        for (int filterIndex = 0, sample = 0; filterIndex < filters.getFilterCount(); filterIndex++) {
            long minHits = threshold.computeMinHits(filterIndex, unfinishedKmerCount);
            for (; sample < filters.getFirstSample(filterIndex + 1); sample++) {
                if (unfinishedHits[sample].getHitCount() >= minHits) {
                    joinedRecordRows.addRow(sample, unfinishedHits[sample]);
                }
            }
        }
        joinedRecordRows.endQuery();
    }
}
