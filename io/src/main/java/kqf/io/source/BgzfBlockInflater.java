package kqf.io.source;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import kqf.io.BadInputException;

/** Holds the consecutive BGZF blocks that one thread has claimed, and inflates them. */
final class BgzfBlockInflater {
    private static final int FRAMING_BYTES = BgzfCompressor.HEADER_BYTES + BgzfCompressor.TRAILER_BYTES;

    private final byte[] blocks = new byte[Chunk.DEFAULT_BYTES];
    private final ByteBuffer fields = ByteBuffer.wrap(blocks).order(ByteOrder.LITTLE_ENDIAN);
    private final RawInputStream raw;
    private long startOffset;
    private int compressedBytes;
    private int dataBytes;

    BgzfBlockInflater(RawInputStream raw) {
        this.raw = raw;
    }

    void clear() {
        startOffset = raw.getOffset();
        compressedBytes = 0;
        dataBytes = 0;
    }

    /** Returns whether the blocks hold {@code targetBytes} of data, or another might not fit. */
    boolean isFull(int targetBytes) {
        return dataBytes >= targetBytes || blocks.length - compressedBytes < BgzfCompressor.MAX_BLOCK_BYTES;
    }

    /** Reads the next block, of {@code blockBytes}, and returns the size of its data. */
    int readBlock(int blockBytes) throws IOException {
        if (raw.readNBytes(blocks, compressedBytes, blockBytes) < blockBytes) {
            throw new BadInputException(raw.getName(), "byte " + raw.getOffset() + ": truncated BGZF data");
        }
        int size = blockBytes > FRAMING_BYTES ? getDataBytes(compressedBytes + blockBytes) : -1;
        if (size < 0 || size > BgzfCompressor.MAX_BLOCK_BYTES) {
            throw createDamageException(compressedBytes, "invalid block size");
        }
        compressedBytes += blockBytes;
        dataBytes += size;
        return size;
    }

    /** Replaces the content of {@code chunk} by the data of the blocks. */
    void inflateBlocks(Chunk chunk) throws BadInputException {
        chunk.clear(dataBytes);
        try (Inflater inflater = HtsjdkInitializer.createInflater()) {
            for (int index = 0; index < compressedBytes; ) {
                index += inflateBlock(inflater, index, chunk);
            }
        }
    }

    /** Appends the data of the block at {@code index} to the chunk, and returns the size of the block. */
    private int inflateBlock(Inflater inflater, int index, Chunk chunk) throws BadInputException {
        int blockBytes = BgzfCompressor.parseBlockBytes(blocks, index);
        int size = getDataBytes(index + blockBytes);
        inflater.reset();
        inflater.setInput(blocks, index + BgzfCompressor.HEADER_BYTES, blockBytes - FRAMING_BYTES);
        try {
            if (inflater.inflate(chunk.bytes, chunk.end, size) != size) {
                throw createDamageException(index, "length mismatch");
            }
        } catch (DataFormatException e) {
            throw createDamageException(index, FailureDetail.describeFailure(e));
        }
        CRC32 crc = new CRC32();
        crc.update(chunk.bytes, chunk.end, size);
        if ((int) crc.getValue() != fields.getInt(index + blockBytes - BgzfCompressor.TRAILER_BYTES)) {
            throw createDamageException(index, "checksum mismatch");
        }
        chunk.end += size;
        return blockBytes;
    }

    private int getDataBytes(int blockEnd) {
        return fields.getInt(blockEnd - Integer.BYTES);
    }

    private BadInputException createDamageException(int blockIndex, String detail) {
        return new BadInputException(
                raw.getName(), "byte " + (startOffset + blockIndex) + ": damaged BGZF data (" + detail + ")");
    }
}
