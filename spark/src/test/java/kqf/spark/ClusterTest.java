package kqf.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import htsjdk.samtools.SAMFileWriter;
import htsjdk.samtools.SAMFileWriterFactory;
import htsjdk.samtools.SamReader;
import htsjdk.samtools.SamReaderFactory;
import htsjdk.samtools.reference.FastaSequenceIndexCreator;
import htsjdk.samtools.util.BlockCompressedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kqf.cli.LocalCli;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.ExecutorLostFailure;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs each command on two executor processes and with the local backend. In a command, {@code L/} is the
 * directory of inputs, and {@code R/} is the same directory, which the cluster then reaches as a remote file system.
 */
@Timeout(300)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterTest {
    private static final Queue<SparkListenerTaskEnd> TASK_EVENTS = new ConcurrentLinkedQueue<>();

    @TempDir
    static Path inputDirectory;

    @TempDir
    static Path faultDirectory;

    private static SparkContext spark;

    @TempDir
    Path expectedDirectory;

    @TempDir
    Path actualDirectory;

    private record Outcome(int exitCode, String messages) {}

    @BeforeAll
    static void startCluster() throws IOException {
        Path home = Path.of(System.getenv("SPARK_HOME"));
        Files.createDirectories(home.resolve("jars"));
        Files.writeString(home.resolve("RELEASE"), "");
        SparkConf conf = new SparkConf()
                .setMaster("local-cluster[2,2,1024]")
                .setAppName("test")
                .set("spark.ui.enabled", "false")
                .set("spark.driver.host", "127.0.0.1")
                .set("spark.driver.bindAddress", "127.0.0.1")
                .set("spark.executor.cores", "2")
                .set("spark.cores.max", "4")
                .set("spark.locality.wait", "0")
                .set("spark.shuffle.spill.numElementsForceSpillThreshold", "8")
                .set("spark.shuffle.io.maxRetries", "0")
                .set("spark.executorEnv.JAVA_HOME", System.getProperty("java.home"))
                .set("spark.executor.extraClassPath", System.getProperty("java.class.path"))
                .set("spark.executor.extraJavaOptions", "-XX:+UseSerialGC -XX:TieredStopAtLevel=1")
                .set("spark.hadoop.fs.remote.impl", RemoteFileSystem.class.getName())
                .set("spark.hadoop." + RemoteFileSystem.FAULTS, faultDirectory.toString())
                .set(SparkBackend.TASK_BYTES, "700k");
        spark = SparkContext.getOrCreate(conf);
        spark.addSparkListener(new SparkListener() {
            @Override
            public void onTaskEnd(SparkListenerTaskEnd task) {
                TASK_EVENTS.add(task);
            }
        });
        writeInputs();
    }

    private static void writeInputs() throws IOException {
        Random random = new Random(1);
        StringBuilder genome = new StringBuilder();
        random.ints(300_000, 0, 4).forEach(base -> genome.append("ACGT".charAt(base)));
        Files.writeString(
                inputDirectory.resolve("genome.fa"),
                ">genome\n" + (genome + "A".repeat(500_000)).replaceAll(".{70}", "$0\n") + "\n");
        Files.writeString(inputDirectory.resolve("reads.fq"), generateReads(genome, 6000, random));
        try (OutputStream out = new BlockCompressedOutputStream(
                Files.newOutputStream(inputDirectory.resolve("more reads.bgz")), (Path) null, 0)) {
            out.write(generateReads(genome, 4000, random).getBytes(UTF_8));
        }
        Files.writeString(
                inputDirectory.resolve("deep.fq"),
                generateReads(genome.substring(0, 10_000), 3000, random) + generateReads(genome, 200, random));
        Files.writeString(inputDirectory.resolve("bad.csv"), "sample,fastq_1\nbad,truncated.fq\ngood,genes.fa\n");
        writeCram(genome.substring(0, 1000));
        Files.writeString(inputDirectory.resolve("empty.fa"), "");
        Files.writeString(inputDirectory.resolve("truncated.fq"), "@read\nACGT\n+\nIIII\n@read\nAC");
        Files.writeString(
                inputDirectory.resolve("sheet.csv"), "sample,fastq_1,fastq_2\na,reads_1.fq.gz,reads.fq\nb,genes.fa,\n");
        for (String name : List.of("reads_1.fq.gz", "genes.fa", "cases/zstd.fq.zst", "cases/unaligned.bam")) {
            Files.copy(
                    Path.of("../test-data", name),
                    inputDirectory.resolve(Path.of(name).getFileName()));
        }
        for (String command : List.of(
                "count L/reads.fq -o L/a.cqf",
                "count L/more~reads.bgz --min-quality 3 -o L/b.cqf",
                "count L/genome.fa -o L/c.cqf",
                "count L/deep.fq -o L/deep.cqf",
                "count L/deep.fq --scaled 8 -o L/sampled.cqf",
                "count L/genome.fa --fpr 0.01 -o L/approximate.cqf",
                "count L/genes.fa -k 21 -o L/k21.cqf")) {
            assertThat(runLocally(command, inputDirectory).exitCode).isZero();
        }
        byte[] filter = Files.readAllBytes(inputDirectory.resolve("a.cqf"));
        Files.write(inputDirectory.resolve("truncated.cqf"), Arrays.copyOf(filter, filter.length - 8));
        filter[filter.length * 2 / 3] ^= 1;
        Files.write(inputDirectory.resolve("damaged.cqf"), filter);
    }

    private static void writeCram(String bases) throws IOException {
        Path reference = Files.writeString(inputDirectory.resolve("reference.fa"), ">chr\n" + bases + "\n");
        FastaSequenceIndexCreator.create(reference, true);
        Path sam = Files.writeString(
                inputDirectory.resolve("aligned.sam"),
                "@SQ\tSN:chr\tLN:1000\nread\t16\tchr\t11\t60\t90M\t*\t0\t0\t" + bases.substring(10, 100) + "\t*\n");
        try (SamReader in = SamReaderFactory.makeDefault().open(sam);
                SAMFileWriter out = new SAMFileWriterFactory()
                        .makeWriter(in.getFileHeader(), true, inputDirectory.resolve("aligned.cram"), reference)) {
            in.forEach(out::addAlignment);
        }
    }

    private static String generateReads(CharSequence genome, int count, Random random) {
        StringBuilder text = new StringBuilder();
        for (int read = 0; read < count; read++) {
            int start = random.nextInt(genome.length() - 150);
            text.append("@read\n").append(genome, start, start + 150).append("\n+\n");
            random.ints(150, '#', 'J').forEach(text::appendCodePoint);
            text.append('\n');
        }
        return text.toString();
    }

    @AfterAll
    static void stopCluster() {
        spark.stop();
    }

    @BeforeEach
    void resetFaultsAndTaskEvents() throws IOException, TimeoutException {
        for (Path fault : listFiles(faultDirectory)) {
            Files.delete(faultDirectory.resolve(fault));
        }
        spark.listenerBus().waitUntilEmpty();
        TASK_EVENTS.clear();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "count L/reads.fq L/genome.fa L/reads_1.fq.gz L/empty.fa L/more~reads.bgz -o L/OUT/s.cqf",
                "count R/reads.fq R/zstd.fq.zst R/unaligned.bam R/more~reads.bgz --min-count 2 -t 1 -o R/OUT/s.cqf",
                "count R/genome.fa R/reads.fq -k 77 --stranded --name x -m 160M -o L/OUT/s.cqf",
                "count L/reads.fq -k 32 --min-quality 3 --max-count 3 --fpr 0.001 -o R/OUT/s.cqf",
                "count L/reads.fq L/genome.fa --min-count 11 -o L/OUT/few.cqf",
                "count L/reads.fq L/genome.fa --min-count 1000 --fpr 0.4 -o L/OUT/narrow.cqf",
                "count L/reads.fq -k 1 -o L/OUT/s.cqf",
                "count R/reads.fq L/genome.fa --scaled 16 -o R/OUT/s.cqf",
                "count L/reads.fq -k 40 --scaled 4 --fpr 0.01 -o L/OUT/s.cqf",
                "merge R/a.cqf L/sampled.cqf R/approximate.cqf --scaled 2 -o L/OUT/m.cqf",
                "count R/aligned.cram --reference R/reference.fa --stranded -o L/OUT/s.cqf",
                "count L/aligned.cram --reference L/reference.fa -o L/OUT/a~%20#:b.cqf",
                "count L/empty.fa -o L/OUT/s.cqf",
                "count --each L/genes.fa R/reads_1.fq.gz R/zstd.fq.zst L/empty.fa -o R/OUT/each",
                "count --sample-sheet R/sheet.csv -o L/OUT/sheet",
                "count R/deep.fq L/empty.fa --min-count auto -o R/OUT/auto.cqf",
                "merge R/deep.cqf L/a.cqf --subtract R/b.cqf --sample-min-count auto -o L/OUT/m.cqf",
                "merge L/k21.cqf -o R/OUT/a~%20#:b.cqf",
                "merge R/a.cqf L/deep.cqf --subtract R/b.cqf R/c.cqf --subtract-min-samples 2 -o L/OUT/m.cqf",
                "merge L/a.cqf R/b.cqf R/c.cqf -o R/OUT/m.cqf",
                "merge R/a.cqf L/c.cqf --subtract R/b.cqf --counts max --min-samples all -o L/OUT/m.cqf",
                "merge R/a.cqf R/approximate.cqf --min-count 2 --fpr 0.1 -o L/OUT/m.cqf"
            })
    void writesTheSameBytes(String command) throws IOException {
        assertSameAsLocal(command, 0);
    }

    @ParameterizedTest
    @CsvSource({
        "2, count L/reads.fq -k 0 -o L/OUT/s.cqf",
        "2, count L/reads.fq -o L/reads.fq",
        "2, merge R/a.cqf R/b.cqf -o R/b.cqf",
        "2, merge R/approximate.cqf --fpr 1e-9 -o R/OUT/m.cqf",
        "2, count R/reads.fq -o R/genes.fa",
        "2, count R/reads.fq R/reads.fq -o R/OUT/s.cqf",
        "3, count --sample-sheet R/bad.csv -o R/OUT/sheet",
        "3, count R/missing.fq -o R/OUT/s.cqf",
        "3, count R/truncated.fq -o R/OUT/s.cqf",
        "3, count R/aligned.cram -o L/OUT/s.cqf",
        "3, count L/truncated.fq -o L/OUT/s.cqf",
        "3, merge R/a.cqf R/k21.cqf -o R/OUT/m.cqf",
        "3, merge R/genes.fa -o R/OUT/m.cqf",
        "3, merge R/empty.fa -o R/OUT/m.cqf",
        "3, merge R/truncated.cqf -o R/OUT/m.cqf",
        "3, merge R/damaged.cqf -o R/OUT/m.cqf",
        "4, count L/reads.fq -o L/OUT/missing/s.cqf"
    })
    void failsWithTheSameMessage(int exitCode, String command) throws IOException {
        assertSameAsLocal(command, exitCode);
    }

    @ParameterizedTest
    @ValueSource(strings = {"count L/reads.fq -o R/reads.fq", "count - -o L/OUT/s.cqf", "count L/reads.fq -o -"})
    void rejectsAnInputUnderAnotherNameAndStandardStreams(String command) throws IOException {
        assertThat(runOnCluster(command).exitCode).isEqualTo(2);
        assertThat(Files.readString(inputDirectory.resolve("reads.fq"))).startsWith("@read");
    }

    @ParameterizedTest
    @ValueSource(strings = {"reads.fq", "more~reads.bgz", "genome.fa"})
    void splitsOneFileAmongTasks(String file) throws IOException, TimeoutException {
        assertSameAsLocal("count R/" + file + " -o L/OUT/s.cqf", 0);

        spark.listenerBus().waitUntilEmpty();
        assertThat(TASK_EVENTS)
                .filteredOn(task -> task.taskMetrics().shuffleWriteMetrics().bytesWritten() > 0)
                .hasSize((int) Math.ceilDiv(Files.size(inputDirectory.resolve(file.replace('~', ' '))), 700 << 10))
                .hasSizeGreaterThan(1);
    }

    @Test
    void resumesOnARemoteFileSystem() throws IOException {
        String command = "count --each R/genes.fa --resume -o R/OUT/each";
        assertThat(runOnCluster(command).messages).contains("genes.cqf").doesNotContain("skipped");
        assertThat(runOnCluster(command).messages).contains("skipped");
    }

    @Test
    void retriesTasksThatFailOnce() throws IOException, TimeoutException {
        Files.createFile(faultDirectory.resolve(RemoteFileSystem.FAIL_READ));
        Files.createFile(faultDirectory.resolve(RemoteFileSystem.FAIL_WRITE));
        Files.writeString(actualDirectory.resolve("s.cqf"), "an older result");

        assertSameAsLocal("count R/reads.fq -o R/OUT/s.cqf", 0);

        spark.listenerBus().waitUntilEmpty();
        assertThat(TASK_EVENTS)
                .filteredOn(task -> task.taskInfo().failed())
                .extracting(SparkListenerTaskEnd::taskType)
                .containsExactly("ShuffleMapTask", "ResultTask");
    }

    @Test
    void leavesOnlyTheOlderResultIfAJobFails() throws IOException, InterruptedException {
        Files.createFile(faultDirectory.resolve(RemoteFileSystem.FAIL_ALL_WRITES));
        Files.writeString(actualDirectory.resolve("s.cqf"), "an older result");

        Outcome outcome = runOnCluster("count R/reads.fq -o R/OUT/s.cqf");

        // As when the driver exits: the tasks end, then Hadoop closes its file systems.
        while (Stream.of(spark.statusTracker().getExecutorInfos())
                .anyMatch(executor -> executor.numRunningTasks() > 0)) {
            Thread.sleep(20);
        }
        FileSystem.closeAll();
        assertThat(outcome).isEqualTo(new Outcome(4, "kqf: R/OUT/s.cqf: cannot write: quota exceeded\n"));
        assertThat(listFiles(actualDirectory)).containsExactly(Path.of("s.cqf"));
        assertThat(actualDirectory.resolve("s.cqf")).hasContent("an older result");
    }

    @Test
    @Order(Integer.MAX_VALUE) // Last, so that no other test waits for a new executor.
    void survivesAKilledExecutor() throws Exception {
        Files.createFile(faultDirectory.resolve(RemoteFileSystem.HANG));
        FutureTask<Boolean> killTask = new FutureTask<>(() -> {
            while (Files.exists(faultDirectory.resolve(RemoteFileSystem.HANG))) {
                Thread.sleep(20);
            }
            String hungFaultName = listFiles(faultDirectory).getFirst().toString();
            return ProcessHandle.current()
                    .descendants()
                    .filter(process -> hungFaultName.equals(RemoteFileSystem.HANG + "." + process.pid()))
                    .anyMatch(ProcessHandle::destroyForcibly);
        });
        Thread.ofPlatform().daemon().start(killTask);

        assertSameAsLocal("count R/reads.fq R/genome.fa R/more~reads.bgz -o R/OUT/s.cqf", 0);

        assertThat(killTask.get()).isTrue();
        spark.listenerBus().waitUntilEmpty();
        assertThat(TASK_EVENTS).anyMatch(task -> task.reason() instanceof ExecutorLostFailure);
    }

    /** Asserts equal exit codes, messages and files, which also proves that no part file remains. */
    private void assertSameAsLocal(String command, int exitCode) throws IOException {
        Outcome expectedOutcome = runLocally(command, expectedDirectory);
        assertThat(expectedOutcome.exitCode).as(expectedOutcome.messages).isEqualTo(exitCode);
        assertThat(runOnCluster(command)).isEqualTo(expectedOutcome);
        assertThat(listFiles(actualDirectory)).isEqualTo(listFiles(expectedDirectory));
        for (Path file : listFiles(expectedDirectory)) {
            // Resume records contain URIs and modification times.
            if (Files.isRegularFile(expectedDirectory.resolve(file))
                    && !file.toString().contains(".kqf-resume")) {
                assertThat(Files.mismatch(actualDirectory.resolve(file), expectedDirectory.resolve(file)))
                        .as("%s", file)
                        .isEqualTo(-1);
            }
        }
    }

    private static Outcome runLocally(String command, Path outputDirectory) throws IOException {
        // Another name for the local disk distinguishes R/ from L/ in the messages.
        return runCommand(command, outputDirectory, "/.", LocalCli::run);
    }

    private Outcome runOnCluster(String command) throws IOException {
        return runCommand(
                command, actualDirectory, RemoteFileSystem.ROOT, new SparkLauncher(spark.getConf())::runCommand);
    }

    private interface Program {
        int run(String[] args, OutputStream stderr) throws IOException;
    }

    private static Outcome runCommand(String command, Path outputDirectory, String remote, Program program)
            throws IOException {
        String[][] prefixes = {
            {"R/OUT/", remote + outputDirectory + "/"},
            {"L/OUT/", outputDirectory + "/"},
            {"R/", remote + inputDirectory + "/"},
            {"L/", inputDirectory + "/"}
        };
        String[] args = command.split(" ", -1);
        for (String[] prefix : prefixes) {
            Arrays.setAll(
                    args,
                    i -> args[i].startsWith(prefix[0])
                            ? prefix[1] + args[i].substring(prefix[0].length()).replace('~', ' ')
                            : args[i]);
        }
        ByteArrayOutputStream stderr = new ByteArrayOutputStream();
        int exitCode = program.run(args, stderr);
        String messages = stderr.toString(UTF_8);
        for (String[] prefix : prefixes) {
            messages = messages.replace(prefix[1], prefix[0]);
        }
        // Concurrent samples are reported in any order.
        return new Outcome(
                exitCode, messages.lines().sorted().map(line -> line + "\n").collect(Collectors.joining()));
    }

    private static List<Path> listFiles(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.skip(1).map(directory::relativize).sorted().toList();
        }
    }
}
