package kqf.cli.command;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kqf.pipelines.Output;
import kqf.pipelines.Profile;
import kqf.pipelines.text.OutputBuffer;
import kqf.pipelines.text.TextBuffer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kqf profile}. */
@CommandLine.Command(
        description = "Estimate genome size, heterozygosity and repeats from the spectrum of reads.",
        footer = "  kqf profile reads.cqf --plot profile.svg")
public final class ProfileCommand extends TableCommand {
    @Parameters(
            arity = "1..*",
            paramLabel = "INPUT",
            description = "A .cqf file, or a histogram from kqf, KMC, Jellyfish or FastK.")
    private List<Path> inputs = new ArrayList<>();

    @Option(names = "-k", paramLabel = "K", description = "The k-mer length; required for histograms.")
    private @Nullable Integer k;

    @Option(
            names = "--ploidy",
            paramLabel = "N",
            description = "The number of haplotypes, 1 to 6 (default: 2, which also fits a haploid).")
    private int ploidy = 2;

    @Option(
            names = "--coverage",
            paramLabel = "X",
            description = "Start the fit from this k-mer coverage of one haplotype (default: try each peak).")
    private @Nullable Double coverage;

    @Option(names = "--plot", paramLabel = "SVG", description = "Also draw each spectrum with its fit.")
    private @Nullable Path plot;

    @Option(names = "--json", description = "Print one JSON object per line instead of a table.")
    private boolean json;

    @Override
    List<Path> getInputs() {
        return inputs;
    }

    @Override
    long estimateWorkBytes() {
        return 0;
    }

    @Override
    void writeTable(Output out, OutputBuffer rows) throws IOException {
        Profile profile = configurePipeline(new Profile()).ploidy(ploidy);
        if (k != null) {
            profile.k(k);
        }
        if (coverage != null) {
            profile.coverage(coverage);
        }
        Output plotOutput = plot == null ? null : openOutput(plot, inputs);
        List<Profile.Result> results = profile.run(inputs);
        if (plotOutput != null) {
            new TextBuffer().appendText(Profile.renderSvg(results)).flushTo(plotOutput);
        }
        RecordTable.writeRecords(results.stream().map(this::describeResult).toList(), json, rows);
    }

    private Map<String, Optional<?>> describeResult(Profile.Result result) {
        Optional<Profile.Estimates> estimates = result.getEstimates();
        Map<String, Optional<?>> fields = new LinkedHashMap<>();
        fields.put("sample", Optional.of(result.getSampleName()));
        fields.put("k", Optional.of(result.getK()));
        fields.put("ploidy", Optional.of(ploidy));
        fields.put("genome_size", estimates.map(Profile.Estimates::genomeSize));
        fields.put("heterozygosity", estimates.flatMap(values -> roundValue(values.heterozygosity(), 6)));
        fields.put("repeat_fraction", estimates.flatMap(values -> roundValue(values.repeatFraction(), 4)));
        fields.put("coverage", estimates.flatMap(values -> roundValue(values.coverage(), 2)));
        fields.put("error_rate", estimates.flatMap(values -> roundValue(values.errorRate(), 6)));
        fields.put("min_count", result.getMinCount().stream().boxed().findAny());
        fields.put("model_fit", estimates.flatMap(values -> roundValue(values.modelFit(), 4)));
        return fields;
    }

    private static Optional<BigDecimal> roundValue(double value, int decimalCount) {
        return Double.isNaN(value)
                ? Optional.empty()
                : Optional.of(BigDecimal.valueOf(value).setScale(decimalCount, RoundingMode.HALF_UP));
    }
}
