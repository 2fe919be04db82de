package kqf.pipelines;

import java.util.List;

/**
 * Selects samples by name from the inputs of a pipeline, which keep their order. A sample is named by its own name, or
 * by its path ({@code PATH:NAME} in an index), which distinguishes samples with the same name. A pipeline rejects a name
 * that matches no sample.
 *
 * @param included the samples to use; empty for all
 * @param excluded the samples to omit, even if they are included
 */
public record SampleSelection(List<String> included, List<String> excluded) {
    /** Selects every sample. */
    public static final SampleSelection ALL = new SampleSelection(List.of(), List.of());

    /** Copies the lists. */
    public SampleSelection {
        included = List.copyOf(included);
        excluded = List.copyOf(excluded);
    }

    /** Selects only the samples in {@code names}, which must not be empty. */
    public static SampleSelection of(List<String> names) {
        if (names.isEmpty()) {
            throw OptionException.of("{samples} names no sample");
        }
        return new SampleSelection(names, List.of());
    }

    /** Selects all samples except those in {@code names}. */
    public static SampleSelection excluding(List<String> names) {
        return new SampleSelection(List.of(), names);
    }
}
