package kqf.pipelines.indexing;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.io.IOException;
import java.util.stream.IntStream;
import kqf.core.Entries;
import kqf.core.support.Bits;
import kqf.core.support.OrderedJob;
import kqf.core.support.PrefixRanges;
import kqf.core.support.Workers;
import kqf.pipelines.index.IndexGeometry;
import kqf.pipelines.index.RowCodec;
import kqf.pipelines.index.RowList;
import kqf.pipelines.merge.SampleMatrix;

/**
 * Plans an index from a sample of its rows: those in the first 1/16 of the fingerprint space, up to a fixed number.
 * Rows that repeat in the sample form the dictionary, and the others predict the size of the shards.
 *
 * <p>The rows are tallied in the order of their fingerprints, and every limit is a constant, so the plan depends on the
 * matrix alone. Its memory is bounded however many distinct rows there are.
 */
final class RowSampler implements OrderedJob<RowSampler.TaskBuffer> {
    /** An upper bound on the memory of the tally, and of the dictionary that replaces it. */
    static final long MEMORY_BYTES = 8 << 20;

    private static final int BUFFERS_PER_WORKER = 2;
    private static final int SAMPLE_BITS = 4;
    private static final int MAX_SAMPLED_ROWS = 1 << 20;
    private static final int MAX_CANDIDATES = 1 << 17;
    private static final int MAX_CANDIDATE_BYTES = 2 << 20;
    private static final int MAX_DICTIONARY_SIZE = 1 << 15;

    // A shard is verified whole on first use and encoded by one thread, so its rows, bytes and cells are all limited.
    private static final int MAX_SHARD_ROWS = 1 << 13;
    private static final int MAX_SHARD_INLINE_BYTES = 1 << 18;
    private static final int MAX_SHARD_CELLS = 1 << 20;

    // A small index may come from large inputs, so it still gets enough shards for many threads.
    private static final int PARALLEL_SHARD_BITS = 8;
    private static final int PARALLEL_SHARD_ROWS = 1 << 9;

    /** The encoded rows of one task, with their fingerprints and numbers of cells. */
    record TaskBuffer(RowList rows, Entries cellCounts) {}

    /** The dictionary is in descending order of frequency. */
    record Plan(IndexGeometry geometry, RowDictionary dictionary) {}

    private final SampleMatrix matrix;
    private final boolean hasCounts;
    private final PrefixRanges tasks;

    private final RowDictionary candidates = new RowDictionary(MAX_CANDIDATES);
    private final IntArrayList frequencies = new IntArrayList();
    private int rowCount;
    private long cellCount;
    private long rowBytes;
    private long lastHead;
    private volatile boolean isFull;

    private RowSampler(SampleMatrix matrix, boolean hasCounts) {
        this.matrix = matrix;
        this.hasCounts = hasCounts;
        tasks = new PrefixRanges(Math.max(SAMPLE_BITS, IndexWriter.computeTaskBits(matrix)));
    }

    /** Samples {@code matrix} on {@code threadCount} threads. */
    static Plan createPlan(SampleMatrix matrix, boolean hasCounts, int threadCount) throws IOException {
        RowSampler sampler = new RowSampler(matrix, hasCounts);
        int workerCount = (int) Math.min(threadCount, sampler.getTaskCount());
        Workers.runOrdered(workerCount, BUFFERS_PER_WORKER * workerCount, sampler);
        return sampler.completePlan();
    }

    private long getTaskCount() {
        return tasks.getCount() >>> SAMPLE_BITS;
    }

    @Override
    public TaskBuffer createBuffer() {
        return new TaskBuffer(new RowList(), new Entries(matrix.getFingerprintBits()));
    }

    @Override
    public boolean claimInput(long task, TaskBuffer buffer) {
        return task < getTaskCount() && !isFull;
    }

    @Override
    public Processor<TaskBuffer> createProcessor(Barrier barrier) {
        SampleMatrix.Rows reader = matrix.createReader();
        RowCodec codec = new RowCodec(matrix.getSampleCount(), hasCounts);
        return (task, buffer) -> {
            buffer.rows.clear();
            buffer.cellCounts.clear();
            reader.forEachWindow(tasks.getFirstHead(task), tasks.getLastHead(task), () -> {
                for (int row = 0, end = reader.getRowCount(); row < end; row++) {
                    int size = reader.loadRow(row);
                    if (size > 0) {
                        buffer.rows.addRow(
                                codec.getBytes(), 0, codec.encodeRow(reader.getSamples(), reader.getCounts(), size));
                        reader.copyRow(row, size, buffer.cellCounts);
                    }
                }
            });
        };
    }

    @Override
    public void commitResult(long task, TaskBuffer buffer) {
        int end = Math.min(buffer.rows.getRowCount(), MAX_SAMPLED_ROWS - rowCount);
        for (int row = 0; row < end; row++) {
            tallyRow(buffer.rows.getBytes(), buffer.rows.getOffset(row), buffer.rows.getLength(row));
            cellCount += buffer.cellCounts.counts()[row];
            lastHead = buffer.cellCounts.fingerprints()[row * buffer.cellCounts.words()];
        }
        rowCount += end;
        isFull = rowCount == MAX_SAMPLED_ROWS;
    }

    /** Once the table is full, only its rows are counted; a frequent row is almost certainly among them. */
    private void tallyRow(byte[] bytes, int offset, int length) {
        rowBytes += length;
        int candidate = candidates.findRow(bytes, offset, length);
        if (candidate >= 0) {
            frequencies.elements()[candidate]++;
        } else if (frequencies.size() < MAX_CANDIDATES
                && candidates.getRows().getSizeBytes() + length <= MAX_CANDIDATE_BYTES) {
            candidates.addRow(bytes, offset, length);
            frequencies.add(1);
        }
    }

    private Plan completePlan() {
        int[] repeated = IntStream.range(0, frequencies.size())
                .filter(candidate -> frequencies.getInt(candidate) > 1)
                .toArray();
        IntArrays.stableSort(repeated, (a, b) -> Integer.compare(frequencies.getInt(b), frequencies.getInt(a)));
        int dictionarySize = Math.min(repeated.length, MAX_DICTIONARY_SIZE);
        RowDictionary dictionary = new RowDictionary(dictionarySize);
        RowList rows = candidates.getRows();
        long inlineBytes = rowBytes;
        for (int rank = 0; rank < dictionarySize; rank++) {
            int row = repeated[rank];
            dictionary.addRow(rows.getBytes(), rows.getOffset(row), rows.getLength(row));
            inlineBytes -= (long) frequencies.getInt(row) * rows.getLength(row);
        }
        return new Plan(
                new IndexGeometry(matrix.getFingerprintBits(), computeShardBits(inlineBytes), dictionarySize),
                dictionary);
    }

    private int computeShardBits(long inlineBytes) {
        long factor = isFull ? (1L << Integer.SIZE) / ((lastHead >>> Integer.SIZE) + 1) : 1L << SAMPLE_BITS;
        int bits = IntStream.of(
                        Bits.computeSplitBits(factor * rowCount, MAX_SHARD_ROWS),
                        Bits.computeSplitBits(factor * inlineBytes, MAX_SHARD_INLINE_BYTES),
                        Bits.computeSplitBits(factor * cellCount, MAX_SHARD_CELLS),
                        Math.min(PARALLEL_SHARD_BITS, Bits.computeSplitBits(factor * rowCount, PARALLEL_SHARD_ROWS)))
                .max()
                .orElseThrow();
        return Math.min(bits, Math.min(IndexGeometry.MAX_SHARD_BITS, matrix.getFingerprintBits() - 1));
    }
}
