package kqf.cli.command;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import kqf.cli.option.SampleOptions;
import kqf.cli.option.SampleSheet;
import kqf.cli.option.SequenceOptions;
import kqf.io.BadInputException;
import kqf.io.source.StandardStreamPath;
import kqf.pipelines.Progress;
import kqf.pipelines.Written;
import kqf.pipelines.backend.CountOptions;
import kqf.pipelines.backend.CountPlan;
import kqf.pipelines.backend.ExecutionBackend;
import kqf.pipelines.backend.FilterOptions;
import kqf.pipelines.backend.LocalBackend;
import kqf.pipelines.backend.MultiSampleCountJob;
import kqf.pipelines.backend.OutputPlan;
import kqf.pipelines.backend.SampleFiles;
import kqf.pipelines.backend.SampleJob;
import kqf.pipelines.storage.LocalFile;
import kqf.pipelines.storage.Location;
import kqf.pipelines.storage.Storage;
import kqf.pipelines.support.Preconditions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kqf count}. */
@CommandLine.Command(
        description = "Count the k-mers of FASTA, FASTQ, SAM, BAM or CRAM files.",
        footer = {"  kqf count reads_1.fq.gz reads_2.fq.gz -o sample.cqf", "  kqf count --each genomes/*.fa -o filters"
        })
public final class CountCommand extends AbstractCommand {
    @Parameters(paramLabel = "READS", description = "Plain or compressed files, detected by content; - is stdin.")
    private List<String> inputs = new ArrayList<>();

    @Mixin
    private SampleOptions sampleOptions = new SampleOptions();

    @Option(names = "-k", order = 1, paramLabel = "K", description = "The k-mer length, 1 to 256 (default: 31).")
    private int k = CountOptions.DEFAULT.k();

    @Option(names = "--each", order = 2, description = "Count each file into its own NAME.cqf; -o is then a directory.")
    private boolean each;

    @Option(
            names = "--sample-sheet",
            order = 3,
            paramLabel = "CSV",
            description = "Likewise for each sample of a table: sample,fastq_1,fastq_2.")
    private @Nullable String sampleSheet;

    @Option(
            names = "--resume",
            order = 4,
            description = "Skip the samples in -o that were counted from the same inputs and options.")
    private boolean resume;

    @Mixin
    private SequenceOptions sequenceOptions = new SequenceOptions();

    private final ExecutionBackend.Factory backendFactory;

    /** Creates the command that runs in this process. */
    public CountCommand() {
        this(LocalBackend::new);
    }

    /** Creates the command that runs on the backend of {@code backendFactory}. */
    public CountCommand(ExecutionBackend.Factory backendFactory) {
        this.backendFactory = backendFactory;
    }

    @Override
    long estimateWorkBytes() {
        return sampleSheet == null
                ? JvmTuner.sumFileSizes(inputs.stream()
                        .map(input -> LocalFile.parse(input).path())
                        .toList())
                : JvmTuner.UNKNOWN_BYTES;
    }

    @Override
    void run() throws IOException {
        CountOptions options =
                new CountOptions(k, sequenceOptions.stranded, sequenceOptions.minQuality, sequenceOptions.phredOffset);
        FilterOptions filterOptions = sampleOptions.toFilterOptions();
        boolean hasManySamples = each || sampleSheet != null;
        Preconditions.require(hasManySamples || !resume, "{resume} requires {each} or {sampleSheet}");
        Preconditions.require(
                sampleSheet == null || (!each && inputs.isEmpty()),
                "{sampleSheet} names the inputs, so give no others and no {each}");
        Preconditions.require(
                !hasManySamples
                        || (filterOptions.name() == null
                                && !StandardStreamPath.isStandardStream(sampleOptions.getOutput())),
                "several samples require a directory as {output}, and no {name}");

        ExecutionBackend backend = backendFactory.startBackend(getResources());
        Storage storage = backend.getStorage();
        Progress progress = createProgress();
        List<Location> files = storage.resolveLocations(inputs);
        Location referenceFile =
                sequenceOptions.reference == null ? null : storage.resolveLocation(sequenceOptions.reference);
        Location sheet = sampleSheet == null ? null : storage.resolveLocation(sampleSheet);
        OutputPlan output = new OutputPlan(
                storage.resolveLocation(sampleOptions.getOutput()),
                filterOptions,
                sheet == null ? List.of() : List.of(sheet));
        if (!hasManySamples) {
            Written written =
                    SampleJob.runCount(backend, new CountPlan(files, options, referenceFile, output, false), progress);
            printSummary(SummaryFormatter.formatSummary(output.location(), written));
            return;
        }
        List<SampleFiles> samples =
                sheet == null ? SampleFiles.ofFiles(files) : SampleSheet.readSamples(sheet, progress);
        new MultiSampleCountJob(backend, options, referenceFile, output, progress, new SampleLogger())
                .countSamples(samples, resume);
        printSummary(output.location() + ": " + formatCount(samples.size())
                + (samples.size() == 1 ? " sample" : " samples"));
    }

    private final class SampleLogger implements MultiSampleCountJob.Listener {
        @Override
        public void reportFilter(Location output, Written written, boolean isSkipped) {
            printSummary(SummaryFormatter.formatSummary(output, written) + (isSkipped ? " (up to date, skipped)" : ""));
        }

        @Override
        public void reportFailure(String sampleName, BadInputException failure) {
            CountCommand.this.reportFailure("sample " + sampleName + ": ", failure);
        }
    }
}
