package kqf.io.source;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import kqf.io.BadInputException;

/** An input before decompression, with its name and offset. I/O errors are thrown as {@link BadInputException}. */
final class RawInputStream extends BufferedInputStream {
    static final int BUFFER_BYTES = 64 << 10;

    private final CountingStream counter;

    /** Reads {@code in}, which is at {@code startOffset} in its file. */
    RawInputStream(InputStream in, String name, long startOffset) {
        this(new CountingStream(in, name, startOffset));
    }

    private RawInputStream(CountingStream counter) {
        super(counter, BUFFER_BYTES);
        this.counter = counter;
    }

    String getName() {
        return counter.name;
    }

    long getStartOffset() {
        return counter.startOffset;
    }

    /** Returns the offset in the file of the next byte. */
    long getOffset() {
        return counter.offset - (count - pos);
    }

    /** Returns the number of bytes read from the file so far. Thread-safe. */
    long getBytesRead() {
        return counter.offset - counter.startOffset;
    }

    /** Returns whether a read other than a {@link #peek} has returned the end of the input. */
    boolean hasReadPastEnd() {
        return counter.hasReturnedEnd;
    }

    /** Returns the next bytes without consuming them; fewer than {@code length} only at the end. */
    byte[] peek(int length) throws IOException {
        mark(length);
        byte[] bytes = readNBytes(length);
        reset();
        counter.hasReturnedEnd = false;
        return bytes;
    }

    /** Returns the exception for a failure of the operating system to read the input {@code name}. */
    static IOException createReadException(String name, long offset, IOException failure) {
        return switch (failure) {
            case ClosedByInterruptException _, InterruptedIOException _, BadInputException _ -> failure;
            default ->
                new BadInputException(
                        name, "byte " + offset + ": cannot read: " + FailureDetail.describeFailure(failure), failure);
        };
    }

    private static final class CountingStream extends BulkInputStream {
        private final InputStream in;
        private final String name;
        private final long startOffset;
        private volatile long offset;
        private boolean hasReturnedEnd;

        CountingStream(InputStream in, String name, long startOffset) {
            this.in = in;
            this.name = name;
            this.startOffset = startOffset;
            offset = startOffset;
        }

        @Override
        public int read(byte[] bytes, int from, int length) throws IOException {
            long previousOffset = offset;
            try {
                int count = in.read(bytes, from, length);
                hasReturnedEnd = count < 0;
                offset = previousOffset + Math.max(count, 0);
                return count;
            } catch (IOException e) {
                throw createReadException(name, previousOffset, e);
            }
        }

        @Override
        public void close() throws IOException {
            in.close();
        }
    }
}
