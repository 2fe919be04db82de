package kqf.core.support;

/**
 * Computes the stable sort order of records of one or more longs, and marks duplicate keys, without moving the records.
 *
 * <p>Each record is represented by one word: as many leading key bits as fit above its index. Sorting those words
 * nearly always orders hashed keys; ties are sorted again by the next bits. Reusable; not thread-safe.
 */
public final class RecordOrder {
    private static final int BATCH_SIZE = 1024;

    private final int stride;
    private final int keyBits;
    private final WordSort sort = new WordSort();
    private final int[] ties = new int[BATCH_SIZE];

    /** For each rank: its record's index, complemented if the key equals that of the previous rank. */
    private long[] ranks = new long[0];

    private long[] records = new long[0];
    private int indexBits;

    /** Prepares for records of {@code stride} longs whose first {@code keyBits} bits are the unsigned key. */
    public RecordOrder(int stride, int keyBits) {
        this.stride = stride;
        this.keyBits = keyBits;
    }

    /** Orders the first {@code count} records, whose keys all start with the same {@code sharedBits} bits. */
    public void sort(long[] records, int count, int sharedBits) {
        this.records = records;
        if (ranks.length < count) {
            ranks = new long[count + (count >> 3)];
        }
        indexBits = Bits.getBitLength(count);
        for (int rank = 0; rank < count; rank++) {
            ranks[rank] = rank;
        }
        if (count > 0) {
            sort(0, count, Math.min(sharedBits, keyBits - 1));
        }
    }

    /** Returns the index of the record with {@code rank}. */
    public int getRecordIndex(int rank) {
        return (int) (ranks[rank] ^ ranks[rank] >> 63);
    }

    /** Returns -1 if the record with a rank has the key of the one before it, or else 0. */
    public int getDuplicateMask(int rank) {
        return (int) (ranks[rank] >> 63);
    }

    /** Fills a column for each word of {@code count} records in order, from a rank on. */
    public void gatherColumns(int firstRank, long[][] columns, int count) {
        for (int word = 0; word < stride; word++) {
            gatherColumns(firstRank, word, columns[word], count);
        }
    }

    private void gatherColumns(int firstRank, int word, long[] column, int count) {
        for (int i = 0; i < count; i++) {
            column[i] = records[getRecordIndex(firstRank + i) * stride + word];
        }
    }

    private void sort(int from, int to, int sharedBits) {
        int bits = Math.min(keyBits - sharedBits, Long.SIZE - Math.max(indexBits, sharedBits & 63));
        addKeys(from, to, sharedBits, Bits.createHighMask(bits));
        sort.sort(ranks, from, to, bits);
        markTies(from, to);
        if (sharedBits + bits < keyBits && !areTiesEqual(from, to, sharedBits + bits)) {
            sortTies(from, to, sharedBits + bits);
        }
    }

    private void addKeys(int from, int to, int sharedBits, long mask) {
        for (int rank = from; rank < to; rank++) {
            int recordIndex = getRecordIndex(rank);
            ranks[rank] = (records[recordIndex * stride + (sharedBits >>> 6)] << sharedBits & mask) | recordIndex;
        }
    }

    /** Replaces the key bits with a mark for each tie. */
    private void markTies(int from, int to) {
        long indexMask = ~(-1L << indexBits);
        long previous = ~ranks[from];
        for (int rank = from; rank < to; rank++) {
            long word = ranks[rank];
            ranks[rank] = (word & indexMask) ^ (((word ^ previous) >>> indexBits) - 1) >> 63;
            previous = word;
        }
    }

    /** Returns whether all ties also agree in the rest of their keys. Branch-free. */
    private boolean areTiesEqual(int from, int to, int sharedBits) {
        long differences = 0;
        for (int first = from; first < to && differences == 0; first += BATCH_SIZE) {
            int count = listTies(first, Math.min(to, first + BATCH_SIZE));
            for (int word = sharedBits >>> 6; word < Bits.countWords(keyBits); word++) {
                differences |= computeDifferences(count, word)
                        & Bits.createHighMask(Math.min(Long.SIZE, keyBits - word * Long.SIZE));
            }
        }
        return differences == 0;
    }

    private int listTies(int from, int to) {
        int count = 0;
        for (int rank = from; rank < to; rank++) {
            ties[count] = rank;
            count -= getDuplicateMask(rank);
        }
        return count;
    }

    private long computeDifferences(int tieCount, int word) {
        long differences = 0;
        for (int i = 0; i < tieCount; i++) {
            differences |= records[getRecordIndex(ties[i]) * stride + word]
                    ^ records[getRecordIndex(ties[i] - 1) * stride + word];
        }
        return differences;
    }

    private void sortTies(int from, int to, int sharedBits) {
        for (int start = from, end; start < to; start = end) {
            end = start + 1;
            while (end < to && getDuplicateMask(end) != 0) {
                end++;
            }
            if (end - start > 1) {
                sort(start, end, sharedBits);
            }
        }
    }
}
