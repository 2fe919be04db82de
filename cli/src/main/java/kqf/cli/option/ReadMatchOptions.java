package kqf.cli.option;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import kqf.pipelines.ReadPipeline;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that {@code filter} and {@code classify} have in common. */
public final class ReadMatchOptions {
    @Option(
            names = "--min-hits",
            paramLabel = "N",
            description = "The distinct k-mers that a read must have in the filter (default: 2, or 1 if it is sampled;"
                    + " more if the read's length and the filter's false-positive rate require it).")
    private @Nullable Long minHits;

    @Option(
            names = "--min-count",
            paramLabel = "N|auto",
            description = "Treat k-mers with a lower count as absent; auto is the valley of the spectrum, or 1.")
    private String minCount = "1";

    @Mixin
    private SampleSelectionOptions selection = new SampleSelectionOptions();

    @Option(
            names = "-k",
            paramLabel = "K",
            description = "The k-mer length for a FASTA file in place of a filter (default: 31, or that of a filter).")
    private @Nullable Integer k;

    @Option(
            names = "--interleaved",
            description = "Mates alternate in READS (default: detected from the first names; =false for single reads).")
    private @Nullable Boolean interleaved;

    @Option(names = "--no-name-check", description = "Pair records by their order, whatever their names.")
    private boolean noNameCheck;

    @Option(names = "--reference", paramLabel = "FASTA", description = "The reference of CRAM reads.")
    private @Nullable Path reference;

    /** Creates the defaults. */
    public ReadMatchOptions() {}

    /** Applies the options to {@code pipeline}, with the command's own {@code minFraction}. */
    public <P extends ReadPipeline<P>> P applyTo(P pipeline, @Nullable Double minFraction) throws IOException {
        Optional.ofNullable(minHits).ifPresent(pipeline::minHits);
        Optional.ofNullable(minFraction).ifPresent(pipeline::minFraction);
        Optional.ofNullable(k).ifPresent(pipeline::k);
        Optional.ofNullable(interleaved).ifPresent(pipeline::interleaved);
        Optional.ofNullable(reference).ifPresent(pipeline::reference);
        return pipeline.minCount(NumericOptionParser.parseMinCount("minCount", minCount))
                .samples(selection.readSelection())
                .noNameCheck(noNameCheck);
    }

    /** Returns the files that these options read, which no output may replace. */
    public Stream<Path> listInputs() {
        return Stream.ofNullable(reference);
    }
}
