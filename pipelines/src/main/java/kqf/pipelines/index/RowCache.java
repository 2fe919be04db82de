package kqf.pipelines.index;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import kqf.core.FilterFileException;
import org.jspecify.annotations.Nullable;

/** The decoded frequent rows of one file, up to a fixed size, and the decoders that fill it. Thread-safe. */
final class RowCache {
    private static final long MAX_SIZE_BYTES = 4 << 20;
    private static final int ROW_OVERHEAD_BYTES = 56;

    /** Reads encoded rows on one thread. */
    interface RowReader {
        /** Copies a row to {@code destination}, and returns its length, which is at most {@code maxLength}. */
        int copyRow(long rowId, byte[] destination, int maxLength);
    }

    /** Immutable, so threads may race on the elements of {@link #rows}. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Row(int[] samples, long[] counts) {}

    private final int sampleCount;
    private final boolean hasCounts;
    private final Function<String, FilterFileException> corruptionFactory;
    private final @Nullable Row[] rows;
    private final AtomicLong availableBytes = new AtomicLong(MAX_SIZE_BYTES);

    /** The counts of every row in which all are 1. */
    private final long[] unitCounts;

    /** Caches rows with IDs up to {@code maxCachedId}. */
    RowCache(
            int sampleCount,
            boolean hasCounts,
            int maxCachedId,
            Function<String, FilterFileException> corruptionFactory) {
        this.sampleCount = sampleCount;
        this.hasCounts = hasCounts;
        this.corruptionFactory = corruptionFactory;
        unitCounts = new long[sampleCount];
        Arrays.fill(unitCounts, 1);
        rows = new Row[maxCachedId + 1];
        rows[0] = new Row(new int[0], unitCounts);
    }

    RowDecoder createDecoder(RowReader reader) {
        return new Decoder(reader);
    }

    private final class Decoder implements RowDecoder {
        private final RowReader reader;
        private final RowCodec codec = new RowCodec(sampleCount, hasCounts);
        private final int[] sampleBuffer = new int[sampleCount];
        private final long[] countBuffer = hasCounts ? new long[sampleCount] : unitCounts;
        private int[] samples = sampleBuffer;
        private long[] counts = countBuffer;

        Decoder(RowReader reader) {
            this.reader = reader;
        }

        @Override
        public int decodeRow(long rowId) {
            Row row = rowId < rows.length ? rows[(int) rowId] : null;
            if (row == null) {
                return decodeStoredRow(rowId);
            }
            samples = row.samples;
            counts = row.counts;
            return samples.length;
        }

        private int decodeStoredRow(long rowId) {
            samples = sampleBuffer;
            counts = countBuffer;
            int length = reader.copyRow(rowId, codec.getBytes(), codec.getMaxLength());
            int cellCount = codec.decodeRow(length, samples, counts);
            if (cellCount == 0) {
                throw corruptionFactory.apply("row " + rowId + " is invalid");
            }
            if (rowId < rows.length && availableBytes.get() > 0) {
                boolean isUnit = Arrays.equals(counts, 0, cellCount, unitCounts, 0, cellCount);
                rows[(int) rowId] = new Row(
                        Arrays.copyOf(samples, cellCount), isUnit ? unitCounts : Arrays.copyOf(counts, cellCount));
                long cellBytes = isUnit ? Integer.BYTES : Integer.BYTES + Long.BYTES;
                availableBytes.addAndGet(-ROW_OVERHEAD_BYTES - cellCount * cellBytes);
            }
            return cellCount;
        }

        @Override
        public int[] getSamples() {
            return samples;
        }

        @Override
        public long[] getCounts() {
            return counts;
        }
    }
}
