package kqf.cli.option;

import kqf.kmer.shape.Sampling;
import kqf.pipelines.SamplePipeline;
import kqf.pipelines.backend.FilterOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of the commands that write a counted sample. */
public final class SampleOptions {
    @Option(
            names = {"-o", "--output"},
            order = 0,
            required = true,
            paramLabel = "FILE",
            description = "The .cqf file to write.")
    private String output = "-";

    @Option(
            names = "--name",
            order = 30,
            paramLabel = "NAME",
            description = "The sample's name (default: the output's stem).")
    private @Nullable String name;

    @Mixin
    private CountBoundsOptions bounds = new CountBoundsOptions();

    @Option(
            names = "--fpr",
            order = 42,
            paramLabel = "F",
            description = "Write a smaller, approximate filter with at most this false-positive rate.")
    private @Nullable Double falsePositiveRate;

    @Mixin
    private SamplingOption sampling = new SamplingOption();

    /** Returns the output's path or URI. */
    public String getOutput() {
        return output;
    }

    /** Validates and returns the options other than the output. */
    public FilterOptions toFilterOptions() {
        return new FilterOptions(name, bounds.getBounds(), falsePositiveRate, Sampling.ALL)
                .withScaled(sampling.getScaled());
    }

    /** Sets the options other than the output on {@code pipeline}, and returns it. */
    public <P extends SamplePipeline<P>> P applyTo(P pipeline) {
        if (name != null) {
            pipeline.name(name);
        }
        if (falsePositiveRate != null) {
            pipeline.falsePositiveRate(falsePositiveRate);
        }
        return pipeline.counts(bounds.getBounds()).scaled(sampling.getScaled());
    }
}
