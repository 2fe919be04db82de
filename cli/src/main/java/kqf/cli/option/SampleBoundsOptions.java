package kqf.cli.option;

import kqf.pipelines.merge.SampleBounds;
import picocli.CommandLine.Option;

/** {@code --min-samples} and {@code --max-samples}. */
public final class SampleBoundsOptions {
    @Option(
            names = "--min-samples",
            order = 20,
            paramLabel = "N|all",
            description = "Keep k-mers that occur in at least N samples.")
    private String minSamples = "1";

    @Option(
            names = "--max-samples",
            order = 21,
            paramLabel = "N",
            description = "Keep k-mers that occur in at most N samples.")
    public int maxSamples = Integer.MAX_VALUE;

    public int getMinSamples() {
        return parseSampleCount("minSamples", minSamples);
    }

    /** Parses a positive number or {@code all}, which gives {@link SampleBounds#ALL}. */
    public static int parseSampleCount(String parameter, String value) {
        return value.equals("all")
                ? SampleBounds.ALL
                : (int) Math.min(SampleBounds.ALL - 1, NumericOptionParser.parsePositive(parameter, value, "all"));
    }
}
