package kqf.io.source;

import java.io.Closeable;
import java.io.IOException;

/** Supplies an input's decompressed bytes in chunks, with as little work as possible in the serial step. */
public interface ChunkSource extends Closeable {
    /**
     * Decompresses ahead until a {@link #claimChunk} can return without doing so. A thread calls it before each claim and
     * while it holds no lock; any number of threads may do so at once. It is optional, but without it a gzip input is
     * inflated serially inside {@code claim}. Errors in the input are left for {@code claim} to throw.
     */
    default void prefetch() throws IOException {}

    /** Assigns about {@code bytes} more of the input to the chunk and sets {@link Chunk#isLast}. One thread at a time. */
    void claimChunk(Chunk chunk, int bytes) throws IOException;

    /** Fills a claimed chunk, unless {@link #claimChunk} did. Threads call it in parallel. */
    default void loadChunk(Chunk chunk) throws IOException {
        Chunk.Loader loader = chunk.loader;
        chunk.loader = null;
        if (loader != null) {
            loader.loadChunk();
        }
    }

    /**
     * Throws if a later checksum shows damage, which would be the cause of a parse error. One thread at a time, and
     * nothing is claimed afterwards.
     */
    default void checkForDamage() throws IOException {}

    /** Returns the number of stored bytes consumed so far. Thread-safe. */
    long getBytesRead();
}
