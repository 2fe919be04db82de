package kqf.pipelines.index;

import java.lang.foreign.MemorySegment;
import kqf.core.store.SectionFile;
import kqf.core.store.SectionFormat;

/** The mapped sections of an index as one string of bits. It verifies nothing: an {@link IndexShard} does. */
final class ShardMapping {
    private final MemorySegment bytes;

    ShardMapping(SectionFile file) {
        bytes = file.readUnverifiedTail(0);
    }

    /** Returns the position of the first bit of a section of the file. */
    long getPosition(MemorySegment section) {
        return (section.address() - bytes.address()) * Byte.SIZE;
    }

    /** Returns at least {@link ShardLayout#MAX_FIELD_BITS} bits from {@code position} on; 64 if it starts a byte. */
    long readBits(long position) {
        return bytes.get(SectionFormat.LONG, position >>> 3) >>> (position & 7);
    }

    /** Applies {@link #readBits} to {@code count} positions. The loop is so short that dozens of cache misses overlap. */
    void gatherFields(long[] positions, int count, long[] fields) {
        for (int i = 0; i < count; i++) {
            fields[i] = readBits(positions[i]);
        }
    }
}
