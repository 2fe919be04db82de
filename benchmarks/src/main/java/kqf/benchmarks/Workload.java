package kqf.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The inputs of the benchmarks. ILLUMINA_GZ, PACBIO and CHRX are real; the others are simulated. */
enum Workload {
    TINY("tiny_1.fq", "tiny_2.fq"),
    DEEP("deep_1.fq", "deep_2.fq"),
    DEEP_GZ("deep_1.fq.gz", "deep_2.fq.gz"),
    DEEP_BAM("deep_1.bam"),
    WIDE("wide_1.fq", "wide_2.fq"),
    WIDE_GZ("wide_1.fq.gz", "wide_2.fq.gz"),
    WIDE10("wide10_1.fq", "wide10_2.fq"),
    HIFI("hifi.fq"),
    NOISY("noisy.fq"),
    ASSEMBLY("assembly.fa"),
    COHORT("cohort"),
    FRAGMENTS("fragments.fa"),
    PLASMIDS("plasmids"),
    ILLUMINA_GZ("illumina.fq.gz"),
    PACBIO("pacbio.fq"),
    PACBIO_GZ("pacbio.fq.gz"),
    CHRX("chrx.fa");

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable
    private final List<String> files;

    Workload(String... files) {
        this.files = List.of(files);
    }

    String getLabel() {
        return name().toLowerCase(Locale.ROOT).replace('_', '.');
    }

    /** Returns the names within the data directory. */
    List<String> getFiles() {
        return files;
    }

    /** Generates the files in {@code dataDirectory}, atomically, unless they exist. */
    void ensureFiles(Path dataDirectory, long seed) throws IOException {
        if (files.stream().allMatch(file -> Files.exists(dataDirectory.resolve(file)))) {
            return;
        }
        BashRunner runner = createTempRunner(dataDirectory);
        try {
            generateFiles(runner, dataDirectory, seed);
            runner.runScript("mv " + String.join(" ", files) + " ..");
        } finally {
            runner.deleteDirectory();
        }
    }

    /** Rejects a directory of another seed's files, by generating TINY again and comparing. */
    static void checkSeed(Path dataDirectory, long seed) throws IOException {
        TINY.ensureFiles(dataDirectory, seed);
        BashRunner runner = createTempRunner(dataDirectory);
        try {
            TINY.generateFiles(runner, dataDirectory, seed);
            String file = TINY.files.getFirst();
            if (Files.mismatch(dataDirectory.resolve(file), runner.directory().resolve(file)) >= 0) {
                throw new IOException(dataDirectory + " holds workloads that were not generated with seed " + seed);
            }
        } finally {
            runner.deleteDirectory();
        }
    }

    private static BashRunner createTempRunner(Path dataDirectory) throws IOException {
        return new BashRunner(
                Files.createTempDirectory(Files.createDirectories(dataDirectory), "generating"), Map.of());
    }

    private void generateFiles(BashRunner runner, Path dataDirectory, long seed) throws IOException {
        var simulator = new ReadSimulator(runner.directory(), getLabel(), seed);
        switch (this) {
            case TINY -> simulator.writePairedReads(200_000, 20);
            case DEEP -> simulator.writePairedReads(5_000_000, 100);
            case WIDE -> simulator.writePairedReads(60_000_000, 30);
            case WIDE10 -> simulator.writePairedReads(600_000_000, 30);
            case HIFI -> simulator.writeLongReads(20_000_000, 30, 15_000, 0.001);
            case NOISY -> simulator.writeLongReads(10_000_000, 30, 10_000, 0.05);
            case ASSEMBLY -> simulator.writeAssembly(250_000_000, 3);
            case COHORT -> simulator.writeCohort(4, 50);
            case DEEP_GZ -> DEEP.compressFiles(runner, dataDirectory, seed);
            case WIDE_GZ -> WIDE.compressFiles(runner, dataDirectory, seed);
            case PACBIO_GZ -> PACBIO.compressFiles(runner, dataDirectory, seed);
            case DEEP_BAM -> {
                DEEP.ensureFiles(dataDirectory, seed);
                runner.runScript("samtools import -0 ../deep_1.fq -o deep_1.bam");
            }
            case FRAGMENTS -> {
                ASSEMBLY.ensureFiles(dataDirectory, seed);
                runner.runScript("awk '!/>/ { print \">f\" ++n; print } n == 1000000 { exit }'"
                        + " ../assembly.fa >fragments.fa");
            }
            case PLASMIDS -> {
                ASSEMBLY.ensureFiles(dataDirectory, seed);
                runner.runScript("mkdir plasmids; awk 'NR % 64 == 1 { close(file); if (++n > 2000) exit;"
                        + " file = \"plasmids/p\" n \".fa\"; $0 = \">p\" n } { print >file }' ../assembly.fa");
            }
            case ILLUMINA_GZ ->
                runner.runScript(formatUnpackCommand("gasic-examples")
                        + "mv usr/share/doc/gasic/examples/reads/SRR059298_subset.fastq.gz illumina.fq.gz");
            case PACBIO ->
                runner.runScript(
                        formatUnpackCommand("wtdbg2-examples") + "tar -xzOf usr/share/doc/*/selfSampleData.tar.gz"
                                + " selfSampleData/pacbio_filtered.fastq >pacbio.fq");
            case CHRX ->
                runner.runScript(formatUnpackCommand("smalt-examples")
                        + "gzip -dc usr/share/doc/smalt/test/data/hs37chrXtrunc.fa.gz >chrx.fa");
        }
    }

    private void compressFiles(BashRunner runner, Path dataDirectory, long seed) throws IOException {
        ensureFiles(dataDirectory, seed);
        runner.runScript("for file in " + String.join(" ", files) + "; do gzip <../$file >$file.gz; done");
    }

    private static String formatUnpackCommand(String packageName) {
        return "apt-get download " + packageName + "; dpkg -x *.deb .; ";
    }
}
