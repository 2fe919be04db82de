package kqf.pipelines.lookup;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import kqf.core.support.OrderedJob;
import kqf.core.support.Workers;
import kqf.io.format.ReadOptions;
import kqf.kmer.shape.KmerShape;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.Progress;
import kqf.pipelines.lookup.batch.LookupBudget;
import kqf.pipelines.lookup.batch.Pairing;
import kqf.pipelines.lookup.batch.SegmentBatch;
import kqf.pipelines.lookup.batch.SegmentBatchReader;

/**
 * Looks up the k-mers of sequences on all threads, and commits the results in input order.
 *
 * <pre>
 * parse     parser threads    decompress and parse chunks of each file            PrefetchingReader
 * claim     serial            assign ranges of chunks to a batch, pairing mates   SegmentBatchReader
 * process   worker threads    scan, look up, and format the result                Processor
 * commit    serial, ordered   join a record that spans batches, emit the result   commitResult
 * </pre>
 *
 * @param <R> the type of one batch's result, which is reused after its commit
 */
public abstract class LookupJob<R> {
    /** Computes the results of one thread. */
    public interface Processor<R> {
        /** Fills {@code result} and {@link SegmentBatch#getKmerCounts}. */
        void processBatch(SegmentBatch batch, R result) throws IOException;

        /** Follows the last batch of this thread, unless the job has failed. */
        default void finish() {}
    }

    private record Task<R>(SegmentBatch batch, R result) {}

    protected final KmerShape shape;
    protected final Sampling sampling;
    protected final LookupBudget budget;
    private final Progress progress;

    protected LookupJob(KmerShape shape, Sampling sampling, LookupBudget budget, Progress progress) {
        this.shape = shape;
        this.sampling = sampling;
        this.budget = budget;
        this.progress = progress;
    }

    protected abstract R createResult();

    protected abstract Processor<R> createProcessor(OrderedJob.Barrier barrier);

    protected abstract void commitResult(SegmentBatch batch, R result) throws IOException;

    /** Precedes the first batch of {@code reader}. */
    void startInput(SegmentBatchReader reader) throws IOException {}

    /** Processes one file of any format, splitting long records into segments that overlap by k - 1 bases. */
    protected final void processSegments(Path file, ReadOptions options) throws IOException {
        processFiles(List.of(file), options.withOverlap(shape.k() - 1), Pairing.SINGLE, 1);
    }

    /**
     * Processes one file, or two of mates, and warns of empty input and of records with under {@code minKmerCount}
     * k-mers.
     *
     * @return whether the records were paired
     */
    final boolean processFiles(List<Path> files, ReadOptions options, Pairing pairing, long minKmerCount)
            throws IOException {
        ShortRecordCounter shortRecords = new ShortRecordCounter(minKmerCount);
        try (SegmentBatchReader reader = new SegmentBatchReader(files, options, pairing, budget, progress)) {
            startInput(reader);
            Workers.runOrdered(budget.threadCount(), budget.getBufferCount(), new Tasks(reader, shortRecords));
            String fileNames = files.getFirst() + (files.size() == 2 ? " and " + files.getLast() : "");
            if (reader.getRecordCount() == 0) {
                progress.reportWarning(fileNames + ": the input is empty: it has no sequences");
            }
            shortRecords
                    .formatWarning(reader.getRecordCount(), shape.k(), sampling)
                    .ifPresent(warning -> progress.reportWarning(fileNames + ": " + warning));
            return reader.isPaired();
        }
    }

    private final class Tasks implements OrderedJob<Task<R>> {
        private final SegmentBatchReader reader;
        private final ShortRecordCounter shortRecords;

        Tasks(SegmentBatchReader reader, ShortRecordCounter shortRecords) {
            this.reader = reader;
            this.shortRecords = shortRecords;
        }

        @Override
        public Task<R> createBuffer() {
            return new Task<>(new SegmentBatch(), createResult());
        }

        @Override
        public boolean claimInput(long index, Task<R> task) throws IOException {
            return reader.fillBatch(index, task.batch);
        }

        @Override
        public OrderedJob.Processor<Task<R>> createProcessor(Barrier barrier) {
            LookupJob.Processor<R> processor = LookupJob.this.createProcessor(barrier);
            return new OrderedJob.Processor<>() {
                @Override
                public void process(long index, Task<R> task) throws IOException {
                    processor.processBatch(task.batch, task.result);
                }

                @Override
                public void finish() {
                    processor.finish();
                }
            };
        }

        @Override
        public void commitResult(long index, Task<R> task) throws IOException {
            shortRecords.addBatch(task.batch);
            LookupJob.this.commitResult(task.batch, task.result);
            task.batch.release();
        }
    }
}
