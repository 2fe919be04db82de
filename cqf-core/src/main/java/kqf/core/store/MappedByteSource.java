package kqf.core.store;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import kqf.core.FilterFileException;
import kqf.core.support.FileIo;

/** A memory-mapped file. It holds no file descriptor. */
final class MappedByteSource implements ByteSource {
    private final Arena arena;
    private final MemorySegment mapping;

    /** The offset of the last two words: the checksum of the directory, and the magic number. */
    private final long trailerOffset;

    private final long initialTrailer;

    private MappedByteSource(Arena arena, MemorySegment mapping) {
        this.arena = arena;
        this.mapping = mapping;
        trailerOffset = mapping.byteSize() - 2 * Long.BYTES;
        initialTrailer = readTrailer();
    }

    @SuppressWarnings("MustBeClosedChecker") // The returned source owns the arena.
    static MappedByteSource mapFile(Path path) {
        Arena arena = Arena.ofShared();
        try {
            if (!Files.readAttributes(path, BasicFileAttributes.class).isRegularFile()) {
                throw new IOException("not a regular file, which a filter must be to be mapped");
            }
            try (FileChannel channel = FileChannel.open(path)) {
                return new MappedByteSource(
                        arena, channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena));
            }
        } catch (IOException e) {
            arena.close();
            throw new FilterFileException(path, FilterFileException.Problem.UNREADABLE, FileIo.describeFailure(e));
        }
    }

    @Override
    public long getSizeBytes() {
        return mapping.byteSize();
    }

    @Override
    public MemorySegment readBytes(long offset, long length) {
        return mapping.asSlice(offset, length);
    }

    /** Needs no system call: any truncation zeroes or unmaps the last word of the file. */
    @Override
    @SuppressWarnings("ThreadPriorityCheck")
    public boolean isModified() {
        try {
            if (readTrailer() == initialTrailer) {
                return false;
            }
            // A page fault yields an undefined value and a pending InternalError, which a native call delivers.
            Thread.yield();
            return true;
        } catch (InternalError _) {
            return true;
        }
    }

    private long readTrailer() {
        return trailerOffset < 0
                ? 0
                : mapping.get(SectionFormat.LONG, trailerOffset)
                        ^ mapping.get(SectionFormat.LONG, trailerOffset + Long.BYTES);
    }

    @Override
    public void close() {
        arena.close();
    }
}
