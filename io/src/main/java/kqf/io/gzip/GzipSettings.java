package kqf.io.gzip;

import com.fulcrumgenomics.jlibdeflate.LibdeflateDecompressor;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The buffer sizes and methods of one reader. The inflated bytes never depend on them.
 *
 * @param segmentBytes the maximum output of one range
 * @param maxSegmentCount the maximum number of segments, speculative or waiting to be claimed
 * @param usesLibdeflate whether ranges are inflated whole; otherwise zlib streams all of the input
 */
record GzipSettings(int segmentBytes, int maxSegmentCount, boolean usesLibdeflate) {
    /** The segments that speculation leaves to sequential inflation: one being claimed and one being filled. */
    static final int SEQUENTIAL_SEGMENT_COUNT = 2;

    private static final int STREAMING_SEGMENT_BYTES = 256 << 10;

    /** Large enough to amortize the block search, and to hold several of the largest blocks of common encoders. */
    private static final int RANGE_SEGMENT_BYTES = 2 << 20;

    /** A speculative segment has the outputs of two passes, its wrapped input, and the pages of that input. */
    private static final int SPECULATIVE_SEGMENT_COST = 7 * RANGE_SEGMENT_BYTES / 2;

    /** Two segments, one wrapped input, and pages. */
    private static final int SEQUENTIAL_COST = 4 * RANGE_SEGMENT_BYTES;

    /** The compressed bytes on which libdeflate saves about the time that loading it takes. */
    private static final long LIBDEFLATE_BREAK_EVEN_BYTES = 12 << 20;

    private static final AtomicLong OPENED_BYTES = new AtomicLong();

    /** Selects the settings for a compressed input of about {@code inputBytes}. */
    static GzipSettings select(long inputBytes, long memoryBytes) {
        // The library is loaded once a process, so many small files justify it as one large file does.
        long openedBytes = OPENED_BYTES.addAndGet(Math.min(inputBytes, LIBDEFLATE_BREAK_EVEN_BYTES));
        boolean isWorthwhile = openedBytes >= LIBDEFLATE_BREAK_EVEN_BYTES && inputBytes > STREAMING_SEGMENT_BYTES / 4;
        if (!isWorthwhile || memoryBytes < SEQUENTIAL_COST || !Libdeflate.IS_AVAILABLE) {
            return new GzipSettings(STREAMING_SEGMENT_BYTES, SEQUENTIAL_SEGMENT_COUNT, false);
        }
        // Speculation triples the cost of a range, which two processors cannot recover.
        int processorCount = Runtime.getRuntime().availableProcessors();
        long speculativeCount =
                Math.min((memoryBytes - SEQUENTIAL_COST) / SPECULATIVE_SEGMENT_COST, 2L * (processorCount - 2));
        return new GzipSettings(
                RANGE_SEGMENT_BYTES, SEQUENTIAL_SEGMENT_COUNT + (int) Math.max(0, speculativeCount), true);
    }

    /** Returns the maximum compressed size of a range. */
    int getMaxRangeBytes() {
        return segmentBytes / 2;
    }

    /** Loads the native library on first use. That fails on other platforms, or if java.io.tmpdir is unusable. */
    private static final class Libdeflate {
        static final boolean IS_AVAILABLE = tryLoad();

        private static boolean tryLoad() {
            try (var _ = new LibdeflateDecompressor()) {
                return true;
            } catch (LinkageError _) {
                return false;
            }
        }
    }
}
