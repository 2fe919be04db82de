package kqf.pipelines.spill;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Writes one thread's records to shared {@link Partitions}. It fills a private page for each partition, and publishes
 * the page when it is full. Records first collect in a small write-combining buffer: memory takes a run of cache lines
 * several times faster than the same number of scattered ones.
 */
public final class PartitionWriter {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int NO_PAGE = -1;
    private static final int PREFERRED_TOTAL_BUFFER_BYTES = 1 << 20;

    /** Exceeds the longest record, and divides the smallest page. */
    private static final int MIN_BUFFER_BYTES = 128;

    private final Partitions partitions;
    private final PagePool pool;

    /** Free pages of each zone. */
    private final IntArrayList[] freePagesByZone;

    /** The size of one partition's buffer, a power of two. */
    private final int bufferBytes;

    private byte[] buffers = {};

    // For each partition: the next index in the buffers, its page, and the length of the records in that page.
    private final int[] cursors;
    private final int[] pages;
    private final int[] pageLengths;

    /** Creates a writer for one thread. */
    public PartitionWriter(Partitions partitions) {
        this.partitions = partitions;
        pool = partitions.pool;
        freePagesByZone = new IntArrayList[pool.zoneCount];
        Arrays.setAll(freePagesByZone, _ -> new IntArrayList());
        pages = new int[partitions.getPartitionCount()];
        Arrays.fill(pages, NO_PAGE);
        pageLengths = new int[pages.length];
        bufferBytes = Math.clamp(
                Integer.highestOneBit(PREFERRED_TOTAL_BUFFER_BYTES / pages.length),
                MIN_BUFFER_BYTES,
                pool.pageBytes / 4);
        cursors = new int[pages.length];
        Arrays.setAll(cursors, partition -> partition * bufferBytes);
    }

    /**
     * Adds some records. Record {@code i} is for partition {@code targets[i]}, and is the first {@code sizes[i]} bytes
     * of {@code words[0][i]}, {@code words[1][i]} and so on.
     */
    public void addAll(int[] targets, int[] sizes, long[][] words, int count) {
        if (buffers.length == 0) {
            buffers = new byte[pages.length * bufferBytes];
        }
        for (int next = 0; (next = addUntilBufferIsFull(targets, sizes, words, next, count)) < count; ) {
            drainBuffer(targets[next]);
        }
    }

    /** The stores miss the first-level cache, and overlap only if the loop is short. So it contains no call. */
    private int addUntilBufferIsFull(int[] targets, int[] sizes, long[][] words, int from, int count) {
        int[] cursors = this.cursors;
        byte[] buffers = this.buffers;
        long[] first = words[0];
        int bufferMask = bufferBytes - 1;
        // Whole words are written, and the next record overwrites the excess. A full buffer fits an empty page.
        int lastStart = bufferBytes - Partition.TRAILER_BYTES - words.length * Long.BYTES;
        for (int i = from; i < count; i++) {
            int target = targets[i];
            int index = cursors[target];
            if ((index & bufferMask) > lastStart) {
                return i;
            }
            cursors[target] = index + sizes[i];
            WORDS.set(buffers, index, first[i]);
            if (words.length > 1) {
                putRemainingWords(words, i, buffers, index);
            }
        }
        return count;
    }

    /** Unrolled for the usual widths: a loop of one or two iterations costs more than its stores. */
    private static void putRemainingWords(long[][] words, int record, byte[] buffers, int index) {
        WORDS.set(buffers, index + Long.BYTES, words[1][record]);
        if (words.length > 2) {
            WORDS.set(buffers, index + 2 * Long.BYTES, words[2][record]);
            if (words.length > 3) {
                WORDS.set(buffers, index + 3 * Long.BYTES, words[3][record]);
                for (int word = 4; word < words.length; word++) {
                    WORDS.set(buffers, index + word * Long.BYTES, words[word][record]);
                }
            }
        }
    }

    /** Publishes every record, and releases the free pages. */
    public void flush() {
        for (int partition = 0; partition < pages.length; partition++) {
            drainBuffer(partition);
            publishPage(partition);
        }
        for (IntArrayList freePages : freePagesByZone) {
            pool.releasePages(freePages.elements(), 0, freePages.size());
            freePages.clear();
        }
    }

    private void drainBuffer(int partition) {
        int start = partition * bufferBytes;
        int length = cursors[partition] - start;
        if (length == 0) {
            return;
        }
        if (pages[partition] == NO_PAGE || pageLengths[partition] + length > pool.pageBytes - Partition.TRAILER_BYTES) {
            publishPage(partition);
            pages[partition] = allocatePage(partitions.getZone(partition));
        }
        int page = pages[partition];
        pool.getSlab(page).put(pool.getOffset(page) + pageLengths[partition], buffers, start, length);
        pageLengths[partition] += length;
        cursors[partition] = start;
    }

    private int allocatePage(int zone) {
        IntArrayList freePages = freePagesByZone[zone];
        if (freePages.isEmpty()) {
            try {
                pool.allocatePages(zone, freePages);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return freePages.popInt();
    }

    private void publishPage(int partition) {
        if (pages[partition] != NO_PAGE) {
            partitions.addPage(partition, pages[partition], pageLengths[partition]);
            pages[partition] = NO_PAGE;
            pageLengths[partition] = 0;
        }
    }
}
