package kqf.pipelines;

import kqf.pipelines.backend.FilterOptions;

/**
 * A pipeline that writes a {@link Sample}.
 *
 * @param <P> the pipeline's own type, which its setters return
 */
public abstract class SamplePipeline<P extends SamplePipeline<P>> extends Pipeline<P> {
    FilterOptions filterOptions = FilterOptions.DEFAULT;

    SamplePipeline() {}

    /** Names the sample. The default is the stem of the output's name. */
    public P name(String name) {
        filterOptions = filterOptions.withName(name);
        return self();
    }

    /**
     * Retains only the k-mers whose resulting count is within {@code bounds}. A minimum of {@link CountBounds#AUTO} is
     * chosen from the exact spectrum, which takes an additional pass over the counts.
     */
    public P counts(CountBounds bounds) {
        filterOptions = new FilterOptions(
                filterOptions.name(), bounds, filterOptions.falsePositiveRate(), filterOptions.sampling());
        return self();
    }

    /**
     * Writes a smaller, approximate filter, which reports an absent k-mer with a probability of at most {@code rate}.
     * Its counts are never too low, but its k-mers cannot be listed.
     */
    public P falsePositiveRate(double rate) {
        filterOptions = new FilterOptions(filterOptions.name(), filterOptions.bounds(), rate, filterOptions.sampling());
        return self();
    }

    /**
     * Retains only the one in {@code scaled} k-mers that their hash selects, with their exact counts. An input that is
     * already sparser determines the result's {@link Provenance#sampling}.
     *
     * @param scaled a power of two up to 2^20; 1, the default, retains all
     */
    public P scaled(int scaled) {
        filterOptions = filterOptions.withScaled(scaled);
        return self();
    }
}
