package kqf.pipelines.plot;

import static kqf.pipelines.plot.Labels.formatNumber;
import static kqf.pipelines.plot.Labels.formatPercentage;
import static kqf.pipelines.plot.Labels.formatQuantity;

import java.util.List;
import kqf.core.Spectrum;
import kqf.pipelines.profile.GenomeFit;
import kqf.pipelines.profile.PeakMixture;
import kqf.pipelines.profile.SpectrumAnalysis;
import kqf.pipelines.profile.Valley;

/** A spectrum with its cutoff, its fitted model, the model's components and the estimates. */
public record ProfilePlot(String sampleName, int k, int scaled, SpectrumAnalysis analysis) implements Plot {
    private static final String SOLID_COLOR = "#b5dcf5";

    /** The colors of the peaks of k-mers in 1, 2 and more haplotypes, short of all. */
    private static final List<String> HETEROZYGOUS_COLORS =
            List.of(Chart.VERMILION, Chart.ORANGE, Chart.PURPLE, Chart.GRAY, Chart.YELLOW);

    @Override
    public void draw(Chart chart) {
        Spectrum spectrum = analysis.spectrum();
        SpectrumRange range = SpectrumRange.of(analysis);
        int cutoff = analysis.valley().map(Valley::cutoff).orElse(1);
        chart.drawTitle(
                Labels.abbreviateName(sampleName, 45) + ": " + k + "-mer spectrum" + Labels.formatSampling(scaled),
                analysis.failureReason()
                        .map(reason -> "No fit: " + reason)
                        .orElse(formatQuantity((double) spectrum.distinct(cutoff, Long.MAX_VALUE), "")
                                + " solid k-mers"));
        chart.drawAxes(Axis.ofCounts(Chart.COUNT_LABEL, 1, range.lastCount()), range.frequencyAxis());
        chart.drawBars(cutoff, range.lastCount(), count -> (double) spectrum.frequency(count), SOLID_COLOR);
        chart.addLegendSwatch("observed", SOLID_COLOR);
        if (cutoff > 1) {
            chart.drawBars(1, cutoff - 1, count -> (double) spectrum.frequency(count), Chart.LIGHT_GRAY);
            chart.addLegendSwatch("observed, below the cutoff", Chart.LIGHT_GRAY);
        }
        analysis.valley().ifPresent(valley -> {
            chart.drawMarker("cutoff " + cutoff, cutoff - 0.5, "end");
            chart.drawMarker("peak " + valley.peak(), valley.peak(), "start");
        });
        analysis.fit().ifPresent(fit -> {
            drawMixture(chart, fit.getMixture(), range.lastCount());
            drawEstimates(chart, fit);
        });
    }

    private static void drawMixture(Chart chart, PeakMixture mixture, int lastCount) {
        int ploidy = mixture.getPloidy();
        chart.drawCurve("fitted model", mixture.predictFrequencies(lastCount), Chart.BLACK, false);
        for (int peak = 1; peak <= ploidy; peak++) {
            String label = peak
                    + (peak == 1 ? " copy" : " copies")
                    + (ploidy == 1 ? "" : peak == ploidy ? " (homozygous)" : " (heterozygous)");
            String color = peak == ploidy ? Chart.BLUE : HETEROZYGOUS_COLORS.get(peak - 1);
            chart.drawCurve(label, mixture.predictFrequencies(peak, peak, lastCount), color, true);
        }
        chart.drawCurve(
                "more copies (duplicated)",
                mixture.predictFrequencies(ploidy + 1, 2 * ploidy, lastCount),
                Chart.GREEN,
                true);
    }

    private void drawEstimates(Chart chart, GenomeFit fit) {
        chart.addLegendRow("", "");
        chart.addLegendRow("haploid size", formatQuantity((double) fit.computeGenomeSize(), "bp"));
        chart.addLegendRow("ploidy", Integer.toString(fit.getMixture().getPloidy()));
        chart.addLegendRow("heterozygosity", formatPercentage(fit.computeHeterozygosity(k)));
        chart.addLegendRow("repeats", formatPercentage(fit.computeRepeatFraction()));
        chart.addLegendRow("haplotype coverage", formatNumber(fit.getMixture().getCoverage()) + "×");
        chart.addLegendRow("read error rate", formatPercentage(fit.computeErrorRate(k)));
        chart.addLegendRow("model fit", formatPercentage(fit.computeModelFit()));
    }
}
