package kqf.pipelines.text;

import java.io.IOException;
import java.nio.channels.WritableByteChannel;

/** Buffers text for one output. Any number of threads may each fill a buffer; they must flush one at a time. */
public final class OutputBuffer extends TextBuffer {
    private static final int FLUSH_THRESHOLD_BYTES = 1 << 16;

    private final WritableByteChannel output;

    /** Creates an empty buffer for {@code output}. */
    public OutputBuffer(WritableByteChannel output) {
        this.output = output;
    }

    /** Writes the content to the output and clears the buffer. */
    public void flush() throws IOException {
        flushTo(output);
    }

    /** Appends a line feed and flushes if the buffer is full. Requires exclusive use of the output. */
    public void endRow() throws IOException {
        appendNewline();
        if (size() >= FLUSH_THRESHOLD_BYTES) {
            flush();
        }
    }
}
