package kqf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import kqf.pipelines.FrozenSample;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Early decisions, the prefilter and sampling, against decisions from all k-mers of each read. */
class FilterShortcutsTest extends CommandTest {
    private record Tally(long hitCount, long missCount) {
        boolean matches(int minHits, double minFraction) {
            return hitCount >= minHits && (double) hitCount / (hitCount + missCount) >= minFraction;
        }
    }

    private final Dna dna = new Dna(18);
    private final String host = dna.generateBases(12_000) + "A".repeat(150) + "AC".repeat(80);

    /** Returns reads of which first most and then few match, so that both range strategies run. */
    private List<String> generateReads(int count) {
        SplittableRandom random = new SplittableRandom(2);
        List<String> reads = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            int length = index < count / 2 || random.nextInt(20) == 0 ? random.nextInt(2 << random.nextInt(4, 10)) : 0;
            int start = random.nextInt(host.length() - length + 1);
            String shared = index % 31 == 0 ? "AC".repeat(90) : host.substring(start, start + length);
            String read = dna.generateBases(random.nextInt(2 << random.nextInt(8)))
                    + dna.mutateBases(shared, 0.01 * random.nextInt(3))
                    + (random.nextInt(4) == 0 ? "N" : "")
                    + dna.generateBases(random.nextInt(2 << random.nextInt(9)));
            reads.add(random.nextBoolean() || read.contains("N") ? read : Dna.reverseComplement(read));
        }
        return reads;
    }

    private static Tally tallyKmers(String read, Set<String> hostKmers, int k, int scaled) {
        Map<String, Long> counts = Dna.countKmers(List.of(read), k, true);
        long hitCount = 0;
        long missCount = 0;
        for (Map.Entry<String, Long> kmer : counts.entrySet()) {
            if (scaled == 1 || SamplingOracle.isSelected(kmer.getKey(), scaled)) {
                hitCount += hostKmers.contains(kmer.getKey()) ? 1 : 0;
                missCount += hostKmers.contains(kmer.getKey()) ? 0 : kmer.getValue();
            }
        }
        return new Tally(hitCount, missCount);
    }

    @ParameterizedTest
    @CsvSource({"19, 1, 7", "26, 1, 10", "31, 1, 13", "32, 1, 13", "33, 1, 13", "100, 1, 13", "17, 1, 0", "31, 8, 0"})
    void decisionsEqualThoseFromAllKmers(int k, int scaled, int expectedWindow) throws IOException {
        Set<String> hostKmers = countSample("host", k, List.of(host)).keySet();
        runCommand("freeze ~/host.cqf --min-count 1 --bits 32 --prefilter -o ~/host.xor --scaled " + scaled);
        try (FrozenSample frozen = FrozenSample.open(resolveFile("host.xor"))) {
            assertThat(frozen.getPrefilterWindow()).isEqualTo(expectedWindow);
        }
        List<String> reads = generateReads(800);
        writeFile("reads.fa", Dna.formatFasta(reads));
        List<Tally> tallies = reads.stream()
                .map(read -> tallyKmers(read, hostKmers, k, scaled))
                .toList();
        for (int minHits : new int[] {1, 3, 20}) {
            for (double minFraction : new double[] {0, 0.3, 0.9}) {
                for (String rule : List.of("single", "either", "both")) {
                    List<String> expected = IntStream.range(0, reads.size())
                            .filter(read -> {
                                boolean matches = tallies.get(read).matches(minHits, minFraction);
                                boolean mateMatches = tallies.get(read ^ 1).matches(minHits, minFraction);
                                return switch (rule) {
                                    case "either" -> matches || mateMatches;
                                    case "both" -> matches && mateMatches;
                                    default -> matches;
                                };
                            })
                            .mapToObj(read -> ">s" + read)
                            .toList();
                    String options = " --min-hits " + minHits + " --min-fraction " + minFraction
                            + (rule.equals("single") ? "" : " --interleaved --no-name-check --pair " + rule);
                    String matched = runCommand("filter -t 2 ~/host.xor ~/reads.fa --matched -" + options);
                    assertThat(matched.lines().filter(line -> line.startsWith(">")))
                            .as(options)
                            .containsExactlyElementsOf(expected);
                }
            }
        }
    }

    @Test
    void prefilterKeepsEveryKmerAndDoesNotDependOnThreads() throws IOException {
        String genome = dna.generateBases(200_000);
        writeFile("genome.fa", Dna.formatFasta(List.of(genome)));
        runCommand("count ~/genome.fa -o ~/genome.cqf");
        runCommand("freeze ~/genome.cqf --min-count 1 -t 1 -o ~/first.xor");
        runCommand("freeze ~/genome.cqf --min-count 1 -t 4 -o ~/second.xor");
        runCommand("freeze ~/genome.cqf --min-count 1 --prefilter=false -o ~/plain.xor");
        assertThat(resolveFile("second.xor")).hasSameBinaryContentAs(resolveFile("first.xor"));
        assertThat(Files.readAllBytes(resolveFile("first.xor"))[12]).isEqualTo((byte) 2);
        assertThat(Files.readAllBytes(resolveFile("plain.xor"))[12]).isEqualTo((byte) 1);
        try (FrozenSample frozen = FrozenSample.open(resolveFile("first.xor"))) {
            frozen.filter().save(resolveFile("copy.xor"));
        }
        assertThat(resolveFile("copy.xor")).hasSameBinaryContentAs(resolveFile("first.xor"));
        writeFile("reverse.fa", Dna.formatFasta(List.of(Dna.reverseComplement(genome))));
        assertThat(runCommand("filter ~/first.xor ~/reverse.fa --min-fraction 1 --matched -"))
                .startsWith(">s0");
    }

    /** The minimizer keys and their hash are part of the file format. */
    @Test
    void readsAStoredPrefilter() throws IOException {
        Path directory = TEST_DATA.resolve("prefilter");
        try (FrozenSample frozen = FrozenSample.open(directory.resolve("k31.xor"))) {
            assertThat(frozen.getPrefilterWindow()).isEqualTo(13);
        }
        assertThat(runCommand("filter " + directory + "/k31.xor " + directory + "/k31.fa --min-hits 570 --matched -"))
                .isEqualTo(Files.readString(directory.resolve("k31.fa")));
    }

    @Test
    void rejectsACorruptPrefilter() throws IOException {
        countSample("host", 31, List.of(host));
        runCommand("freeze ~/host.cqf --min-count 1 --prefilter=false -o ~/plain.xor");
        runCommand("freeze ~/host.cqf --min-count 1 --prefilter -o ~/host.xor");
        byte[] bytes = Files.readAllBytes(resolveFile("host.xor"));
        // The prefilter starts where the other file has its summary.
        bytes[(int) Files.size(resolveFile("plain.xor"))] ^= 1;
        Files.write(resolveFile("host.xor"), bytes);
        assertRejected(3, "filter ~/host.xor ~/host.fa --matched ~/out.fa", "checksum mismatch");
        assertRejected(3, "info --verify ~/host.xor", "checksum mismatch");
    }

    @Test
    void warnsOfReadsWithoutASelectedKmer() throws IOException {
        countSample("host", 31, List.of(host));
        runCommand("freeze ~/host.cqf --min-count 1 --scaled 64 -o ~/host.xor");
        List<String> reads = dna.generateReads(host, 300, 80, 0);
        writeFile("reads.fa", Dna.formatFasta(reads));
        long expectedCount = reads.stream()
                .filter(read -> tallyKmers(read, Set.of(), 31, 64).missCount == 0)
                .count();
        assertThat(tryCommand("filter ~/host.xor ~/reads.fa --min-hits 1 --matched -")
                        .err())
                .contains(expectedCount + " of 300 sequences", "no 31-mer among the 1 in 64 that are sampled");
    }
}
