package kqf.core;

/**
 * Thrown when a filter rejects fingerprints because they would exceed its target false-positive rate, or are too
 * clustered to be hashes. The filter is unchanged.
 */
public final class FilterFullException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public FilterFullException(String message) {
        super(message);
    }
}
