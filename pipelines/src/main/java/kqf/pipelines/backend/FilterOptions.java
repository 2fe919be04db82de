package kqf.pipelines.backend;

import kqf.kmer.shape.Sampling;
import kqf.pipelines.CountBounds;
import kqf.pipelines.Provenance;
import kqf.pipelines.input.SampleNameValidator;
import kqf.pipelines.support.Preconditions;
import org.jspecify.annotations.Nullable;

/**
 * The options that determine how counts are stored.
 *
 * @param name the sample's name, or null for the stem of the output's name
 * @param bounds the counts to retain; the minimum may be automatic
 * @param falsePositiveRate null for an exact filter
 * @param sampling the k-mers to retain
 */
public record FilterOptions(
        @Nullable String name, CountBounds bounds, @Nullable Double falsePositiveRate, Sampling sampling) {
    /** An exact filter of all k-mers. */
    public static final FilterOptions DEFAULT = new FilterOptions(null, CountBounds.ALL, null, Sampling.ALL);

    /** Validates the options. */
    public FilterOptions {
        if (name != null) {
            SampleNameValidator.validateName(name);
        }
        if (falsePositiveRate != null) {
            Preconditions.require(
                    falsePositiveRate > 0 && falsePositiveRate < 1,
                    "{falsePositiveRate} must be above 0 and below 1, not {}",
                    falsePositiveRate);
        }
    }

    /** Returns a copy with another name. */
    public FilterOptions withName(String newName) {
        return new FilterOptions(newName, bounds, falsePositiveRate, sampling);
    }

    /** Returns a copy that retains one in {@code scaled} k-mers. */
    public FilterOptions withScaled(int scaled) {
        return new FilterOptions(name, bounds, falsePositiveRate, new Sampling(Provenance.requireScaled(scaled)));
    }
}
