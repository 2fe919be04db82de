package kqf.cli.command;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import java.util.stream.Stream;
import kqf.cli.option.NumericOptionParser;
import kqf.cli.option.SampleBoundsOptions;
import kqf.cli.option.SampleOptions;
import kqf.cli.option.SampleSelectionOptions;
import kqf.pipelines.MergeRule;
import kqf.pipelines.SampleSelection;
import kqf.pipelines.backend.ExecutionBackend;
import kqf.pipelines.backend.FilterOptions;
import kqf.pipelines.backend.LocalBackend;
import kqf.pipelines.backend.MergePlan;
import kqf.pipelines.backend.OutputPlan;
import kqf.pipelines.backend.SampleJob;
import kqf.pipelines.merge.SampleBounds;
import kqf.pipelines.storage.LocalFile;
import kqf.pipelines.storage.Storage;
import kqf.pipelines.support.Preconditions;
import picocli.CommandLine;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kqf merge}. */
@CommandLine.Command(
        description = "Merge filters: union, intersection, difference, core or private k-mers.",
        footer = {
            "  kqf merge lane1.cqf lane2.cqf -o sample.cqf",
            "  kqf merge --min-samples all *.cqf -o core.cqf",
            "  kqf merge case.cqf --subtract controls/*.cqf --sample-min-count auto -o private.cqf"
        })
public final class MergeCommand extends AbstractCommand {
    @Parameters(paramLabel = "FILTER", description = ".cqf and .kqi files of the same k and strand mode.")
    private List<String> inputs = new ArrayList<>();

    @Mixin
    private SampleOptions sampleOptions = new SampleOptions();

    @Option(
            names = "--counts",
            order = 1,
            paramLabel = "RULE",
            description = "sum (default), min, max, first or samples, over the inputs that contain the k-mer.")
    private MergeRule rule = MergeRule.SUM;

    @Mixin
    private SampleBoundsOptions sampleBounds = new SampleBoundsOptions();

    @Option(
            names = "--subtract",
            order = 22,
            arity = "1..*",
            preprocessor = SubtractRecorder.class,
            paramLabel = "FILTER",
            description = "Drop the k-mers of all filters up to the next option; repeatable.")
    private List<String> subtracted = new ArrayList<>();

    @Option(
            names = "--subtract-samples",
            order = 23,
            paramLabel = "A,B|@FILE",
            description = "Subtract these samples of the inputs instead of merging them.")
    private List<String> subtractedNames = new ArrayList<>();

    @Option(
            names = "--subtract-min-samples",
            order = 24,
            paramLabel = "N|all",
            description = "Drop a k-mer only if at least N subtracted samples contain it (default: 1).")
    private String subtractMinSamples = "1";

    @Mixin
    private SampleSelectionOptions selectionOptions = new SampleSelectionOptions();

    @Option(
            names = "--sample-min-count",
            order = 25,
            paramLabel = "N|auto",
            description = "Ignore k-mers with a lower count in each sample, also in subtracted ones (default: 1).")
    private String sampleMinCount = "1";

    /** For each {@code --subtract}, the index of its first value in {@link #subtracted}. */
    private final List<Integer> subtractStartIndexes = new ArrayList<>();

    private final ExecutionBackend.Factory backendFactory;

    /** Creates the command that runs in this process. */
    public MergeCommand() {
        this(LocalBackend::new);
    }

    /** Creates the command that runs on the backend of {@code backendFactory}. */
    public MergeCommand(ExecutionBackend.Factory backendFactory) {
        this.backendFactory = backendFactory;
    }

    @Override
    long estimateWorkBytes() {
        return JvmTuner.sumFileSizes(Stream.concat(inputs.stream(), subtracted.stream())
                .map(input -> LocalFile.parse(input).path())
                .toList());
    }

    @Override
    void run() throws IOException {
        if (inputs.isEmpty() && !subtracted.isEmpty()) {
            takeTrailingInputs();
        }
        FilterOptions filterOptions = sampleOptions.toFilterOptions();
        Preconditions.require(!inputs.isEmpty(), "no input given");
        SampleBounds bounds = new SampleBounds(sampleBounds.getMinSamples(), sampleBounds.maxSamples);
        SampleSelection selection = selectionOptions.readSelection();
        long minCount = NumericOptionParser.parseMinCount("sampleMinCount", sampleMinCount);

        ExecutionBackend backend = backendFactory.startBackend(getResources());
        Storage storage = backend.getStorage();
        OutputPlan output =
                new OutputPlan(storage.resolveLocation(sampleOptions.getOutput()), filterOptions, List.of());
        MergePlan.Subtraction subtraction = new MergePlan.Subtraction(
                storage.resolveLocations(subtracted),
                SampleSelectionOptions.readNames("subtractSamples", subtractedNames),
                SampleBoundsOptions.parseSampleCount("subtractMinSamples", subtractMinSamples));
        MergePlan plan =
                new MergePlan(storage.resolveLocations(inputs), selection, subtraction, rule, bounds, minCount, output);
        printSummary(
                SummaryFormatter.formatSummary(output.location(), SampleJob.runMerge(backend, plan, createProgress())));
    }

    /**
     * Accepts inputs directly after the last {@code --subtract} where the split is evident: it has two values, or it
     * follows others that have one value each.
     */
    private void takeTrailingInputs() {
        int lastStartIndex = subtractStartIndexes.getLast();
        List<String> trailingValues = subtracted.subList(lastStartIndex + 1, subtracted.size());
        boolean isRepeatedForm = lastStartIndex > 0 && lastStartIndex == subtractStartIndexes.size() - 1;
        Preconditions.require(
                trailingValues.size() == 1 || isRepeatedForm,
                "no input given: {subtract} takes all filters up to the next option, so name the inputs before it");
        inputs.addAll(trailingValues);
        trailingValues.clear();
    }

    /** Fills {@link #subtractStartIndexes} during parsing. */
    static final class SubtractRecorder implements IParameterPreprocessor {
        @Override
        public boolean preprocess(Stack<String> arguments, CommandSpec spec, ArgSpec option, Map<String, Object> info) {
            MergeCommand command = (MergeCommand) spec.userObject();
            command.subtractStartIndexes.add(command.subtracted.size());
            return false;
        }
    }
}
