package kqf.core.store;

import java.lang.foreign.MemorySegment;

/** Random access to the bytes of a filter file. Thread-safe. */
sealed interface ByteSource extends AutoCloseable permits MappedByteSource, ChannelByteSource {
    long getSizeBytes();

    /** Returns {@code length} bytes at {@code offset}. The range must lie within the file. */
    MemorySegment readBytes(long offset, long length);

    /** Returns whether the file was truncated or overwritten in a way that alters bytes already returned. */
    boolean isModified();

    @Override
    void close();
}
