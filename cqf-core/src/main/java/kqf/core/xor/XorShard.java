package kqf.core.xor;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import kqf.core.store.SectionFile;
import kqf.core.store.SectionFormat;
import org.jspecify.annotations.Nullable;

/** One shard of an xor filter, and the lookup for every layout and width. Thread-safe. */
public final class XorShard {
    private static final int CACHE_LINE_BYTES = 64;

    /** The number of table bytes that can be read sequentially in the time of one lookup's cache misses. */
    private static final int PREFETCH_BYTES_PER_LOOKUP = 512;

    private final XorGeometry geometry;
    private final boolean empty;
    private final int slotBytes;
    private final int mask;
    private final int section;

    /** A buffer compiles much faster than a segment, and runs much faster before it is compiled. */
    private final ByteBuffer table;

    /** The file, until the whole table is verified. The data race is benign: a stale read only repeats a check. */
    private @Nullable SectionFile unverifiedFile;

    /** Wraps a table in memory or, if {@code file} is given, a section of it. */
    public XorShard(
            XorSummary.ShardDescriptor descriptor,
            int bits,
            MemorySegment table,
            @Nullable SectionFile file,
            int section) {
        geometry = descriptor.geometry();
        empty = descriptor.size() == 0;
        slotBytes = bits / Byte.SIZE;
        mask = -1 >>> -bits;
        this.table = table.asByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
        this.section = section;
        unverifiedFile = file;
    }

    /** Returns the table, all of it verified. */
    public MemorySegment getVerifiedTable() {
        SectionFile file = unverifiedFile;
        if (file != null) {
            file.readSection(section);
            unverifiedFile = null;
        }
        return MemorySegment.ofBuffer(table);
    }

    public boolean contains(long key) {
        long hash = geometry.computeHash(key);
        long start = geometry.computeStartSlot(hash);
        long first = start + geometry.computeSlotOffset(hash, 0);
        long second = start + geometry.computeSlotOffset(hash, 1);
        long third = start + geometry.computeSlotOffset(hash, 2);
        verifySlots(first, second, third);
        return matchSignature(hash, readSlot(first) ^ readSlot(second) ^ readSlot(third)) != 0;
    }

    /** Replaces each of the keys {@code from} (inclusive) to {@code to} (exclusive) by 1 if it is present, else 0. */
    void lookUp(long[] keys, int from, int to, XorProbeBatch probes) {
        // With three slots each, this many lookups would access most checksum blocks anyway.
        if (3L * (to - from) > table.capacity() / SectionFormat.BLOCK_BYTES) {
            getVerifiedTable();
        }
        if (to - from > table.capacity() / PREFETCH_BYTES_PER_LOOKUP) {
            probes.sink = prefetchTable();
        }
        for (int offset = from; offset < to; offset += XorProbeBatch.CAPACITY) {
            int count = probes.loadKeys(geometry, keys, offset, to);
            for (int i = 0; unverifiedFile != null && i < count; i++) {
                verifySlots(probes.firstSlots[i], probes.secondSlots[i], probes.thirdSlots[i]);
            }
            matchSignatures(probes, count);
            System.arraycopy(probes.hashes, 0, keys, offset, count);
        }
    }

    /** Reads the table into the cache in order, which is several times as fast as missing on it at random. */
    private int prefetchTable() {
        int sum = 0;
        for (int offset = 0; offset < table.capacity(); offset += CACHE_LINE_BYTES) {
            sum += table.get(offset);
        }
        return sum;
    }

    private void matchSignatures(XorProbeBatch probes, int count) {
        for (int i = 0; i < count; i++) {
            probes.hashes[i] = matchSignature(
                    probes.hashes[i],
                    readSlot(probes.firstSlots[i]) ^ readSlot(probes.secondSlots[i]) ^ readSlot(probes.thirdSlots[i]));
        }
    }

    private void verifySlots(long first, long second, long third) {
        SectionFile file = unverifiedFile;
        if (file != null) {
            file.verifyBlock(section, first * slotBytes);
            file.verifyBlock(section, second * slotBytes);
            file.verifyBlock(section, third * slotBytes);
        }
    }

    /** Returns a slot's value in the low bits; {@link #matchSignature} ignores the higher bits. */
    private int readSlot(long slot) {
        return table.getInt((int) slot * slotBytes);
    }

    private int matchSignature(long hash, int slots) {
        return empty ? 0 : Integer.numberOfLeadingZeros((XorGeometry.computeSignature(hash) ^ slots) & mask) >>> 5;
    }
}
