package kqf.pipelines.plot;

import java.util.HexFormat;
import kqf.pipelines.profile.JointHistogram;
import kqf.pipelines.profile.SpectrumAnalysis;

/** The joint histogram of two samples, with the number of k-mers as color on a logarithmic scale. */
public record HeatMap(
        String firstName,
        SpectrumAnalysis first,
        String secondName,
        SpectrumAnalysis second,
        int k,
        int scaled,
        JointHistogram histogram)
        implements Plot {
    private static final int MAX_CELLS_PER_AXIS = 120;
    private static final int MAX_NAME_LENGTH = 30;

    /** Colors of the viridis scale, whose lightness is monotonic, from few k-mers to many. */
    private static final int[] COLOR_STOPS = {0xfde725, 0x5ec962, 0x21918c, 0x3b528b, 0x440154};

    @Override
    public void draw(Chart chart) {
        int lastX = SpectrumRange.of(first).lastCount();
        int lastY = SpectrumRange.of(second).lastCount();
        int cellSize = Math.ceilDiv(Math.max(lastX, lastY) + 1, MAX_CELLS_PER_AXIS);
        long[][] cells = new long[lastX / cellSize + 1][lastY / cellSize + 1];
        long maxKmerCount = 10;
        for (int row = 0; row < histogram.getRowCount(); row++) {
            long x = histogram.getFirstValue(row);
            long y = histogram.getSecondValue(row);
            if (x <= lastX && y <= lastY) {
                cells[(int) x / cellSize][(int) y / cellSize] += histogram.getKmerCount(row);
                maxKmerCount = Math.max(maxKmerCount, cells[(int) x / cellSize][(int) y / cellSize]);
            }
        }
        String xName = Labels.abbreviateName(firstName, MAX_NAME_LENGTH);
        String yName = Labels.abbreviateName(secondName, MAX_NAME_LENGTH);
        chart.drawTitle(
                xName + " and " + yName + ": joint " + k + "-mer spectrum" + Labels.formatSampling(scaled),
                "K-mers of only one sample have the count 0 in the other");
        chart.drawAxes(
                Axis.ofCounts("k-mer count in " + xName, 0, lastX), Axis.ofCounts("k-mer count in " + yName, 0, lastY));
        int maxExponent = (int) Math.ceil(Math.log10((double) maxKmerCount));
        for (int x = 0; x < cells.length; x++) {
            for (int y = 0; y < cells[x].length; y++) {
                if (cells[x][y] > 0) {
                    String color = interpolateColor(Math.log10((double) cells[x][y]) / maxExponent);
                    chart.drawCell(x * cellSize, y * cellSize, cellSize, color);
                }
            }
        }
        chart.addLegendRow(
                "distinct k-mers per " + (cellSize == 1 ? "cell" : cellSize + " × " + cellSize + " cell"), "");
        for (int exponent = maxExponent; exponent >= 0; exponent--) {
            chart.addLegendSwatch(
                    Labels.formatQuantity(Math.pow(10, exponent), ""),
                    interpolateColor((double) exponent / maxExponent));
        }
    }

    private static String interpolateColor(double fraction) {
        double position = fraction * (COLOR_STOPS.length - 1);
        int stop = Math.min((int) position, COLOR_STOPS.length - 2);
        byte[] channels = new byte[3];
        for (int channel = 0; channel < channels.length; channel++) {
            int from = (COLOR_STOPS[stop] >> (16 - 8 * channel)) & 0xff;
            int to = (COLOR_STOPS[stop + 1] >> (16 - 8 * channel)) & 0xff;
            channels[channel] = (byte) Math.round(from + (to - from) * (position - stop));
        }
        return "#" + HexFormat.of().formatHex(channels);
    }
}
