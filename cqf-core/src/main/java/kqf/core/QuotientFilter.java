package kqf.core;

import java.nio.file.Path;

/**
 * The standard quotient filter of Bender et al. (2012): a set with no false negatives and false positives at the {@link
 * #falsePositiveRate}, which can remove, grow and merge without the keys. Thread-safe.
 *
 * <p>Until a fingerprint is added twice, the slots are exactly those of the standard filter. A duplicate is counted
 * rather than stored again, so it does not lengthen its run by a slot each time.
 */
public final class QuotientFilter extends UpdatableFilter {
    /** Creates an empty filter. */
    public QuotientFilter(FilterSpec spec) {
        this(spec, spec.computeCapacity());
    }

    private QuotientFilter(FilterSpec spec, long capacity) {
        super(spec, capacity);
    }

    /**
     * Reads a file into memory, on every core, for further updates.
     *
     * @throws FilterFileException if the file is missing, foreign, truncated, corrupt or too new
     */
    public static QuotientFilter load(Path file) {
        return load(file, Resources.defaults());
    }

    /** Like {@link #load(Path)}. The memory budget of {@code resources} covers the work, not the result. */
    public static QuotientFilter load(Path file, Resources resources) {
        return load(file, resources, QuotientFilter::new);
    }
}
