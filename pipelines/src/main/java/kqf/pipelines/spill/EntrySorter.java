package kqf.pipelines.spill;

import static kqf.pipelines.spill.EntryCodec.PREFIX_BITS;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.DoubleAdder;
import kqf.core.FingerprintSource;
import kqf.core.Resources;
import kqf.core.support.Bits;
import kqf.core.support.ColumnTransposer;

/**
 * Sorts (fingerprint, count) pairs into a {@link FingerprintSource}, summing the counts of equal fingerprints.
 *
 * <p>Pairs are partitioned by their top 10 bits, and each partition is sorted when it is read. {@link EntryCodec}
 * encodes them as records. Partitions that exceed the memory budget are sorted in several passes, each over a range of
 * fingerprints, so only disk space limits the number of entries.
 */
public final class EntrySorter implements FingerprintSource, Closeable {
    private static final int BATCH = 1024;

    /** The number of partitions. */
    public static final int PARTITIONS = 1 << PREFIX_BITS;

    /** A worker holds its records twice for sorting and twice as output, and needs headroom for garbage collection. */
    private static final int WORKER_TO_RECORD_BYTES_RATIO = 8;

    /** Each pass scans the whole partition, so beyond 4 passes it is better to run fewer threads. */
    private static final int MAX_OPTIONAL_PASS_BITS = 2;

    private static final long MIN_OPTIONAL_PASS_BYTES = 4 << 20;

    private final PagePool pool;
    private final Partitions partitions;
    private final int bits;
    private final int wordCount;
    private final EntryCodec codec;
    private final DoubleAdder totalCount = new DoubleAdder();
    private final AtomicLongArray releasedHeadCounts = new AtomicLongArray(PARTITIONS);

    /** The base-2 logarithm of the number of passes over each partition. */
    private int passBits;

    private long maxSortBytes = Long.MAX_VALUE;

    /** Creates a sorter that owns a pool. */
    public EntrySorter(int fingerprintBits, PagePool pool) {
        this.pool = pool;
        partitions = new Partitions(pool, PARTITIONS, Partitions.PageReleasePolicy.SYSTEM);
        bits = fingerprintBits;
        wordCount = Bits.countWords(bits);
        codec = new EntryCodec(bits);
    }

    /** Creates a sorter with its own pool. {@code expectedEntries}, if positive, only affects the page size. */
    public static EntrySorter create(int fingerprintBits, long expectedEntries, SpillBudget budget) throws IOException {
        long expectedBytes = expectedEntries > 0 ? expectedEntries * Long.BYTES : Long.MAX_VALUE;
        return new EntrySorter(fingerprintBits, new PagePool(budget, PARTITIONS, expectedBytes));
    }

    /** Returns a writer for one thread. All writers must be flushed before anything is read. */
    public Writer createWriter() {
        return new Writer();
    }

    /**
     * Ends the writing, and returns the part of {@code resources} that is available for reading. It chooses the number
     * of passes, and spills pages until every thread can sort.
     */
    public Resources finishWriting(Resources resources) throws IOException {
        long memoryBytes = resources.memoryBytes();
        long workerBytes = WORKER_TO_RECORD_BYTES_RATIO * partitions.getMaxSizeBytes();
        passBits = Math.max(
                Bits.computeSplitBits(workerBytes, memoryBytes),
                Math.min(
                        MAX_OPTIONAL_PASS_BITS,
                        Bits.computeSplitBits(
                                workerBytes,
                                Math.max(
                                        WORKER_TO_RECORD_BYTES_RATIO * MIN_OPTIONAL_PASS_BYTES,
                                        memoryBytes / resources.threads()))));
        maxSortBytes = memoryBytes / 2;
        long requiredBytes = Math.max(Resources.MIN_MEMORY_BYTES, 3 * readerBytes() * resources.threads());
        pool.shrink(Long.MAX_VALUE);
        // The last zones are read last.
        for (int zone = pool.zoneCount - 1;
                zone >= 0 && memoryBytes - pool.getAllocatedBytes() < requiredBytes;
                zone--) {
            partitions.spillZones(zone, resources.threads());
            pool.shrink(Long.MAX_VALUE);
        }
        return resources.withMemory(Math.max(Resources.MIN_MEMORY_BYTES, memoryBytes - pool.getAllocatedBytes()));
    }

    /** Returns the sum of all counts that flushed writers have added. */
    public double getTotalCount() {
        return totalCount.sum();
    }

    @Override
    public int fingerprintBits() {
        return bits;
    }

    @Override
    public long work() {
        return partitions.getTotalSizeBytes() / ((long) wordCount * Long.BYTES);
    }

    @Override
    public int grainBits() {
        return PREFIX_BITS + passBits;
    }

    @Override
    public long readerBytes() {
        return 2 * getPassBytes();
    }

    /** Returns the capacity of a reader's buffer, with a margin for the random variation between ranges. */
    private long getPassBytes() {
        long meanBytes = partitions.getMaxSizeBytes() >> passBits;
        return passBits == 0 ? meanBytes : meanBytes + meanBytes / 16;
    }

    @Override
    public Reader reader() {
        return new SortingReader(partitions, bits, passBits, getPassBytes(), maxSortBytes);
    }

    /** Frees the memory and disk space of each partition that has been released in full, for the output to use. */
    @Override
    public void release(long first, long last) {
        EntryCodec.PARTITIONS.forEachSubrange(first, last, (from, to) -> {
            int partition = (int) EntryCodec.PARTITIONS.indexOf(from);
            if (releasedHeadCounts.addAndGet(partition, to - from + 1) == 1L << -PREFIX_BITS) {
                partitions.discardPartition(partition);
            }
        });
        // A zone becomes free all at once. Deallocating it in one task would delay the ordered output.
        long partitionCount = EntryCodec.PARTITIONS.indexOf(last) - EntryCodec.PARTITIONS.indexOf(first) + 1;
        try {
            pool.shrink(2 * partitionCount * partitions.getMaxSizeBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Frees the pages and the temporary files. */
    @Override
    public void close() throws IOException {
        pool.close();
    }

    /** Adds one thread's pairs. */
    public final class Writer {
        private final PartitionWriter partitionWriter = new PartitionWriter(partitions);
        private final int[] targets = new int[BATCH];
        private final int[] sizes = new int[BATCH];
        private final long[][] records = new long[wordCount][BATCH];
        private final long[] batchCounts = new long[BATCH];

        private double unflushedCount;

        private Writer() {
            Arrays.fill(sizes, wordCount * Long.BYTES);
        }

        /** Adds a batch of fingerprints with positive counts. */
        public void add(long[] fingerprints, long[] counts, int size) {
            for (int from = 0; from < size; from += BATCH) {
                int count = Math.min(BATCH, size - from);
                ColumnTransposer.gatherColumns(fingerprints, from, records, count);
                System.arraycopy(counts, from, batchCounts, 0, count);
                addColumns(records, batchCounts, count);
            }
        }

        /**
         * Adds up to 1,024 fingerprints in columns, {@code fingerprints[word][i]}, which it overwrites.
         */
        public void addColumns(long[][] fingerprints, long[] counts, int count) {
            boolean hasMoreDigits = codec.encode(fingerprints, counts, count, targets);
            partitionWriter.addAll(targets, sizes, fingerprints, count);
            if (hasMoreDigits) {
                addHigherDigits(fingerprints, counts, count);
            }
            unflushedCount += sumCounts(counts, count);
        }

        /** Sums the two halves of the counts separately, so that the loop can be vectorised and cannot overflow. */
        private static double sumCounts(long[] counts, int count) {
            long lowSum = 0;
            long highSum = 0;
            for (int i = 0; i < count; i++) {
                lowSum += counts[i] & 0xFFFFFFFFL;
                highSum += counts[i] >>> Integer.SIZE;
            }
            return 0x1p32 * (double) highSum + (double) lowSum;
        }

        /** Adds to {@link #getTotalCount} the counts of fingerprints that the caller has omitted. */
        public void addOmittedCount(long count) {
            unflushedCount += (double) count;
        }

        /** Publishes the buffered pairs. */
        public void flush() {
            partitionWriter.flush();
            totalCount.add(unflushedCount);
            unflushedCount = 0;
        }

        /** Adds one more record for each further digit of each count. */
        private void addHigherDigits(long[][] records, long[] counts, int count) {
            long[] last = records[wordCount - 1];
            for (int i = 0; i < count; i++) {
                int digitIndex = 1;
                for (long remainingDigits = counts[i] >>> codec.digitBits;
                        remainingDigits != 0;
                        remainingDigits >>>= codec.digitBits) {
                    targets[0] = targets[i];
                    for (long[] word : records) {
                        word[0] = word[i];
                    }
                    last[0] = codec.replaceDigit(last[0], remainingDigits, digitIndex++);
                    partitionWriter.addAll(targets, sizes, records, 1);
                }
            }
        }
    }
}
