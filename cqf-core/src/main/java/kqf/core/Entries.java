package kqf.core;

import java.util.Arrays;
import kqf.core.support.Bits;

/**
 * A reusable, growing batch of (fingerprint, count) pairs in primitive arrays. Entry {@code i} is
 * {@code fingerprints()[i * words()]} and the words after it, with {@code counts()[i]}. Not thread-safe.
 */
public final class Entries {
    private final int words;
    private long[] fingerprints = new long[0];
    private long[] counts = new long[0];
    private int size;

    /** Creates an empty batch for fingerprints of the given width. */
    public Entries(int fingerprintBits) {
        words = Bits.countWords(fingerprintBits);
    }

    /**
     * Returns the sum of two non-negative counts.
     *
     * @throws CountOverflowException if it exceeds {@link Long#MAX_VALUE}
     */
    public static long addCounts(long first, long second) {
        long sum = first + second;
        if (sum < 0) {
            throw new CountOverflowException();
        }
        return sum;
    }

    /** Returns the number of longs in one fingerprint. */
    public int words() {
        return words;
    }

    /** Returns the number of entries. */
    public int size() {
        return size;
    }

    /** Returns the backing array of fingerprints, which {@link #reserve} and {@link #add} may replace. */
    public long[] fingerprints() {
        return fingerprints;
    }

    /** Returns the backing array of counts, which {@link #reserve} and {@link #add} may replace. */
    public long[] counts() {
        return counts;
    }

    /** Ensures capacity for {@code additionalCount} more entries. */
    public void reserve(int additionalCount) {
        int requiredCapacity = Math.addExact(size, additionalCount);
        if (requiredCapacity > counts.length) {
            int capacity = Math.max(requiredCapacity, counts.length + (counts.length >> 1));
            fingerprints = Arrays.copyOf(fingerprints, Math.multiplyExact(capacity, words));
            counts = Arrays.copyOf(counts, capacity);
        }
    }

    /** Sets the number of entries, after direct writes to the backing arrays. */
    public void setSize(int size) {
        this.size = size;
    }

    /** Removes every entry. */
    public void clear() {
        size = 0;
    }

    /** Appends the fingerprint that starts at {@code source[offset]}. */
    public void add(long[] source, int offset, long count) {
        reserve(1);
        fingerprints[size * words] = source[offset];
        for (int word = 1; word < words; word++) {
            fingerprints[size * words + word] = source[offset + word];
        }
        counts[size++] = count;
    }

    /** Appends the entries {@code from} (inclusive) to {@code to} (exclusive) of another batch of the same width. */
    public void addAll(Entries other, int from, int to) {
        reserve(to - from);
        System.arraycopy(other.fingerprints, from * words, fingerprints, size * words, (to - from) * words);
        System.arraycopy(other.counts, from, counts, size, to - from);
        size += to - from;
    }

    /**
     * Merges adjacent entries with equal fingerprints, from index {@code from} on, and sums their counts.
     *
     * @throws CountOverflowException if a sum exceeds {@link Long#MAX_VALUE}
     */
    public void mergeDuplicates(int from) {
        if (size - from > 1) {
            size = words == 1 ? mergeSingleWordDuplicates(from) : mergeMultiWordDuplicates(from);
        }
    }

    /** Branch-free, since short fingerprints are often duplicates. */
    private int mergeSingleWordDuplicates(int from) {
        int outputIndex = from;
        long previous = fingerprints[from];
        long sum = counts[from];
        long signBits = 0;
        for (int i = from + 1; i < size; i++) {
            long fingerprint = fingerprints[i];
            long difference = fingerprint ^ previous;
            long isNew = (difference | -difference) >> 63;
            outputIndex -= (int) isNew;
            sum = (sum & ~isNew) + counts[i];
            signBits |= sum;
            fingerprints[outputIndex] = fingerprint;
            counts[outputIndex] = sum;
            previous = fingerprint;
        }
        if (signBits < 0) {
            throw new CountOverflowException();
        }
        return outputIndex + 1;
    }

    /** Copies whole ranges between duplicates, which are rare among wide fingerprints. */
    private int mergeMultiWordDuplicates(int from) {
        int outputIndex = from + 1;
        for (int next = outputIndex; next < size; next++) {
            int duplicateIndex = findNextDuplicate(next);
            if (outputIndex < next) {
                System.arraycopy(
                        fingerprints, next * words, fingerprints, outputIndex * words, (duplicateIndex - next) * words);
                System.arraycopy(counts, next, counts, outputIndex, duplicateIndex - next);
            }
            outputIndex += duplicateIndex - next;
            next = duplicateIndex;
            if (duplicateIndex < size) {
                counts[outputIndex - 1] = addCounts(counts[outputIndex - 1], counts[duplicateIndex]);
            }
        }
        return outputIndex;
    }

    /** Returns the first index from {@code from} on whose fingerprint equals its predecessor's, or the size. */
    private int findNextDuplicate(int from) {
        int entry = from;
        for (int offset = from * words; entry < size; entry++, offset += words) {
            if (fingerprints[offset] == fingerprints[offset - words]
                    && Arrays.equals(fingerprints, offset, offset + words, fingerprints, offset - words, offset)) {
                break;
            }
        }
        return entry;
    }

    /** Removes, from index {@code from} on, the entries whose count is outside the inclusive bounds. */
    public void retainCounts(int from, long minCount, long maxCount) {
        int outputIndex = from;
        for (int i = from; i < size; i++) {
            long count = counts[i];
            fingerprints[outputIndex * words] = fingerprints[i * words];
            for (int word = 1; word < words; word++) {
                fingerprints[outputIndex * words + word] = fingerprints[i * words + word];
            }
            counts[outputIndex] = count;
            outputIndex += (int) (~(count - minCount | maxCount - count) >>> 63);
        }
        size = outputIndex;
    }
}
