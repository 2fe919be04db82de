package kqf.pipelines.count;

import java.io.IOException;
import java.util.List;
import kqf.core.support.Workers;
import kqf.kmer.BinPartitioner;
import kqf.kmer.KmerSampler;
import kqf.kmer.SuperKmerDecoder;
import kqf.kmer.shape.KmerShape;
import kqf.pipelines.Progress;
import kqf.pipelines.spill.EntrySorter;
import kqf.pipelines.spill.Partitions;

/**
 * Counts one bin at a time, in cache: deduplicates its super-k-mers, expands them, and sums equal k-mers. A large bin
 * is counted part by part.
 *
 * <p>Minimizers sample the input uniformly, so the previous bins predict how repetitive the next one is. That estimate
 * sizes the tables, and skips the k-mer table where nearly all k-mers are distinct, as at low depth.
 *
 * <p>A bin or part has all occurrences of its k-mers. If the table has summed it in one go, k-mers below the minimum
 * count are omitted here, and are never sorted.
 */
final class BinCounter implements Workers.Task {
    /** Above this fraction of distinct k-mers, aggregation costs more than it saves the sorter. */
    private static final double MAX_DISTINCT_FRACTION = 0.75;

    /** While the k-mer table is skipped, it is still sampled at this interval of bins. */
    private static final int PROBE_INTERVAL = 32;

    /** Larger tables exceed the cache, so a bin that would need them is partitioned. */
    private static final long MAX_TABLE_BYTES = 800 << 10;

    /** Pages are concatenated until they yield full batches. */
    private static final int RECORD_BYTES = 1 << 15;

    private static final int PADDING_BYTES = 128;

    private final List<BinSchedule.Task> tasks;
    private final Progress progress;
    private final Partitions.Reader reader;
    private final SuperKmerDecoder decoder;
    private final EntrySorter.Writer sorter;
    private final BinPartitioner partitioner;
    private final long maxUnsplitTableBytes;
    private final AggregationTable superKmerTable;
    private final AggregationTable kmerTable;
    private final KmerSampler sampler;
    private final long minCount;
    private final byte[] records = new byte[RECORD_BYTES + PADDING_BYTES];
    private int recordBytes;

    // Totals over the bins so far, with a conservative prior; the last two over those that used the k-mer table.
    private double binBytes = 1024;
    private double aggregatedBytes = 1024;
    private double aggregatedKmerCount = 1024;

    private int countedBinCount;
    private boolean isAggregatingKmers;
    private boolean isWholeBin;

    BinCounter(
            KmerSelection selection,
            Partitions bins,
            List<BinSchedule.Task> tasks,
            EntrySorter sorter,
            long tableBytes,
            Progress progress) {
        KmerShape shape = selection.shape();
        minCount = selection.minCount();
        this.progress = progress;
        this.tasks = tasks;
        this.sorter = sorter.createWriter();
        reader = bins.createReader();
        decoder = new SuperKmerDecoder(shape);
        partitioner = new BinPartitioner(shape, tableBytes / 2, this::countPart);
        maxUnsplitTableBytes = Math.min(MAX_TABLE_BYTES, tableBytes / 2);
        superKmerTable = new AggregationTable(decoder.getKeyWordCount(), tableBytes / 6, this::expandSuperKmers);
        kmerTable = new AggregationTable(shape.words(), tableBytes / 3, this.sorter::addColumns);
        sampler = selection.createSampler(this::addKmers);
    }

    @Override
    public void run(long index) throws IOException {
        progress.update("counting", index, tasks.size());
        int bin = tasks.get((int) index).bin();
        long bytes = tasks.get((int) index).expectedBytes();
        isWholeBin = tasks.get((int) index).isWholeBin();
        if (estimateTableBytes(bytes) > maxUnsplitTableBytes) {
            partitioner.ensureCapacity(bytes);
            drainBin(bin, () -> partitioner.addRecords(records, recordBytes));
            partitioner.flush();
        } else {
            prepareTables(bytes);
            drainBin(bin, () -> aggregateRecords(records, 0, recordBytes));
            flushTables(isWholeBin);
        }
    }

    @Override
    public void finish() {
        sorter.flush();
    }

    /** Copies a bin to {@link #records}, and runs {@code action} each time that buffer is full. */
    private void drainBin(int bin, Runnable action) throws IOException {
        reader.drainPartition(bin, (buffer, offset, length) -> {
            if (recordBytes + length > RECORD_BYTES) {
                action.run();
                recordBytes = 0;
            }
            buffer.get(offset, records, recordBytes, length);
            recordBytes += length;
        });
        action.run();
        recordBytes = 0;
    }

    private void countPart(byte[] part, int from, int to, boolean isWholePart) {
        prepareTables(to - from);
        aggregateRecords(part, from, to);
        flushTables(isWholeBin && isWholePart);
    }

    private void aggregateRecords(byte[] buffer, int from, int to) {
        binBytes += to - from;
        aggregatedBytes += isAggregatingKmers ? to - from : 0;
        decoder.parseRecords(buffer, from, to, superKmerTable);
    }

    private long estimateTableBytes(long bytes) {
        return superKmerTable.estimateTableBytes(estimateSuperKmerCount(bytes))
                + (isAggregationBeneficial() ? kmerTable.estimateTableBytes(estimateKmerCount(bytes)) : 0);
    }

    /** Returns the expected number of distinct super-k-mers in {@code bytes} of a bin. */
    private long estimateSuperKmerCount(long bytes) {
        return (long) (bytes * (superKmerTable.getEmittedKeyCount() + 64.0) / binBytes);
    }

    private long estimateKmerCount(long bytes) {
        return (long) (bytes * getDistinctKmerCount() / aggregatedBytes);
    }

    private double getDistinctKmerCount() {
        return kmerTable.getEmittedKeyCount() + 512.0;
    }

    private boolean isAggregationBeneficial() {
        return minCount > 1 || getDistinctKmerCount() < MAX_DISTINCT_FRACTION * aggregatedKmerCount;
    }

    private void prepareTables(long bytes) {
        isAggregatingKmers = countedBinCount++ % PROBE_INTERVAL == 0 || isAggregationBeneficial();
        superKmerTable.resizeTable(estimateSuperKmerCount(bytes));
        if (isAggregatingKmers) {
            kmerTable.resizeTable(estimateKmerCount(bytes));
        }
    }

    private void flushTables(boolean hasAllOccurrences) {
        superKmerTable.flush();
        sampler.flush();
        if (isAggregatingKmers) {
            sorter.addOmittedCount(kmerTable.flushAtLeast(hasAllOccurrences ? minCount : 1));
        }
    }

    private void expandSuperKmers(long[][] keys, long[] weights, int count) {
        decoder.expandKeys(keys, weights, count, sampler);
    }

    private void addKmers(long[][] fingerprints, long[] weights, int count) {
        if (isAggregatingKmers) {
            aggregatedKmerCount += count;
            kmerTable.accept(fingerprints, weights, count);
        } else {
            sorter.addColumns(fingerprints, weights, count);
        }
    }
}
