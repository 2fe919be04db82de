package kqf.io.source;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.util.Arrays;

/** A plain or BGZF file that can be decompressed from the middle. */
public final class SplittableFile implements Closeable {
    public final String name;
    public final long sizeBytes;

    private final SeekableByteChannel channel;
    private final DecoderBudget budget;
    private final boolean isBgzf;
    private final boolean isSeekable;

    public SplittableFile(SeekableByteChannel channel, String name, DecoderBudget budget) throws IOException {
        this.budget = budget;
        this.channel = channel;
        this.name = name;
        try {
            sizeBytes = channel.size();
        } catch (IOException e) {
            throw RawInputStream.createReadException(name, 0, e);
        }
        byte[] header =
                openRange(0, Math.min(sizeBytes, Compression.HEADER_BYTES)).readAllBytes();
        byte[] marker = BgzfCompressor.getEndMarker();
        isBgzf = BgzfCompressor.parseBlockBytes(header, 0) > 0
                && Arrays.equals(
                        openRange(Math.max(0, sizeBytes - marker.length), sizeBytes)
                                .readAllBytes(),
                        marker);
        isSeekable = isBgzf || Compression.detect(header) == Compression.NONE;
    }

    /** Returns false for other compressions, and for BGZF without its end marker. */
    public boolean isSeekable() {
        return isSeekable;
    }

    /** Returns the first offset from {@code offset} on at which decompression can start, or the size. */
    public long alignOffset(long offset) throws IOException {
        if (!isBgzf) {
            return offset;
        }
        for (long start = offset; start < sizeBytes; start += BgzfCompressor.MAX_BLOCK_BYTES) {
            byte[] window = openRange(start, sizeBytes)
                    .readNBytes(BgzfCompressor.MAX_BLOCK_BYTES + BgzfCompressor.HEADER_BYTES);
            for (int i = 0; i < window.length; i++) {
                if (BgzfCompressor.parseBlockBytes(window, i) > 0) {
                    return start + i;
                }
            }
        }
        return sizeBytes;
    }

    /** Opens the data between two aligned offsets. Closing it leaves the file open. */
    public ChunkSource openSource(long from, long to) {
        RawInputStream raw = openRange(from, to);
        return isBgzf ? new BgzfSource(raw, false, budget) : new StreamSource(raw, Compression.NONE, budget);
    }

    /** Opens the data from an aligned offset on. */
    public DecompressedInput openFrom(long offset) {
        return new DecompressedInput(name, openSource(offset, sizeBytes), Chunk.DEFAULT_BYTES);
    }

    /** Opens the whole file, not decompressed. Closing the stream closes the file. */
    public InputStream openWholeFile() {
        return new RangeStream(0, sizeBytes) {
            @Override
            public void close() throws IOException {
                channel.close();
            }
        };
    }

    private RawInputStream openRange(long from, long to) {
        return new RawInputStream(new RangeStream(from, to), name, from);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private class RangeStream extends BulkInputStream {
        private final long end;
        private long position;

        RangeStream(long from, long to) {
            position = from;
            end = to;
        }

        @Override
        public int read(byte[] bytes, int from, int length) throws IOException {
            if (position == end) {
                return -1;
            }
            int count = channel.position(position)
                    .read(ByteBuffer.wrap(bytes, from, (int) Math.min(length, end - position)));
            if (count < 0) {
                throw FileSource.createShrinkException(sizeBytes);
            }
            position += count;
            return count;
        }
    }
}
