package kqf.cli.command;

import static kqf.cli.option.StandardPaths.STANDARD_STREAM;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import kqf.cli.option.ReadMatchOptions;
import kqf.core.Resources;
import kqf.core.support.FileIo;
import kqf.pipelines.Classify;
import kqf.pipelines.Output;
import kqf.pipelines.input.ClassFileNames;
import kqf.pipelines.input.FileTypes;
import kqf.pipelines.input.ReadOutputValidator;
import kqf.pipelines.support.OutputValidator;
import kqf.pipelines.support.Preconditions;
import kqf.pipelines.text.OutputBuffer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kqf classify}. */
@CommandLine.Command(
        description = "Assign each read or pair to the sample in which it has the most k-mers.",
        footer = "  kqf classify paternal.cqf maternal.cqf -s child.fq.gz -o bins")
public final class ClassifyCommand extends AbstractCommand {
    /** All outputs are open at once, and each has buffers. */
    private static final int MAX_OUTPUT_COUNT = 1000;

    /** The memory budget covers this many compressed outputs at full speed. */
    private static final int FULL_SPEED_OUTPUT_COUNT = 4;

    @Parameters(arity = "1..*", paramLabel = "FILTER", description = "Any mix of .cqf, .xor, .kqi and FASTA files.")
    private List<Path> filters = new ArrayList<>();

    @Option(
            names = {"-s", "--sequences"},
            required = true,
            arity = "1..2",
            paramLabel = "READS",
            description = "A FASTA, FASTQ, SAM, BAM or CRAM file, or two files of mates.")
    private List<Path> reads = new ArrayList<>();

    @Option(
            names = {"-o", "--output"},
            paramLabel = "DIR",
            description = "Write the reads of each class to a file in this directory, or two for two files of mates.")
    private @Nullable Path directory;

    @Option(
            names = "--suffix",
            paramLabel = "SUFFIX",
            description = "The format of the files in DIR, such as .fq.gz or .bam (default: that of READS).")
    private @Nullable String suffix;

    @Option(
            names = "--per-read",
            paramLabel = "FILE",
            description = "Write a table of each read or pair, with its class and its hits in each sample.")
    private @Nullable Path perRead;

    @Option(
            names = "--min-ratio",
            paramLabel = "R",
            description = "A read is ambiguous unless its best sample has R times the hits of the next (default: 1).")
    private double minRatio = 1;

    @Option(
            names = "--min-fraction",
            paramLabel = "F",
            description = "The fraction of a read's k-mers that must be hits (default: 0).")
    private @Nullable Double minFraction;

    @Mixin
    private ReadMatchOptions matchOptions = new ReadMatchOptions();

    @Override
    long estimateWorkBytes() {
        return FilterCommand.estimateWorkBytes(filters, reads);
    }

    @Override
    void run() throws IOException {
        Classify classify = matchOptions
                .applyTo(configurePipeline(new Classify()), minFraction)
                .minRatio(minRatio);
        Preconditions.require(suffix == null || directory != null, "{suffix} applies to the files of {output}");
        Preconditions.require(
                suffix == null || suffix.matches("[.\\w]{1,20}"),
                "{suffix} must be an extension, not {}",
                "'" + suffix + "'");
        Preconditions.require(!STANDARD_STREAM.equals(directory), "{output} is a directory, so it cannot be stdout");
        List<Path> otherInputs =
                Stream.concat(filters.stream(), matchOptions.listInputs()).toList();
        List<Path> inputs = Stream.concat(reads.stream(), otherInputs.stream()).toList();
        Path outputDirectory = directory;
        if (outputDirectory != null) {
            createDirectory(outputDirectory);
        }
        Output table = perRead == null ? null : openOutput(perRead, inputs);
        // With the table of reads on stdout, the totals go to stderr.
        Output summary = STANDARD_STREAM.equals(perRead) ? null : openOutput(STANDARD_STREAM, inputs);
        Classify.OutputOpener opener = outputDirectory == null
                ? Classify.OutputOpener.NONE
                : classNames -> openClassOutputs(outputDirectory, classNames, otherInputs);
        List<Classify.ClassTotals> totals = classify.run(filters, reads, opener, table);
        if (summary != null) {
            writeTotals(totals, new OutputBuffer(summary));
        }
        commitOutputs();
        if (summary == null) {
            totals.forEach(row -> printSummary(row.name() + ": " + formatCount(row.readCount()) + " reads, "
                    + formatCount(row.baseCount()) + " bases"));
        }
    }

    private static void createDirectory(Path directory) throws IOException {
        Preconditions.require(
                !Files.exists(directory) || Files.isDirectory(directory),
                "{}: {output} must be a directory",
                directory);
        try {
            Files.createDirectories(directory);
        } catch (IOException e) {
            throw new IOException(directory + ": cannot create the directory: " + FileIo.describeFailure(e), e);
        }
    }

    private static void writeTotals(List<Classify.ClassTotals> totals, OutputBuffer rows) throws IOException {
        rows.appendText("class\treads\tbases").appendNewline();
        for (Classify.ClassTotals row : totals) {
            rows.appendCell(row.name()).appendTab().appendNumber(row.readCount());
            rows.appendTab().appendNumber(row.baseCount()).appendNewline();
        }
        rows.flush();
    }

    private List<List<Output>> openClassOutputs(Path directory, List<String> classNames, List<Path> otherInputs)
            throws IOException {
        String extension = suffix == null
                ? FileTypes.chooseReadSuffix(reads.getFirst())
                : suffix.startsWith(".") ? suffix : "." + suffix;
        boolean holdsBothMates = reads.size() == 1
                || OutputValidator.getExtension(Path.of("_" + extension)).matches("sam|u?bam");
        List<String> mateSuffixes = holdsBothMates ? List.of("") : List.of("_1", "_2");
        int mateCount = mateSuffixes.size();
        Preconditions.require(
                classNames.size() * mateCount <= MAX_OUTPUT_COUNT,
                "{output} would have {} files, but the limit is {}; select fewer with {samples}, or use {perRead}",
                classNames.size() * mateCount,
                MAX_OUTPUT_COUNT);
        List<String> stems = ClassFileNames.createStems(classNames);
        List<Path> paths = new ArrayList<>();
        for (int classIndex = 0; classIndex < stems.size(); classIndex++) {
            String stem = stems.get(classIndex);
            if (!stem.equals(classNames.get(classIndex))) {
                printSummary("the files of " + classNames.get(classIndex) + " are named " + stem);
            }
            mateSuffixes.forEach(mate -> paths.add(directory.resolve(stem + mate + extension)));
        }
        for (Path path : paths) {
            ReadOutputValidator.validateGeneratedOutput(path, reads);
        }
        Resources resources = getResources();
        long memoryBytes = resources.memoryBytes() / Math.ceilDiv(paths.size(), FULL_SPEED_OUTPUT_COUNT);
        List<Output> outputs = openReadOutputs(
                paths, reads, otherInputs, resources.withMemory(Math.max(Resources.MIN_MEMORY_BYTES, memoryBytes)));
        return IntStream.range(0, stems.size())
                .mapToObj(classIndex -> outputs.subList(classIndex * mateCount, (classIndex + 1) * mateCount))
                .toList();
    }
}
