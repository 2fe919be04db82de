package kqf.pipelines.merge;

import java.io.Serializable;
import kqf.pipelines.support.Preconditions;

/** Inclusive bounds on the number of inputs that contain a k-mer. */
public record SampleBounds(int min, int max) implements Serializable {
    /** A minimum that stands for the number of inputs. */
    public static final int ALL = Integer.MAX_VALUE;

    /** Resolves {@link #ALL}, and rejects bounds that no k-mer could meet. */
    public static SampleBounds of(int min, int max, int inputCount) {
        Preconditions.require(inputCount > 0, "no input given");
        int resolvedMin =
                min == ALL ? inputCount : (int) Preconditions.requireInRange("minSamples", min, 1, inputCount);
        return new SampleBounds(
                resolvedMin, (int) Preconditions.requireInRange("maxSamples", max, resolvedMin, Integer.MAX_VALUE));
    }

    boolean contains(int sampleCount) {
        return sampleCount >= min && sampleCount <= max;
    }
}
