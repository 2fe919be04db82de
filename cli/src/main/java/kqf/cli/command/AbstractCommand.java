package kqf.cli.command;

import static kqf.io.source.StandardStreamPath.isStandardStream;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import kqf.cli.option.ResourceOptions;
import kqf.core.Resources;
import kqf.pipelines.Output;
import kqf.pipelines.Pipeline;
import kqf.pipelines.Progress;
import kqf.pipelines.Written;
import kqf.pipelines.input.ReadOutputValidator;
import kqf.pipelines.support.OutputValidator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The base of all commands: resources, progress, outputs and summaries. A command throws; the caller reports. */
@CommandLine.Command(
        sortOptions = false,
        abbreviateSynopsis = true,
        footerHeading = "%nExample:%n",
        usageHelpWidth = 100)
public abstract class AbstractCommand {
    @Mixin
    private ResourceOptions resourceOptions = new ResourceOptions();

    @Option(
            names = {"-q", "--quiet"},
            order = 93,
            description = "Show no progress and no summary.")
    private boolean quiet;

    @SuppressWarnings("UnusedVariable") // picocli reads it.
    @Option(
            names = {"-h", "--help"},
            order = 94,
            usageHelp = true,
            description = "Show this help.")
    private boolean help;

    private final TerminalProgress progressBar = new TerminalProgress();
    private @Nullable CommandContext context;
    private @Nullable CommandOutputs outputs;

    abstract void run() throws IOException;

    /** Returns the size of the job's input, from which the JVM's compiler is tuned. */
    long estimateWorkBytes() {
        return JvmTuner.UNKNOWN_BYTES;
    }

    /** Runs the command with its parsed options, and discards any output that it did not commit. */
    public final void execute(CommandContext context) throws IOException {
        this.context = context;
        JvmTuner.tuneCompiler(estimateWorkBytes());
        try (progressBar;
                HeapGuard _ = JvmTuner.guardHeap(getResources().memoryBytes());
                CommandOutputs opened = new CommandOutputs(context.streams().out())) {
            outputs = opened;
            run();
        }
    }

    /** Returns whether the failure of one output leaves another one unwritten. */
    public final boolean hasSeveralOutputs() {
        return outputs != null && outputs.hasSeveralTargets();
    }

    final Resources getResources() {
        return resourceOptions.createResources();
    }

    /** Applies the resource options and the progress reporting to {@code pipeline}. */
    final <P extends Pipeline<P>> P configurePipeline(P pipeline) {
        return pipeline.resources(getResources()).progress(createProgress());
    }

    /** Returns a thread-safe listener that draws the progress bar and prints diagnostics to stderr. */
    final Progress createProgress() {
        Progress stages = quiet || !TerminalProgress.isEnabled() ? Progress.NONE : progressBar;
        return new Progress() {
            @Override
            public void update(String stage, long done, long total) {
                stages.update(stage, done, total);
            }

            @Override
            public void reportInfo(String message) {
                printSummary(message);
            }

            @Override
            public void reportWarning(String message) {
                printMessage("kqf: warning: " + message);
            }
        };
    }

    /** Opens an output for a table or a plot, which never replaces a sequence file. */
    final Output openOutput(Path path, List<Path> inputs) throws IOException {
        OutputValidator.requireNoInputs(List.of(path), inputs);
        OutputValidator.requireNoSequenceFile(path);
        return openSequenceOutput(path, inputs);
    }

    /** Opens an output for FASTA or FASTQ, which may replace a sequence file that is not an input. */
    final Output openSequenceOutput(Path path, List<Path> inputs) throws IOException {
        return openPath(Output::to, path, inputs, false);
    }

    /** Opens outputs for records copied from {@code reads}, none of which replaces a mate or sibling of those. */
    final List<Output> openReadOutputs(List<Path> paths, List<Path> reads, List<Path> otherInputs, Resources resources)
            throws IOException {
        List<Path> inputs = new ArrayList<>(reads);
        inputs.addAll(otherInputs);
        OutputValidator.requireNoInputs(paths, inputs);
        List<Output> opened = new ArrayList<>();
        for (Path path : paths) {
            ReadOutputValidator.validateOutput(path, reads);
            opened.add(openPath(
                    (file, sources, _) -> Output.toReads(file, sources, resources), path, inputs, paths.size() > 1));
        }
        return opened;
    }

    private Output openPath(CommandOutputs.Opener opener, Path path, List<Path> inputs, boolean hasSiblings)
            throws IOException {
        if (isStandardStream(path)) {
            // Rows and a progress bar on one terminal would overwrite each other.
            progressBar.hideIfOutputIsTerminal();
        }
        return Objects.requireNonNull(outputs).openOutput(opener, path, inputs, getResources(), hasSiblings);
    }

    /** Commits all opened outputs, or none, and returns the paths of those other than stdout. */
    final List<Path> commitOutputs() throws IOException {
        return Objects.requireNonNull(outputs).commitAll();
    }

    /** Prints a failure after which the command continues. */
    final void reportFailure(String prefix, Throwable failure) {
        printMessage("kqf: " + prefix + getContext().failureFormatter().apply(failure));
    }

    /** Prints one line to stderr, unless the command is quiet. */
    final void printSummary(String summary) {
        if (!quiet) {
            printMessage(summary);
        }
    }

    /** Prints the summary of a written filter, unless the command is quiet. */
    final void printSummary(Written written) {
        printSummary(SummaryFormatter.formatSummary(written.file(), written));
    }

    private void printMessage(String message) {
        progressBar.close();
        getContext().streams().printMessage(message);
    }

    private CommandContext getContext() {
        return Objects.requireNonNull(context);
    }

    /** Formats {@code number} with thousands separators. Loading a formatter would take longer than a small job. */
    static String formatCount(long number) {
        StringBuilder digits = new StringBuilder().append(number);
        for (int index = digits.length() - 3; index > 0; index -= 3) {
            digits.insert(index, ',');
        }
        return digits.toString();
    }
}
