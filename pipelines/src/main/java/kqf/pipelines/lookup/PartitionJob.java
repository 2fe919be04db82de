package kqf.pipelines.lookup;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import kqf.core.support.OrderedJob;
import kqf.io.format.ReadOptions;
import kqf.io.format.ReadRole;
import kqf.pipelines.Output;
import kqf.pipelines.Progress;
import kqf.pipelines.lookup.batch.LookupBudget;
import kqf.pipelines.lookup.batch.MateNames;
import kqf.pipelines.lookup.batch.Pairing;
import kqf.pipelines.lookup.batch.ReadOutputs;
import kqf.pipelines.lookup.batch.SegmentBatch;
import kqf.pipelines.lookup.batch.SegmentBatchReader;
import kqf.pipelines.support.Preconditions;
import kqf.pipelines.text.OutputBuffer;
import kqf.pipelines.text.TextBuffer;
import org.jspecify.annotations.Nullable;

/** Assigns each read or pair to a class, and writes its records to the outputs of that class. Single-use. */
public final class PartitionJob extends LookupJob<PartitionJob.BatchResult> {
    /** The text of a batch and of its chunks, for all buffers of a thread. */
    public static final int RESULT_BYTES_PER_BASE = 16;

    /** Classifies the reads of one thread. */
    public interface Classifier {
        /** Sets {@code classes[read]}, alike for both mates, and fills {@link SegmentBatch#getKmerCounts}. */
        void classifyBatch(SegmentBatch batch, int[] classes);

        /** Appends a table row for each read or pair of the batch that was classified last, if there is such a table. */
        default void appendRows(SegmentBatch batch, int[] classes, TextBuffer table) {}
    }

    /**
     * The reads to partition.
     *
     * @param files one file, or two of mates
     * @param pairing how the records of a single file are paired
     * @param checksNames whether mates must have matching names
     * @param reference the FASTA file against which a CRAM input was compressed
     */
    public record Input(
            List<Path> files,
            Pairing pairing,
            boolean checksNames,
            @Nullable Path reference) {
        /** Checks the number of files. */
        public Input {
            Preconditions.require(
                    files.size() == 1 || files.size() == 2,
                    "give one file of reads or two of mates, not {}",
                    files.size());
            Preconditions.require(
                    files.size() == 1 || pairing != Pairing.INTERLEAVED,
                    "{interleaved} applies to one file of reads, not two");
        }
    }

    /** The totals of one class. */
    public static final class Totals {
        private long readCount;
        private long baseCount;

        /** Returns the number of reads, counting each mate. */
        public long getReadCount() {
            return readCount;
        }

        public long getBaseCount() {
            return baseCount;
        }

        private void addRead(SegmentBatch batch, int firstSegment) {
            ReadRole role = batch.getRole(firstSegment);
            if (role.isMate()) {
                readCount += 2;
                baseCount += (long) batch.getLength(firstSegment) + batch.getLength(firstSegment + 1);
            } else if (role != ReadRole.DETACHED) {
                readCount++;
                baseCount += batch.getLength(firstSegment);
            }
        }

        private void transferFrom(Totals other) {
            readCount += other.readCount;
            baseCount += other.baseCount;
            other.readCount = 0;
            other.baseCount = 0;
        }

        private static Totals[] createArray(int classCount) {
            return Stream.generate(Totals::new).limit(classCount).toArray(Totals[]::new);
        }
    }

    static final class BatchResult {
        private final Totals[] totals;
        private final @Nullable OutputBuffer table;

        /** Indexed by class, then by output. */
        private final OutputBuffer[][] buffers;

        private BatchResult(List<List<Output>> outputs, @Nullable Output tableOutput) {
            totals = Totals.createArray(outputs.size());
            table = tableOutput == null ? null : new OutputBuffer(tableOutput);
            buffers = outputs.stream()
                    .map(files -> files.stream().map(OutputBuffer::new).toArray(OutputBuffer[]::new))
                    .toArray(OutputBuffer[][]::new);
        }
    }

    private final Input input;
    private final List<List<Output>> outputs;
    private final Supplier<Classifier> classifierFactory;
    private final @Nullable Output table;
    private final Totals[] totals;
    private final List<String> fileNames;
    private @Nullable ReadOutputs readOutputs;

    /**
     * Creates a job.
     *
     * @param outputs for each class: no output, one for all its records, or one for each mate
     * @param table receives the {@linkplain Classifier#appendRows rows} of the classifier
     */
    public PartitionJob(
            Input input,
            List<List<Output>> outputs,
            @Nullable Output table,
            Supplier<Classifier> classifierFactory,
            LookupFilters filters,
            LookupBudget budget,
            Progress progress) {
        super(filters.getShape(), filters.getSampling(), budget, progress);
        this.input = input;
        this.outputs = outputs;
        this.classifierFactory = classifierFactory;
        this.table = table;
        fileNames = input.files.stream().map(Path::toString).toList();
        totals = Totals.createArray(outputs.size());
    }

    /**
     * Runs the job, and warns of reads with under {@code minKmerCount} k-mers.
     *
     * @return whether the reads were paired
     */
    public boolean partitionReads(long minKmerCount) throws IOException {
        ReadOptions options = ReadOptions.DEFAULT
                .withKeepText(true)
                .withReference(input.reference)
                .withOriginalStrand(!shape.canonical());
        boolean splitsMates = outputs.stream().anyMatch(files -> files.size() == 2);
        Preconditions.require(
                !splitsMates || input.files.size() == 2 || input.pairing != Pairing.SINGLE,
                "two outputs for mates need pairs, but {interleaved} is false");
        Pairing pairing = splitsMates ? Pairing.INTERLEAVED : input.pairing;
        return processFiles(input.files, options, pairing, minKmerCount);
    }

    public Totals getTotals(int classIndex) {
        return totals[classIndex];
    }

    @Override
    void startInput(SegmentBatchReader reader) throws IOException {
        readOutputs = new ReadOutputs(outputs, fileNames, reader.readHeaders(), budget);
    }

    @Override
    protected BatchResult createResult() {
        return new BatchResult(outputs, table);
    }

    @Override
    protected Processor<BatchResult> createProcessor(OrderedJob.Barrier barrier) {
        Classifier classifier = classifierFactory.get();
        ReadOutputs.Appender appender = Objects.requireNonNull(readOutputs).createAppender();
        int[] classes = new int[budget.getMaxSegmentCount()];
        return (batch, result) -> {
            if (batch.isPairedByOrder() && input.checksNames) {
                MateNames.validatePairs(batch, fileNames);
            }
            classifier.classifyBatch(batch, classes);
            if (result.table != null) {
                classifier.appendRows(batch, classes, result.table);
            }
            for (int first = 0; first < batch.getSegmentCount(); first += batch.getMateCount(first)) {
                result.totals[classes[first]].addRead(batch, first);
                appender.appendRead(batch, first, classes[first], result.buffers[classes[first]]);
            }
        };
    }

    @Override
    protected void commitResult(SegmentBatch batch, BatchResult result) throws IOException {
        if (result.table != null) {
            result.table.flush();
        }
        for (int classIndex = 0; classIndex < totals.length; classIndex++) {
            totals[classIndex].transferFrom(result.totals[classIndex]);
            for (OutputBuffer buffer : result.buffers[classIndex]) {
                // A class keeps the capacity that it is using, unless that was for an oversized record.
                int maxBytes = RESULT_BYTES_PER_BASE * budget.batchBases();
                int retainedBytes = Math.clamp(2L * buffer.size(), maxBytes / totals.length, maxBytes / 2);
                buffer.flush();
                buffer.clearAndTrim(retainedBytes);
            }
        }
    }
}
