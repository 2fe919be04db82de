package kqf.cli.option;

import picocli.CommandLine.Option;

/** {@code --scaled}. */
public final class SamplingOption {
    @Option(
            names = "--scaled",
            order = 43,
            paramLabel = "N",
            description = "Keep one in N k-mers, selected by hash; N is a power of two (default: 1, all).")
    private int scaled = 1;

    /** Returns the value, which the pipeline validates. */
    public int getScaled() {
        return scaled;
    }
}
