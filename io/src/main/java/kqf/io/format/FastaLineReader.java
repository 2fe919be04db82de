package kqf.io.format;

import htsjdk.samtools.util.FastLineReader;
import java.io.ByteArrayInputStream;
import kqf.io.source.Chunk;

/**
 * Reads the lines of one chunk after another through htsjdk, and tracks the position, which htsjdk does not. One
 * instance serves many chunks, because htsjdk's reader has a large buffer; each must be read to its end.
 */
final class FastaLineReader {
    private final ReusableInputStream bytes = new ReusableInputStream();
    private final FastLineReader reader = new FastLineReader(bytes);
    private int position;
    private int end;

    void startChunk(Chunk chunk) {
        bytes.setChunk(chunk);
        position = chunk.start;
        end = chunk.end;
    }

    /** The index in the chunk of the next byte. */
    int getPosition() {
        return position;
    }

    boolean hasRemaining() {
        return position < end;
    }

    /** Copies up to the next CR or LF into an array of sufficient capacity, and returns the index after the copy. */
    int copyLine(byte[] destination, int offset) {
        int length = reader.readToEndOfOutputBufferOrEoln(destination, offset);
        position += length;
        return offset + length;
    }

    /** Consumes the CR or LF after a copied line, and returns whether there was an LF. */
    boolean consumeLineTerminator() {
        if (!hasRemaining()) {
            return false;
        }
        position++;
        return reader.getByte() == '\n';
    }

    private static final class ReusableInputStream extends ByteArrayInputStream {
        ReusableInputStream() {
            super(new byte[0]);
        }

        void setChunk(Chunk chunk) {
            buf = chunk.bytes;
            pos = chunk.start;
            count = chunk.end;
        }
    }
}
