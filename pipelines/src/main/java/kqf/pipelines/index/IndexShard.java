package kqf.pipelines.index;

import java.lang.foreign.MemorySegment;
import kqf.core.Entries;
import kqf.core.store.SectionFile;
import kqf.core.support.Bits;

/**
 * A view of one mapped shard in the {@link ShardLayout}. Use it only within {@link SectionFile#runGuarded}.
 *
 * <p>A <em>position</em> is a bit offset in the {@link ShardMapping}. Each step of a lookup has a {@code locate} method
 * that returns the position of the field that the next step needs, so that a caller can read many fields at once.
 */
final class IndexShard {
    final ShardLayout layout;
    final int shardIndex;
    private final SectionFile file;
    private final IndexGeometry geometry;
    private final ShardMapping mapping;
    private final long origin;

    /** Verifies the checksums and the header of the section {@code shardIndex}. */
    IndexShard(SectionFile file, ShardMapping mapping, IndexGeometry geometry, int shardIndex) {
        this.file = file;
        this.mapping = mapping;
        this.geometry = geometry;
        this.shardIndex = shardIndex;
        MemorySegment section = file.readSection(shardIndex);
        file.requireValid(
                section.byteSize() >= ShardLayout.HEADER_BYTES && section.byteSize() < Integer.MAX_VALUE - Long.BYTES,
                "a shard's size");
        origin = mapping.getPosition(section);
        long counts = mapping.readBits(origin);
        long sizes = mapping.readBits(origin + Long.SIZE);
        long lowBits = mapping.readBits(origin + 2 * Long.SIZE);
        int entryCount = (int) counts;
        int inlineRowCount = (int) (counts >>> Integer.SIZE);
        int inlineBytes = (int) sizes;
        int longNumberCount = (int) (sizes >>> Integer.SIZE);
        file.requireValid(
                (inlineRowCount | longNumberCount | lowBits) >= 0
                        && longNumberCount <= entryCount
                        && inlineRowCount <= inlineBytes
                        && lowBits <= ShardLayout.computeNumberBits(geometry, inlineRowCount),
                "a shard's header");
        layout = new ShardLayout(geometry, entryCount, inlineRowCount, inlineBytes, longNumberCount, (int) lowBits);
        file.requireValid(layout.getSizeBytes() == section.byteSize(), "a shard's header");
    }

    long locateGroupOffset(int bucket) {
        return origin + layout.getGroupStart(bucket / ShardLayout.GROUP_BUCKETS);
    }

    /** Returns the position of the sizes of the group of {@code bucket}. */
    long locateBucketSizes(int bucket, long groupOffsetField) {
        long groupOffset = keepLowBits(groupOffsetField, layout.groupOffsetBits);
        file.requireValid(groupOffset <= layout.entryCount, "a group's offset");
        return origin + layout.bucketSizesStart + groupOffset + (bucket & -ShardLayout.GROUP_BUCKETS);
    }

    /** Returns the first entry of {@code bucket} in the low half, and the entry after its last in the high half. */
    long decodeBucketRange(int bucket, long sizesPosition, long sizesField) {
        int skippedBuckets = bucket & (ShardLayout.GROUP_BUCKETS - 1);
        // A set bit marks the start of each bucket of the group; the second of the pair is the next bucket's.
        long starts = keepLowBits(~sizesField, ShardLayout.MAX_FIELD_BITS) << 1 | 1;
        long pair = Long.expand(3L << skippedBuckets, starts);
        long start = sizesPosition + Long.numberOfTrailingZeros(pair);
        long nextStart = sizesPosition + Bits.getBitLength(pair) - 1;
        if (nextStart <= start) {
            start = skipBuckets(sizesPosition, skippedBuckets);
            nextStart = skipBuckets(start, 1);
        }
        long entryOrigin = origin + layout.bucketSizesStart + bucket;
        long end = nextStart - 1 - entryOrigin;
        file.requireValid(end <= layout.entryCount, "a bucket's size");
        return end << Integer.SIZE | (start - entryOrigin);
    }

    private long readBucketRange(int bucket) {
        long sizesPosition = locateBucketSizes(bucket, mapping.readBits(locateGroupOffset(bucket)));
        return decodeBucketRange(bucket, sizesPosition, mapping.readBits(sizesPosition));
    }

    /** Returns the position after the ends of {@code bucketCount} buckets from {@code position} on. */
    private long skipBuckets(long position, int bucketCount) {
        long fieldStart = position;
        for (int remaining = bucketCount; remaining > 0; fieldStart += ShardLayout.MAX_FIELD_BITS) {
            long ends = keepLowBits(~readBucketSizes(fieldStart), ShardLayout.MAX_FIELD_BITS);
            if (Long.bitCount(ends) >= remaining) {
                return fieldStart + Bits.getBitLength(Long.expand(1L << (remaining - 1), ends));
            }
            remaining -= Long.bitCount(ends);
        }
        return position;
    }

    private long readBucketSizes(long position) {
        file.requireValid(position - origin < layout.flagBlocksStart, "a bucket's size");
        return readField(position, ShardLayout.MAX_FIELD_BITS);
    }

    long locateRemainder(int entry) {
        return origin + layout.getEntryStart(entry);
    }

    /**
     * Compares the fingerprint at {@code fingerprints[offset]} with an entry of its bucket, and returns a negative number,
     * zero or a positive number if it is smaller, equal or larger.
     */
    long compareWithEntry(long[] fingerprints, int offset, int entry, long remainderField) {
        long order = layout.getRemainder(fingerprints[offset]) - keepLowBits(remainderField, layout.remainderBits);
        return layout.tailBits > 0 && order == 0 ? compareWithTail(fingerprints, offset, entry) : order;
    }

    private int compareWithTail(long[] fingerprints, int offset, int entry) {
        int order = 0;
        for (int word = 1; order == 0 && word <= Bits.countWords(layout.tailBits); word++) {
            order = Long.compareUnsigned(fingerprints[offset + word], readTailWord(entry, word));
        }
        return order;
    }

    /** Returns the position of an entry's flag block. The block's rank is {@link ShardLayout#FLAG_BLOCK_ENTRIES} later. */
    long locateFlags(int entry) {
        return origin + layout.getFlagBlockStart(entry / ShardLayout.FLAG_BLOCK_ENTRIES);
    }

    long locateLowPart(int entry) {
        return locateRemainder(entry) + layout.remainderBits;
    }

    /** Returns the position of the high part of an entry's row number, or 0 if the number is not long. */
    long locateHighPart(int entry, long flagsField, long rankField) {
        int bit = entry % ShardLayout.FLAG_BLOCK_ENTRIES;
        long flags = keepLowBits(flagsField, bit + 1);
        long rank = keepLowBits(rankField, layout.rankBits) + Long.bitCount(flags);
        file.requireValid(rank <= layout.longNumberCount, "a row's number");
        return (origin + layout.highPartsStart + (rank - 1) * layout.highBits) & -(flags >>> bit);
    }

    long decodeRowId(long lowField, long highPosition, long highField) {
        long highPart = keepLowBits(highField, layout.highBits) & (-highPosition >> 63);
        return geometry.toRowId(highPart << layout.lowBits | keepLowBits(lowField, layout.lowBits), shardIndex);
    }

    private long readRowId(int entry) {
        long flagsPosition = locateFlags(entry);
        long highPosition = locateHighPart(
                entry,
                mapping.readBits(flagsPosition),
                mapping.readBits(flagsPosition + ShardLayout.FLAG_BLOCK_ENTRIES));
        return decodeRowId(mapping.readBits(locateLowPart(entry)), highPosition, mapping.readBits(highPosition));
    }

    /** Appends the fingerprints and row IDs with heads from {@code first} to {@code last}, both in this shard. */
    void readEntries(long first, long last, Entries destination) {
        int firstBucket = layout.getBucket(first);
        int lastBucket = layout.getBucket(last);
        long firstRange = readBucketRange(firstBucket);
        long lastRange = readBucketRange(lastBucket);
        int from = (int) firstRange;
        while (from < firstRange >>> Integer.SIZE && Bits.isUnsignedLess(readHead(firstBucket, from), first)) {
            from++;
        }
        int to = (int) (lastRange >>> Integer.SIZE);
        while (to > (int) lastRange && Bits.isUnsignedLess(last, readHead(lastBucket, to - 1))) {
            to--;
        }
        file.requireValid(from <= to, "a bucket's size");
        destination.reserve(to - from);
        long[] fingerprints = destination.fingerprints();
        long[] rowIds = destination.counts();
        int words = destination.words();
        int shift = destination.size() - from;
        // Each one in the bucket sizes is an entry, and the zeros before it count its bucket.
        int next = from;
        for (long position = (long) firstBucket + from; next < to; position += ShardLayout.MAX_FIELD_BITS) {
            long ones = readBucketSizes(origin + layout.bucketSizesStart + position);
            for (int end = Math.min(to, next + Long.bitCount(ones)); next < end; next++, ones &= ones - 1) {
                int bucket = (int) (position + Long.numberOfTrailingZeros(ones) - next);
                file.requireValid(bucket <= lastBucket, "a bucket's size");
                fingerprints[(next + shift) * words] = readHead(bucket, next);
            }
        }
        for (int entry = from; entry < to; entry++) {
            rowIds[entry + shift] = readRowId(entry);
        }
        for (int word = 1; word < words; word++) {
            for (int entry = from; entry < to; entry++) {
                fingerprints[(entry + shift) * words + word] = readTailWord(entry, word);
            }
        }
        destination.setSize(to + shift);
    }

    /** Returns the position of the offset of an inline row. That of the next row is {@code rowOffsetBits} later. */
    long locateRowOffset(long row) {
        file.requireValid(row >= 0 && row < layout.inlineRowCount, "a row's number");
        return origin + layout.rowOffsetsStart + row * layout.rowOffsetBits;
    }

    /** Returns the position of the byte at an offset in the inline rows. */
    long locateRowByte(long offsetField) {
        long offset = keepLowBits(offsetField, layout.rowOffsetBits);
        file.requireValid(offset <= layout.inlineBytes, "a row's offset");
        return origin + (layout.rowsStartByte + offset) * Byte.SIZE;
    }

    /** Copies an inline row to {@code destination}, and returns its length, which is at most {@code maxLength}. */
    int copyRow(long row, byte[] destination, int maxLength) {
        long offsetPosition = locateRowOffset(row);
        long start = locateRowByte(mapping.readBits(offsetPosition));
        long length = (locateRowByte(mapping.readBits(offsetPosition + layout.rowOffsetBits)) - start) >> 3;
        file.requireValid(length >= 0 && length <= maxLength, "a row's offset");
        for (int offset = 0; offset < length; offset += Long.BYTES) {
            RowCodec.LONG.set(destination, offset, mapping.readBits(start + (long) offset * Byte.SIZE));
        }
        return (int) length;
    }

    private long readHead(int bucket, int entry) {
        long suffix = (long) bucket << layout.remainderBits | readRemainder(entry);
        return Bits.getFirstWithPrefix(shardIndex, geometry.shardBits()) | suffix << layout.headShift;
    }

    private long readRemainder(int entry) {
        return readField(locateRemainder(entry), layout.remainderBits);
    }

    private long readTailWord(int entry, int word) {
        long position = origin + layout.tailsStart + (long) entry * layout.tailBits + (word - 1L) * Long.SIZE;
        long field = readField(position, Integer.SIZE) | readField(position + Integer.SIZE, Integer.SIZE) << 32;
        return field << -layout.getTailWordBits(word);
    }

    /** Reads a field of 0 to {@link ShardLayout#MAX_FIELD_BITS} bits. */
    private long readField(long position, int width) {
        return keepLowBits(mapping.readBits(position), width);
    }

    private static long keepLowBits(long bits, int width) {
        return bits & ((1L << width) - 1);
    }
}
