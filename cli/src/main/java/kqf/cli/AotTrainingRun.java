package kqf.cli;

import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import kqf.cli.command.JvmTuner;

/**
 * Runs each command once on simulated reads. The launcher records this run in the JVM's AOT cache. The reads are
 * enough to make the hot loops hot, so that later runs compile those at once.
 */
final class AotTrainingRun {
    private static final int GENOME_BASES = 1_000_000;
    private static final int READ_COUNT = 200_000;
    private static final int READ_BASES = 150;
    private static final int BASES_PER_ERROR = 400;

    private static final int STRAIN_BASES = 100_000;
    private static final int BASES_PER_MUTATION = 300;
    private static final int GENE_COUNT = 2000;
    private static final List<String> STRAIN_FILES =
            IntStream.range(0, 20).mapToObj(i -> "strain" + i + ".fa").toList();

    /** An argument with a dot is a file name. */
    private static final List<String> COMMANDS = List.of(
            "count reads.fq -o a.cqf",
            "count reads.fq --scaled 64 -o s.cqf",
            "count genome.gz -o b.cqf",
            "count genome.gz --min-count 2 -o e.cqf",
            "merge a.cqf b.cqf -o c.cqf",
            "query a.cqf -s small.fq",
            "freeze b.cqf --min-count 1 -o b.xor",
            "filter b.xor small.fq --matched matched.fq",
            "filter b.xor foreign.fq --matched contaminants.fq",
            "filter a.cqf reads.fq --unmatched unmatched.fq",
            "freeze b.cqf --min-count 1 --scaled 8 -o s.xor",
            "filter s.xor foreign.fq --unmatched target.fq",
            "classify b.xor -s small.fq",
            "dump --sort b.cqf",
            "dump a.cqf",
            "count small.fq --min-count 4 -o d.cqf",
            "index " + String.join(" ", STRAIN_FILES) + " -o d.kqi",
            "query d.kqi -s genes.fa --min-fraction 8e-1",
            "compare d.cqf e.cqf",
            "histo a.cqf",
            "profile a.cqf --plot a.svg",
            "info a.cqf");

    private AotTrainingRun() {}

    /** Takes an empty directory, and the file of compiler directives for small jobs. */
    static void main(String[] args) throws IOException {
        Path directory = Path.of(args[0]);
        writeSequences(directory);
        for (String command : COMMANDS) {
            String[] arguments = (command + " -t 2 -m 256M --tmp .").split(" ", -1);
            for (int i = 0; i < arguments.length; i++) {
                arguments[i] = arguments[i].contains(".")
                        ? directory.resolve(arguments[i]).toString()
                        : arguments[i];
            }
            if (Main.run(arguments, OutputStream.nullOutputStream(), System.err) != 0) {
                throw new IllegalStateException(command + " failed");
            }
        }
        JvmTuner.addCompilerDirectives(args[1]);
        Main.main(new String[] {"--version"});
    }

    private static void writeSequences(Path directory) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        StringBuilder genome = new StringBuilder();
        while (genome.length() < GENOME_BASES) {
            // An occasional repeat, as in a real genome.
            genome.append(random.nextInt(20_000) == 0 ? "CA".repeat(60) : "ACGT".charAt(random.nextInt(4)));
        }
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(directory.resolve("genome.gz")))) {
            out.write((">genome\n" + genome.toString().replaceAll(".{70}", "$0\n") + "\n")
                    .getBytes(StandardCharsets.US_ASCII));
        }
        writeStrains(directory, genome, random);
        writeReads(directory.resolve("reads.fq"), READ_COUNT, genome, random);
        writeReads(directory.resolve("small.fq"), READ_COUNT / 10, genome, random);
        writeReads(directory.resolve("foreign.fq"), READ_COUNT / 2, genome.reverse(), random);
    }

    /** Writes related genomes, and queries of which some match none of them. */
    private static void writeStrains(Path directory, CharSequence genome, SplittableRandom random) throws IOException {
        for (String file : STRAIN_FILES) {
            StringBuilder strain = new StringBuilder(genome.subSequence(0, STRAIN_BASES));
            random.ints(STRAIN_BASES / BASES_PER_MUTATION, 0, STRAIN_BASES).forEach(i -> strain.setCharAt(i, 'A'));
            Files.writeString(directory.resolve(file), ">strain\n" + strain + "\n");
        }
        try (Writer out = Files.newBufferedWriter(directory.resolve("genes.fa"))) {
            for (int i = 0; i < GENE_COUNT; i++) {
                int start = random.nextInt(STRAIN_BASES + STRAIN_BASES / 4);
                out.append(">gene" + i + "\n")
                        .append(genome, start, start + random.nextInt(1, 2000))
                        .append('\n');
            }
        }
    }

    private static void writeReads(Path file, int readCount, CharSequence genome, SplittableRandom random)
            throws IOException {
        String qualities = "\n+\n" + "F".repeat(READ_BASES) + "\n";
        try (Writer out = Files.newBufferedWriter(file)) {
            for (int i = 0; i < readCount; i++) {
                int start = random.nextInt(GENOME_BASES - READ_BASES);
                StringBuilder read = new StringBuilder(genome.subSequence(start, start + READ_BASES));
                int errorIndex = random.nextInt(BASES_PER_ERROR);
                if (errorIndex < READ_BASES) {
                    read.setCharAt(errorIndex, "ACGTACGTN".charAt(random.nextInt(9)));
                }
                out.append("@read." + i + "\n").append(read).append(qualities);
            }
        }
    }
}
