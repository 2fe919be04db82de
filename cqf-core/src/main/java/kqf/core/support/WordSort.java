package kqf.core.support;

import java.util.Arrays;

/**
 * A stable radix sort of longs, by an unsigned key in their top bits. {@link RecordOrder} applies it to wider records.
 *
 * <p>Hashed keys are uniform, so slightly more than log2(n) leading bits nearly order them. Those bits are sorted least
 * significant digit first, without branches; one scan then finds the few tied runs that are out of order. Short runs
 * are sorted by insertion and long ones recursively by their next bits, so skewed keys cost more passes but never
 * quadratic time. Reusable; not thread-safe.
 */
public final class WordSort {
    private static final int MAX_DIGIT_BITS = 11;
    private static final int EXTRA_SORT_BITS = 4;
    private static final int INSERTION_LIMIT = 24;

    private final int[] bucketOffsets = new int[1 << MAX_DIGIT_BITS];
    private long[] buffer = new long[0];

    /** Creates a sort, which keeps its buffer from one use to the next. */
    public WordSort() {}

    /** Sorts the words {@code from} (inclusive) to {@code to} (exclusive) by their top 1 to 64 bits. */
    public void sort(long[] words, int from, int to, int keyBits) {
        sort(words, from, to, 0, keyBits);
    }

    private void sort(long[] words, int from, int to, int sharedBits, int keyBits) {
        if (to - from <= INSERTION_LIMIT) {
            sortByInsertion(words, from, to, Bits.createHighMask(keyBits));
            return;
        }
        int targetBits = Bits.getBitLength(to - from) + EXTRA_SORT_BITS;
        // A pass for the last bit or two costs more than the ties it would prevent.
        int bits = Math.min(targetBits, Math.ceilDiv(targetBits - 2, MAX_DIGIT_BITS) * MAX_DIGIT_BITS);
        int sortedBits = Math.min(keyBits, sharedBits + bits);
        sortByField(words, from, to, Long.SIZE - sortedBits, sortedBits - sharedBits);
        if (sortedBits < keyBits) {
            sortTiedRuns(words, from, to, sortedBits, keyBits);
        }
    }

    private void sortByField(long[] words, int from, int to, int shift, int bits) {
        if (buffer.length < to) {
            buffer = new long[Math.min(words.length, to + (to >> 3))];
        }
        int passes = Math.ceilDiv(bits, MAX_DIGIT_BITS);
        long[] source = words;
        long[] target = buffer;
        for (int pass = 0, doneBits = 0; pass < passes; pass++) {
            int digitBits = (bits - doneBits) / (passes - pass);
            int mask = (1 << digitBits) - 1;
            computeBucketOffsets(source, from, to, shift + doneBits, mask);
            scatterWords(source, target, from, to, shift + doneBits, mask);
            doneBits += digitBits;
            long[] filled = target;
            target = source;
            source = filled;
        }
        if (passes % 2 == 1) {
            System.arraycopy(buffer, from, words, from, to - from);
        }
    }

    private void computeBucketOffsets(long[] source, int from, int to, int shift, int mask) {
        int[] bucketOffsets = this.bucketOffsets;
        Arrays.fill(bucketOffsets, 0, mask + 1, 0);
        for (int index = from; index < to; index++) {
            bucketOffsets[(int) (source[index] >>> shift) & mask]++;
        }
        CountingSort.convertSizesToOffsets(bucketOffsets, mask + 1, from);
    }

    private void scatterWords(long[] source, long[] target, int from, int to, int shift, int mask) {
        int[] bucketOffsets = this.bucketOffsets;
        for (int index = from; index < to; index++) {
            long word = source[index];
            target[bucketOffsets[(int) (word >>> shift) & mask]++] = word;
        }
    }

    /** Sorts each run of words whose top {@code sortedBits} bits are equal, unless it is in order. */
    private void sortTiedRuns(long[] words, int from, int to, int sortedBits, int keyBits) {
        long keyMask = Bits.createHighMask(keyBits);
        for (int index = from + 1; (index = findNextDescent(words, index, to, keyMask)) < to; ) {
            long tiedPrefix = Bits.extractPrefix(words[index], sortedBits);
            int start = index - 1;
            while (start > from && Bits.extractPrefix(words[start - 1], sortedBits) == tiedPrefix) {
                start--;
            }
            while (index < to && Bits.extractPrefix(words[index], sortedBits) == tiedPrefix) {
                index++;
            }
            sort(words, start, index, sortedBits, keyBits);
        }
    }

    private static int findNextDescent(long[] words, int from, int to, long keyMask) {
        int index = from;
        while (index < to && !Bits.isUnsignedLess(words[index] & keyMask, words[index - 1] & keyMask)) {
            index++;
        }
        return index;
    }

    private static void sortByInsertion(long[] words, int from, int to, long keyMask) {
        for (int next = from + 1; next < to; next++) {
            long word = words[next];
            int index = next;
            for (; index > from && Bits.isUnsignedLess(word & keyMask, words[index - 1] & keyMask); index--) {
                words[index] = words[index - 1];
            }
            words[index] = word;
        }
    }
}
