package kqf.cli.command;

import static kqf.cli.option.StandardPaths.STANDARD_STREAM;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import kqf.cli.option.NumericOptionParser;
import kqf.cli.option.SampleSelectionOptions;
import kqf.cli.option.SampleSheet;
import kqf.cli.option.SamplingOption;
import kqf.cli.option.SequenceOptions;
import kqf.pipelines.Index;
import kqf.pipelines.backend.SampleFiles;
import kqf.pipelines.storage.LocalFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kqf index}. */
@CommandLine.Command(
        description = "Build an index from each k-mer to the samples that contain it, and their counts.",
        footer = {
            "  kqf index genomes/*.fa -o cohort.kqi",
            "  kqf index --counts --min-count auto --sample-sheet samples.csv -o cohort.kqi",
            "  kqf index cohort.kqi new.cqf --exclude-samples s7 -o updated.kqi"
        })
public final class IndexCommand extends AbstractCommand {
    @Parameters(
            paramLabel = "INPUT",
            description = "Exact .cqf files, indexes, and sequence files, each of which is one sample.")
    private List<Path> inputs = new ArrayList<>();

    @Option(
            names = {"-o", "--output"},
            order = 0,
            required = true,
            paramLabel = "FILE",
            description = "The .kqi file to write.")
    private Path output = STANDARD_STREAM;

    @Option(names = "--counts", order = 1, description = "Store each sample's exact counts.")
    private boolean counts;

    @Option(
            names = "--min-count",
            order = 2,
            paramLabel = "N|auto",
            description =
                    "Drop each sample's k-mers with a lower count (default: 1); auto is its spectrum valley, or 1.")
    private String minCount = "1";

    @Option(
            names = "--sample-sheet",
            order = 3,
            paramLabel = "CSV",
            description = "Count and add each sample of a sheet (sample,fastq_1,fastq_2).")
    private @Nullable Path sampleSheet;

    @Mixin
    private SampleSelectionOptions selection = new SampleSelectionOptions();

    @Mixin
    private SamplingOption sampling = new SamplingOption();

    @Option(
            names = "-k",
            order = 49,
            paramLabel = "K",
            description = "The k-mer length for sequence files (default: that of the other inputs, or 31).")
    private @Nullable Integer k;

    @Mixin
    private SequenceOptions sequenceOptions = new SequenceOptions();

    @Override
    long estimateWorkBytes() {
        return sampleSheet == null ? JvmTuner.sumFileSizes(inputs) : JvmTuner.UNKNOWN_BYTES;
    }

    @Override
    void run() throws IOException {
        Index index = configurePipeline(new Index())
                .counts(counts)
                .minCount(NumericOptionParser.parseMinCount("minCount", minCount))
                .samples(selection.readSelection())
                .scaled(sampling.getScaled())
                .minQuality(sequenceOptions.minQuality)
                .phredOffset(sequenceOptions.phredOffset);
        if (k != null) {
            index.k(k);
        }
        if (sequenceOptions.stranded) {
            index.stranded(true);
        }
        if (sequenceOptions.reference != null) {
            index.reference(LocalFile.parse(sequenceOptions.reference).path());
        }
        List<SampleFiles> samples =
                sampleSheet == null ? List.of() : SampleSheet.readSamples(new LocalFile(sampleSheet), createProgress());
        printSummary(index.runSamples(inputs, samples, sampleSheet == null ? List.of() : List.of(sampleSheet), output));
    }
}
