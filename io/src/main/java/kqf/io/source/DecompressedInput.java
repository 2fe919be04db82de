package kqf.io.source;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import kqf.core.support.FileIo;
import kqf.io.BadInputException;

/**
 * An opened input, decompressed. One thread reads it as a stream, at least far enough to detect its format; threads can
 * then claim the {@link #unread} bytes and the rest of the {@link #source}.
 */
public final class DecompressedInput extends BulkInputStream {
    /** The size of each claim while reading as a stream; small, so that opening is fast. */
    private static final int STEP_BYTES = 16 << 10;

    /** A gzip stream that ends within this many bytes is known to be small, even in a pipe. */
    private static final int PEEK_BYTES = RawInputStream.BUFFER_BYTES;

    public final String name;
    public final ChunkSource source;
    public final Chunk unread = new Chunk();

    private final int stepBytes;
    private final Chunk nextChunk = new Chunk();
    private long loadedBytes;

    public DecompressedInput(String name, ChunkSource source, int chunkBytes) {
        this.name = name;
        this.source = source;
        this.stepBytes = Math.min(chunkBytes, STEP_BYTES);
    }

    /** Opens a file, a pipe, or stdin for {@code -}, without a memory limit. */
    public static DecompressedInput open(Path file, int chunkBytes) throws IOException {
        return open(file, chunkBytes, DecoderBudget.UNLIMITED);
    }

    /** Opens a file, a pipe, or stdin for {@code -}. */
    public static DecompressedInput open(Path file, int chunkBytes, DecoderBudget budget) throws IOException {
        String name = file.toString();
        if (StandardStreamPath.isStandardStream(file)) {
            return open(System.in, "stdin", chunkBytes, budget);
        }
        BasicFileAttributes attributes;
        FileChannel channel;
        try {
            attributes = Files.readAttributes(file, BasicFileAttributes.class);
            if (attributes.isDirectory()) {
                throw new FileSystemException(name, null, "is a directory");
            }
            channel = FileChannel.open(file);
        } catch (FileSystemException e) {
            throw new BadInputException(name, FileIo.describeFailure(e), e);
        }
        RawInputStream raw = new RawInputStream(Channels.newInputStream(channel), name, 0);
        byte[] header = peekHeader(raw);
        long sizeBytes = attributes.isRegularFile() ? attributes.size() : 0;
        ChunkSource source = sizeBytes > 0 && Compression.detect(header) == Compression.NONE
                ? new FileSource(channel, name, sizeBytes)
                : createSource(raw, header, sizeBytes, budget);
        return new DecompressedInput(name, source, chunkBytes);
    }

    /** Opens a stream without a memory limit. */
    public static DecompressedInput open(InputStream in, String name, int chunkBytes) throws IOException {
        return open(in, name, chunkBytes, DecoderBudget.UNLIMITED);
    }

    /** Opens a stream, which the input then owns. */
    public static DecompressedInput open(InputStream in, String name, int chunkBytes, DecoderBudget budget)
            throws IOException {
        RawInputStream raw = new RawInputStream(in, name, 0);
        return new DecompressedInput(name, createSource(raw, peekHeader(raw), 0, budget), chunkBytes);
    }

    /** Returns the first bytes, up to {@link #PEEK_BYTES} for gzip. Closes the input on failure. */
    private static byte[] peekHeader(RawInputStream raw) throws IOException {
        try {
            byte[] header = raw.peek(Compression.HEADER_BYTES);
            return Compression.detect(header) == Compression.GZIP ? raw.peek(PEEK_BYTES) : header;
        } catch (IOException e) {
            raw.close();
            throw e;
        }
    }

    /** Creates the source for a stream of {@code sizeBytes}, which is 0 if unknown. */
    private static ChunkSource createSource(RawInputStream raw, byte[] header, long sizeBytes, DecoderBudget budget) {
        Compression compression = Compression.detect(header);
        if (compression != Compression.GZIP) {
            return new StreamSource(raw, compression, budget);
        }
        if (BgzfCompressor.parseBlockBytes(header, 0) > 0) {
            return new BgzfSource(raw, true, budget);
        }
        long maxSizeBytes = header.length < PEEK_BYTES ? header.length : Long.MAX_VALUE;
        return new GzipSource(raw, sizeBytes > 0 ? sizeBytes : maxSizeBytes, budget);
    }

    /** Returns the next bytes without consuming them; fewer than {@code length} only at the end. */
    public byte[] peek(int length) throws IOException {
        fillBuffer(length);
        return Arrays.copyOfRange(unread.bytes, unread.start, unread.start + Math.min(length, unread.getSize()));
    }

    /** Skips a UTF-8 byte order mark, if there is one. */
    public void skipByteOrderMark() throws IOException {
        if (LineScanner.startsWith(peek(3), "\357\273\277")) {
            skipNBytes(3);
        }
    }

    @Override
    public int read(byte[] bytes, int from, int length) throws IOException {
        // Parts of htsjdk assume that a read is short only at the end.
        if (!fillBuffer(length) && unread.getSize() == 0) {
            return -1;
        }
        int count = Math.min(length, unread.getSize());
        System.arraycopy(unread.bytes, unread.start, bytes, from, count);
        unread.start += count;
        return count;
    }

    /** Returns the number of decompressed bytes consumed so far. */
    public long getPosition() {
        return loadedBytes - unread.getSize();
    }

    /** Extends {@link #unread} to at least {@code length} bytes, and returns whether the input has that many. */
    public boolean fillBuffer(int length) throws IOException {
        while (unread.getSize() < length && !unread.isLast) {
            source.claimChunk(nextChunk, stepBytes);
            source.loadChunk(nextChunk);
            if (unread.start > 0) {
                System.arraycopy(unread.bytes, unread.start, unread.bytes, 0, unread.getSize());
                unread.end -= unread.start;
                unread.start = 0;
            }
            loadedBytes += nextChunk.getSize();
            unread.append(nextChunk.bytes, nextChunk.start, nextChunk.end);
            unread.isLast = nextChunk.isLast;
        }
        return unread.getSize() >= length;
    }

    /** Returns the error for unparsable content, or throws that of the damaged compression that caused it. */
    public BadInputException createMalformedException(String problem) throws IOException {
        source.checkForDamage();
        return new BadInputException(name, problem);
    }

    @Override
    public void close() throws IOException {
        source.close();
    }
}
