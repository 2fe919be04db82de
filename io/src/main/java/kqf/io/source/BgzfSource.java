package kqf.io.source;

import java.io.IOException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import kqf.io.BadInputException;
import org.jspecify.annotations.Nullable;

/** BGZF: a claim only copies whole blocks, and threads inflate them in parallel. */
final class BgzfSource implements ChunkSource {
    private final RawInputStream raw;
    private final boolean requiresEndMarker;
    private final DecoderBudget budget;
    private final Deque<BgzfBlockInflater> freeInflaters = new ConcurrentLinkedDeque<>();
    private boolean isAfterEmptyBlock;

    /** Reads from the first member that is not a BGZF block, as in files joined by {@code cat}. */
    private volatile @Nullable GzipSource gzip;

    BgzfSource(RawInputStream raw, boolean requiresEndMarker, DecoderBudget budget) {
        this.raw = raw;
        this.requiresEndMarker = requiresEndMarker;
        this.budget = budget;
    }

    @Override
    public void prefetch() throws IOException {
        if (gzip != null) {
            gzip.prefetch();
        }
    }

    @Override
    public void claimChunk(Chunk chunk, int bytes) throws IOException {
        if (gzip != null) {
            gzip.claimChunk(chunk, bytes);
            return;
        }
        BgzfBlockInflater free = freeInflaters.poll();
        BgzfBlockInflater inflater = free == null ? new BgzfBlockInflater(raw) : free;
        inflater.clear();
        chunk.isLast = false;
        while (!chunk.isLast && gzip == null && !inflater.isFull(bytes)) {
            byte[] header = raw.peek(BgzfCompressor.HEADER_BYTES);
            int blockBytes = BgzfCompressor.parseBlockBytes(header, 0);
            if (blockBytes > 0) {
                isAfterEmptyBlock = inflater.readBlock(blockBytes) == 0;
            } else if (header.length > 0) {
                gzip = new GzipSource(raw, Long.MAX_VALUE, budget);
            } else if (requiresEndMarker && !isAfterEmptyBlock) {
                throw new BadInputException(
                        raw.getName(), "byte " + raw.getOffset() + ": truncated BGZF data (no end marker)");
            } else {
                chunk.isLast = true;
            }
        }
        chunk.loader = () -> {
            inflater.inflateBlocks(chunk);
            freeInflaters.push(inflater);
        };
    }

    @Override
    public void checkForDamage() throws IOException {
        if (gzip != null) {
            gzip.checkForDamage();
        }
    }

    @Override
    public long getBytesRead() {
        return gzip == null ? raw.getBytesRead() : gzip.getBytesRead();
    }

    @Override
    public void close() throws IOException {
        (gzip == null ? raw : gzip).close();
    }
}
