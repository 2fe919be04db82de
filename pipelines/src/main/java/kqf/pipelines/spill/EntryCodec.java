package kqf.pipelines.spill;

import kqf.core.support.Bits;
import kqf.core.support.PrefixRanges;

/**
 * Encodes (fingerprint, count) pairs as the records of an {@link EntrySorter} and decodes them, in batches of columns.
 *
 * <p>A record is the fingerprint shifted left by the bits that select its partition, so the count needs no extra word:
 * it is stored as one digit and, in the lowest 4 bits, that digit's index. A larger count takes one record for each
 * digit, and summing restores it.
 */
final class EntryCodec {
    static final int PREFIX_BITS = 10;
    static final PrefixRanges PARTITIONS = new PrefixRanges(PREFIX_BITS);

    private static final int DIGIT_INDEX_BITS = 4;
    private static final int DIGIT_INDEX_MASK = (1 << DIGIT_INDEX_BITS) - 1;

    final int digitBits;

    private final int wordCount;
    private final long countMask;

    EntryCodec(int fingerprintBits) {
        wordCount = Bits.countWords(fingerprintBits);
        digitBits = Math.min(wordCount * Long.SIZE - fingerprintBits + PREFIX_BITS - DIGIT_INDEX_BITS, Integer.SIZE);
        countMask = (1L << (digitBits + DIGIT_INDEX_BITS)) - 1;
    }

    /** Replaces fingerprints by records of their counts' lowest digits, and returns whether any count has more. */
    boolean encode(long[][] columns, long[] counts, int count, int[] partitions) {
        findPartitions(columns[0], partitions, count);
        for (int word = 0; word < wordCount - 1; word++) {
            shiftLeft(columns[word], columns[word + 1], count);
        }
        return addLowestDigits(columns[wordCount - 1], counts, count) >>> digitBits != 0;
    }

    /** Returns the last word of a record with another digit: the low bits of {@code digits}. */
    long replaceDigit(long lastWord, long digits, int digitIndex) {
        return (lastWord & ~countMask) | (digits << DIGIT_INDEX_BITS & countMask) | digitIndex;
    }

    /** Replaces records of one partition by fingerprints, and writes their partial counts. */
    void decode(long[][] columns, long[] counts, int count, int partition) {
        extractCounts(columns[wordCount - 1], counts, count);
        for (int word = wordCount - 1; word > 0; word--) {
            shiftRight(columns[word - 1], columns[word], count);
        }
        restorePrefix(columns[0], (long) partition << -PREFIX_BITS, count);
    }

    /** Returns the head of the fingerprint whose record starts with a word. */
    long decodeHead(long firstWord, int partition) {
        return (long) partition << -PREFIX_BITS | (wordCount == 1 ? firstWord & ~countMask : firstWord) >>> PREFIX_BITS;
    }

    private static void findPartitions(long[] heads, int[] partitions, int count) {
        for (int i = 0; i < count; i++) {
            partitions[i] = (int) (heads[i] >>> -PREFIX_BITS);
        }
    }

    private static void shiftLeft(long[] column, long[] next, int count) {
        for (int i = 0; i < count; i++) {
            column[i] = column[i] << PREFIX_BITS | next[i] >>> -PREFIX_BITS;
        }
    }

    /** Finishes the last words, and returns the union of the counts. */
    private long addLowestDigits(long[] last, long[] counts, int count) {
        long countUnion = 0;
        for (int i = 0; i < count; i++) {
            last[i] = last[i] << PREFIX_BITS | (counts[i] << DIGIT_INDEX_BITS & countMask);
            countUnion |= counts[i];
        }
        return countUnion;
    }

    private void extractCounts(long[] last, long[] counts, int count) {
        long digitIndexUnion = 0;
        for (int i = 0; i < count; i++) {
            counts[i] = (last[i] & countMask) >>> DIGIT_INDEX_BITS;
            digitIndexUnion |= last[i];
        }
        // A separate loop, because a shift that differs from lane to lane is not vectorised.
        for (int i = 0; (digitIndexUnion & DIGIT_INDEX_MASK) != 0 && i < count; i++) {
            counts[i] <<= (last[i] & DIGIT_INDEX_MASK) * digitBits;
        }
        for (int i = 0; i < count; i++) {
            last[i] &= ~countMask;
        }
    }

    private static void shiftRight(long[] previous, long[] column, int count) {
        for (int i = 0; i < count; i++) {
            column[i] = previous[i] << -PREFIX_BITS | column[i] >>> PREFIX_BITS;
        }
    }

    private static void restorePrefix(long[] heads, long prefix, int count) {
        for (int i = 0; i < count; i++) {
            heads[i] = prefix | heads[i] >>> PREFIX_BITS;
        }
    }
}
