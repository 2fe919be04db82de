package kqf.pipelines.count;

import kqf.io.format.SequenceBatch;
import kqf.kmer.KmerSampler;
import kqf.kmer.UnorderedKmerScanner;
import kqf.pipelines.spill.EntrySorter;
import org.jspecify.annotations.Nullable;

/**
 * Counts one thread's k-mers without bins. A small table collapses the most frequent ones, which would skew the sorter's
 * partitions. That suffices for a sparse sample; short k-mers first pass through a {@link CounterArray}.
 */
final class TableCounter implements InputReaderTask.Consumer {
    /** A larger array misses the cache so often that bins are as fast. */
    private static final int MAX_ARRAY_BITS = 22;

    /** From here on, the selected k-mers take no more space than the super-k-mers of all. */
    private static final int MIN_SPARSE_SCALED = 8;

    /** One record for each flush of this many keys is a small part of a partition. */
    private static final int TABLE_KEYS = 4 * EntrySorter.PARTITIONS;

    private final EntrySorter.Writer sorter;
    private final AggregationTable table;
    private final @Nullable CounterArray array;
    private final KmerSampler sampler;
    private final UnorderedKmerScanner scanner;

    TableCounter(KmerSelection selection, EntrySorter.Writer sorter, long maxArrayBytes) {
        this.sorter = sorter;
        int wordCount = selection.shape().words();
        table = new AggregationTable(
                wordCount, AggregationTable.computeMinTableBytes(wordCount, TABLE_KEYS), sorter::addColumns);
        table.resizeTable(TABLE_KEYS);
        array = fitsArray(selection, maxArrayBytes) ? new CounterArray(selection.getStoredBits(), table) : null;
        sampler = selection.createSampler(array == null ? table : array);
        scanner = new UnorderedKmerScanner(selection.shape(), sampler);
    }

    static boolean isApplicable(KmerSelection selection, long maxArrayBytes) {
        return selection.sampling().scaled() >= MIN_SPARSE_SCALED || fitsArray(selection, maxArrayBytes);
    }

    private static boolean fitsArray(KmerSelection selection, long maxArrayBytes) {
        return selection.getStoredBits() <= MAX_ARRAY_BITS && 1L << selection.getStoredBits() <= maxArrayBytes;
    }

    @Override
    public void accept(SequenceBatch batch, double fractionRead) {
        scanner.scanText(batch.getBases(), 0, batch.getLength());
    }

    @Override
    public void flush() {
        sampler.flush();
        if (array != null) {
            // Ascending keys would all collide in the table.
            array.flush(sorter::addColumns);
        }
        table.flush();
        sorter.flush();
    }
}
