package kqf.io.table;

/**
 * The thresholds that the writer of a table applied: it dropped each k-mer whose count was outside them.
 *
 * @param minCount inclusive; 1 if there is no lower threshold
 * @param maxCount inclusive; {@link Long#MAX_VALUE} if there is no upper threshold
 * @param lossFlags other losses, as defined by the caller; 0 if there are none. KFF stores them as {@code kqf_losses}
 */
public record CountLimits(long minCount, long maxCount, long lossFlags) {
    /** No k-mer was dropped. */
    public static final CountLimits NONE = new CountLimits(1, Long.MAX_VALUE);

    /** Creates thresholds without other losses. */
    public CountLimits(long minCount, long maxCount) {
        this(minCount, maxCount, 0);
    }
}
