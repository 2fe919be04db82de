package kqf.cli.option;

import kqf.pipelines.backend.CountOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options for extracting k-mers from sequence files. */
public final class SequenceOptions {
    @Option(names = "--stranded", order = 50, description = "Count a k-mer separately from its reverse complement.")
    public boolean stranded;

    @Option(
            names = "--min-quality",
            order = 51,
            paramLabel = "Q",
            description = "Skip k-mers with a base of lower quality.")
    public int minQuality;

    @Option(
            names = "--phred-offset",
            order = 52,
            paramLabel = "N",
            description = "The character code of quality 0: 33 (default) or 64.")
    public int phredOffset = CountOptions.DEFAULT.phredOffset();

    @Option(names = "--reference", order = 53, paramLabel = "FASTA", description = "The reference of CRAM inputs.")
    public @Nullable String reference;
}
