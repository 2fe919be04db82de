package kqf.io.source;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** An uncompressed regular file, which threads read by position in parallel. */
final class FileSource implements ChunkSource {
    private final FileChannel channel;
    private final String name;
    private final long sizeBytes;
    private volatile long claimedBytes;

    FileSource(FileChannel channel, String name, long sizeBytes) {
        this.channel = channel;
        this.name = name;
        this.sizeBytes = sizeBytes;
    }

    @Override
    public void claimChunk(Chunk chunk, int bytes) {
        long offset = claimedBytes;
        int length = (int) Math.min(bytes, sizeBytes - offset);
        chunk.clear(length);
        chunk.end += length;
        claimedBytes = offset + length;
        chunk.isLast = claimedBytes == sizeBytes;
        chunk.loader = () -> readChunk(chunk, offset);
    }

    private void readChunk(Chunk chunk, long offset) throws IOException {
        ByteBuffer target = ByteBuffer.wrap(chunk.bytes, chunk.start, chunk.getSize());
        try {
            while (target.hasRemaining()) {
                if (channel.read(target, offset + target.position() - chunk.start) < 0) {
                    throw createShrinkException(sizeBytes);
                }
            }
            if (chunk.isLast && channel.size() > sizeBytes) {
                throw new IOException("the file grew beyond " + sizeBytes + " bytes while it was read");
            }
        } catch (IOException e) {
            throw RawInputStream.createReadException(name, offset, e);
        }
    }

    static EOFException createShrinkException(long expectedBytes) {
        return new EOFException("the file shrank below " + expectedBytes + " bytes while it was read");
    }

    @Override
    public long getBytesRead() {
        return claimedBytes;
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
