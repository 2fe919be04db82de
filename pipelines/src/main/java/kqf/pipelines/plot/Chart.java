package kqf.pipelines.plot;

import static kqf.pipelines.plot.SvgWriter.roundCoordinate;

import java.util.function.IntToDoubleFunction;

/** The drawing layer of all plots: a title, two axes, series in data coordinates, and a legend column. */
public final class Chart {
    static final int WIDTH = 920;
    static final int HEIGHT = 480;

    // The palette of Okabe and Ito, whose colors are distinguishable with each form of color blindness.
    static final String BLUE = "#0072b2";
    static final String SKY_BLUE = "#56b4e9";
    static final String ORANGE = "#e69f00";
    static final String VERMILION = "#d55e00";
    static final String GREEN = "#009e73";
    static final String PURPLE = "#cc79a7";
    static final String YELLOW = "#f0e442";
    static final String BLACK = "#000000";
    static final String GRAY = "#5a6270";
    static final String LIGHT_GRAY = "#c9ced6";

    static final String COUNT_LABEL = "k-mer count (occurrences in the reads)";

    private static final String GRID_COLOR = "#e6e8ec";
    private static final int LEFT = 80;
    private static final int RIGHT = 670;
    private static final int LEGEND_LEFT = RIGHT + 24;
    private static final int LEGEND_ROW_HEIGHT = 20;
    private static final int SWATCH_WIDTH = 22;

    private final SvgWriter svg;
    private final int originY;
    private final int top;
    private final int bottom;
    private Axis xAxis = Axis.ofCounts("", 0, 1);
    private Axis yAxis = xAxis;
    private int legendY;

    Chart(SvgWriter svg, int originY) {
        this.svg = svg;
        this.originY = originY;
        top = originY + 84;
        bottom = originY + HEIGHT - 56;
        legendY = top + 10;
    }

    void drawTitle(String title, String subtitle) {
        svg.writeElement("text", title, "x", LEFT, "y", originY + 30, "font-size", 18);
        drawText(subtitle, LEFT, originY + 52, "start", GRAY);
    }

    /** Draws the axes, which define the coordinates of all later calls. */
    void drawAxes(Axis horizontal, Axis vertical) {
        xAxis = horizontal;
        yAxis = vertical;
        for (double tick : yAxis.computeTicks()) {
            svg.writePath("M" + LEFT + " " + toY(tick) + "H" + RIGHT, "none", GRID_COLOR, 1, false);
            drawText(Labels.formatQuantity(tick, ""), LEFT - 8, toY(tick) + 4, "end", GRAY);
        }
        for (double tick : xAxis.computeTicks()) {
            svg.writePath("M" + toX(tick) + " " + bottom + "v5", "none", GRAY, 1, false);
            drawText(Labels.formatQuantity(tick, ""), toX(tick), bottom + 19, "middle", GRAY);
        }
        svg.writePath("M" + LEFT + " " + top + "V" + bottom + "H" + RIGHT, "none", GRAY, 1, false);
        drawText(xAxis.label(), (LEFT + RIGHT) / 2.0, bottom + 42, "middle", BLACK);
        svg.writeElement(
                "text",
                yAxis.label(),
                "x",
                -(top + bottom) / 2.0,
                "y",
                22,
                "text-anchor",
                "middle",
                "transform",
                "rotate(-90)");
    }

    /** Fills a bar from the horizontal axis for each count from {@code firstCount} to {@code lastCount}. */
    void drawBars(int firstCount, int lastCount, IntToDoubleFunction height, String color) {
        StringBuilder path = new StringBuilder("M" + toX(firstCount - 0.5) + " " + bottom);
        for (int count = firstCount; count <= lastCount; count++) {
            path.append('V')
                    .append(toY(height.applyAsDouble(count)))
                    .append('H')
                    .append(toX(count + 0.5));
        }
        svg.writePath(path.append('V').append(bottom).append('Z'), color, "none", 0, false);
    }

    /** Draws {@code values}, which are indexed by count, from count 1; and adds the curve to the legend. */
    void drawCurve(String label, double[] values, String color, boolean isDashed) {
        StringBuilder path = new StringBuilder();
        for (int count = 1; count < values.length; count++) {
            path.append(count == 1 ? 'M' : 'L').append(toX(count)).append(' ').append(toY(values[count]));
        }
        svg.writePath(path, "none", color, 2, isDashed);
        svg.writePath("M" + LEGEND_LEFT + " " + (legendY - 4) + "h" + SWATCH_WIDTH, "none", color, 2, isDashed);
        addLegendLabel(label);
    }

    /** Draws a labelled vertical line. */
    void drawMarker(String label, double x, String anchor) {
        svg.writePath("M" + toX(x) + " " + (top - 4) + "V" + bottom, "none", GRAY, 1, true);
        drawText(label, toX(x), top - 9, anchor, GRAY);
    }

    /** Fills the square of {@code size} counts whose lowest counts are {@code x} and {@code y}. */
    void drawCell(int x, int y, int size, String color) {
        double left = toX(x - 0.5);
        double cellTop = toY(y + size - 0.5);
        svg.writeRectangle(left, cellTop, toX(x + size - 0.5) - left, toY(y - 0.5) - cellTop, color);
    }

    void addLegendSwatch(String label, String color) {
        svg.writeRectangle(LEGEND_LEFT, legendY - 11, SWATCH_WIDTH, 14, color);
        addLegendLabel(label);
    }

    /** Adds a row of a table to the legend column; either string may be empty. */
    void addLegendRow(String name, String value) {
        drawText(name, LEGEND_LEFT, legendY, "start", GRAY);
        drawText(value, WIDTH - 20, legendY, "end", BLACK);
        legendY += LEGEND_ROW_HEIGHT;
    }

    private void addLegendLabel(String label) {
        drawText(label, LEGEND_LEFT + SWATCH_WIDTH + 8, legendY, "start", BLACK);
        legendY += LEGEND_ROW_HEIGHT;
    }

    private void drawText(String text, double x, double y, String anchor, String color) {
        if (!text.isEmpty()) {
            svg.writeElement("text", text, "x", x, "y", y, "text-anchor", anchor, "fill", color);
        }
    }

    private double toX(double value) {
        return roundCoordinate(LEFT + (RIGHT - LEFT) * xAxis.toFraction(value));
    }

    private double toY(double value) {
        return roundCoordinate(bottom - (bottom - top) * yAxis.toFraction(value));
    }
}
