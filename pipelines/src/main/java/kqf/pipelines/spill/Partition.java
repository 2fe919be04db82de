package kqf.pipelines.spill;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.InterruptedIOException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import kqf.pipelines.support.Monitors;

/**
 * The pages of one of the {@link Partitions}: linked lists of those in memory, and the file extents of those on disk.
 *
 * <pre>
 * page:  | records | unused | next page (int) | length of the records in bytes (int) |
 * </pre>
 *
 * <p>Thread-safe. Adding a page is lock-free and allocates nothing. The lock guards removal, and is never held during
 * I/O.
 */
final class Partition {
    static final int TRAILER_BYTES = 2 * Integer.BYTES;

    private static final int NO_PAGE = -1;

    private final PagePool pool;
    private final AtomicLong sizeBytes = new AtomicLong();

    /** Writers push onto this list. It is only ever removed whole, which rules out the ABA problem. */
    private final AtomicInteger sharedHead = new AtomicInteger(NO_PAGE);

    /** The remainder of a list that was removed from {@link #sharedHead}. */
    private int guardedHead = NO_PAGE;

    /** The offset and length of each extent on disk. */
    private final LongArrayList extents = new LongArrayList();

    private int pendingSpillCount;
    private boolean isDiscarded;

    Partition(PagePool pool) {
        this.pool = pool;
    }

    /** Returns the total length of all records that were added. */
    long getSizeBytes() {
        return sizeBytes.get();
    }

    /** Takes ownership of a page that starts with {@code length} bytes of records, and returns the new size. */
    long addPage(int page, int length) {
        int trailer = getTrailerOffset(page);
        pool.getSlab(page).putInt(trailer + Integer.BYTES, length);
        int head;
        do {
            head = sharedHead.get();
            pool.getSlab(page).putInt(trailer, head);
        } while (!sharedHead.compareAndSet(head, page));
        return sizeBytes.addAndGet(length);
    }

    private int getTrailerOffset(int page) {
        return pool.getOffset(page) + pool.pageBytes - TRAILER_BYTES;
    }

    private int getNextPage(int page) {
        return pool.getSlab(page).getInt(getTrailerOffset(page));
    }

    /** Moves up to {@code maxCount} pages to the list {@code pages}, and returns false if none was in memory. */
    synchronized boolean removePages(int maxCount, IntArrayList pages) {
        pages.clear();
        while (pages.size() < maxCount
                && (guardedHead != NO_PAGE || (guardedHead = sharedHead.getAndSet(NO_PAGE)) != NO_PAGE)) {
            pages.add(guardedHead);
            guardedHead = getNextPage(guardedHead);
        }
        return !pages.isEmpty();
    }

    /** Like {@link #removePages}. If it returns true, the caller must call {@link #endSpill}. */
    synchronized boolean beginSpill(int maxCount, IntArrayList pages) {
        boolean hasPages = removePages(maxCount, pages);
        pendingSpillCount += hasPages ? 1 : 0;
        return hasPages;
    }

    synchronized void endSpill(LongArrayList writtenExtents) {
        extents.addAll(writtenExtents);
        pendingSpillCount--;
        notifyAll();
    }

    /** Moves one extent to the list {@code extent}. Returns false if there is none and no spill is in progress. */
    synchronized boolean removeExtent(LongArrayList extent) throws InterruptedIOException {
        while (extents.isEmpty() && pendingSpillCount > 0) {
            Monitors.await(this);
        }
        extent.clear();
        if (extents.isEmpty()) {
            return false;
        }
        extent.addElements(0, extents.elements(), extents.size() - 2, 2);
        extents.size(extents.size() - 2);
        return true;
    }

    /** Lists all pages and extents without removing them. No thread may be writing or spilling. */
    synchronized void listContent(IntArrayList pages, LongArrayList listedExtents) {
        if (isDiscarded) {
            throw new IllegalStateException("the partition has been discarded");
        }
        pages.clear();
        for (int head : new int[] {guardedHead, sharedHead.get()}) {
            for (int page = head; page != NO_PAGE; page = getNextPage(page)) {
                pages.add(page);
            }
        }
        listedExtents.clear();
        listedExtents.addAll(extents);
    }

    /** Lists and removes all pages and extents. The partition cannot be read afterwards. */
    synchronized void discardContent(IntArrayList pages, LongArrayList listedExtents) {
        listContent(pages, listedExtents);
        isDiscarded = true;
        guardedHead = NO_PAGE;
        sharedHead.set(NO_PAGE);
        extents.clear();
    }
}
