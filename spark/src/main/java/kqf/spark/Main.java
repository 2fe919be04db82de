package kqf.spark;

import org.apache.spark.SparkConf;

/** The entry point of the job jar: {@code spark-submit kqf-spark.jar count|merge ...}. */
public final class Main {
    private Main() {}

    /** Runs a command, and exits with its code if it fails. */
    public static void main(String[] args) {
        int exitCode;
        try (SparkLauncher launcher = new SparkLauncher(new SparkConf())) {
            exitCode = launcher.runCommand(args, System.err);
        }
        // YARN treats any call of System.exit as a failure.
        if (exitCode != 0) {
            System.exit(exitCode);
        }
    }
}
