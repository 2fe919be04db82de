package kqf.io.format;

import kqf.io.source.Chunk;
import kqf.io.source.MalformedRecordException;

/** Finds the record boundaries of one input and parses its records. */
public interface RecordFormat {
    /** The maximum size of one record, which for FASTQ is a read of 33 million bases. */
    int MAX_RECORD_BYTES = 64 << 20;

    /**
     * Returns the index up to which {@code chunk} can be parsed without later input, and stores its starting context in
     * {@code state}. The remainder starts the next chunk. Calls are serial and in file order, so an implementation
     * should scan only the end of the chunk.
     */
    int findBoundary(Chunk chunk, ParseState state);

    /** Parses an aligned chunk into {@code batch}, counting records and lines in {@code state}. Runs concurrently. */
    void parseChunk(Chunk chunk, ParseState state, SequenceBatch batch) throws MalformedRecordException;

    /** Rejects {@code sizeBytes} of input without a boundary if that exceeds the format's limit. */
    default void checkPartialRecordSize(int sizeBytes) throws MalformedRecordException {
        checkSize("the record", sizeBytes, MAX_RECORD_BYTES);
    }

    /** Returns the type and the header of the input. */
    FileHeader getHeader();

    /** Returns whether the format consists of lines. */
    default boolean isText() {
        return true;
    }

    /** Rejects {@code sizeBytes} above {@code limitBytes}, with a message about {@code subject}. */
    static void checkSize(String subject, long sizeBytes, int limitBytes) throws MalformedRecordException {
        if (sizeBytes > limitBytes) {
            throw new MalformedRecordException(subject + " is longer than the limit of " + (limitBytes >> 20) + " MiB");
        }
    }
}
