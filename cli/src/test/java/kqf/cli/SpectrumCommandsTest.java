package kqf.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The commands that derive a cutoff or a histogram from spectra. */
class SpectrumCommandsTest extends CommandTest {
    private final Dna dna = new Dna(5);
    private final String genome = dna.generateBases(40_000);

    private void countSequences(String name, List<String> sequences) throws IOException {
        writeFile(name + ".fa", Dna.formatFasta(sequences));
        runCommand("count -k 21 ~/" + name + ".fa -o ~/" + name + ".cqf");
    }

    private double queryFraction(String filter, String sequence) throws IOException {
        writeFile("q.fa", Dna.formatFasta(List.of(sequence)));
        return Double.parseDouble(
                parseTable(runCommand("query -s ~/q.fa " + filter)).getFirst().get("fraction"));
    }

    @Test
    void autoDropsTheErrorsAndKeepsTheGenome() throws IOException {
        countSequences("reads", dna.generateReads(genome, 10_000, 150, 0.005));
        Map<String, String> info = readInfo("~/reads.cqf");
        assertThat(tryCommand("freeze ~/reads.cqf -o ~/reads.xor").err())
                .contains("--min-count " + info.get("suggested_min_count"));
        assertThat(Long.parseLong(readInfo("--verify ~/reads.xor").get("distinct")))
                .isBetween(39_700L, 40_100L);
        assertThat(queryFraction("~/reads.xor", genome)).isGreaterThan(0.995);
        assertThat(Long.parseLong(info.get("genome_size"))).isBetween(38_500L, 41_500L);
        runCommand("histo ~/reads.cqf --plot ~/plot.svg");
        assertThat(Files.readString(resolveFile("plot.svg")))
                .contains("cutoff " + info.get("suggested_min_count"), "peak " + info.get("peak"), "kbp");
    }

    @Test
    void autoKeepsALowHeterozygousPeak() throws IOException {
        String other = dna.mutateBases(genome, 0.003);
        List<String> reads = new ArrayList<>(dna.generateReads(genome, 14_000, 150, 0.005));
        reads.addAll(dna.generateReads(other, 14_000, 150, 0.005));
        countSequences("diploid", reads);
        runCommand("freeze ~/diploid.cqf -o ~/diploid.xor");
        assertThat(queryFraction("~/diploid.xor", other)).isGreaterThan(0.995);
    }

    @Test
    void autoRejectsSpectraWithoutAValley() throws IOException {
        countSequences("assembly", List.of(genome, genome.substring(0, 900).repeat(6)));
        countSequences("skim", dna.generateReads(genome, 1000, 150, 0.01));
        countSequences("noisy", dna.generateReads(genome, 300, 4000, 0.12));
        countSequences("amplicon", dna.generateReads(genome.substring(0, 150), 30_000, 150, 0.005));
        countSequences("empty", List.of());
        for (String name : List.of("assembly", "skim", "noisy", "amplicon", "empty")) {
            assertRejected(2, "freeze ~/" + name + ".cqf -o ~/out.xor", "Pass --min-count 1");
            assertThat(readInfo("~/" + name + ".cqf")).containsEntry("genome_size", "NA");
        }
    }

    @Test
    void histoOfTwoSamplesCountsEachPairOfCounts() throws IOException {
        Map<String, Long> first = countSample("a", 33, dna.generateReads(genome.substring(0, 9000), 900, 150, 0.005));
        Map<String, Long> second =
                countSample("b", 33, dna.generateReads(genome.substring(3000, 12_000), 500, 150, 0.005));
        Set<String> kmers = new HashSet<>(first.keySet());
        kmers.addAll(second.keySet());
        long[][] expectedCells = new long[14][14];
        for (String kmer : kmers) {
            expectedCells[(int) Math.min(13, first.getOrDefault(kmer, 0L))][
                    (int) Math.min(13, second.getOrDefault(kmer, 0L))]++;
        }
        StringBuilder expected = new StringBuilder();
        for (int x = 0; x <= 13; x++) {
            for (int y = 0; y <= 13; y++) {
                expected.append(expectedCells[x][y] == 0 ? "" : x + " " + y + " " + expectedCells[x][y] + "\n");
            }
        }
        assertThat(runCommand("histo ~/a.cqf ~/b.cqf --max 12 --plot ~/joint.svg"))
                .isEqualTo(expected.toString());
        assertThat(Files.readString(resolveFile("joint.svg"))).contains("k-mer count in a", "k-mer count in b");
        countSample("c", 21, List.of(genome));
        assertRejected(3, "histo ~/a.cqf ~/c.cqf", "k = 21");
    }

    @Test
    void qvRecoversSimulatedErrors() throws IOException {
        List<String> reads = new ArrayList<>(dna.generateReads(genome, 6000, 150, 0));
        reads.add(genome);
        Map<String, Long> counts = countSample("reads", 21, reads);
        StringBuilder contig = new StringBuilder(genome.substring(0, 30_000));
        StringBuilder bed = new StringBuilder();
        for (int position = 500; position < contig.length(); position += 1000) {
            contig.setCharAt(position, contig.charAt(position) == 'A' ? 'C' : 'A');
            bed.append("s0\t" + (position - 20) + "\t" + (position + 21) + "\n");
        }
        List<String> assembly = List.of(contig.toString(), genome.substring(100, 1120), "ACG");
        writeFile("asm.fa", Dna.formatFasta(assembly));
        List<Map<String, String>> rows =
                parseTable(runCommand("qv ~/reads.cqf ~/asm.fa --min-count 5 --per-sequence --bed ~/e.bed"));

        counts.values().removeIf(count -> count < 5);
        long found = Dna.countKmers(assembly, 21, true).keySet().stream()
                .filter(counts::containsKey)
                .count();
        assertThat(Double.parseDouble(rows.get(0).get("qv"))).isCloseTo(30, within(0.1));
        assertThat(rows.get(1))
                .containsEntry("qv", "inf")
                .containsEntry("error", "0")
                .containsEntry("sequence", "s1");
        assertThat(rows.get(2)).containsEntry("qv", "NA");
        assertThat(rows.get(3))
                .containsEntry("asm_only", "630")
                .containsEntry("total", "30980")
                .containsEntry("solid_found", "" + found)
                .containsEntry("solid_total", "" + counts.size());
        assertThat(Double.parseDouble(rows.get(3).get("completeness")))
                .isCloseTo(100.0 * found / counts.size(), within(1e-5));
        assertThat(Files.readString(resolveFile("e.bed"))).isEqualTo(bed.toString());

        runCommand("merge --min-count 2 ~/reads.cqf -o ~/solid.cqf");
        assertRejected(3, "qv ~/solid.cqf ~/asm.fa --min-count 5", "were dropped");
    }
}
