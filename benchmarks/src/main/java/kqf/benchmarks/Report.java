package kqf.benchmarks;

import java.io.IOException;
import java.io.PrintStream;
import java.io.Writer;
import java.util.Locale;
import kqf.benchmarks.BashRunner.Usage;
import kqf.benchmarks.InterleavedTimer.Result;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** Writes each result immediately, to a text table and to a TSV file. Ratios above 1 favour kqf. */
final class Report {
    /** The parameters of all the tools in a job. */
    record Setting(long seed, int k, int threads, int memoryGigabytes, int runCount, boolean estimated) {}

    static final CSVFormat FORMAT =
            CSVFormat.TDF.builder().setRecordSeparator('\n').get();

    private final PrintStream table;
    private final CSVPrinter tsv;

    Report(PrintStream table, Writer tsv) throws IOException {
        this.table = table;
        this.tsv = FORMAT.print(tsv);
        this.tsv.printRecord(
                "job",
                "seed",
                "k",
                "threads",
                "memory_gb",
                "runs",
                "estimated",
                "tool",
                "wall_s",
                "cpu_s",
                "peak_rss_mb",
                "input_bytes",
                "output_bytes",
                "ratio",
                "cpu_ratio",
                "target",
                "answer");
        table.printf(
                "%-16s %3s %3s  %-17s %8s %8s %8s %9s %7s  %s%n",
                "job", "k", "t", "tool", "wall s", "CPU s", "RSS MB", "output MB", "ratio", "target");
    }

    /** In an estimate, the ratio in kqf's own row is its speed-up over one core. */
    void addKqfRow(Job job, Setting setting, Result result) throws IOException {
        double speedUp = setting.estimated()
                ? result.usage().cpuSeconds() / result.usage().wallSeconds()
                : Double.NaN;
        double target = setting.estimated() ? job.speedUpTarget() : Double.NaN;
        addRow(job, setting, job.kqf().label(), result, speedUp, Double.NaN, target);
    }

    void addPeerRow(Job job, Setting setting, Job.Peer peer, Result result, Usage kqfUsage) throws IOException {
        double ratio = result.usage().wallSeconds() / kqfUsage.wallSeconds();
        double cpuRatio = result.usage().cpuSeconds() / kqfUsage.cpuSeconds();
        addRow(job, setting, peer.tool().label(), result, ratio, cpuRatio, peer.target());
    }

    private void addRow(
            Job job, Setting setting, String tool, Result result, double ratio, double cpuRatio, double target)
            throws IOException {
        String wall = formatDecimal(result.usage().wallSeconds());
        String cpu = formatDecimal(result.usage().cpuSeconds());
        long rss = Math.round(result.usage().peakRssMegabytes());
        InterleavedTimer.Outcome outcome = result.outcome();
        tsv.printRecord(
                job.name(),
                setting.seed(),
                setting.k(),
                setting.threads(),
                setting.memoryGigabytes(),
                setting.runCount(),
                setting.estimated(),
                tool,
                wall,
                cpu,
                rss,
                outcome.inputBytes(),
                outcome.outputBytes(),
                formatDecimal(ratio),
                formatDecimal(cpuRatio),
                formatDecimal(target),
                outcome.answer());
        tsv.flush();
        String status = Double.isNaN(target) ? "" : formatDecimal(target) + (ratio >= target ? " met" : " MISSED");
        table.printf(
                "%-16s %3d %3d  %-17s %8s %8s %8d %9s %7s  %s%n",
                job.name(),
                setting.k(),
                setting.threads(),
                tool,
                wall,
                cpu,
                rss,
                formatDecimal(outcome.outputBytes() / 1e6),
                formatDecimal(ratio),
                status);
    }

    private static String formatDecimal(double value) {
        return Double.isNaN(value) ? "" : String.format(Locale.ROOT, "%.2f", value);
    }
}
