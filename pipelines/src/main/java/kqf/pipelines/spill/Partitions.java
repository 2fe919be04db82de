package kqf.pipelines.spill;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import kqf.core.support.Workers;

/**
 * Numbered multisets of records, stored in memory while the {@link PagePool} has free pages and in temporary files
 * after that. No record spans two pages.
 *
 * <p>Any number of threads may write, each through a {@link PartitionWriter}; reading starts when all have finished.
 * Records are read in unspecified order.
 */
public final class Partitions {
    /** A skewed partition may fill the whole pool, so it is spilled incrementally. */
    private static final int MAX_SPILL_BYTES = 8 << 20;

    /** The recipient of the memory of partitions that are read in index order. */
    public enum PageReleasePolicy {
        /** Other partitions, which need pages in every zone. */
        POOL,
        /** The operating system, to which only whole slabs are returned. */
        SYSTEM
    }

    /** Receives the records of one page. */
    public interface PageConsumer {
        /** Reads {@code length} bytes of the little-endian {@code buffer} from {@code offset}, by absolute index. */
        void accept(ByteBuffer buffer, int offset, int length);
    }

    final PagePool pool;

    private final PageReleasePolicy releasePolicy;
    private final Partition[] partitions;
    private final LongAdder residentPageCount = new LongAdder();
    private final LongAccumulator maxSizeBytes = new LongAccumulator(Math::max, 0);

    /** The round-robin position of each zone. */
    private final AtomicIntegerArray spillCursors;

    /** Creates {@code count} empty partitions, which are valid until {@code pool} is closed. */
    public Partitions(PagePool pool, int count, PageReleasePolicy releasePolicy) {
        this.pool = pool;
        this.releasePolicy = releasePolicy;
        spillCursors = new AtomicIntegerArray(pool.zoneCount);
        partitions = new Partition[count];
        Arrays.setAll(partitions, _ -> new Partition(pool));
        pool.registerClient(this);
    }

    /** Returns the number of partitions. */
    public int getPartitionCount() {
        return partitions.length;
    }

    /** Returns the total length of the records that were added to a partition. */
    public long getSizeBytes(int index) {
        return partitions[index].getSizeBytes();
    }

    /** Returns the sum of {@link #getSizeBytes} over all partitions. */
    public long getTotalSizeBytes() {
        return Arrays.stream(partitions).mapToLong(Partition::getSizeBytes).sum();
    }

    /** Returns the maximum of {@link #getSizeBytes}. It may be called while threads write. */
    long getMaxSizeBytes() {
        return maxSizeBytes.get();
    }

    long getResidentPageCount() {
        return residentPageCount.sum();
    }

    /** Returns the zone of the pool from which a partition allocates its pages. */
    int getZone(int index) {
        return releasePolicy == PageReleasePolicy.SYSTEM
                ? index * pool.zoneCount / partitions.length
                : index % pool.zoneCount;
    }

    private ScratchFile getFile(int index) {
        return pool.getFile(getZone(index));
    }

    /** Takes ownership of a page that starts with {@code length} bytes of records. */
    void addPage(int index, int page, int length) {
        maxSizeBytes.accumulate(partitions[index].addPage(page, length));
        residentPageCount.increment();
    }

    /**
     * Spills one partition of a zone, and returns false if none had a page in memory. Round-robin order reaches each
     * partition when it is largest, and descending order starts with those that are read last.
     */
    boolean spillNextPartition(int zone) throws IOException {
        IntArrayList pages = new IntArrayList();
        for (int attempt = 0; attempt < partitions.length; attempt++) {
            int index = Math.floorMod(~spillCursors.getAndIncrement(zone), partitions.length);
            if (getZone(index) == zone && spillPartition(index, pages)) {
                return true;
            }
        }
        return false;
    }

    /** Spills every partition of the zones from {@code firstZone} on. No thread may be writing. */
    void spillZones(int firstZone, int threadCount) throws IOException {
        Workers.runTasks(threadCount, partitions.length, () -> index -> {
            IntArrayList pages = new IntArrayList();
            boolean mayHavePages = getZone((int) index) >= firstZone;
            while (mayHavePages) {
                mayHavePages = spillPartition((int) index, pages);
            }
        });
    }

    /** Spills up to {@link #MAX_SPILL_BYTES}, and returns false if no page was in memory. Overwrites {@code pages}. */
    private boolean spillPartition(int index, IntArrayList pages) throws IOException {
        if (!partitions[index].beginSpill(MAX_SPILL_BYTES / pool.pageBytes, pages)) {
            return false;
        }
        LongArrayList writtenExtents = new LongArrayList();
        try {
            residentPageCount.add(-pages.size());
            LongArrayList extents = getFile(index).allocateExtents((long) pages.size() * pool.pageBytes);
            writePages(pages.elements(), getFile(index), extents);
            writtenExtents = extents;
        } finally {
            partitions[index].endSpill(writtenExtents);
        }
        return true;
    }

    /** A gathering write would need a lock on the channel's position, so the pages are copied to one buffer. */
    private void writePages(int[] pages, ScratchFile file, LongArrayList extents) throws IOException {
        ByteBuffer buffer = pool.acquireIoBuffer();
        int next = 0;
        for (int i = 0; i < extents.size(); i += 2) {
            long end = extents.getLong(i) + extents.getLong(i + 1);
            for (long position = extents.getLong(i); position < end; position += buffer.limit()) {
                buffer.clear().limit((int) Math.min(buffer.capacity(), end - position));
                int first = next;
                for (int offset = 0; offset < buffer.limit(); offset += pool.pageBytes, next++) {
                    buffer.put(offset, pool.getSlab(pages[next]), pool.getOffset(pages[next]), pool.pageBytes);
                }
                pool.releasePages(pages, first, next);
                file.writeFully(buffer, position);
            }
        }
        pool.releaseIoBuffer(buffer);
    }

    /** Frees the pages and the disk space of a partition, which cannot be read afterwards. */
    void discardPartition(int index) {
        IntArrayList pages = new IntArrayList();
        LongArrayList extents = new LongArrayList();
        partitions[index].discardContent(pages, extents);
        residentPageCount.add(-pages.size());
        pool.releasePages(pages.elements(), 0, pages.size());
        getFile(index).releaseExtents(extents);
    }

    /** Returns a reader for one thread. */
    public Reader createReader() {
        return new Reader();
    }

    /** Reads partitions. Not thread-safe. */
    public final class Reader {
        private final IntArrayList pages = new IntArrayList();
        private final LongArrayList extents = new LongArrayList();

        private Reader() {}

        /** Passes every page of a partition to {@code consumer}. No thread may be writing to the pool. */
        void readPartition(int index, PageConsumer consumer) throws IOException {
            partitions[index].listContent(pages, extents);
            readPages(consumer);
            readExtents(getFile(index), consumer);
        }

        /**
         * Passes the pages of a partition to {@code consumer} and frees them. If several readers drain one partition,
         * exactly one of them gets each page.
         */
        public void drainPartition(int index, PageConsumer consumer) throws IOException {
            // Memory is drained before disk, because the consumer may need free pages.
            while (partitions[index].removePages(pool.pagesPerBatch, pages)) {
                residentPageCount.add(-pages.size());
                readPages(consumer);
                pool.releasePages(pages.elements(), 0, pages.size());
            }
            while (partitions[index].removeExtent(extents)) {
                readExtents(getFile(index), consumer);
                getFile(index).releaseExtents(extents);
            }
        }

        private void readPages(PageConsumer consumer) {
            for (int i = 0; i < pages.size(); i++) {
                readPage(pool.getSlab(pages.getInt(i)), pool.getOffset(pages.getInt(i)), consumer);
            }
        }

        private void readExtents(ScratchFile file, PageConsumer consumer) throws IOException {
            for (int i = 0; i < extents.size(); i += 2) {
                ByteBuffer buffer = pool.acquireIoBuffer();
                long end = extents.getLong(i) + extents.getLong(i + 1);
                for (long position = extents.getLong(i); position < end; position += buffer.limit()) {
                    file.readFully(buffer.clear().limit((int) Math.min(buffer.capacity(), end - position)), position);
                    for (int offset = 0; offset < buffer.limit(); offset += pool.pageBytes) {
                        readPage(buffer, offset, consumer);
                    }
                }
                pool.releaseIoBuffer(buffer);
            }
        }

        private void readPage(ByteBuffer buffer, int offset, PageConsumer consumer) {
            consumer.accept(buffer, offset, buffer.getInt(offset + pool.pageBytes - Integer.BYTES));
        }
    }
}
