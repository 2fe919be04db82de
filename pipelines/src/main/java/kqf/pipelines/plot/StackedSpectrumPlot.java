package kqf.pipelines.plot;

import static kqf.pipelines.profile.CopyNumberSpectrum.MAX_COPIES;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntBinaryOperator;
import kqf.pipelines.profile.CopyNumberSpectrum;
import kqf.pipelines.profile.SpectrumAnalysis;

/** The spectrum of reads as a stack of categories, the first of which is the k-mers that no assembly contains. */
public final class StackedSpectrumPlot implements Plot {
    private static final List<String> COLORS =
            List.of(Chart.GRAY, Chart.ORANGE, Chart.SKY_BLUE, Chart.GREEN, Chart.YELLOW, Chart.PURPLE);

    /** More assemblies than this have one category together, for lack of distinguishable colors. */
    private static final int MAX_NAMED_ASSEMBLIES = 4;

    private final String title;
    private final String legendTitle;
    private final List<String> labels;
    private final CopyNumberSpectrum spectrum;
    private final SpectrumAnalysis reads;

    /** Maps copies and membership to an index of {@link #labels}. */
    private final IntBinaryOperator categorizer;

    private StackedSpectrumPlot(
            String title,
            String legendTitle,
            List<String> labels,
            CopyNumberSpectrum spectrum,
            SpectrumAnalysis reads,
            IntBinaryOperator categorizer) {
        this.title = title;
        this.legendTitle = legendTitle;
        this.labels = labels;
        this.spectrum = spectrum;
        this.reads = reads;
        this.categorizer = categorizer;
    }

    /** Returns the plot by the number of copies in the assemblies. */
    public static Plot createByCopies(CopyNumberSpectrum spectrum, SpectrumAnalysis reads) {
        List<String> labels = new ArrayList<>(List.of("0 (reads only)"));
        for (int copies = 1; copies <= MAX_COPIES; copies++) {
            labels.add(CopyNumberSpectrum.formatCopies(copies));
        }
        String title = Labels.abbreviateName(spectrum.getName(), 50) + ": copy-number spectrum";
        return new StackedSpectrumPlot(title, "copies in the assembly", labels, spectrum, reads, (copies, _) -> copies);
    }

    /** Returns the plot by which of the assemblies contain a k-mer. */
    public static Plot createByAssembly(CopyNumberSpectrum spectrum, SpectrumAnalysis reads) {
        List<String> names = spectrum.assemblyNames();
        boolean hasNames = names.size() <= MAX_NAMED_ASSEMBLIES;
        List<String> labels = new ArrayList<>(List.of("reads only"));
        if (hasNames) {
            names.forEach(name -> labels.add(Labels.abbreviateName(name, 20) + " only"));
        } else {
            labels.add("one assembly");
        }
        labels.add(names.size() == 2 ? "both assemblies" : "several assemblies");
        return new StackedSpectrumPlot(
                spectrum.getName() + ": spectrum by assembly",
                "found in",
                labels,
                spectrum,
                reads,
                (_, membership) -> hasNames ? membership : Math.ceilDiv(membership, names.size()));
    }

    @Override
    public void draw(Chart chart) {
        SpectrumRange range = SpectrumRange.of(reads);
        int lastCount = range.lastCount();
        double[][] stackHeights = new double[labels.size()][lastCount + 1];
        spectrum.forEachRow((count, copies, membership, kmerCount) -> {
            int firstLayer = categorizer.applyAsInt(copies, membership);
            for (int layer = firstLayer; layer < labels.size() && count <= lastCount; layer++) {
                stackHeights[layer][(int) count] += (double) kmerCount;
            }
        });
        String assemblyOnly = Labels.formatQuantity(stackHeights[labels.size() - 1][0], "");
        chart.drawTitle(title, "The bar at count 0 has the " + assemblyOnly + " distinct k-mers that the reads lack");
        chart.drawAxes(Axis.ofCounts(Chart.COUNT_LABEL, 0, lastCount), range.frequencyAxis());
        chart.addLegendRow(legendTitle, "");
        for (int layer = labels.size() - 1; layer >= 0; layer--) {
            double[] heights = stackHeights[layer];
            chart.drawBars(0, lastCount, count -> heights[count], COLORS.get(layer));
            chart.addLegendSwatch(labels.get(layer), COLORS.get(layer));
        }
    }
}
