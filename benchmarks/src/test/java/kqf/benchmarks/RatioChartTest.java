package kqf.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import kqf.benchmarks.BashRunner.Usage;
import kqf.benchmarks.InterleavedTimer.Outcome;
import kqf.benchmarks.InterleavedTimer.Result;
import kqf.benchmarks.Job.Input;
import kqf.benchmarks.Job.Tool;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RatioChartTest {
    @Test
    void drawsTheRatioAgainstTheFastestPeer(@TempDir Path directory) throws Exception {
        Path tsv = directory.resolve("results.tsv");
        var job = new Job("count-a<b&c", createTool("kqf"));
        var setting = new Report.Setting(1, 31, 2, 2, 3, false);
        Result kqfResult = createResult(2);
        try (var writer = Files.newBufferedWriter(tsv)) {
            var report = new Report(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8), writer);
            report.addKqfRow(job, setting, kqfResult);
            report.addPeerRow(job, setting, createTool("FastK").withTarget(4), createResult(10), kqfResult.usage());
            report.addPeerRow(job, setting, createTool("kmc").withoutTarget(), createResult(7), kqfResult.usage());
        }

        String text = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new ByteArrayInputStream(
                        RatioChart.drawChart(tsv, List.of()).getBytes(UTF_8)))
                .getDocumentElement()
                .getTextContent();

        assertThat(text)
                .contains("count a<b&c", "3.5×", "kqf 2.00 s, KMC 7.00 s")
                .doesNotContain("FastK");
    }

    private static Tool createTool(String label) {
        return new Tool(label, new Input("", "", List.of()), "", "");
    }

    private static Result createResult(double seconds) {
        return new Result(new Usage(seconds, seconds, 1), new Outcome(1, 1, ""));
    }
}
