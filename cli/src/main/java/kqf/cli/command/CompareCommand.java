package kqf.cli.command;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import kqf.cli.option.NumericOptionParser;
import kqf.cli.option.SampleSelectionOptions;
import kqf.cli.option.SamplingOption;
import kqf.pipelines.Compare;
import kqf.pipelines.Comparison;
import kqf.pipelines.Output;
import kqf.pipelines.dump.ComparisonWriter;
import kqf.pipelines.dump.ComparisonWriter.Metric;
import kqf.pipelines.support.Preconditions;
import kqf.pipelines.text.OutputBuffer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kqf compare}. */
@CommandLine.Command(
        description = "Compare all pairs of samples, in one pass.",
        footer = {"  kqf compare filters/*.cqf", "  kqf compare --square mash_distance --format phylip cohort.kqi"})
public final class CompareCommand extends TableCommand {
    private enum Format {
        TSV,
        PHYLIP
    }

    @Parameters(
            arity = "1..*",
            paramLabel = "FILTER",
            description = "Exact .cqf and .kqi files of the same k and strand mode.")
    private List<Path> inputs = new ArrayList<>();

    @Option(
            names = "--square",
            paramLabel = "METRIC",
            description = "Print a square table, a by row and b by column, of shared, jaccard, a_in_b, b_in_a or"
                    + " mash_distance.")
    private @Nullable Metric squareMetric;

    @Option(
            names = "--format",
            paramLabel = "NAME",
            description = "tsv (default), or phylip for the square of mash_distance.")
    private Format format = Format.TSV;

    @Mixin
    private SampleSelectionOptions selection = new SampleSelectionOptions();

    @Mixin
    private SamplingOption sampling = new SamplingOption();

    @Option(
            names = "--min-count",
            order = 40,
            paramLabel = "N|auto",
            description = "Ignore k-mers with a lower count (default: auto, each sample's spectrum valley, or 1).")
    private String minCount = "auto";

    @Override
    List<Path> getInputs() {
        return inputs;
    }

    @Override
    void writeTable(Output out, OutputBuffer rows) throws IOException {
        Preconditions.require(
                format == Format.TSV || squareMetric == null || squareMetric == Metric.MASH_DISTANCE,
                "{format} phylip holds distances, so {square} must be mash_distance");
        Comparison comparison = configurePipeline(new Compare())
                .minCount(NumericOptionParser.parseMinCount("minCount", minCount))
                .samples(selection.readSelection())
                .scaled(sampling.getScaled())
                .run(inputs);
        Preconditions.require(
                comparison.samples().size() > 1,
                "at least 2 samples are required, but only {} is given",
                comparison.samples().getFirst());
        ComparisonWriter writer = new ComparisonWriter(comparison, out, getResources());
        if (format == Format.PHYLIP) {
            writer.writePhylip(createProgress());
        } else if (squareMetric != null) {
            writer.writeSquare(squareMetric);
        } else {
            writer.writePairs();
        }
    }
}
