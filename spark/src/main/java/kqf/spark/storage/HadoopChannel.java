package kqf.spark.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SeekableByteChannel;
import org.apache.hadoop.fs.FSDataInputStream;

/** A Hadoop stream as a channel for reading. */
final class HadoopChannel implements SeekableByteChannel {
    private final FSDataInputStream stream;
    private final ReadableByteChannel streamChannel;
    private final long sizeBytes;
    private long position;

    HadoopChannel(FSDataInputStream stream, long sizeBytes) {
        this.stream = stream;
        this.sizeBytes = sizeBytes;
        streamChannel = Channels.newChannel(stream);
    }

    @Override
    public int read(ByteBuffer destination) throws IOException {
        // Some file systems reject a seek to the end, and others reconnect at every seek.
        if (position >= sizeBytes) {
            return -1;
        }
        if (stream.getPos() != position) {
            stream.seek(position);
        }
        int byteCount = streamChannel.read(destination);
        position += Math.max(0, byteCount);
        return byteCount;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public SeekableByteChannel position(long position) {
        this.position = position;
        return this;
    }

    @Override
    public long size() {
        return sizeBytes;
    }

    @Override
    public int write(ByteBuffer source) {
        throw new NonWritableChannelException();
    }

    @Override
    public SeekableByteChannel truncate(long sizeBytes) {
        throw new NonWritableChannelException();
    }

    @Override
    public boolean isOpen() {
        return streamChannel.isOpen();
    }

    @Override
    public void close() throws IOException {
        streamChannel.close();
    }
}
