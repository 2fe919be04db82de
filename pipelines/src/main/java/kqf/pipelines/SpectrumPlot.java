package kqf.pipelines;

import java.util.List;
import kqf.pipelines.plot.Plot;
import kqf.pipelines.plot.ProfilePlot;

/** Draws a sample's spectrum as SVG, with its {@link CoverageModel} if it has one. */
public final class SpectrumPlot {
    private SpectrumPlot() {}

    /** Returns the plot of {@code sample}. */
    public static String of(Sample sample) {
        return Plot.renderSvg(List.of(new ProfilePlot(
                sample.provenance().name(),
                sample.shape().k(),
                sample.sampling().scaled(),
                CoverageModel.analyzeSample(sample.spectrum(), sample.provenance()))));
    }
}
