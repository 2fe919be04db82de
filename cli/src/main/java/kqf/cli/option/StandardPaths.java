package kqf.cli.option;

import java.nio.file.Path;

/** Paths with a special meaning on the command line. */
public final class StandardPaths {
    /** Stdin or stdout: the default of an output, and the initial value of a required option. */
    public static final Path STANDARD_STREAM = Path.of("-");

    private StandardPaths() {}
}
