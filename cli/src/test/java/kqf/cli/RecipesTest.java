package kqf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Runs the kqf commands of docs/recipes.md in order, on small simulated inputs, and checks their main results. */
class RecipesTest extends CommandTest {
    private static final Pattern SHELL_BLOCK = Pattern.compile("(?ms)^```sh\\R(.*?)^```");
    private static final Pattern FILE_NAME = Pattern.compile("[^-].*(\\.[a-z].*|/.*)");
    private static final List<String> SAMPLE_NAMES = List.of("a", "b", "c", "d", "e");
    private static final int K = 31;

    private final Dna dna = new Dna(7);
    private final String host = dna.generateBases(5000);
    private final String target = dna.generateBases(5000);

    /** The cases, a to c, have this gene. */
    private final String gene = dna.generateBases(500);

    @Test
    void everyRecipeRuns() throws IOException {
        writeCohort();
        writeHostInputs();
        writeTrio();
        List<String> commands = SHELL_BLOCK
                .matcher(Files.readString(Path.of("../docs/recipes.md")))
                .results()
                .flatMap(block -> block.group(1).replaceAll("\\\\\\R", " ").lines())
                .filter(line -> line.startsWith("kqf "))
                .toList();
        for (String command : commands) {
            runShellCommand(command);
        }

        assertThat(runCommand("dump --sort ~/case_kmers.cqf"))
                .contains(Dna.toCanonical(gene.substring(100, 100 + K)) + "\t3\n")
                .doesNotContain(Dna.toCanonical(target.substring(100, 100 + K)));
        assertThat(readFile("groups.tsv"))
                .startsWith("kmer\tcase\tcontrol\n")
                .contains(Dna.toCanonical(gene.substring(100, 100 + K)) + "\t3\t0\n");
        assertThat(parseTable(readFile("resistance.tsv")).getFirst()).containsEntry("g2", "1.000000");
        assertThat(readFile("distances.phy").lines()).hasSize(4).startsWith("3");
        Map<String, Double> distances = new TreeMap<>();
        parseTable(readFile("pairs.tsv"))
                .forEach(row -> distances.put(row.get("a") + row.get("b"), Double.valueOf(row.get("mash_distance"))));
        assertThat(distances).hasSize(10);
        assertThat(distances.get("de")).isLessThan(distances.get("ad"));
    }

    /** Runs a command line that may have wildcards, and may end with a redirection. */
    private void runShellCommand(String command) throws IOException {
        String[] commandAndOutput = command.split(" +> +", -1);
        List<String> words = List.of(commandAndOutput[0].split(" +"));
        List<String> arguments = new ArrayList<>();
        for (int i = 1; i < words.size(); i++) {
            String word = words.get(i);
            if (word.startsWith("@")) {
                arguments.add("@" + resolveFile(word.substring(1)));
            } else if (word.contains("*")) {
                arguments.addAll(expandWildcard(resolveFile(word)));
            } else {
                boolean isPath =
                        FILE_NAME.matcher(word).matches() || words.get(i - 1).equals("-o");
                arguments.add(isPath ? resolveFile(word).toString() : word);
            }
        }
        CommandResult result = executeArguments(arguments.toArray(String[]::new));
        assertThat(result.exitCode()).as("%s%n%s", command, result.err()).isZero();
        if (commandAndOutput.length > 1) {
            writeFile(commandAndOutput[1], result.out());
        }
    }

    private static List<String> expandWildcard(Path pattern) throws IOException {
        List<String> paths = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(
                pattern.getParent(), pattern.getFileName().toString())) {
            files.forEach(file -> paths.add(file.toString()));
        }
        paths.sort(null);
        return paths;
    }

    private String readFile(String name) throws IOException {
        return Files.readString(resolveFile(name));
    }

    /** Writes FASTQ, which is uncompressed whatever its name: the format is detected by content. */
    private void writeReads(String name, List<String> reads) throws IOException {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < reads.size(); i++) {
            text.append("@r" + i + "\n" + reads.get(i) + "\n+\n"
                    + "I".repeat(reads.get(i).length()) + "\n");
        }
        writeFile(name, text.toString());
    }

    /** Returns short reads at a depth of 30. */
    private List<String> simulateReads(String genome) {
        return dna.generateReads(genome, genome.length() / 5, 150, 0.005);
    }

    private void writeCohort() throws IOException {
        StringBuilder sheet = new StringBuilder("sample,fastq_1\n");
        for (String name : SAMPLE_NAMES) {
            writeReads(name + ".fq", simulateReads(SAMPLE_NAMES.indexOf(name) < 3 ? target + gene : target));
            sheet.append(name + "," + name + ".fq\n");
        }
        writeFile("samples.csv", sheet.toString());
        writeFile("cases.txt", "a\nb\nc\n");
        writeFile("controls.txt", "d\ne\n");
        writeFile("groups.csv", "sample,group\na,case\nb,case\nc,case\nd,control\ne,control\n");
        writeFile("genes.fa", Dna.formatFasta(List.of(gene)));
        Files.createDirectory(resolveFile("genomes"));
        String ancestor = dna.generateBases(50_000);
        writeFile("resfinder.fa", Dna.formatFasta(List.of(gene, dna.mutateBases(gene, 0.01))));
        for (int i = 1; i <= 3; i++) {
            writeFile(
                    "genomes/g" + i + ".fa",
                    Dna.formatFasta(List.of(dna.mutateBases(ancestor, 0.01) + (i == 2 ? gene : ""))));
            countSample("lane" + i, K, dna.generateReads(target, 300, 150, 0.005));
        }
    }

    private void writeHostInputs() throws IOException {
        writeFile("host.fa", Dna.formatFasta(List.of(host)));
        writeReads("long.fq.gz", List.of(dna.mutateBases(host, 0.02), target));
        for (String name : List.of("r_1.fq.gz", "r_2.fq.gz")) {
            List<String> reads = new ArrayList<>(dna.generateReads(host, 50, 150, 0.005));
            reads.addAll(dna.generateReads(target, 50, 150, 0.005));
            writeReads(name, reads);
        }
    }

    private void writeTrio() throws IOException {
        String paternal = dna.mutateBases(host, 0.01);
        String maternal = dna.mutateBases(host, 0.01);
        countSample("father", K, simulateReads(paternal));
        countSample("mother", K, simulateReads(maternal));
        List<String> longReads = new ArrayList<>(dna.generateReads(paternal, 10, 2000, 0.001));
        longReads.addAll(dna.generateReads(maternal, 10, 2000, 0.001));
        writeReads("child.fq.gz", longReads);
    }
}
