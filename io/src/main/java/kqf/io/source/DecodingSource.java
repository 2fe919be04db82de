package kqf.io.source;

import java.io.IOException;
import kqf.io.BadInputException;
import org.jspecify.annotations.Nullable;

/** A source whose checksums follow the bytes that they cover, so that damage can first show as a parse error. */
abstract class DecodingSource implements ChunkSource {
    /** How far to search for a failing checksum: under a second of gzip. */
    private static final int DAMAGE_SEARCH_BYTES = 256 << 20;

    final RawInputStream raw;
    final Compression compression;

    /** Whether the last chunk has been claimed, or a claim has failed. */
    boolean isFinished;

    private @Nullable BadInputException damage;

    DecodingSource(RawInputStream raw, Compression compression) {
        this.raw = raw;
        this.compression = compression;
    }

    @Override
    public void checkForDamage() throws IOException {
        Chunk scratch = new Chunk();
        try {
            for (int n = 0; n < DAMAGE_SEARCH_BYTES && !isFinished && compression != Compression.NONE; ) {
                claimChunk(scratch, Chunk.DEFAULT_BYTES);
                loadChunk(scratch);
                n += scratch.getSize();
            }
        } catch (BadInputException _) {
            // Only damage, which is recorded, can be the cause of an earlier error. A later truncation cannot.
        }
        if (damage != null) {
            throw damage;
        }
    }

    /** Returns the error for a decoder's failure at {@code offset} in the stored input. */
    BadInputException translateException(Exception failure, long offset, boolean isTruncation) {
        String position = "near byte " + offset + ": ";
        if (isTruncation) {
            return new BadInputException(raw.getName(), position + "truncated " + compression.label + " data", failure);
        }
        String problem = "damaged " + compression.label + " data (" + FailureDetail.describeFailure(failure) + ")";
        damage = new BadInputException(raw.getName(), position + problem, failure);
        return damage;
    }
}
