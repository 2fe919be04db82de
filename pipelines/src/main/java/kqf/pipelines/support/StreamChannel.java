package kqf.pipelines.support;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import kqf.core.support.FileIo;

/** A channel over a stream that it does not own: closing flushes the stream and leaves it open. */
public final class StreamChannel implements WritableByteChannel {
    /** {@link java.io.FileOutputStream} allocates native memory as large as each write. */
    private static final int MAX_WRITE_BYTES = 1 << 16;

    private final OutputStream stream;
    private final String name;

    /** Creates a channel whose errors call the stream {@code name}. */
    public StreamChannel(OutputStream stream, String name) {
        this.stream = stream;
        this.name = name;
    }

    @Override
    @SuppressWarnings("ByteBufferBackingArray") // Guarded by hasArray.
    public int write(ByteBuffer bytes) throws IOException {
        int byteCount = bytes.remaining();
        try {
            if (!bytes.hasArray()) {
                FileIo.writeFully(Channels.newChannel(stream), bytes);
            }
            while (bytes.hasRemaining()) {
                int length = Math.min(bytes.remaining(), MAX_WRITE_BYTES);
                stream.write(bytes.array(), bytes.arrayOffset() + bytes.position(), length);
                bytes.position(bytes.position() + length);
            }
        } catch (IOException e) {
            throw FileIo.createWriteException(name, e);
        }
        return byteCount;
    }

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public void close() throws IOException {
        try {
            stream.flush();
        } catch (IOException e) {
            throw FileIo.createWriteException(name, e);
        }
    }
}
