package kqf.core.store;

import static kqf.core.store.SectionFormat.BLOCK_BYTES;
import static kqf.core.store.SectionFormat.FOOTER_BYTES;
import static kqf.core.store.SectionFormat.HEADER_BYTES;
import static kqf.core.store.SectionFormat.LONG;
import static kqf.core.store.SectionFormat.MAGIC;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.BufferUnderflowException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.function.LongSupplier;
import kqf.core.FilterFileException;
import kqf.core.FilterFileException.Problem;

/**
 * Reads a file in the {@link SectionFormat}. Opening verifies the header, directory and summary; every other checksum
 * block is verified on first use. Thread-safe.
 */
public final class SectionFile implements AutoCloseable {
    private final String fileName;
    private final ByteSource source;
    private final FileKind kind;
    private final int version;
    private final long directoryOffset;
    private final MemorySegment directory;
    private final int sectionCount;
    private boolean closed;

    // One bit for each verified section and block. The data race is benign: a lost update only repeats a check.
    private final long[] verifiedSections;
    private long[] verifiedBlocks = new long[0];

    private SectionFile(String fileName, ByteSource source) {
        this.fileName = fileName;
        this.source = source;
        MemorySegment header = readHeader();
        version = (int) (header.get(LONG, 8) >>> Integer.SIZE);
        kind = decodeKind(header);
        long footerOffset = source.getSizeBytes() - FOOTER_BYTES;
        MemorySegment footer = source.readBytes(footerOffset, FOOTER_BYTES);
        if (footer.get(LONG, 16) != MAGIC) {
            throw createTruncatedException();
        }
        long count = footer.get(LONG, 0);
        requireValid(
                count >= 1 && count < Math.min(Integer.MAX_VALUE - 32, footerOffset) / Long.BYTES,
                "the number of sections");
        sectionCount = (int) count;
        directoryOffset = footerOffset - (count + 1) * Long.BYTES;
        directory = source.readBytes(directoryOffset, (count + 2) * Long.BYTES);
        requireValid(
                SectionFormat.computeChecksum(directory, 0, directory.byteSize()) == footer.get(LONG, 8),
                "the directory's checksum");
        requireValid(getSectionOffset(sectionCount) == directoryOffset, "the file's length");
        verifiedSections = new long[sectionCount / 64 + 1];
    }

    /** Maps a file of any kind. */
    public static SectionFile open(Path path) {
        return open(path.toString(), MappedByteSource.mapFile(path), file -> file);
    }

    /** Maps a file of the given kind and passes it to {@code owner}, or closes it if that fails. */
    public static <T> T open(Path path, FileKind kind, Function<SectionFile, T> owner) {
        return open(path.toString(), MappedByteSource.mapFile(path), file -> owner.apply(file.requireKind(kind)));
    }

    /** Like {@link #open(Path, FileKind, Function)}, for a channel that the file then owns. */
    public static <T> T open(
            SeekableByteChannel channel, String fileName, FileKind kind, Function<SectionFile, T> owner)
            throws IOException {
        try {
            return open(
                    fileName, new ChannelByteSource(channel, fileName), file -> owner.apply(file.requireKind(kind)));
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private static <T> T open(String fileName, ByteSource source, Function<SectionFile, T> owner) {
        try {
            return owner.apply(new SectionFile(fileName, source));
        } catch (RuntimeException | InternalError e) {
            try (source) {
                if (source.isModified()) {
                    throw MappingFaults.createModificationException(fileName);
                }
                throw e;
            }
        }
    }

    private SectionFile requireKind(FileKind expected) {
        if (kind != expected) {
            throw new FilterFileException(
                    fileName, Problem.FOREIGN, "is " + kind.description + ", not " + expected.description);
        }
        return this;
    }

    /**
     * Returns the result of {@code read}, which accesses this file's sections.
     *
     * @throws FilterFileException if the file was truncated or overwritten before {@code read} returned
     */
    public long computeGuarded(LongSupplier read) {
        // The InternalError is asynchronous, so the outer handler must also cover the inner one.
        try {
            try {
                long result = read.getAsLong();
                if (!source.isModified()) {
                    return result;
                }
            } catch (FilterFileException | IndexOutOfBoundsException e) {
                // Either may be an effect of the undefined values that a faulting read returns.
                if (!source.isModified()) {
                    throw e;
                }
            }
        } catch (InternalError e) {
            FilterFileException failure = MappingFaults.createModificationException(fileName);
            failure.initCause(e);
            throw failure;
        }
        throw MappingFaults.createModificationException(fileName);
    }

    /** Like {@link #computeGuarded}, without a result. */
    public void runGuarded(Runnable read) {
        computeGuarded(() -> {
            read.run();
            return 0;
        });
    }

    private MemorySegment readHeader() {
        MemorySegment bytes = source.readBytes(0, Math.min(HEADER_BYTES, source.getSizeBytes()));
        for (int i = 0; i < Math.min(Long.BYTES, bytes.byteSize()); i++) {
            if (bytes.get(ValueLayout.JAVA_BYTE, i) != (byte) (MAGIC >>> (8 * i))) {
                throw new FilterFileException(fileName, Problem.FOREIGN, "not a kqf filter file");
            }
        }
        if (source.getSizeBytes() < HEADER_BYTES + FOOTER_BYTES) {
            throw createTruncatedException();
        }
        requireValid(SectionFormat.computeChecksum(bytes, 0, 16) == bytes.get(LONG, 16), "the header's checksum");
        return bytes;
    }

    private FileKind decodeKind(MemorySegment header) {
        for (FileKind candidate : FileKind.values()) {
            if (version >= 1
                    && version <= SectionFormat.MAX_VERSION
                    && SectionWriter.encodeHeader(candidate, version).getLong(8) == header.get(LONG, 8)) {
                return candidate;
            }
        }
        throw new FilterFileException(
                fileName,
                Problem.TOO_NEW,
                "written by a newer kqf (format version " + Integer.toUnsignedString(version)
                        + "; this one reads up to version " + SectionFormat.MAX_VERSION + "): upgrade to open it");
    }

    FileKind getKind() {
        return kind;
    }

    /** Returns the format version in the header. */
    public int getVersion() {
        return version;
    }

    public long getSizeBytes() {
        return source.getSizeBytes();
    }

    /** Returns the number of sections before the summary. */
    public int getSectionCount() {
        return sectionCount - 1;
    }

    public SummarySection readSummary() {
        try {
            return SummarySection.decodeSection(readSection(sectionCount - 1));
        } catch (BufferUnderflowException _) {
            throw createCorruptException("the summary is invalid");
        }
    }

    /** Returns a section's data, all of it verified. */
    public MemorySegment readSection(int index) {
        MemorySegment data = readUnverifiedSection(index);
        if ((verifiedSections[index >>> 6] & 1L << index) == 0) {
            for (long blockOffset = 0; blockOffset < data.byteSize(); blockOffset += BLOCK_BYTES) {
                verifyChecksum(index, blockOffset / BLOCK_BYTES);
            }
            verifiedSections[index >>> 6] |= 1L << index;
        }
        return data;
    }

    /** Returns a large section's data, of which the caller must {@link #verifyBlock} each byte that it uses. */
    public MemorySegment readUnverifiedSection(int index) {
        long start = getSectionOffset(index);
        long end = getSectionOffset(index + 1);
        requireValid(
                HEADER_BYTES <= start && start <= end && end <= directoryOffset && (start | end) % 8 == 0, "an offset");
        long dataBytes = SectionFormat.computeDataBytes(end - start);
        requireValid(SectionFormat.computeStoredBytes(dataBytes) == end - start, "a section's size");
        return source.readBytes(start, end - start).asSlice(0, dataBytes);
    }

    /** Returns the stored bytes, checksums included, of the sections from {@code firstIndex} up to the summary. Verifies none. */
    public MemorySegment readUnverifiedTail(int firstIndex) {
        long start = getSectionOffset(firstIndex);
        return source.readBytes(start, getSectionOffset(getSectionCount()) - start);
    }

    /** Verifies the checksum block that contains one byte of a section, and so any aligned value that contains it. */
    public void verifyBlock(int index, long byteOffset) {
        long[] verified = verifiedBlocks;
        if (verified.length == 0) {
            verifiedBlocks = verified = new long[(int) ((directoryOffset / BLOCK_BYTES + sectionCount) / 64 + 1)];
        }
        long block = byteOffset / BLOCK_BYTES;
        // Adding the index gives distinct bits to the short last block of a section and the first of the next.
        long bit = getSectionOffset(index) / BLOCK_BYTES + index + block;
        if ((verified[(int) (bit >>> 6)] & 1L << bit) == 0) {
            verifyChecksum(index, block);
            verified[(int) (bit >>> 6)] |= 1L << bit;
        }
    }

    private void verifyChecksum(int index, long block) {
        long start = getSectionOffset(index);
        MemorySegment bytes = source.readBytes(start, getSectionOffset(index + 1) - start);
        long dataEnd = SectionFormat.computeDataBytes(bytes.byteSize());
        long blockOffset = block * BLOCK_BYTES;
        long checksum = SectionFormat.computeChecksum(bytes, blockOffset, Math.min(BLOCK_BYTES, dataEnd - blockOffset));
        if (checksum != bytes.get(LONG, dataEnd + block * Long.BYTES)) {
            throw createCorruptException("checksum mismatch in the block at byte " + (start + blockOffset));
        }
    }

    private long getSectionOffset(int index) {
        return directory.get(LONG, (long) index * Long.BYTES);
    }

    /** Throws that the file is corrupt unless {@code condition} holds; {@code subject} names the invalid field. */
    public void requireValid(boolean condition, String subject) {
        if (!condition) {
            throw createCorruptException(subject + " is invalid");
        }
    }

    public FilterFileException createCorruptException(String detail) {
        return new FilterFileException(fileName, Problem.CORRUPT, "the filter file is corrupt: " + detail);
    }

    private FilterFileException createTruncatedException() {
        return new FilterFileException(
                fileName,
                Problem.CUT,
                "the filter file is cut short: no end marker after " + getSizeBytes() + " bytes");
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            if (source.isModified()) {
                MappingFaults.recordModification(fileName);
            }
            source.close();
        }
    }
}
