package kqf.core.store;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import kqf.core.FilterFileException;
import kqf.core.support.FileIo;

/** A file that cannot be mapped, such as one on HDFS. It copies each range to the heap, and caches the last one. */
final class ChannelByteSource implements ByteSource {
    private final SeekableByteChannel channel;
    private final String fileName;
    private final long sizeBytes;
    private long cachedOffset;
    private MemorySegment cachedBytes = MemorySegment.ofArray(new byte[0]);

    /** Takes ownership of {@code channel}. */
    ChannelByteSource(SeekableByteChannel channel, String fileName) throws IOException {
        this.channel = channel;
        this.fileName = fileName;
        try {
            sizeBytes = channel.size();
        } catch (IOException e) {
            try (channel) {
                throw e;
            }
        }
    }

    @Override
    public long getSizeBytes() {
        return sizeBytes;
    }

    @Override
    public synchronized MemorySegment readBytes(long offset, long length) {
        if (offset != cachedOffset || length != cachedBytes.byteSize()) {
            ByteBuffer buffer = ByteBuffer.allocate(Math.toIntExact(length));
            try {
                channel.position(offset);
                while (buffer.hasRemaining()) {
                    if (channel.read(buffer) < 0) {
                        throw new FilterFileException(
                                fileName,
                                FilterFileException.Problem.CUT,
                                "unexpected end of file: expected " + length + " bytes at offset " + offset + ", read "
                                        + buffer.position());
                    }
                }
            } catch (IOException e) {
                throw new UncheckedIOException(
                        new IOException(fileName + ": cannot read: " + FileIo.describeFailure(e), e));
            }
            cachedOffset = offset;
            cachedBytes = MemorySegment.ofArray(buffer.array());
        }
        return cachedBytes;
    }

    @Override
    public boolean isModified() {
        return false;
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
