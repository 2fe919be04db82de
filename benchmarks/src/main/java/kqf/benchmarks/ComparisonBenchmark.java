package kqf.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import kqf.benchmarks.InterleavedTimer.Result;
import kqf.benchmarks.Job.Peer;
import kqf.benchmarks.Job.Tool;
import kqf.benchmarks.Report.Setting;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Implements {@code benchmarks/run}. */
@Command(
        name = "benchmarks/run",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        sortOptions = false,
        description = {
            "Times kqf beside the other tools on the PATH and prints the ratios of median wall times.",
            "Exits with 1 if a tool fails or the tools disagree. See also `run chart` and `run jmh`."
        })
public final class ComparisonBenchmark implements Callable<Integer> {
    private static final double MIN_BASELINE_RATIO = 1 / 1.05;

    private final Path home =
            Path.of(System.getProperty("benchmarks.home", "benchmarks")).toAbsolutePath();

    @Parameters(
            paramLabel = "JOB",
            showDefaultValue = Visibility.NEVER,
            description = "Jobs, or families of them such as `count`; all if none. --list names them.")
    private List<String> jobNames = new ArrayList<>();

    @Option(names = "--list", description = "Print the jobs' names and exit.")
    private boolean list;

    @Option(names = "--seed", description = "Seed of the simulated workloads.")
    private long seed = 1;

    @Option(names = "--runs", description = "Runs of each tool.")
    private int runCount = 3;

    @Option(names = "-k", paramLabel = "K", split = ",", defaultValue = "31", description = "K-mer lengths.")
    private List<Integer> kmerLengths = new ArrayList<>();

    @Option(
            names = {"-t", "--threads"},
            paramLabel = "N",
            split = ",",
            defaultValue = "2",
            description = "Thread counts.")
    private List<Integer> threadCounts = new ArrayList<>();

    @Option(
            names = {"-m", "--memory"},
            paramLabel = "GB",
            description = "Memory of kqf and KMC, in gigabytes.")
    private int memoryGigabytes = 2;

    @Option(
            names = "--estimate",
            description = "Estimate the wall times on as many cores as --threads, from runs on one core.")
    private boolean estimated;

    @Option(
            names = "--baseline",
            paramLabel = "DIR",
            showDefaultValue = Visibility.NEVER,
            description = "Also time the kqf in this bin directory, to detect regressions.")
    private @Nullable Path baseline;

    @Option(
            names = "--without",
            paramLabel = "PROGRAM",
            split = ",",
            showDefaultValue = Visibility.NEVER,
            description = "Peers to exclude.")
    private List<String> excludedPrograms = new ArrayList<>();

    @Option(
            names = "--data",
            paramLabel = "DIR",
            showDefaultValue = Visibility.NEVER,
            description = "The directory of workloads and outputs; benchmarks/data/seed-SEED unless given.")
    private @Nullable Path dataOption;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "TSV",
            description = "The results file.")
    private Path output = home.resolve("target/results.tsv");

    private ComparisonBenchmark() {}

    public static void main(String[] args) {
        System.exit(executeCommand(new ComparisonBenchmark(), args));
    }

    /** Runs a command, reporting expected failures in one line. */
    static int executeCommand(Callable<Integer> command, String[] args) {
        return new CommandLine(command)
                .setExecutionExceptionHandler((e, _, _) -> {
                    if (e instanceof IOException || e instanceof IllegalArgumentException) {
                        System.err.println(e);
                        return 1;
                    }
                    throw e;
                })
                .execute(args);
    }

    @Override
    public Integer call() throws IOException {
        if (list) {
            JobCatalog.listJobs()
                    .forEach(job -> System.out.println(job.name() + (job.optional() ? " (on request)" : "")));
            return 0;
        }
        if (runCount < 1) {
            throw new IllegalArgumentException("--runs must be at least 1");
        }
        List<Job> jobs = selectJobs(jobNames);
        Path dataDirectory = (dataOption != null ? dataOption : home.resolve("data/seed-" + seed)).toAbsolutePath();
        Workload.checkSeed(dataDirectory, seed);

        int failureCount = 0;
        try (var tsv = Files.newBufferedWriter(output)) {
            var report = new Report(System.out, tsv);
            for (int k : kmerLengths) {
                for (int threads : threadCounts) {
                    failureCount += runJobs(
                            jobs,
                            dataDirectory,
                            new Setting(seed, k, threads, memoryGigabytes, runCount, estimated),
                            report);
                }
            }
        }
        System.err.println("Wrote " + output);
        return failureCount == 0 ? 0 : 1;
    }

    static List<Job> selectJobs(List<String> names) {
        if (names.isEmpty()) {
            return JobCatalog.listJobs().stream().filter(job -> !job.optional()).toList();
        }
        return names.stream()
                .flatMap(name -> findJobs(name).stream())
                .distinct()
                .toList();
    }

    /** Returns the job with {@code name}, or else all jobs with that prefix. */
    private static List<Job> findJobs(String name) {
        List<Job> exact = JobCatalog.listJobs().stream()
                .filter(job -> job.name().equals(name))
                .toList();
        List<Job> family = JobCatalog.listJobs().stream()
                .filter(job -> job.name().startsWith(name + "-"))
                .toList();
        if (exact.isEmpty() && family.isEmpty()) {
            throw new IllegalArgumentException("unknown job " + name + "; see --list");
        }
        return exact.isEmpty() ? family : exact;
    }

    /** Returns the number of failed jobs. */
    private int runJobs(List<Job> jobs, Path dataDirectory, Setting setting, Report report) throws IOException {
        Path workDirectory = Files.createTempDirectory(dataDirectory, "work");
        var runner = new BashRunner(
                workDirectory,
                Map.of(
                        "BASH_ENV", home.resolve("tools.sh").toString(),
                        "DATA", dataDirectory.toString(),
                        "PREPARED", workDirectory.resolve("prepared").toString(),
                        "JAVA",
                                Path.of(System.getProperty("java.home"), "bin", "java")
                                        .toString(),
                        "JAVA_CLASSES", System.getProperty("java.class.path"),
                        "K", Integer.toString(setting.k()),
                        "THREADS", Integer.toString(setting.threads()),
                        "MEMORY_GB", Integer.toString(setting.memoryGigabytes())));
        int failureCount = 0;
        try {
            runner.runScript("kqf --version"); // builds and trains, untimed
            for (Job job : jobs) {
                try {
                    runJob(job, runner, dataDirectory, setting, report);
                } catch (IOException e) {
                    System.err.println(job.name() + " failed: " + e.getMessage());
                    failureCount++;
                }
            }
        } finally {
            runner.deleteDirectory();
        }
        return failureCount;
    }

    private void runJob(Job job, BashRunner runner, Path dataDirectory, Setting setting, Report report)
            throws IOException {
        var peers = new ArrayList<Peer>();
        for (Peer peer : job.peers()) {
            String program = peer.tool().getProgram();
            if (!runner.hasProgram(program)) {
                System.err.println(job.name() + ": " + program + " is not on the PATH");
            } else if (!excludedPrograms.contains(program)) {
                peers.add(peer);
            }
        }
        if (baseline != null) {
            peers.add(job.kqf().asBaseline(baseline.toAbsolutePath()).withTarget(MIN_BASELINE_RATIO));
        }
        List<Tool> tools = Stream.concat(Stream.of(job.kqf()), peers.stream().map(Peer::tool))
                .toList();
        for (Tool tool : tools) {
            for (Workload workload : tool.input().workloads()) {
                workload.ensureFiles(dataDirectory, seed);
            }
            runner.createSubdirectory("prepared").runScript(tool.input().preparation());
        }

        InterleavedTimer.Meter meter = estimated
                ? (output, script) -> output.estimateScript(script, setting.threads())
                : BashRunner::timeScript;
        List<Result> results = InterleavedTimer.timeTools(runner, tools, runCount, meter);
        report.addKqfRow(job, setting, results.getFirst());
        for (int i = 0; i < peers.size(); i++) {
            report.addPeerRow(
                    job,
                    setting,
                    peers.get(i),
                    results.get(i + 1),
                    results.getFirst().usage());
        }
    }
}
