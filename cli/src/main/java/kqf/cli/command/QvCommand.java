package kqf.cli.command;

import static kqf.cli.option.StandardPaths.STANDARD_STREAM;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import kqf.cli.option.NumericOptionParser;
import kqf.pipelines.Output;
import kqf.pipelines.Qv;
import kqf.pipelines.text.OutputBuffer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kqf qv}. */
@CommandLine.Command(
        description = "Measure the accuracy and completeness of assemblies, as Merqury defines them.",
        footer = {
            "  kqf qv reads.cqf assembly.fa --bed errors.bed",
            "  kqf qv reads.cqf hap1.fa hap2.fa --combined --plot spectra.svg"
        })
public final class QvCommand extends TableCommand {
    @Parameters(index = "0", paramLabel = "CQF", description = "The reads, counted without thresholds.")
    private Path reads = STANDARD_STREAM;

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "ASSEMBLY",
            description = "Sequence files, evaluated separately.")
    private List<Path> assemblies = new ArrayList<>();

    @Option(
            names = "--min-count",
            paramLabel = "N|auto",
            description = "The lowest count of a solid k-mer (default: auto, the valley of the spectrum).")
    private String minCount = "auto";

    @Option(names = "--per-sequence", description = "Add a row for each sequence, and a last column that names it.")
    private boolean perSequence;

    @Option(names = "--bed", paramLabel = "FILE", description = "Write the intervals that the reads do not support.")
    private @Nullable Path bed;

    @Option(names = "--combined", description = "Add a row for all assemblies together, such as two haplotypes.")
    private boolean combined;

    @Option(names = "--plot", paramLabel = "SVG", description = "Draw the reads' spectrum by copies in the assembly.")
    private @Nullable Path plot;

    @Option(names = "--spectra-cn", paramLabel = "FILE", description = "Write the table of that spectrum.")
    private @Nullable Path spectraCn;

    @Override
    List<Path> getInputs() {
        List<Path> inputs = new ArrayList<>(assemblies);
        inputs.add(reads);
        return inputs;
    }

    @Override
    void writeTable(Output out, OutputBuffer rows) throws IOException {
        configurePipeline(new Qv())
                .minCount(NumericOptionParser.parseMinCount("minCount", minCount))
                .perSequence(perSequence)
                .combined(combined)
                .writeTable(
                        reads,
                        assemblies,
                        new Qv.Outputs(
                                out, openOptionalOutput(bed), openOptionalOutput(spectraCn), openOptionalOutput(plot)));
    }

    private @Nullable Output openOptionalOutput(@Nullable Path path) throws IOException {
        return path == null ? null : openOutput(path, getInputs());
    }
}
