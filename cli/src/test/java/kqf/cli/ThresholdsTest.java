package kqf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import kqf.pipelines.Provenance;
import kqf.pipelines.Sample;
import org.junit.jupiter.api.Test;

/** The count thresholds of count, merge and import, and what their results record. */
class ThresholdsTest extends CommandTest {
    private static final int K = 21;

    private final Dna dna = new Dna(1);
    private final String genome = dna.generateBases(10_000);

    @Test
    void countChoosesACutoffForEachSample() throws IOException {
        Map<String, Long> reads = countSample("reads", K, dna.generateReads(genome, 4000, 100, 0.01));
        Map<String, Long> assembly = countSample("assembly", K, List.of(genome));

        CommandResult outcome = tryCommand("count -k 21 --each ~/reads.fa ~/assembly.fa --min-count auto -o ~/out");

        long cutoff = readProvenance("out/reads.cqf").minCount();
        assertThat(cutoff).isBetween(3L, 12L);
        assertThat(outcome.err())
                .contains("reads: automatic minimum count " + cutoff, "assembly: automatic minimum count 1")
                .doesNotContain("warning");
        reads.values().removeIf(count -> count < cutoff);
        assertThat(runCommand("dump --sort ~/out/reads.cqf")).isEqualTo(Dna.formatTsv(reads));
        assertThat(runCommand("dump --sort ~/out/assembly.cqf")).isEqualTo(Dna.formatTsv(assembly));
        runCommand("count -k 21 ~/reads.fa --name reads --min-count " + cutoff + " -o ~/fixed.cqf");
        assertThat(resolveFile("out/reads.cqf")).hasSameBinaryContentAs(resolveFile("fixed.cqf"));
    }

    @Test
    void sampleMinCountAppliesToInputsAndSubtractedFilters() throws IOException {
        String contaminant = genome.substring(0, 100);
        String shared = genome.substring(100, 200);
        List<String> caseReads = new ArrayList<>(List.of(genome.substring(200, 300)));
        caseReads.addAll(Collections.nCopies(3, contaminant));
        caseReads.addAll(Collections.nCopies(3, shared));
        countSample("case", K, caseReads);
        countSample("control", K, List.of(contaminant, shared, shared));

        runCommand("merge ~/case.cqf --subtract ~/control.cqf --sample-min-count 2 -o ~/m.cqf");

        assertThat(runCommand("dump --sort ~/m.cqf"))
                .isEqualTo(Dna.formatTsv(Dna.countKmers(Collections.nCopies(3, contaminant), K, true)));
        assertThat(readProvenance("m.cqf").losses()).containsExactly(Provenance.Loss.SET_OPERATION);
    }

    @Test
    void subtractTakesManyFiltersAndIsRepeatable() throws IOException {
        List<String> parts = List.of(genome.substring(0, 50), genome.substring(50, 100), genome.substring(100, 150));
        countSample("a", K, parts);
        countSample("b", K, parts.subList(0, 1));
        countSample("c", K, parts.subList(1, 2));
        for (String arguments : List.of(
                "~/a.cqf --subtract ~/b.cqf ~/c.cqf",
                "~/a.cqf --subtract ~/b.cqf --subtract ~/c.cqf",
                "--subtract ~/b.cqf --subtract ~/c.cqf ~/a.cqf")) {
            runCommand("merge " + arguments + " -o ~/m.cqf");
            assertThat(runCommand("dump --sort ~/m.cqf"))
                    .as(arguments)
                    .isEqualTo(Dna.formatTsv(Dna.countKmers(parts.subList(2, 3), K, true)));
        }
        assertRejected(2, "merge --subtract ~/b.cqf ~/c.cqf ~/a.cqf -o ~/m.cqf", "name the inputs before it");
        Files.createSymbolicLink(resolveFile("link.cqf"), resolveFile("a.cqf"));
        assertRejected(2, "merge ~/a.cqf ~/link.cqf -o ~/m.cqf", "given twice");
    }

    @Test
    void sumOfThresholdedInputsIsALowerBound() throws IOException {
        countSample("a", K, dna.generateReads(genome, 1000, 100, 0));
        countSample("b", K, dna.generateReads(genome, 100, 100, 0));
        runCommand("count -k 21 ~/a.fa --min-count 5 -o ~/solid.cqf");
        assertThat(tryCommand("merge ~/solid.cqf ~/b.cqf -o ~/m.cqf").err())
                .contains("warning", "lower bounds")
                .doesNotContain("exact", "--min-count");
        assertThat(tryCommand("merge ~/a.cqf ~/b.cqf -o ~/m.cqf").err())
                .contains("exact")
                .doesNotContain("warning");
    }

    @Test
    void importRecordsDeclaredAndUnknownCutoffs() throws IOException {
        countSample("all", K, dna.generateReads(genome, 300, 100, 0));
        runCommand("dump ~/all.cqf --min-count 2 --max-count 4 --format kff -o ~/bounded.kff");
        runCommand("import ~/bounded.kff -o ~/kff.cqf");
        assertThat(readProvenance("kff.cqf"))
                .extracting(Provenance::minCount, Provenance::maxCount)
                .containsExactly(2L, 4L);

        runCommand("dump ~/all.cqf --min-count 2 -o ~/solid.txt");
        assertThat(tryCommand("import ~/solid.txt -o ~/text.cqf").err()).contains("unknown count cutoff");
        assertThat(readProvenance("text.cqf").losses()).containsExactly(Provenance.Loss.UNKNOWN_CUTOFF);

        runCommand("dump ~/all.cqf -o ~/all.txt");
        runCommand("import ~/all.txt -o ~/complete.cqf");
        assertThat(readProvenance("complete.cqf").isComplete()).isTrue();
    }

    private Provenance readProvenance(String fileName) throws IOException {
        try (Sample sample = Sample.open(resolveFile(fileName))) {
            return sample.provenance();
        }
    }

    @Test
    void summarizesTheCutoffsOfManySamples() throws IOException {
        StringBuilder files = new StringBuilder();
        for (int i = 0; i < 11; i++) {
            countSample("many" + i, 21, List.of(new Dna(i).generateBases(100)));
            files.append(" ~/many" + i + ".cqf");
        }
        for (String command : List.of("compare", "merge --sample-min-count auto -o ~/merged.cqf --counts sum")) {
            assertThat(tryCommand(command + files).err().lines())
                    .filteredOn(line -> line.contains("automatic"))
                    .containsExactly("automatic minimum counts of 11 samples: 1 to 1, median 1; 11 have no valley");
        }
    }
}
