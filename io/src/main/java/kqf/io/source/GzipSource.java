package kqf.io.source;

import java.io.IOException;
import kqf.io.gzip.GzipException;
import kqf.io.gzip.ParallelGzipReader;
import kqf.io.gzip.Slice;

/** Any gzip input: threads inflate in {@link #prefetch}, claim slices of the output, and copy them in parallel. */
final class GzipSource extends DecodingSource {
    private final ParallelGzipReader reader;

    /** Reads {@code raw} from its current offset. {@code inputBytes} is its size, or an upper bound. */
    GzipSource(RawInputStream raw, long inputBytes, DecoderBudget budget) {
        super(raw, Compression.GZIP);
        reader = new ParallelGzipReader(
                raw, raw.getOffset(), inputBytes, budget.getBytesPerInput(), Chunk.DEFAULT_BYTES);
    }

    @Override
    public void prefetch() throws IOException {
        reader.prefetch();
    }

    @Override
    public void claimChunk(Chunk chunk, int bytes) throws IOException {
        isFinished = true;
        Slice slice;
        try {
            slice = reader.claimSlice(bytes);
        } catch (GzipException e) {
            throw translateException(e, e.getOffset(), e.isTruncation());
        }
        chunk.clear(bytes);
        chunk.end += slice.getSize();
        chunk.isLast = slice.isLast();
        chunk.loader = () -> slice.moveTo(chunk.bytes, chunk.start);
        isFinished = chunk.isLast;
    }

    @Override
    public long getBytesRead() {
        return reader.getClaimedOffset() - raw.getStartOffset();
    }

    @Override
    public void close() throws IOException {
        try (raw) {
            reader.close();
        }
    }
}
