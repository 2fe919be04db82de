package kqf.pipelines;

/**
 * The presence of one sequence in one sample.
 *
 * @param query the sequence's name, in which a byte that is not UTF-8 appears as {@code \xHH}
 * @param sample the sample's name
 * @param length the number of bases in the sequence
 * @param kmers the number of its k-mers, counting each occurrence; in sampled filters, only the selected ones
 * @param hits the number of those that the sample contains
 * @param coveredBases the number of bases in at least one hit
 * @param medianCount the median of the hits' counts: 0 without hits, NaN if the filter stores no counts
 * @param falsePositiveRate the probability that an absent k-mer is a hit
 * @param identity the estimated fraction of bases that match, {@code fraction^(1/k)} after subtracting the expected
 *     false positives; NaN without k-mers
 */
public record Presence(
        String query,
        String sample,
        long length,
        long kmers,
        long hits,
        long coveredBases,
        double medianCount,
        double falsePositiveRate,
        double identity) {
    /** The numeric columns of the table, in its order. */
    public enum Column {
        /** {@link Presence#length}. */
        LENGTH,
        /** {@link Presence#kmers}. */
        KMERS,
        /** {@link Presence#hits}. */
        HITS,
        /** {@link Presence#fraction}. */
        FRACTION,
        /** {@link Presence#coveredBases}. */
        COVERED_BASES,
        /** {@link Presence#medianCount}. */
        MEDIAN_COUNT,
        /** {@link Presence#falsePositiveRate}. */
        FPR,
        /** {@link Presence#identity}. */
        IDENTITY
    }

    /** Returns {@code hits / kmers}; NaN without k-mers. */
    public double fraction() {
        return (double) hits / kmers;
    }
}
