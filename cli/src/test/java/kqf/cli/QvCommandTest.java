package kqf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kqf.pipelines.Accuracy;
import kqf.pipelines.Qv;
import org.junit.jupiter.api.Test;

class QvCommandTest extends CommandTest {
    private static final int K = 21;

    private final Dna dna = new Dna(5);
    private final String genome = dna.generateBases(20_000);

    @Test
    void intervalsAndCountsAgreeWithASetAcrossBatches() throws IOException {
        Set<String> readKmers = countSample("reads", K, List.of(genome)).keySet();
        List<String> contigs = List.of(
                dna.mutateBases(genome.repeat(15), 0.01) + "NN" + dna.generateBases(150_000),
                "ACG",
                genome.substring(0, 500),
                dna.generateBases(30));
        writeFile("assembly.fa", Dna.formatFasta(contigs));
        List<String> expectedIntervals = new ArrayList<>();
        List<Long> expectedMissingCounts = new ArrayList<>();
        for (int index = 0; index < contigs.size(); index++) {
            String contig = contigs.get(index);
            BitSet unsupported = new BitSet();
            long missingCount = 0;
            for (int offset = 0; offset + K <= contig.length(); offset++) {
                String kmer = contig.substring(offset, offset + K);
                if (!kmer.contains("N") && !readKmers.contains(Dna.toCanonical(kmer))) {
                    unsupported.set(offset, offset + K);
                    missingCount++;
                }
            }
            expectedMissingCounts.add(missingCount);
            for (int start, end = 0; (start = unsupported.nextSetBit(end)) >= 0; ) {
                end = unsupported.nextClearBit(start);
                expectedIntervals.add("s" + index + "\t" + start + "\t" + end);
            }
        }

        List<Map<String, String>> rows = parseTable(runCommand(
                "qv -t 3 -m 200M ~/reads.cqf ~/assembly.fa --min-count 1 --per-sequence --bed ~/errors.bed"));
        assertThat(Files.readAllLines(resolveFile("errors.bed"))).isEqualTo(expectedIntervals);
        assertThat(rows.subList(0, contigs.size()))
                .extracting(row -> Long.valueOf(row.get("asm_only")))
                .isEqualTo(expectedMissingCounts);

        List<String> intervals = new ArrayList<>();
        List<Long> missingCounts = new ArrayList<>();
        new Qv().minCount(1).run(resolveFile("reads.cqf"), resolveFile("assembly.fa"), new Qv.Listener() {
            @Override
            public void acceptUnsupportedInterval(String sequenceName, long start, long end) {
                intervals.add(sequenceName + "\t" + start + "\t" + end);
            }

            @Override
            public void acceptSequence(String sequenceName, Accuracy accuracy) {
                missingCounts.add(accuracy.assemblyOnly());
            }
        });
        assertThat(intervals).isEqualTo(expectedIntervals);
        assertThat(missingCounts).isEqualTo(expectedMissingCounts);
    }

    @Test
    void spectraAndTheCombinedRowAgreeWithMaps() throws IOException {
        String otherHaplotype = dna.mutateBases(genome, 0.01);
        List<String> reads = new ArrayList<>(dna.generateReads(genome, 2500, 150, 0.005));
        reads.addAll(dna.generateReads(otherHaplotype, 2500, 150, 0.005));
        Map<String, Long> readCounts = countSample("reads", K, reads);
        List<String> first =
                List.of(dna.mutateBases(genome, 0.001), genome.substring(0, 300).repeat(7));
        List<String> second = List.of(
                otherHaplotype.substring(2000), genome.substring(5000, 6000).repeat(2));
        writeFile("1.fa", Dna.formatFasta(first));
        writeFile("2.fa", Dna.formatFasta(second));
        String command = "qv -t 3 -m 200M ~/reads.cqf ~/1.fa ~/2.fa";
        String output = runCommand(command + " --combined --spectra-cn ~/cn.tsv --plot ~/cn.svg");
        assertThat(output).startsWith(runCommand(command)).startsWith(runCommand(command + " --plot ~/each.svg"));
        assertThat(Files.readString(resolveFile("cn.svg"))).contains("both assemblies", "combined: copy-number");

        List<List<String>> assemblies = List.of(
                first, second, Stream.concat(first.stream(), second.stream()).toList());
        List<Map<String, String>> rows = parseTable(output);
        assertThat(rows.getLast()).containsEntry("assembly", "combined");
        Map<String, Long> expectedSpectra = new HashMap<>();
        for (int index = 0; index < assemblies.size(); index++) {
            Map<String, String> row = rows.get(index);
            Map<String, Long> copiesByKmer = Dna.countKmers(assemblies.get(index), K, true);
            readCounts.keySet().forEach(kmer -> copiesByKmer.putIfAbsent(kmer, 0L));
            long total = 0;
            long assemblyOnly = 0;
            long solidFound = 0;
            for (Map.Entry<String, Long> entry : copiesByKmer.entrySet()) {
                long copies = entry.getValue();
                long count = readCounts.getOrDefault(entry.getKey(), 0L);
                expectedSpectra.merge(
                        row.get("assembly") + " " + (copies > 4 ? ">4" : copies) + " " + count, 1L, Long::sum);
                total += copies;
                assemblyOnly += count == 0 ? copies : 0;
                solidFound += copies > 0 && count >= Long.parseLong(row.get("min_count")) ? 1 : 0;
            }
            assertThat(row)
                    .containsEntry("total", "" + total)
                    .containsEntry("asm_only", "" + assemblyOnly)
                    .containsEntry("solid_found", "" + solidFound);
        }
        assertThat(parseTable(Files.readString(resolveFile("cn.tsv"))).stream()
                        .collect(Collectors.toMap(
                                row -> row.get("assembly") + " " + row.get("copies") + " " + row.get("count"),
                                row -> Long.valueOf(row.get("kmers")))))
                .isEqualTo(expectedSpectra);
        assertRejected(2, "qv ~/reads.cqf ~/1.fa --combined", "--combined needs at least two");
    }

    @Test
    void looksUpOnlyTheSelectedKmersOfAScaledFilter() throws IOException {
        writeFile("reads.fa", Dna.formatFasta(List.of(genome)));
        writeFile("assembly.fa", Dna.formatFasta(List.of(dna.mutateBases(genome, 0.005))));
        for (int k : List.of(K, 41)) {
            runCommand("count --scaled 8 -k " + k + " ~/reads.fa -o ~/reads.cqf");
            runCommand("count --scaled 8 -k " + k + " ~/assembly.fa -o ~/assembly.cqf");
            Set<String> assemblyKmers =
                    new HashSet<>(runCommand("dump ~/assembly.cqf").lines().toList());
            int total = assemblyKmers.size();
            runCommand("dump ~/reads.cqf").lines().forEach(assemblyKmers::remove);
            for (String options : List.of("", " --plot ~/cn.svg")) {
                assertThat(parseTable(runCommand("qv --min-count 1 ~/reads.cqf ~/assembly.fa" + options))
                                .getFirst())
                        .containsEntry("total", "" + total)
                        .containsEntry("asm_only", "" + assemblyKmers.size())
                        .containsEntry("solid_found", "" + (total - assemblyKmers.size()));
            }
        }
    }

    @Test
    void printsTheQvWithoutACutoff() throws IOException {
        countSample("reads", K, List.of(genome));
        writeFile("assembly.fa", Dna.formatFasta(List.of(dna.mutateBases(genome, 0.001))));
        String expectedQv = parseTable(runCommand("qv ~/reads.cqf ~/assembly.fa --min-count 1"))
                .getFirst()
                .get("qv");
        for (String options : List.of("", " --plot ~/cn.svg")) {
            CommandResult result = tryCommand("qv ~/reads.cqf ~/assembly.fa" + options);
            assertThat(result.err()).contains("no clear valley");
            assertThat(parseTable(result.out()).getFirst())
                    .containsEntry("qv", expectedQv)
                    .containsEntry("completeness", "NA")
                    .containsEntry("min_count", "NA");
        }
    }

    @Test
    void printsASmallErrorRateAsAPlainDecimal() throws IOException {
        countSample("reads", K, List.of(genome));
        String lastBaseChanged = genome.substring(0, genome.length() - 1) + (genome.endsWith("A") ? "C" : "A");
        writeFile("assembly.fa", Dna.formatFasta(List.of(genome, genome, genome, genome, lastBaseChanged)));
        // 1 - (1 - 1/99,900)^(1/21)
        assertThat(parseTable(runCommand("qv ~/reads.cqf ~/assembly.fa --min-count 1"))
                        .getFirst())
                .containsEntry("error", "0.000000476669");
    }

    @Test
    void rejectsEveryFilterFromWhichKmersWereDropped() throws IOException {
        countSample("a", K, List.of(genome, genome.substring(0, 9000)));
        countSample("b", K, List.of(genome.substring(5000)));
        runCommand("merge --min-count 2 ~/a.cqf -o ~/min.cqf");
        runCommand("merge --max-count 1 ~/a.cqf -o ~/max.cqf");
        runCommand("merge ~/a.cqf ~/b.cqf --min-samples all -o ~/intersection.cqf");
        runCommand("merge ~/a.cqf --subtract ~/b.cqf -o ~/difference.cqf");
        runCommand("merge ~/min.cqf ~/b.cqf -o ~/mixed.cqf");
        for (String name : List.of("min", "max", "intersection", "difference", "mixed")) {
            assertRejected(
                    3, "qv --min-count 1 --bed ~/e.bed ~/" + name + ".cqf ~/a.fa", name + ".cqf: k-mers were dropped");
        }
        assertRejected(2, "qv --min-count 1 ~/a.cqf ~/a.fa ~/./a.fa", "given twice");
    }
}
