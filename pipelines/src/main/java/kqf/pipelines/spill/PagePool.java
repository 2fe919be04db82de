package kqf.pipelines.spill;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;

/**
 * Off-heap pages for {@link Partitions}, allocated on demand and recycled. When the budget is exhausted, a thread that
 * needs a page first spills a partition to the pool's temporary files. Thread-safe.
 *
 * <p>The pool is divided into <em>zones</em>, each with its own slabs, lock and file, and each partition is assigned to
 * one. So threads allocate and spill in parallel, and memory and disk space are freed zone by zone as the partitions are
 * read.
 */
public final class PagePool implements Closeable {
    static final int MIN_PAGE_BYTES = 1 << 10;

    /** The size of one read from or write to a temporary file; a multiple of every page size. */
    static final int IO_BUFFER_BYTES = 1 << 18;

    private static final int MAX_PAGE_BYTES = 1 << 14;
    private static final int MIN_PAGES_PER_BATCH = 16;
    private static final int MIN_BATCH_BYTES = 1 << 16;
    private static final long BACKOFF_NANOS = 200_000;

    /** A slab spans several huge pages. */
    private static final int MAX_SLAB_BYTES = 1 << 23;

    private static final int MAX_ZONES = 8;

    final int pageBytes;
    final int zoneCount;

    /** Threads allocate and release this many pages for each acquisition of a zone's lock. */
    final int pagesPerBatch;

    private final SlabAllocator slabs;
    private final ScratchFile[] files;
    private final List<Partitions> clients = new CopyOnWriteArrayList<>();
    private final Queue<ByteBuffer> ioBuffers = new ConcurrentLinkedQueue<>();

    /**
     * Creates a pool. An unusable temporary directory fails here, before any work.
     *
     * @param openPageCount the number of pages that one thread fills at a time; those of all threads must fit in half
     *     of the budget
     * @param expectedBytes an estimate of the data size, which only affects the sizes of pages and zones
     */
    public PagePool(SpillBudget budget, int openPageCount, long expectedBytes) throws IOException {
        long budgetBytes = budget.poolBytes();
        long maxPageBytes = Math.min(budgetBytes / 12, expectedBytes / 2) / openPageCount / budget.threads();
        pageBytes = Integer.highestOneBit(Math.clamp(maxPageBytes, MIN_PAGE_BYTES, MAX_PAGE_BYTES));
        pagesPerBatch = Math.max(MIN_PAGES_PER_BATCH, MIN_BATCH_BYTES / pageBytes);
        int slabBytes = Integer.highestOneBit(
                Math.clamp(Math.min(budgetBytes / 16, expectedBytes / 2), 16 * MAX_PAGE_BYTES, MAX_SLAB_BYTES));
        // Each zone leaves part of a slab empty.
        zoneCount = Math.clamp(Math.min(budgetBytes / 8, expectedBytes / 2) / slabBytes, 1, MAX_ZONES);
        files = new ScratchFile[zoneCount];
        for (int zone = 0; zone < zoneCount; zone++) {
            files[zone] = new ScratchFile(budget.scratch());
        }
        slabs = new SlabAllocator(pageBytes, slabBytes, budget, zoneCount);
    }

    /** Returns the size of the pool's slabs. */
    long getAllocatedBytes() {
        return slabs.getAllocatedBytes();
    }

    /** Stops allocating slabs beyond {@code maxBytes}. Slabs that exist remain in use. */
    public void limitGrowth(long maxBytes) {
        slabs.limitGrowth(maxBytes);
    }

    void registerClient(Partitions client) {
        clients.add(client);
    }

    ScratchFile getFile(int zone) {
        return files[zone];
    }

    ByteBuffer getSlab(int page) {
        return slabs.getSlab(page);
    }

    int getOffset(int page) {
        return slabs.getOffset(page);
    }

    /** Returns a buffer of {@link #IO_BUFFER_BYTES}, which the caller passes to {@link #releaseIoBuffer} after use. */
    ByteBuffer acquireIoBuffer() {
        ByteBuffer buffer = ioBuffers.poll();
        return buffer != null
                ? buffer
                : ByteBuffer.allocateDirect(IO_BUFFER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    }

    void releaseIoBuffer(ByteBuffer buffer) {
        ioBuffers.add(buffer);
    }

    /** Adds at least one free page to the empty list {@code pages}, from {@code preferredZone} if possible. */
    void allocatePages(int preferredZone, IntArrayList pages) throws IOException {
        for (int zone = preferredZone; !slabs.allocatePages(zone, pagesPerBatch, pages); ) {
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException();
            }
            // Allocating from another zone is cheaper than a spill.
            if (slabs.hasFreeCapacity() || !findLargestClient().spillNextPartition(zone)) {
                zone = (zone + 1) % zoneCount;
                if (zone == preferredZone) {
                    // Every page is being read or written by another thread, which will free it.
                    LockSupport.parkNanos(BACKOFF_NANOS);
                }
            }
        }
    }

    private Partitions findLargestClient() {
        Partitions largest = clients.getFirst();
        for (Partitions client : clients) {
            largest = client.getResidentPageCount() > largest.getResidentPageCount() ? client : largest;
        }
        return largest;
    }

    /** Frees {@code pages[from]} (inclusive) to {@code pages[to]} (exclusive). */
    void releasePages(int[] pages, int from, int to) {
        slabs.releasePages(pages, from, to);
    }

    /**
     * Deallocates about {@code maxBytes} of unused slabs, and truncates unused files. No page may be allocated or spilled
     * concurrently.
     */
    void shrink(long maxBytes) throws IOException {
        slabs.closeUnused(maxBytes);
        for (ScratchFile file : files) {
            file.truncateIfUnused();
        }
    }

    /** Deallocates the slabs and deletes the temporary files. */
    @Override
    public void close() throws IOException {
        slabs.closeAll();
        for (ScratchFile file : files) {
            file.close();
        }
    }
}
