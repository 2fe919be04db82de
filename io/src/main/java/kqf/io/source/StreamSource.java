package kqf.io.source;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import kqf.io.BadInputException;
import org.jspecify.annotations.Nullable;

/** Bytes that can only be read in order: a pipe, or the output of a bzip2, xz or zstd decoder. */
final class StreamSource extends DecodingSource {
    private final DecoderBudget budget;
    private @Nullable InputStream decoded;

    StreamSource(RawInputStream raw, Compression compression, DecoderBudget budget) {
        super(raw, compression);
        this.budget = budget;
    }

    @Override
    public void claimChunk(Chunk chunk, int bytes) throws IOException {
        chunk.clear(bytes);
        isFinished = true;
        try {
            if (decoded == null) {
                decoded = compression == Compression.NONE ? raw : BudgetedDecoder.open(compression, raw, budget);
            }
            chunk.end += decoded.readNBytes(chunk.bytes, chunk.start, bytes);
        } catch (BadInputException
                | InterruptedIOException
                | ClosedByInterruptException
                | ZstdLibrary.LoadException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            // A decoder reads past the end of the input only if it needs more.
            throw translateException(e, raw.getOffset(), raw.hasReadPastEnd());
        }
        isFinished = chunk.getSize() < bytes;
        chunk.isLast = isFinished;
    }

    @Override
    public long getBytesRead() {
        return raw.getBytesRead();
    }

    @Override
    public void close() throws IOException {
        (decoded == null ? raw : decoded).close();
    }
}
