package kqf.cli.command;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import kqf.cli.option.NumericOptionParser;
import kqf.cli.option.SampleSelectionOptions;
import kqf.pipelines.OptionException;
import kqf.pipelines.Output;
import kqf.pipelines.Presence;
import kqf.pipelines.Query;
import kqf.pipelines.support.Preconditions;
import kqf.pipelines.text.OutputBuffer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kqf query}. */
@CommandLine.Command(
        description = "Report which samples contain sequences or k-mers, what fraction and at what depth.",
        footer = {
            "  kqf query a.cqf b.xor cohort.kqi -s genes.fa",
            "  kqf query cohort.kqi -s alleles.fa --min-identity 0.97 --best --matrix identity",
            "  kqf query sample.cqf --kmer GATTACAGATTACAGATTACAGATTACAGAT"
        })
public final class QueryCommand extends TableCommand {
    /** The time to look up a sequence in one filter, relative to counting it. */
    private static final int WORK_PER_SEQUENCE_BYTE = 4;

    @Parameters(arity = "1..*", paramLabel = "FILTER", description = "Any .cqf, .xor or .kqi files of one k.")
    private List<Path> filters = new ArrayList<>();

    @Option(
            names = {"-s", "--sequences"},
            paramLabel = "FILE",
            description = "The sequences to look up; repeatable.")
    private List<Path> sequences = new ArrayList<>();

    @Option(names = "--kmer", arity = "1..*", paramLabel = "KMER", description = "K-mers to look up; repeatable.")
    private List<String> kmers = new ArrayList<>();

    @Option(names = "--per-kmer", description = "Print a row for each k-mer of the sequences.")
    private boolean perKmer;

    @Option(names = "--min-fraction", paramLabel = "F", description = "Omit rows with a lower fraction of hits.")
    private double minFraction;

    @Option(
            names = "--min-identity",
            paramLabel = "F",
            description = "Omit rows with a lower estimated identity, from 0 to 1.")
    private double minIdentity;

    @Option(
            names = "--best",
            description =
                    "For each sample, keep only the best of the sequences with mostly the same hits, such as alleles.")
    private boolean best;

    @Option(
            names = "--matrix",
            paramLabel = "COLUMN",
            description = "Print one column as a query by sample matrix: identity, fraction, hits, median_count, ...")
    private Presence.@Nullable Column matrixColumn;

    @Mixin
    private SampleSelectionOptions sampleSelection = new SampleSelectionOptions();

    @Option(
            names = "--min-count",
            paramLabel = "N|auto",
            description = "Treat k-mers with a lower count as absent; auto is each sample's spectrum valley, or 1.")
    private String minCount = "1";

    @Override
    List<Path> getInputs() {
        List<Path> inputs = new ArrayList<>(filters);
        inputs.addAll(sequences);
        return inputs;
    }

    @Override
    long estimateWorkBytes() {
        long sequenceBytes = JvmTuner.sumFileSizes(sequences);
        return (long) ((double) sequenceBytes * WORK_PER_SEQUENCE_BYTE * filters.size());
    }

    @Override
    void writeTable(Output out, OutputBuffer rows) throws IOException {
        if (sequences.isEmpty() == kmers.isEmpty()) {
            throw new OptionException("give either -s or --kmer");
        }
        if (perKmer || sequences.isEmpty()) {
            rejectSequenceOption(minFraction != 0, "--min-fraction");
            rejectSequenceOption(minIdentity != 0, "--min-identity");
            rejectSequenceOption(best, "--best");
            rejectSequenceOption(matrixColumn != null, "--matrix");
        }
        Query query = configurePipeline(new Query())
                .minCount(NumericOptionParser.parseMinCount("minCount", minCount))
                .minFraction(minFraction)
                .minIdentity(minIdentity)
                .best(best)
                .samples(sampleSelection.readSelection());
        if (sequences.isEmpty()) {
            query.writeKmerTable(filters, kmers, out);
        } else if (perKmer) {
            query.writePerKmerTable(filters, sequences, out);
        } else if (matrixColumn != null) {
            query.writeMatrix(filters, sequences, matrixColumn, out);
        } else {
            query.writeTable(filters, sequences, out);
        }
    }

    private static void rejectSequenceOption(boolean isGiven, String option) {
        Preconditions.require(!isGiven, "{} applies to whole sequences, not to --per-kmer or --kmer", option);
    }
}
