package kqf.pipelines.plot;

import java.util.List;

/** One panel of an SVG figure. */
public interface Plot {
    /** Draws the panel: first the axes, then the data. */
    void draw(Chart chart);

    /** Returns an SVG document with {@code plots} one below the other. */
    static String renderSvg(List<? extends Plot> plots) {
        SvgWriter svg = new SvgWriter(Chart.WIDTH, Chart.HEIGHT * plots.size());
        for (int index = 0; index < plots.size(); index++) {
            plots.get(index).draw(new Chart(svg, Chart.HEIGHT * index));
        }
        return svg.finishDocument();
    }
}
