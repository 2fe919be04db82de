package kqf.cli.command;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import kqf.core.Spectrum;
import kqf.pipelines.JointSpectrum;
import kqf.pipelines.Output;
import kqf.pipelines.Sample;
import kqf.pipelines.SpectrumPlot;
import kqf.pipelines.profile.Spectra;
import kqf.pipelines.support.Preconditions;
import kqf.pipelines.text.OutputBuffer;
import kqf.pipelines.text.TextBuffer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kqf histo}. */
@CommandLine.Command(
        description = "Print how many k-mers have each count, or each pair of counts in two samples.",
        footer = {
            "  kqf histo sample.cqf --plot spectrum.svg > sample.histo",
            "  kqf histo mother.cqf father.cqf --plot joint.svg > joint.histo"
        })
public final class HistoCommand extends TableCommand {
    @Parameters(arity = "1..2", paramLabel = "CQF", description = "One or two counted samples.")
    private List<Path> inputs = new ArrayList<>();

    @Option(names = "--max", paramLabel = "N", description = "Report all higher counts as N + 1 (default: 10000).")
    private long max = 10_000;

    @Option(names = "--plot", paramLabel = "SVG", description = "Also draw the spectrum, or a heat map of two.")
    private @Nullable Path plot;

    @Override
    List<Path> getInputs() {
        return inputs;
    }

    @Override
    long estimateWorkBytes() {
        return inputs.size() == 1 ? 0 : super.estimateWorkBytes();
    }

    @Override
    void writeTable(Output out, OutputBuffer rows) throws IOException {
        Preconditions.requireInRange("max", max, 1, JointSpectrum.MAX_COUNT);
        Preconditions.require(inputs.size() <= 2, "expected one or two samples, not {}", inputs.size());
        Output plotOutput = plot == null ? null : openOutput(plot, inputs);
        if (inputs.size() == 1) {
            writeSpectrum(rows, plotOutput);
        } else {
            writeJointSpectrum(rows, plotOutput);
        }
    }

    private void writeSpectrum(OutputBuffer rows, @Nullable Output plotOutput) throws IOException {
        try (Sample sample = Sample.open(inputs.getFirst())) {
            if (plotOutput != null) {
                new TextBuffer().appendText(SpectrumPlot.of(sample)).flushTo(plotOutput);
            }
            Spectrum spectrum = Spectra.scaleFrequencies(
                    sample.spectrum(), sample.sampling().scaled());
            reportSampling(sample.sampling().scaled());
            for (long count = 1; count <= Math.clamp(spectrum.maxCount(), 1, max + 1); count++) {
                rows.appendNumber(count)
                        .appendAscii(' ')
                        .appendNumber(spectrum.distinct(count, count > max ? Long.MAX_VALUE : count));
                rows.endRow();
            }
        }
    }

    private void writeJointSpectrum(OutputBuffer rows, @Nullable Output plotOutput) throws IOException {
        JointSpectrum.Result result =
                configurePipeline(new JointSpectrum()).max(max).run(inputs.getFirst(), inputs.getLast());
        if (plotOutput != null) {
            new TextBuffer().appendText(result.renderSvg()).flushTo(plotOutput);
        }
        reportSampling(result.getScaled());
        result.forEachRow((firstCount, secondCount, kmerCount) -> {
            rows.appendNumber(firstCount)
                    .appendAscii(' ')
                    .appendNumber(secondCount)
                    .appendAscii(' ')
                    .appendNumber(kmerCount);
            rows.endRow();
        });
    }

    private void reportSampling(int scaled) {
        if (scaled > 1) {
            printSummary("the numbers of k-mers are estimates from 1 in " + scaled + " k-mers");
        }
    }
}
