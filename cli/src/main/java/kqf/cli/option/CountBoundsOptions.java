package kqf.cli.option;

import kqf.pipelines.CountBounds;
import picocli.CommandLine.Option;

/** {@code --min-count} and {@code --max-count}. */
public final class CountBoundsOptions {
    @Option(
            names = "--min-count",
            order = 40,
            paramLabel = "N|auto",
            description = "Drop k-mers with a lower count (default: 1); auto is each sample's spectrum valley, or 1.")
    private String min = "1";

    @Option(names = "--max-count", order = 41, paramLabel = "N", description = "Drop k-mers with a higher count.")
    private long max = Long.MAX_VALUE;

    public CountBounds getBounds() {
        return new CountBounds(NumericOptionParser.parseMinCount("minCount", min), max);
    }
}
