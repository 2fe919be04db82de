package kqf.core;

import java.nio.file.Path;

/**
 * A quotient filter that stores how often each key was added. Thread-safe.
 *
 * <p>A count is never too low. It is too high only when fingerprints collide, which {@code long} keys in an exact
 * filter never do. The maximum count is 2^63 - 1, and a count occupies slots in proportion to its bit length; an update
 * that would exceed the maximum throws {@link CountOverflowException} and changes nothing. {@code amount} must be
 * positive.
 */
public final class CountingQuotientFilter extends UpdatableFilter {
    /** Creates an empty filter. */
    public CountingQuotientFilter(FilterSpec spec) {
        this(spec, spec.computeCapacity());
    }

    private CountingQuotientFilter(FilterSpec spec, long capacity) {
        super(spec, capacity);
    }

    /**
     * Reads a file into memory, on every core, for further updates. Saved unchanged, it gives the same bytes.
     *
     * @throws FilterFileException if the file is missing, foreign, truncated, corrupt or too new
     */
    public static CountingQuotientFilter load(Path file) {
        return load(file, Resources.defaults());
    }

    /** Like {@link #load(Path)}. The memory budget of {@code resources} covers the work, not the result. */
    public static CountingQuotientFilter load(Path file, Resources resources) {
        return load(file, resources, CountingQuotientFilter::new);
    }

    /** Adds to the count of a key. */
    public void add(long key, long amount) {
        addKey(key, requirePositiveAmount(amount));
    }

    /** Adds to the count of a byte key. */
    public void add(byte[] key, long amount) {
        add(KeyHash.computeDigest(key), amount);
    }

    /** Returns the count of a key, or 0. */
    public long count(long key) {
        return countKey(key);
    }

    /** Returns the count of a byte key, or 0. */
    public long count(byte[] key) {
        return count(KeyHash.computeDigest(key));
    }

    /** Returns {@link #count(long)} of each key, faster than one at a time. */
    public long[] counts(long[] keys) {
        return countKeys(keys);
    }

    /** Subtracts from the count of a key, or returns false and changes nothing if it is less than {@code amount}. */
    public boolean remove(long key, long amount) {
        return removeKey(key, requirePositiveAmount(amount));
    }

    /** Subtracts from the count of a byte key, as {@link #remove(long, long)} does. */
    public boolean remove(byte[] key, long amount) {
        return remove(KeyHash.computeDigest(key), amount);
    }

    /** Adds to the count of a fingerprint. */
    public void addFingerprint(long[] fingerprint, long amount) {
        addWords(fingerprint, requirePositiveAmount(amount));
    }

    /** Returns the count of a fingerprint, or 0. */
    public long countOfFingerprint(long... fingerprint) {
        return countWords(fingerprint);
    }

    /** Subtracts from the count of a fingerprint, as {@link #remove(long, long)} does. */
    public boolean removeFingerprint(long[] fingerprint, long amount) {
        return removeWords(fingerprint, requirePositiveAmount(amount));
    }

    private static long requirePositiveAmount(long amount) {
        if (amount < 1) {
            throw new IllegalArgumentException("amount must be positive, not " + amount);
        }
        return amount;
    }
}
