package kqf.pipelines.backend;

import java.util.List;
import java.util.stream.Stream;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.storage.Location;
import kqf.pipelines.support.Preconditions;
import org.jspecify.annotations.Nullable;

/**
 * The counting of one sample.
 *
 * @param reference the FASTA file against which CRAM inputs were compressed
 * @param isOneOfMany whether the run counts other samples too, so that the fixed cost of a sample matters
 */
public record CountPlan(
        List<Location> inputs,
        CountOptions options,
        @Nullable Location reference,
        OutputPlan output,
        boolean isOneOfMany) {
    /** Validates the plan. */
    public CountPlan {
        Preconditions.require(!inputs.isEmpty(), "no input given");
    }

    /** Returns the k-mers to count. */
    public Sampling getSampling() {
        return output.options().sampling();
    }

    /** Returns the inputs and the reference. */
    public List<Location> listFiles() {
        return Stream.concat(inputs.stream(), Stream.ofNullable(reference)).toList();
    }
}
