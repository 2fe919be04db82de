package kqf.pipelines.indexing;

import java.io.IOException;
import java.nio.channels.WritableByteChannel;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import kqf.core.Entries;
import kqf.core.Resources;
import kqf.core.Spectrum;
import kqf.core.store.FileKind;
import kqf.core.store.SectionBuffer;
import kqf.core.store.SectionJob;
import kqf.core.store.SectionWriter;
import kqf.core.support.Bits;
import kqf.core.support.OrderedJob;
import kqf.core.support.PrefixRanges;
import kqf.pipelines.Progress;
import kqf.pipelines.index.IndexFile;
import kqf.pipelines.index.IndexGeometry;
import kqf.pipelines.index.IndexShardEncoder;
import kqf.pipelines.index.IndexSummary;
import kqf.pipelines.index.RowCodec;
import kqf.pipelines.index.RowList;
import kqf.pipelines.index.SampleSpectra;
import kqf.pipelines.merge.SampleMatrix;

/**
 * Writes a matrix as an {@link IndexFile}, in one parallel pass.
 *
 * <p>Related samples have few distinct rows, so frequent rows are stored once and referred to by number, as in Mantis
 * (Pandey et al., 2018). Unlike there, the dictionary is bounded and fixed in advance by a {@link RowSampler}, and every
 * other row is stored inline in the shard of its k-mer. Threads therefore share no mutable table, and memory does not
 * grow with the number of distinct rows. The bytes depend only on the matrix and the attributes.
 */
public final class IndexWriter {
    private static final int TASK_CELLS = 1 << 17;

    // One shard's rows and entries, in the processor and encoded in the task buffers.
    private static final long WORKER_ROW_BYTES = 1 << 20;
    private static final long WORKER_BYTES_PER_WORD = 1 << 19;

    private final SampleMatrix matrix;
    private final boolean hasCounts;
    private final IndexGeometry geometry;
    private final RowDictionary dictionary;
    private final PrefixRanges shards;
    private final PrefixRanges tasks;
    private final SampleSpectra spectra;
    private final LongAdder distinct = new LongAdder();

    private IndexWriter(SampleMatrix matrix, boolean hasCounts, RowSampler.Plan plan) {
        this.matrix = matrix;
        this.hasCounts = hasCounts;
        geometry = plan.geometry();
        dictionary = plan.dictionary();
        shards = new PrefixRanges(geometry.shardBits());
        tasks = new PrefixRanges(Math.min(shards.bits(), computeTaskBits(matrix)));
        spectra = new SampleSpectra(matrix.getSampleCount(), hasCounts);
    }

    /**
     * Writes the bytes of a file, and returns its number of k-mers.
     *
     * @param attributes must name each sample, as {@link IndexFile#countSamples} expects
     */
    public static long writeIndex(
            SampleMatrix matrix,
            boolean hasCounts,
            Map<String, String> attributes,
            WritableByteChannel out,
            Resources resources,
            Progress progress)
            throws IOException {
        long workerBytes = matrix.estimateReaderBytes()
                + SampleSpectra.estimateAccumulatorBytes(matrix.getSampleCount(), hasCounts)
                + WORKER_ROW_BYTES
                + WORKER_BYTES_PER_WORD * Bits.countWords(matrix.getFingerprintBits());
        int threadCount = resources
                .withMemory(Math.max(Resources.MIN_MEMORY_BYTES, resources.memoryBytes() - RowSampler.MEMORY_BYTES))
                .computeWorkerCount(workerBytes);
        RowSampler.Plan plan = RowSampler.createPlan(matrix, hasCounts, threadCount);
        SectionWriter sections = new SectionWriter(out, FileKind.INDEX, IndexFile.VERSION);
        IndexWriter writer = new IndexWriter(matrix, hasCounts, plan);
        long taskCount = writer.tasks.getCount();
        SectionJob.writeSections(
                sections,
                taskCount,
                threadCount,
                () -> writer.new ShardProcessor(),
                doneCount -> progress.update("indexing", doneCount, taskCount));
        writer.finishFile(sections, attributes);
        return writer.distinct.sum();
    }

    /** Returns the prefix length that divides a pass over {@code matrix} into tasks. */
    static int computeTaskBits(SampleMatrix matrix) {
        return Bits.computeSplitBits(matrix.estimateCellCount(), TASK_CELLS);
    }

    private void finishFile(SectionWriter out, Map<String, String> attributes) throws IOException {
        SectionBuffer buffer = new SectionBuffer();
        new IndexShardEncoder(geometry)
                .encodeShard(new Entries(geometry.fingerprintBits()), dictionary.getRows(), buffer);
        out.appendSections(buffer);
        long[] sampleDistinctCounts = new long[matrix.getSampleCount()];
        for (int sample = 0; sample < sampleDistinctCounts.length; sample++) {
            Spectrum spectrum = spectra.getSpectrum(sample);
            sampleDistinctCounts[sample] = spectrum.distinct();
            if (hasCounts) {
                long[] pairs = spectrum.pairs();
                buffer.addSection(pairs, pairs.length);
                out.appendSections(buffer);
            }
        }
        out.finishFile(
                new IndexSummary(geometry, hasCounts, distinct.sum(), sampleDistinctCounts).encodeSummary(attributes));
    }

    private final class ShardProcessor implements OrderedJob.Processor<SectionBuffer> {
        private final SampleMatrix.Rows reader = matrix.createReader();
        private final RowCodec codec = new RowCodec(matrix.getSampleCount(), hasCounts);
        private final IndexShardEncoder encoder = new IndexShardEncoder(geometry);
        private final Entries entries = new Entries(geometry.fingerprintBits());
        private final RowList inlineRows = new RowList();
        private final SampleSpectra.Accumulator accumulator = spectra.new Accumulator();

        /** The number of k-mers with each dictionary row, whose cells are added to the spectra only once. */
        private final long[] dictionaryFrequencies = new long[geometry.dictionarySize()];

        @Override
        public void process(long task, SectionBuffer buffer) {
            shards.forEachSubrange(tasks.getFirstHead(task), tasks.getLastHead(task), (first, last) -> {
                entries.clear();
                inlineRows.clear();
                reader.forEachWindow(first, last, this::addWindow);
                encoder.encodeShard(entries, inlineRows, buffer);
                distinct.add(entries.size());
            });
        }

        private void addWindow() {
            for (int row = 0, end = reader.getRowCount(); row < end; row++) {
                int cellCount = reader.loadRow(row);
                if (cellCount > 0) {
                    reader.copyRow(row, addRow(reader.getSamples(), reader.getCounts(), cellCount), entries);
                }
            }
        }

        /** Returns the row's number in the shard. */
        private int addRow(int[] samples, long[] counts, int cellCount) {
            int length = codec.encodeRow(samples, counts, cellCount);
            int dictionaryRow = dictionary.findRow(codec.getBytes(), 0, length);
            if (dictionaryRow >= 0) {
                dictionaryFrequencies[dictionaryRow]++;
                return dictionaryRow;
            }
            accumulator.addRow(samples, counts, cellCount, 1);
            return geometry.dictionarySize() + inlineRows.addRow(codec.getBytes(), 0, length);
        }

        @Override
        public void finish() {
            RowList rows = dictionary.getRows();
            int[] samples = new int[matrix.getSampleCount()];
            long[] counts = new long[samples.length];
            for (int row = 0; row < rows.getRowCount(); row++) {
                System.arraycopy(rows.getBytes(), rows.getOffset(row), codec.getBytes(), 0, rows.getLength(row));
                int cellCount = codec.decodeRow(rows.getLength(row), samples, counts);
                accumulator.addRow(samples, counts, cellCount, dictionaryFrequencies[row]);
            }
            accumulator.flush();
        }
    }
}
