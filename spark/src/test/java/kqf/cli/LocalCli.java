package kqf.cli;

import java.io.OutputStream;

/** The {@code kqf} command, whose results the Spark jobs must match. */
public final class LocalCli {
    private LocalCli() {}

    /** Runs a command, and returns its exit code. */
    public static int run(String[] args, OutputStream stderr) {
        return Main.run(args, OutputStream.nullOutputStream(), stderr);
    }
}
