package kqf.pipelines.index;

import java.util.Arrays;
import kqf.core.Entries;
import kqf.core.store.SectionBuffer;
import kqf.core.support.BitFields;
import kqf.core.support.Bits;
import kqf.core.support.CountingSort;

/** Encodes shards in the {@link ShardLayout}. Reusable; not thread-safe. */
public final class IndexShardEncoder {
    private final IndexGeometry geometry;
    private long[] words = {};

    public IndexShardEncoder(IndexGeometry geometry) {
        this.geometry = geometry;
    }

    /** Appends to {@code sections} the shard of ascending {@code entries}, whose values are row numbers. */
    public void encodeShard(Entries entries, RowList inlineRows, SectionBuffer sections) {
        ShardLayout layout = selectLayout(entries, inlineRows);
        int wordCount = Math.toIntExact(layout.getSizeBytes() / Long.BYTES);
        if (words.length < wordCount) {
            words = new long[wordCount + wordCount / 8];
        }
        Arrays.fill(words, 0, wordCount, 0);
        BitFields.writeField(words, 0, layout.entryCount | (long) layout.inlineRowCount << Integer.SIZE);
        BitFields.writeField(words, Long.SIZE, layout.inlineBytes | (long) layout.longNumberCount << Integer.SIZE);
        BitFields.writeField(words, 2 * Long.SIZE, layout.lowBits);
        writeBuckets(layout, entries);
        writeLongNumbers(layout, entries);
        writeEntries(layout, entries);
        writeTails(layout, entries);
        writeRows(layout, inlineRows);
        sections.addSection(words, wordCount);
    }

    /** Selects the low width that minimizes the size. */
    private ShardLayout selectLayout(Entries entries, RowList inlineRows) {
        int numberBits = ShardLayout.computeNumberBits(geometry, inlineRows.getRowCount());
        int[] countsByLength = new int[numberBits + 1];
        for (int entry = 0; entry < entries.size(); entry++) {
            countsByLength[Bits.getBitLength(entries.counts()[entry])]++;
        }
        int bestLowBits = numberBits;
        int bestLongCount = 0;
        long bestSaving = 0;
        for (int lowBits = numberBits - 1, longCount = 0; lowBits >= 0; lowBits--) {
            longCount += countsByLength[lowBits + 1];
            long saving = (long) (entries.size() - longCount) * (numberBits - lowBits);
            if (saving > bestSaving) {
                bestSaving = saving;
                bestLowBits = lowBits;
                bestLongCount = longCount;
            }
        }
        return new ShardLayout(
                geometry,
                entries.size(),
                inlineRows.getRowCount(),
                inlineRows.getSizeBytes(),
                bestLongCount,
                bestLowBits);
    }

    private void writeBuckets(ShardLayout layout, Entries entries) {
        int groupCount = Math.ceilDiv(1 << layout.bucketBits, ShardLayout.GROUP_BUCKETS);
        int[] groupOffsets = new int[groupCount];
        for (int entry = 0; entry < entries.size(); entry++) {
            int bucket = layout.getBucket(entries.fingerprints()[entry * entries.words()]);
            groupOffsets[bucket / ShardLayout.GROUP_BUCKETS]++;
            BitFields.writeField(words, layout.bucketSizesStart + bucket + entry, 1);
        }
        CountingSort.convertSizesToOffsets(groupOffsets, groupCount, 0);
        for (int group = 0; group < groupCount; group++) {
            BitFields.writeField(words, layout.getGroupStart(group), groupOffsets[group]);
        }
    }

    private void writeLongNumbers(ShardLayout layout, Entries entries) {
        long rank = 0;
        for (int first = 0; first <= entries.size(); first += ShardLayout.FLAG_BLOCK_ENTRIES) {
            long blockStart = layout.getFlagBlockStart(first / ShardLayout.FLAG_BLOCK_ENTRIES);
            BitFields.writeField(words, blockStart + ShardLayout.FLAG_BLOCK_ENTRIES, rank);
            long flags = 0;
            for (int i = 0, size = Math.min(ShardLayout.FLAG_BLOCK_ENTRIES, entries.size() - first); i < size; i++) {
                long highPart = entries.counts()[first + i] >>> layout.lowBits;
                long isLong = -highPart >>> 63;
                BitFields.writeField(words, layout.highPartsStart + rank * layout.highBits, highPart);
                flags |= isLong << i;
                rank += isLong;
            }
            BitFields.writeField(words, blockStart, flags);
        }
    }

    private void writeEntries(ShardLayout layout, Entries entries) {
        long lowMask = (1L << layout.lowBits) - 1;
        for (int entry = 0; entry < entries.size(); entry++) {
            long start = layout.getEntryStart(entry);
            BitFields.writeField(words, start, layout.getRemainder(entries.fingerprints()[entry * entries.words()]));
            BitFields.writeField(words, start + layout.remainderBits, entries.counts()[entry] & lowMask);
        }
    }

    private void writeTails(ShardLayout layout, Entries entries) {
        for (int word = 1; word < entries.words(); word++) {
            long start = layout.tailsStart + (word - 1L) * Long.SIZE;
            int width = layout.getTailWordBits(word);
            for (int entry = 0; entry < entries.size(); entry++, start += layout.tailBits) {
                BitFields.writeField(words, start, entries.fingerprints()[entry * entries.words() + word] >>> -width);
            }
        }
    }

    private void writeRows(ShardLayout layout, RowList rows) {
        for (int row = 0; row <= layout.inlineRowCount; row++) {
            BitFields.writeField(
                    words, layout.rowOffsetsStart + (long) row * layout.rowOffsetBits, rows.getOffset(row));
        }
        int firstWord = (int) (layout.rowsStartByte / Long.BYTES);
        for (int offset = 0; offset < layout.inlineBytes; offset += Long.BYTES) {
            int width = Byte.SIZE * Math.min(Long.BYTES, layout.inlineBytes - offset);
            words[firstWord + offset / Long.BYTES] =
                    (long) RowCodec.LONG.get(rows.getBytes(), offset) & BitFields.createMask(width);
        }
    }
}
