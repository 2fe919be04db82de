package kqf.cli.command;

import static kqf.cli.option.StandardPaths.STANDARD_STREAM;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import kqf.cli.option.NumericOptionParser;
import kqf.cli.option.SamplingOption;
import kqf.core.XorFilter;
import kqf.pipelines.Freeze;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kqf freeze}. */
@CommandLine.Command(
        description = "Freeze the solid k-mers of a filter into a small, static xor filter.",
        footer = {"  kqf freeze reads.cqf -o reads.xor", "  kqf freeze --min-count 1 genome.cqf -o genome.xor"})
public final class FreezeCommand extends AbstractCommand {
    @Parameters(paramLabel = "CQF", description = "A counted sample.")
    private Path input = STANDARD_STREAM;

    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "FILE",
            description = "The .xor file to write.")
    private Path output = STANDARD_STREAM;

    @Option(
            names = "--min-count",
            paramLabel = "N|auto",
            description = "Drop k-mers with a lower count (default: auto, the valley of the spectrum).")
    private String minCount = "auto";

    @Option(names = "--max-count", paramLabel = "N", description = "Drop k-mers with a higher count.")
    private long maxCount = Long.MAX_VALUE;

    @Option(
            names = "--bits",
            paramLabel = "N",
            description = "8, 16 (default) or 32, for a false-positive rate of 2^-N.")
    private int bits = 16;

    @Option(names = "--layout", paramLabel = "NAME", description = "fuse (default, smaller) or xor.")
    private XorFilter.Layout layout = XorFilter.Layout.FUSE;

    @Option(
            names = "--prefilter",
            description =
                    "Store minimizers, for faster screening (default: unless the filter is small; =false omits them).")
    private @Nullable Boolean prefilter;

    @Mixin
    private SamplingOption sampling = new SamplingOption();

    @Override
    long estimateWorkBytes() {
        return JvmTuner.sumFileSizes(List.of(input));
    }

    @Override
    void run() throws IOException {
        Freeze freeze = configurePipeline(new Freeze());
        if (prefilter != null) {
            freeze.prefilter(prefilter);
        }
        printSummary(freeze.minCount(NumericOptionParser.parseMinCount("minCount", minCount))
                .maxCount(maxCount)
                .scaled(sampling.getScaled())
                .bits(bits)
                .layout(layout)
                .run(input, output));
    }
}
