package kqf.io.gzip;

import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Reads the compressed input in pages, sized so that the output of one fills about half of a segment. */
final class PageReader {
    private static final double INITIAL_COMPRESSION_RATIO = 6;

    /** A channel copies through a direct buffer of the size of the read, which each thread then retains. */
    private static final int MAX_READ_BYTES = 128 << 10;

    private final InputStream input;
    private final GzipSettings settings;
    private final Queue<byte[]> freeBuffers = new ConcurrentLinkedQueue<>();
    private Page oldestPage;
    private volatile int pageBytes;
    private double recentInputBytes = 1;
    private double recentOutputBytes = INITIAL_COMPRESSION_RATIO;
    private boolean isAtEnd;
    private @Nullable IOException failure;

    /** Reads {@code input}, whose first byte has the offset {@code startOffset}. */
    PageReader(InputStream input, long startOffset, GzipSettings settings) {
        oldestPage = new Page(this, 0, startOffset, new byte[0], 0);
        this.input = input;
        this.settings = settings;
        recordCompression(0, 0);
    }

    /** Returns the first page that has not been released. Initially it is empty. */
    Page getOldestPage() {
        return oldestPage;
    }

    /**
     * Recycles the buffers of the pages before {@code page}. A speculation that still reads one of them has been passed,
     * so its result is discarded. One thread at a time.
     *
     * <p>Left to the collector, every page would be promoted: one dead page in the old generation retains its successors.
     */
    void releasePagesBefore(Page page) {
        for (; oldestPage.index < page.index; oldestPage = Objects.requireNonNull(oldestPage.next)) {
            freeBuffers.add(oldestPage.bytes);
        }
    }

    /** Adapts the page size to the compression ratio of the latest segments. One thread at a time. */
    void recordCompression(long inputBytes, int outputBytes) {
        recentInputBytes = recentInputBytes / 2 + inputBytes;
        recentOutputBytes = recentOutputBytes / 2 + outputBytes;
        long bytes = (long) (0.55 * settings.segmentBytes() * recentInputBytes / recentOutputBytes);
        pageBytes = Math.clamp(bytes, settings.getMaxRangeBytes() / 64, settings.getMaxRangeBytes() / 2);
    }

    /** Returns the page after {@code previous}, or null at the end. A failure is thrown to every later caller too. */
    synchronized @Nullable Page readPageAfter(Page previous) throws IOException {
        if (previous.next != null || isAtEnd) {
            return previous.next;
        }
        if (failure != null) {
            throw failure;
        }
        int maxLength = pageBytes;
        byte[] bytes = acquireBuffer(maxLength);
        int length = 0;
        try {
            while (length < maxLength && !isAtEnd) {
                int count = input.read(bytes, length, Math.min(maxLength - length, MAX_READ_BYTES));
                isAtEnd = count < 0;
                length += Math.max(count, 0);
            }
        } catch (IOException e) {
            failure = e;
            throw e;
        }
        if (length > 0) {
            previous.next = new Page(this, previous.index + 1, previous.getEndOffset(), bytes, length);
        }
        return previous.next;
    }

    private byte[] acquireBuffer(int length) {
        byte[] buffer = freeBuffers.poll();
        return buffer != null && buffer.length >= length && buffer.length <= 2 * length
                ? buffer
                : new byte[length + length / 4];
    }
}
