package kqf.cli.command;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import kqf.cli.option.CountBoundsOptions;
import kqf.cli.option.GroupTable;
import kqf.cli.option.SampleBoundsOptions;
import kqf.cli.option.SampleSelectionOptions;
import kqf.pipelines.Dump;
import kqf.pipelines.Output;
import kqf.pipelines.storage.Storage;
import kqf.pipelines.text.OutputBuffer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kqf dump}. */
@CommandLine.Command(
        description = "List a filter's k-mers and counts, or the k-mer by sample matrix of several.",
        footer = {
            "  kqf dump --sort sample.cqf",
            "  kqf dump --presence --min-samples 2 *.cqf -o matrix.tsv.gz",
            "  kqf dump --groups groups.csv cohort.kqi"
        })
public final class DumpCommand extends TableCommand {
    @Parameters(arity = "1..*", paramLabel = "FILTER", description = "Exact .cqf and .kqi files.")
    private List<Path> inputs = new ArrayList<>();

    @Option(names = "--sort", description = "List in alphabetical order instead of hash order.")
    private boolean sort;

    @Option(names = "--format", paramLabel = "NAME", description = "tsv (default), fasta or kff.")
    private Dump.Format format = Dump.Format.TSV;

    @Option(names = "--presence", description = "Write a matrix of 1 and 0 instead of counts.")
    private boolean presence;

    @Option(
            names = "--groups",
            paramLabel = "FILE",
            description =
                    "Count the samples of each group that contain a k-mer; FILE has the columns sample and group.")
    private @Nullable Path groupsFile;

    @Mixin
    private SampleSelectionOptions selection = new SampleSelectionOptions();

    @Mixin
    private SampleBoundsOptions sampleBounds = new SampleBoundsOptions();

    @Mixin
    private CountBoundsOptions countBounds = new CountBoundsOptions();

    @Override
    List<Path> getInputs() {
        return Stream.concat(inputs.stream(), Stream.ofNullable(groupsFile)).toList();
    }

    @Override
    boolean writesSequences() {
        return format == Dump.Format.FASTA;
    }

    @Override
    void writeTable(Output out, OutputBuffer rows) throws IOException {
        Dump dump = configurePipeline(new Dump());
        if (groupsFile != null) {
            dump.groups(GroupTable.readGroups(Storage.LOCAL.resolveLocation(groupsFile.toString())));
        }
        dump.samples(selection.readSelection())
                .sorted(sort)
                .format(format)
                .presence(presence)
                .counts(countBounds.getBounds())
                .minSamples(sampleBounds.getMinSamples())
                .maxSamples(sampleBounds.maxSamples)
                .run(inputs, out);
    }
}
