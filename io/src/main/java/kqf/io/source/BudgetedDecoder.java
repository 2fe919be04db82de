package kqf.io.source;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import kqf.io.BadInputException;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.tukaani.xz.MemoryLimitException;
import org.tukaani.xz.XZInputStream;

/**
 * A bzip2, xz or zstd decoder that reads all members, verifies their checksums, and holds the memory for its window in a
 * {@link DecoderBudget}. The first member determines the reservation; later ones are limited by the budget's maximum.
 */
final class BudgetedDecoder extends BulkInputStream {
    /** The stream header and the longest block header. */
    private static final int XZ_HEADER_BYTES = 12 + 1024;

    private static final int ZSTD_MAX_HEADER_BYTES = 18;
    private static final int ZSTD_SINGLE_SEGMENT_FLAG = 0x20;

    /** The window of all levels below {@code --ultra}, assumed when the first frame is a skippable one. */
    private static final long ZSTD_USUAL_WINDOW_BYTES = 8 << 20;

    private final RawInputStream raw;
    private final Compression compression;
    private final DecoderBudget budget;
    private InputStream decoder;
    private long reservedBytes;
    private long outputBytes;
    private long maxOutputBytes = Long.MAX_VALUE;

    private BudgetedDecoder(Compression compression, RawInputStream raw, DecoderBudget budget) {
        this.raw = raw;
        this.compression = compression;
        this.budget = budget;
        decoder = raw;
    }

    static InputStream open(Compression compression, RawInputStream raw, DecoderBudget budget) throws IOException {
        if (compression == Compression.BZIP2) {
            return new BZip2CompressorInputStream(raw, true); // The format limits it to about 5 MB.
        }
        BudgetedDecoder stream = new BudgetedDecoder(compression, raw, budget);
        try {
            stream.decoder = compression == Compression.XZ ? stream.openXz() : stream.openZstd();
            return stream;
        } catch (IOException | RuntimeException e) {
            stream.close();
            throw e;
        }
    }

    private InputStream openXz() throws IOException {
        byte[] header = raw.peek(XZ_HEADER_BYTES);
        try (InputStream probe = new XZInputStream(new ByteArrayInputStream(header), 0)) {
            probe.skipNBytes(1);
        } catch (MemoryLimitException e) {
            reservedBytes = budget.reserveUpTo(1024L * e.getMemoryNeeded());
        } catch (IOException _) {
            // There is no first block, or the decoder reports the same error.
        }
        return new XZInputStream(raw, Math.clamp(budget.getMaxWindowBytes() >>> 10, 0, Integer.MAX_VALUE));
    }

    private InputStream openZstd() throws IOException {
        ZstdLibrary.load();
        long windowBytes = parseZstdWindowBytes(raw.peek(ZSTD_MAX_HEADER_BYTES));
        reservedBytes = budget.reserveUpTo(windowBytes);
        if (reservedBytes < windowBytes && raw.peek(1)[0] == 0x28) {
            // The window is native memory, which is committed only as far as the output reaches.
            maxOutputBytes = reservedBytes;
        }
        long maxWindowBytes = Math.max(2 * windowBytes - 1, budget.getMaxWindowBytes());
        int windowLog = Long.SIZE - 1 - Long.numberOfLeadingZeros(maxWindowBytes);
        return new ZstdInputStreamNoFinalizer(raw)
                .setLongMax(Math.clamp(windowLog, Zstd.windowLogMin(), Zstd.windowLogMax()));
    }

    /** Returns the window size in a frame header (RFC 8878, section 3.1.1.1). */
    private static long parseZstdWindowBytes(byte[] header) {
        if (header.length < 6 || header[0] != 0x28) {
            return ZSTD_USUAL_WINDOW_BYTES;
        }
        if ((header[4] & ZSTD_SINGLE_SEGMENT_FLAG) != 0) {
            return Math.clamp(Zstd.getFrameContentSize(header), 1, 1L << Integer.SIZE);
        }
        return (8L + (header[5] & 7)) << (7 + ((header[5] & 0xff) >>> 3));
    }

    @Override
    public int read(byte[] bytes, int from, int length) throws IOException {
        int count;
        try {
            count = decoder.read(bytes, from, length);
        } catch (MemoryLimitException _) {
            throw createLimitException();
        } catch (ZstdIOException e) {
            throw e.getErrorCode() == Zstd.errFrameParameterWindowTooLarge() ? createLimitException() : e;
        }
        outputBytes += Math.max(count, 0);
        if (outputBytes > maxOutputBytes) {
            throw createLimitException();
        }
        return count;
    }

    private BadInputException createLimitException() {
        return BadInputException.of(
                raw.getName(),
                "the {} window exceeds the {} MiB that {memory} leaves for decompression; raise it, or decompress"
                        + " the file into a pipe",
                compression.label,
                budget.getMaxWindowBytes() >>> 20);
    }

    @Override
    public void close() throws IOException {
        budget.release(reservedBytes);
        reservedBytes = 0;
        decoder.close();
    }
}
