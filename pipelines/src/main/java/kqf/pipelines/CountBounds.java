package kqf.pipelines;

import static kqf.pipelines.profile.Spectra.sumOccurrences;

import java.io.Serializable;
import kqf.core.FingerprintSource;
import kqf.core.Spectrum;
import kqf.core.source.Sources;
import kqf.pipelines.support.Preconditions;

/**
 * Inclusive bounds on counts.
 *
 * @param min at least 1, or {@link #AUTO}
 * @param max at least {@code min}; {@link Long#MAX_VALUE} for no upper bound
 */
public record CountBounds(long min, long max) implements Serializable {
    /** A minimum count that is chosen for each sample: the valley of its spectrum if there is one, otherwise 1. */
    public static final long AUTO = -1;

    /** Retains every k-mer. */
    public static final CountBounds ALL = new CountBounds(1, Long.MAX_VALUE);

    /** Bounds that retain a smaller fraction of a sample's k-mer occurrences cause a warning. */
    private static final double MIN_RETAINED_FRACTION = 0.1;

    /** Validates the bounds. */
    public CountBounds {
        if (min != AUTO) {
            Preconditions.requirePositive("minCount", min);
        }
        Preconditions.requireInRange("maxCount", max, Math.max(1, min), Long.MAX_VALUE);
    }

    /** Returns the bounds that retain counts of {@code min}, which may be {@link #AUTO}, and above. */
    public static CountBounds atLeast(long min) {
        return new CountBounds(min, Long.MAX_VALUE);
    }

    /** Returns whether the minimum is {@link #AUTO}. */
    public boolean isAuto() {
        return min == AUTO;
    }

    /**
     * Returns the bounds for one sample, with {@link #AUTO} replaced by its cutoff. Reports that cutoff to {@code
     * progress}, and warns if the bounds drop nearly all of the sample's k-mer occurrences.
     *
     * @param spectrum the sample's spectrum before these bounds are applied
     */
    public CountBounds resolve(String sampleName, Spectrum spectrum, Progress progress) {
        CountBounds resolved = this;
        if (isAuto()) {
            long cutoff = CoverageModel.findCutoff(spectrum).orElse(1);
            Preconditions.require(
                    cutoff <= max, "{}: the automatic {minCount} is {}, above {maxCount} {}", sampleName, cutoff, max);
            progress.reportInfo(sampleName + ": automatic minimum count " + cutoff
                    + (cutoff == 1 ? " (the spectrum has no valley)" : ""));
            resolved = new CountBounds(cutoff, max);
        }
        if (!resolved.retainsAll()) {
            resolved.warnIfNearlyAllDropped(
                    sampleName,
                    sumOccurrences(spectrum, resolved.min, max),
                    sumOccurrences(spectrum, 1, Long.MAX_VALUE),
                    progress);
        }
        return resolved;
    }

    /**
     * Gives the warning of {@link #resolve} to a caller that has no spectrum from before the bounds were applied.
     *
     * @param retainedOccurrences the sum of the counts within the bounds
     * @param totalOccurrences the sum of all counts
     */
    public void warnIfNearlyAllDropped(
            String sampleName, double retainedOccurrences, double totalOccurrences, Progress progress) {
        if (retainedOccurrences < MIN_RETAINED_FRACTION * totalOccurrences) {
            long droppedPercent = (long) (100 * (1 - retainedOccurrences / totalOccurrences));
            String range = max == Long.MAX_VALUE ? "of at least " + min : "from " + min + " to " + max;
            progress.reportWarning(sampleName + ": keeping only counts " + range + " drops " + droppedPercent
                    + "% of its k-mer occurrences"
                    + (min > 1 ? "; an assembly or a low-coverage sample needs a minimum count of 1 or auto" : ""));
        }
    }

    /** Returns the entries of {@code source} within these bounds, which must be resolved. */
    public FingerprintSource applyTo(FingerprintSource source) {
        requireResolved();
        return Sources.filterByCount(source, min, max);
    }

    void requireResolved() {
        Preconditions.require(!isAuto(), "{minCount} must be a number here, not auto");
    }

    private boolean retainsAll() {
        return min == 1 && max == Long.MAX_VALUE;
    }
}
