package kqf.pipelines.spill;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.InterruptedIOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import kqf.pipelines.support.Monitors;
import org.jspecify.annotations.Nullable;

/**
 * The memory of a {@link PagePool}: off-heap slabs, divided into numbered pages. Slab i belongs to zone i modulo the
 * zone count. A zone allocates from its lowest slab, so that unused memory accumulates in whole slabs.
 *
 * <p>Thread-safe. Each zone has its own lock, which is never held while a slab is allocated or deallocated.
 */
@SuppressWarnings("MustBeClosedChecker") // An arena lives as long as its slabs.
final class SlabAllocator {
    private static final int CACHE_LINE_BYTES = 64;

    /** Closing a shared arena interrupts every thread of the JVM, so the slabs of a small job have one in common. */
    private static final int MAX_BASE_BYTES = 32 << 20;

    /** About this many threads use up one slab of each zone in the time that allocating a slab takes. */
    private static final int THREADS_PER_SPARE_SLAB = 8;

    private final int pageBytes;
    private final int slabBytes;
    private final int slabShift;

    /** A zone with fewer pages, free or being allocated, adds a slab while the other threads use those. */
    private final int lowWatermark;

    /** The arena of the first {@link #baseSlabCount} slabs, which only {@link #closeAll} deallocates. */
    private final Arena baseArena = Arena.ofShared();

    private final int baseSlabCount;

    // Indexed by slab.
    private final Arena[] arenas;
    private final ByteBuffer[] buffers;
    private final IntArrayList[] freePages;

    /** No slab with this index or a higher one is allocated. */
    private volatile int slabLimit;

    private final Zone[] zones;
    private final AtomicInteger openSlabCount = new AtomicInteger();
    private final AtomicLong usedPageCount = new AtomicLong();

    /** {@code pageBytes} and {@code slabBytes} must be powers of two. */
    SlabAllocator(int pageBytes, int slabBytes, SpillBudget budget, int zoneCount) {
        this.pageBytes = pageBytes;
        this.slabBytes = slabBytes;
        slabShift = Integer.numberOfTrailingZeros(slabBytes / pageBytes);
        lowWatermark = 1 + ((budget.threads() - 1) << slabShift) / THREADS_PER_SPARE_SLAB;
        baseSlabCount = (int) (Math.min(MAX_BASE_BYTES, budget.poolBytes() / 8) / slabBytes);
        arenas = new Arena[Math.clamp(budget.poolBytes() / slabBytes, 1, Integer.MAX_VALUE >> slabShift)];
        slabLimit = arenas.length;
        buffers = new ByteBuffer[arenas.length];
        freePages = new IntArrayList[arenas.length];
        zones = new Zone[zoneCount];
        Arrays.setAll(zones, Zone::new);
    }

    long getAllocatedBytes() {
        return (long) openSlabCount.get() * slabBytes;
    }

    void limitGrowth(long maxBytes) {
        slabLimit = (int) Math.min(slabLimit, Math.max(1, maxBytes / slabBytes));
    }

    ByteBuffer getSlab(int page) {
        return buffers[page >>> slabShift];
    }

    int getOffset(int page) {
        return (page & ((1 << slabShift) - 1)) * pageBytes;
    }

    /** Returns whether more than 1/16 of the budget is free. */
    boolean hasFreeCapacity() {
        return usedPageCount.get() < ((long) slabLimit << slabShift) * 15 / 16;
    }

    /** Adds 1 to {@code maxCount} pages of a zone to the empty list {@code pages}; returns false if it has none. */
    boolean allocatePages(int zoneIndex, int maxCount, IntArrayList pages) throws InterruptedIOException {
        Zone zone = zones[zoneIndex];
        for (int slab; (slab = zone.allocatePagesAndReserveSlab(maxCount, pages)) >= 0; ) {
            allocateSlab(zone, slab);
            if (!pages.isEmpty()) {
                break;
            }
        }
        usedPageCount.addAndGet(pages.size());
        return !pages.isEmpty();
    }

    private void allocateSlab(Zone zone, int slab) {
        IntArrayList pages = new IntArrayList(1 << slabShift);
        try {
            arenas[slab] = slab < baseSlabCount ? baseArena : Arena.ofShared();
            buffers[slab] = arenas[slab]
                    .allocate(slabBytes, CACHE_LINE_BYTES)
                    .asByteBuffer()
                    .order(ByteOrder.LITTLE_ENDIAN);
            openSlabCount.incrementAndGet();
            for (int page = (1 << slabShift) - 1; page >= 0; page--) {
                pages.add(slab << slabShift | page);
            }
        } finally {
            zone.addSlab(slab, pages);
        }
    }

    /** Frees {@code pages[from]} (inclusive) to {@code pages[to]} (exclusive), which may be of any zones. */
    void releasePages(int[] pages, int from, int to) {
        usedPageCount.addAndGet(from - to);
        for (int next = from; next < to; ) {
            next = getZone(pages[next]).releaseLeadingPages(pages, next, to);
        }
    }

    private Zone getZone(int page) {
        return zones[(page >>> slabShift) % zones.length];
    }

    /** Deallocates about {@code maxBytes} of slabs whose pages are all free. No slab is allocated afterwards. */
    void closeUnused(long maxBytes) {
        long maxCount = Math.ceilDiv(maxBytes, slabBytes);
        slabLimit = 0;
        long closedCount = 0;
        for (Zone zone : zones) {
            for (int slab; closedCount < maxCount && (slab = zone.removeUnusedSlab()) >= 0; closedCount++) {
                arenas[slab].close();
                openSlabCount.decrementAndGet();
            }
        }
    }

    /** Deallocates every slab, in use or not. */
    void closeAll() {
        slabLimit = 0;
        for (Arena arena : arenas) {
            closeArena(arena);
        }
        closeArena(baseArena);
        openSlabCount.set(0);
    }

    private static void closeArena(@Nullable Arena arena) {
        if (arena != null && arena.scope().isAlive()) {
            arena.close();
        }
    }

    private final class Zone {
        // Indexed by slab.
        private final BitSet slabsWithFreePages = new BitSet();
        private final BitSet unusedSlabs = new BitSet();

        private int nextSlab;
        private int pendingSlabCount;
        private int freePageCount;

        Zone(int index) {
            nextSlab = index;
        }

        /** Moves free pages to {@code pages}, and returns a slab that the caller must allocate, or -1. */
        synchronized int allocatePagesAndReserveSlab(int maxCount, IntArrayList pages) throws InterruptedIOException {
            while (freePageCount == 0 && pendingSlabCount > 0 && !shouldGrow()) {
                Monitors.await(this);
            }
            int slab = slabsWithFreePages.nextSetBit(0);
            if (slab >= 0) {
                IntArrayList free = freePages[slab];
                int count = Math.min(maxCount, free.size());
                pages.addElements(0, free.elements(), free.size() - count, count);
                free.size(free.size() - count);
                freePageCount -= count;
                updateSlabState(slab);
            }
            if (!shouldGrow()) {
                return -1;
            }
            pendingSlabCount++;
            nextSlab += zones.length;
            return nextSlab - zones.length;
        }

        private boolean shouldGrow() {
            return nextSlab < slabLimit && freePageCount + (pendingSlabCount << slabShift) < lowWatermark;
        }

        synchronized void addSlab(int slab, IntArrayList pages) {
            freePages[slab] = pages;
            freePageCount += pages.size();
            pendingSlabCount--;
            updateSlabState(slab);
            notifyAll();
        }

        /** Frees pages up to the first of another zone, and returns its index. */
        synchronized int releaseLeadingPages(int[] pages, int from, int to) {
            int next = from;
            while (next < to && getZone(pages[next]) == this) {
                int slab = pages[next] >>> slabShift;
                do {
                    freePages[slab].add(pages[next++]);
                } while (next < to && pages[next] >>> slabShift == slab);
                updateSlabState(slab);
            }
            freePageCount += next - from;
            return next;
        }

        private void updateSlabState(int slab) {
            slabsWithFreePages.set(slab, !freePages[slab].isEmpty());
            unusedSlabs.set(slab, freePages[slab].size() == 1 << slabShift);
        }

        /** Returns a slab that the caller must deallocate, or -1. */
        synchronized int removeUnusedSlab() {
            int slab = unusedSlabs.nextSetBit(baseSlabCount);
            if (slab >= 0) {
                freePageCount -= freePages[slab].size();
                freePages[slab].clear();
                updateSlabState(slab);
            }
            return slab;
        }
    }
}
