package kqf.cli.command;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import kqf.cli.option.SampleOptions;
import kqf.cli.option.StandardPaths;
import kqf.pipelines.Import;
import kqf.pipelines.storage.LocalFile;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kqf import}. */
@CommandLine.Command(
        description = "Make a filter from KFF, or from a text dump of KMC or Jellyfish.",
        footer = "  jellyfish dump -c counts.jf | kqf import - -o sample.cqf")
public final class ImportCommand extends AbstractCommand {
    @Parameters(paramLabel = "FILE", description = "Plain or compressed, detected by content; - is stdin.")
    private Path input = StandardPaths.STANDARD_STREAM;

    @Mixin
    private SampleOptions sampleOptions = new SampleOptions();

    @Option(names = "--stranded", order = 50, description = "Store a k-mer separately from its reverse complement.")
    private boolean stranded;

    @Override
    long estimateWorkBytes() {
        return JvmTuner.sumFileSizes(List.of(input));
    }

    @Override
    void run() throws IOException {
        Path output = LocalFile.parse(sampleOptions.getOutput()).path();
        Import pipeline = sampleOptions.applyTo(configurePipeline(new Import())).stranded(stranded);
        printSummary(SummaryFormatter.formatSummary(output, pipeline.run(input, output)));
    }
}
