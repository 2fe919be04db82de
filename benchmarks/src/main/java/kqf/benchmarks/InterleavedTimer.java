package kqf.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import kqf.benchmarks.BashRunner.Usage;
import kqf.benchmarks.Job.Tool;

/**
 * Times tools in alternation, so that a drift in the machine's speed affects all equally. Each run starts in an
 * empty directory, with its input in the page cache and no dirty pages of an earlier output.
 */
final class InterleavedTimer {
    /** A tool's medians, and what its first run read, wrote and answered. */
    record Result(Usage usage, Outcome outcome) {}

    record Outcome(long inputBytes, long outputBytes, String answer) {}

    /** Measures or estimates one run. */
    interface Meter {
        Usage measure(BashRunner runner, String script) throws IOException;
    }

    private InterleavedTimer() {}

    /** Returns a result for each tool; throws as soon as an answer differs from the first tool's. */
    static List<Result> timeTools(BashRunner runner, List<Tool> tools, int runCount, Meter meter) throws IOException {
        var outcomes = new ArrayList<Outcome>();
        Usage[][] usages = new Usage[tools.size()][runCount];
        for (int run = 0; run < runCount; run++) {
            for (int i = 0; i < tools.size(); i++) {
                Tool tool = tools.get(i);
                String arguments = "set -- " + tool.input().files() + "; ";
                BashRunner output = runner.createSubdirectory("output");
                try {
                    // Two reads make the pages active. FastK stores most of a table in dot files.
                    String inputBytes = output.runScript(
                            "shopt -s dotglob; " + arguments + "sync -f .; cat \"$@\" >/dev/null; cat \"$@\" | wc -c");
                    usages[i][run] = meter.measure(output, arguments + tool.script());
                    if (run == 0) {
                        String outputBytes = output.runScript(
                                "find . -type f -printf '%s\\n' | awk '{ n += $1 } END { printf \"%.0f\", n }'");
                        outcomes.add(new Outcome(
                                Long.parseLong(inputBytes),
                                Long.parseLong(outputBytes),
                                output.runScript(tool.answer())));
                        checkAgreement(
                                outcomes.getFirst().answer(), outcomes.getLast().answer(), tool);
                    }
                } finally {
                    output.deleteDirectory();
                }
            }
        }
        return IntStream.range(0, tools.size())
                .mapToObj(i -> new Result(computeMedians(usages[i]), outcomes.get(i)))
                .toList();
    }

    private static void checkAgreement(String expected, String actual, Tool tool) throws IOException {
        double[] expectedValues = parseNumbers(expected);
        double[] actualValues = parseNumbers(actual);
        boolean agree = expectedValues.length == actualValues.length
                && IntStream.range(0, expectedValues.length)
                        .allMatch(i ->
                                Math.abs(actualValues[i] - expectedValues[i]) <= expectedValues[i] * tool.tolerance());
        if (!agree) {
            throw new IOException(
                    "the tools disagree: %s answers '%s', not '%s'".formatted(tool.label(), actual, expected));
        }
    }

    private static double[] parseNumbers(String answer) {
        return Stream.of(answer.split(" "))
                .filter(word -> !word.isEmpty())
                .mapToDouble(Double::parseDouble)
                .toArray();
    }

    static Usage computeMedians(Usage... usages) {
        return new Usage(
                computeMedian(usages, Usage::wallSeconds),
                computeMedian(usages, Usage::cpuSeconds),
                computeMedian(usages, Usage::peakRssMegabytes));
    }

    private static double computeMedian(Usage[] usages, ToDoubleFunction<Usage> metric) {
        double[] sorted = Stream.of(usages).mapToDouble(metric).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
