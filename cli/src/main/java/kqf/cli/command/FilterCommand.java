package kqf.cli.command;

import static kqf.cli.option.StandardPaths.STANDARD_STREAM;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import kqf.cli.option.ReadMatchOptions;
import kqf.pipelines.OptionException;
import kqf.pipelines.Output;
import kqf.pipelines.Screen;
import kqf.pipelines.input.FileTypes;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kqf filter}. */
@CommandLine.Command(
        description = "Separate reads by whether they match a filter: unchanged, in order, mates together.",
        footer = "  kqf filter host.xor r_1.fq.gz r_2.fq.gz --unmatched clean_1.fq.gz --unmatched clean_2.fq.gz")
public final class FilterCommand extends AbstractCommand {
    @Parameters(index = "0", paramLabel = "FILTER", description = "A .cqf, .xor, .kqi or FASTA file.")
    private Path filter = STANDARD_STREAM;

    @Parameters(index = "1", paramLabel = "READS", description = "A FASTA, FASTQ, SAM, BAM or CRAM file.")
    private Path reads = STANDARD_STREAM;

    @Parameters(index = "2", arity = "0..1", paramLabel = "MATES", description = "The file of their mates.")
    private @Nullable Path mates;

    @Option(
            names = "--matched",
            paramLabel = "OUT",
            description = "The output for matching reads: once for all, with mates interleaved, or once for each mate.")
    private List<Path> matched = new ArrayList<>();

    @Option(names = "--unmatched", paramLabel = "OUT", description = "The output for the other reads, likewise.")
    private List<Path> unmatched = new ArrayList<>();

    @Option(names = "--pair", paramLabel = "RULE", description = "A pair matches if either (default) or both mates do.")
    private Screen.Pair pair = Screen.Pair.EITHER;

    @Option(
            names = "--min-fraction",
            paramLabel = "F",
            description = "The fraction of a read's k-mers that must be hits (default: 0.01, or 0 with --min-hits).")
    private @Nullable Double minFraction;

    @Mixin
    private ReadMatchOptions matchOptions = new ReadMatchOptions();

    private List<Path> getReadFiles() {
        return mates == null ? List.of(reads) : List.of(reads, mates);
    }

    @Override
    long estimateWorkBytes() {
        return estimateWorkBytes(List.of(filter), getReadFiles());
    }

    /** Returns the size of the reads and of the filters that must be counted first. Others are only probed. */
    static long estimateWorkBytes(List<Path> filters, List<Path> reads) {
        return JvmTuner.sumFileSizes(
                Stream.concat(filters.stream().filter(file -> !FileTypes.hasFilterExtension(file)), reads.stream())
                        .toList());
    }

    @Override
    void run() throws IOException {
        Screen screen = matchOptions
                .applyTo(configurePipeline(new Screen()), minFraction)
                .pair(pair);
        List<Path> outputPaths = new ArrayList<>(matched);
        outputPaths.addAll(unmatched);
        if (outputPaths.isEmpty()) {
            throw new OptionException("give --matched, --unmatched or both");
        }
        List<Path> otherInputs =
                Stream.concat(Stream.of(filter), matchOptions.listInputs()).toList();
        List<Output> outputs = openReadOutputs(outputPaths, getReadFiles(), otherInputs, getResources());
        Screen.Result result = screen.run(
                filter,
                getReadFiles(),
                outputs.subList(0, matched.size()),
                outputs.subList(matched.size(), outputs.size()));
        commitOutputs();
        int mateCount = result.isPaired() ? 2 : 1;
        printSummary(formatCount(result.matched() / mateCount) + (result.isPaired() ? " pairs" : " reads")
                + " matched, " + formatCount(result.unmatched() / mateCount) + " did not");
    }
}
