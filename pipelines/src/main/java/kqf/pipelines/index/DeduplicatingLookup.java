package kqf.pipelines.index;

import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import kqf.core.BulkLookup;
import kqf.core.support.Bits;

/**
 * Passes on only the first of equal fingerprints that are close together in a batch, as they are in a database of alleles,
 * in amplicons and in sorted alignments. Finding a repeat costs about a tenth of a lookup, so a batch is passed on whole
 * if its first part has few of them. Not thread-safe.
 */
final class DeduplicatingLookup implements BulkLookup {
    private static final int SLOT_BITS = 17;
    private static final int MIN_BATCH_SIZE = 1 << 12;
    private static final int CHUNK_SIZE = 256;

    // The search continues after 1/8 of a batch if at least 1/4 of that part are repeats.
    private static final int PROBE_DIVISOR = 8;
    private static final int MIN_REPEAT_DIVISOR = 4;

    private final BulkLookup lookup;
    private final int wordCount;

    /** Direct-mapped indexes into {@link #retained}. Each is validated when it is used, so none is ever cleared. */
    private int[] slots = {};

    private long[] retained = {};
    private int retainedCount;

    /** For each fingerprint of the batch, its index in {@link #retained}, which is at most its own. */
    private int[] retainedIndexes = {};

    DeduplicatingLookup(BulkLookup lookup, int fingerprintBits) {
        this.lookup = lookup;
        wordCount = Bits.countWords(fingerprintBits);
    }

    @Override
    public void lookUp(long[] fingerprints, int count, long[] values) {
        int probeSize = count / PROBE_DIVISOR;
        if (count < MIN_BATCH_SIZE || countRepeats(fingerprints, probeSize) < probeSize / MIN_REPEAT_DIVISOR) {
            lookup.lookUp(fingerprints, count, values);
            return;
        }
        retainRange(fingerprints, probeSize, count);
        lookup.lookUp(retained, retainedCount, values);
        for (int to = count; to > 0; to -= CHUNK_SIZE) {
            expandValues(values, Math.max(0, to - CHUNK_SIZE), to);
        }
    }

    /** Starts a batch, and returns the number of repeats among its first {@code count} fingerprints. */
    private int countRepeats(long[] fingerprints, int count) {
        if (slots.length == 0) {
            slots = new int[1 << SLOT_BITS];
        }
        retainedCount = 0;
        retainRange(fingerprints, 0, count);
        return count - retainedCount;
    }

    private void retainRange(long[] fingerprints, int from, int to) {
        retainedIndexes = IntArrays.grow(retainedIndexes, to, from);
        for (int start = from; start < to; start += CHUNK_SIZE) {
            retained = LongArrays.grow(retained, (retainedCount + CHUNK_SIZE) * wordCount);
            retainFirstOccurrences(fingerprints, start, Math.min(to, start + CHUNK_SIZE));
        }
    }

    /** Repeats come in runs, so the branch is predictable. */
    private void retainFirstOccurrences(long[] fingerprints, int from, int to) {
        int size = retainedCount;
        for (int i = from; i < to; i++) {
            long head = fingerprints[i * wordCount];
            int slot = (int) Bits.extractPrefix(head, SLOT_BITS);
            int index = slots[slot];
            if (index >= size || retained[index * wordCount] != head || !hasEqualTail(fingerprints, i, index)) {
                index = size++;
                slots[slot] = index;
                retained[index * wordCount] = head;
                if (wordCount > 1) {
                    System.arraycopy(fingerprints, i * wordCount, retained, index * wordCount, wordCount);
                }
            }
            retainedIndexes[i] = index;
        }
        retainedCount = size;
    }

    private boolean hasEqualTail(long[] fingerprints, int batchIndex, int retainedIndex) {
        int offset = batchIndex * wordCount;
        int retainedOffset = retainedIndex * wordCount;
        return wordCount == 1
                || Arrays.equals(
                        fingerprints, offset, offset + wordCount, retained, retainedOffset, retainedOffset + wordCount);
    }

    /** Descending, so that no value is overwritten before its last use. */
    private void expandValues(long[] values, int from, int to) {
        for (int i = to - 1; i >= from; i--) {
            values[i] = values[retainedIndexes[i]];
        }
    }
}
