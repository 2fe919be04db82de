package kqf.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs bash scripts in a directory, with these variables and nothing on stdin. Any failing command fails a script. */
record BashRunner(Path directory, Map<String, String> variables) {
    /** What GNU time reports of a script and its children. The peak is that of the largest process. */
    record Usage(double wallSeconds, double cpuSeconds, double peakRssMegabytes) {}

    private interface Monitor {
        void observe(Process process) throws InterruptedException;
    }

    /** Creates a subdirectory, and returns its runner. */
    BashRunner createSubdirectory(String subdirectory) throws IOException {
        return new BashRunner(Files.createDirectories(directory.resolve(subdirectory)), variables);
    }

    /** Returns what the script printed to stdout. */
    String runScript(String script) throws IOException {
        return executeScript(List.of(), script, _ -> {});
    }

    Usage timeScript(String script) throws IOException {
        return timeScript(List.of(), script, _ -> {});
    }

    /** Returns the usage of a script on one core, with the wall time that it would take on {@code coreCount}. */
    Usage estimateScript(String script, int coreCount) throws IOException {
        var estimator = new ScalingEstimator(coreCount);
        String processorCount = "export JAVA_TOOL_OPTIONS=-XX:ActiveProcessorCount=" + coreCount + "; ";
        Usage usage = timeScript(List.of("taskset", "-c", "0"), processorCount + script, estimator::sampleUntilExit);
        return new Usage(estimator.getEstimatedSeconds(), usage.cpuSeconds(), usage.peakRssMegabytes());
    }

    private Usage timeScript(List<String> wrapper, String script, Monitor monitor) throws IOException {
        // The script's own output goes to stderr, which leaves stdout to the report.
        var time = Stream.of("time", "-o", "/dev/stdout", "-f", "%e %U %S %M");
        String line = executeScript(Stream.concat(wrapper.stream(), time).toList(), "exec >&2; " + script, monitor);
        double[] report =
                Stream.of(line.split(" ", -1)).mapToDouble(Double::parseDouble).toArray();
        return new Usage(report[0], report[1] + report[2], report[3] / 1024);
    }

    boolean hasProgram(String program) throws IOException {
        return !runScript("type -P " + program + " || true").isEmpty();
    }

    /** Deletes the directory recursively. */
    void deleteDirectory() throws IOException {
        runScript("rm -rf \"$PWD\"");
    }

    private String executeScript(List<String> wrapper, String script, Monitor monitor) throws IOException {
        Path errors = Files.createTempFile("kqf-benchmark", ".log");
        try {
            var bash = Stream.of("bash", "-eu", "-o", "pipefail", "-c", script);
            var builder = new ProcessBuilder(
                            Stream.concat(wrapper.stream(), bash).toList())
                    .directory(directory.toFile())
                    .redirectInput(new File("/dev/null"))
                    .redirectError(errors.toFile());
            builder.environment().putAll(variables);
            builder.environment().put("LC_ALL", "C");
            Process process = builder.start();
            monitor.observe(process);
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.waitFor() != 0) {
                throw new IOException("`%s` exited with %d:%n%s"
                        .formatted(script, process.exitValue(), new String(Files.readAllBytes(errors), UTF_8).strip()));
            }
            return output.strip();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException(script);
        } finally {
            Files.delete(errors);
        }
    }
}
