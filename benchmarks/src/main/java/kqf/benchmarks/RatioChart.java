package kqf.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Implements {@code benchmarks/run chart}. */
@Command(
        name = "benchmarks/run chart",
        mixinStandardHelpOptions = true,
        description = "Draws kqf's speed against the fastest other tool of each job, at the TSV's first k and threads.")
public final class RatioChart implements Callable<Integer> {
    private static final Map<String, String> TOOL_NAMES = Map.of(
            "kmc",
            "KMC",
            "jellyfish",
            "Jellyfish",
            "bbduk.sh",
            "BBDuk",
            "kraken2",
            "Kraken 2",
            "ntcard",
            "ntCard",
            "mash",
            "Mash",
            "cobs",
            "COBS",
            "genomescope.R",
            "GenomeScope 2");

    private static final int WIDTH = 760;
    private static final int HEADER_HEIGHT = 68;
    private static final int ROW_HEIGHT = 26;
    private static final int FOOTER_HEIGHT = 34;
    private static final int BAR_LEFT = 150;
    private static final int LONGEST_BAR = 310;
    private static final int TIMES_LEFT = 526;

    @Parameters(index = "0", paramLabel = "TSV")
    private Path results = Path.of("");

    @Parameters(index = "1", paramLabel = "SVG")
    private Path svg = Path.of("");

    @Parameters(index = "2..*", paramLabel = "JOB", description = "The jobs to draw; all with another tool if none.")
    private List<String> jobs = new ArrayList<>();

    private record Bar(String job, double ratio, String seconds, String peer, String peerSeconds) {}

    private RatioChart() {}

    public static void main(String[] args) {
        System.exit(ComparisonBenchmark.executeCommand(new RatioChart(), args));
    }

    @Override
    public Integer call() throws IOException {
        Files.writeString(svg, drawChart(results, jobs));
        return 0;
    }

    static String drawChart(Path results, List<String> jobs) throws IOException {
        List<CSVRecord> all;
        try (var parser = CSVParser.parse(
                results, UTF_8, Report.FORMAT.builder().setHeader().get())) {
            all = parser.getRecords();
        }
        List<CSVRecord> rows = all.stream()
                .filter(row -> describeSetting(row).equals(describeSetting(all.getFirst())))
                .toList();
        List<String> selectedJobs = jobs.isEmpty()
                ? rows.stream()
                        .filter(RatioChart::isOtherTool)
                        .map(row -> row.get("job"))
                        .distinct()
                        .toList()
                : jobs;
        if (selectedJobs.isEmpty()) {
            throw new IllegalArgumentException(results + " compares kqf with no other tool");
        }
        List<Bar> bars = selectedJobs.stream().map(job -> createBar(job, rows)).toList();
        String runs =
                rows.stream().map(row -> row.get("runs")).distinct().sorted().collect(joining(" or "));
        return drawChart(
                bars,
                format("Wall time of whole commands; %s, median of %s runs", describeSetting(rows.getFirst()), runs));
    }

    private static String describeSetting(CSVRecord row) {
        return format("k = %s, %s threads", row.get("k"), row.get("threads"));
    }

    private static boolean isOtherTool(CSVRecord row) {
        return !row.get("tool").startsWith("kqf");
    }

    private static Bar createBar(String job, List<CSVRecord> all) {
        List<CSVRecord> rows =
                all.stream().filter(row -> row.get("job").equals(job)).toList();
        CSVRecord fastest = rows.stream()
                .skip(1)
                .min(comparingDouble(row -> Double.parseDouble(row.get("wall_s"))))
                .orElseThrow(() -> new IllegalArgumentException("the results hold no ratio for " + job));
        String tool = fastest.get("tool");
        return new Bar(
                job.replaceFirst("-", " "),
                Double.parseDouble(fastest.get("ratio")),
                rows.getFirst().get("wall_s"),
                TOOL_NAMES.getOrDefault(tool, tool),
                fastest.get("wall_s"));
    }

    private static String drawChart(List<Bar> bars, String subtitle) {
        double unit = LONGEST_BAR
                / Math.max(1, bars.stream().mapToDouble(Bar::ratio).max().orElseThrow());
        int bottom = HEADER_HEIGHT + bars.size() * ROW_HEIGHT;
        var svg = new StringBuilder(format(
                """
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" \
                font-family="Helvetica, Arial, sans-serif" font-size="13" fill="#1f2328">
                <rect width="100%%" height="100%%" rx="6" fill="#fff"/>
                <text x="20" y="30" font-size="17" font-weight="bold">Speed of kqf against the fastest other tool</text>
                <text x="20" y="50" fill="#59636e">%3$s</text>
                <path d="M%4$.1f %5$dV%6$d" stroke="#59636e" stroke-dasharray="3 3"/>
                <text x="%4$.1f" y="%7$d" text-anchor="middle" fill="#59636e">1×: equal speed</text>
                <text x="740" y="%7$d" text-anchor="end" fill="#59636e">Simulated inputs, except pacbio and chrx</text>
                """,
                WIDTH,
                bottom + FOOTER_HEIGHT,
                escapeXml(subtitle),
                BAR_LEFT + unit,
                HEADER_HEIGHT - 4,
                bottom + 4,
                bottom + 19));
        for (int i = 0; i < bars.size(); i++) {
            Bar bar = bars.get(i);
            double length = bar.ratio() * unit;
            svg.append(format(
                    """
                    <g transform="translate(%d %d)">
                    <text x="-10" y="17" text-anchor="end">%s</text>
                    <rect y="4" width="%.1f" height="18" fill="%s"/>
                    <text x="%.1f" y="17" font-weight="bold">%.1f×</text>
                    <text x="%d" y="17" fill="#59636e">%s</text>
                    </g>
                    """,
                    BAR_LEFT,
                    HEADER_HEIGHT + i * ROW_HEIGHT,
                    escapeXml(bar.job()),
                    length,
                    bar.ratio() >= 1 ? "#2b7bba" : "#d1782f",
                    Math.max(length, unit) + 6,
                    bar.ratio(),
                    TIMES_LEFT - BAR_LEFT,
                    escapeXml("kqf " + bar.seconds() + " s, " + bar.peer() + " " + bar.peerSeconds() + " s")));
        }
        return svg.append("</svg>\n").toString();
    }

    @SuppressWarnings("AnnotateFormatMethod") // the annotation would be this module's only use of its library
    private static String format(String template, Object... values) {
        return String.format(Locale.ROOT, template, values);
    }

    private static String escapeXml(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }
}
