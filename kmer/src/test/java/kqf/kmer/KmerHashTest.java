package kqf.kmer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kqf.kmer.shape.KmerShape;
import kqf.kmer.shape.Sampling;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

class KmerHashTest {
    /** Asserts by chi-squared that the distinct k-mers' top bits, and the bits after those, are uniform. */
    private static void assertUniformAtEveryK(String text) {
        for (int k = 1; k <= KmerShape.MAX_K; k++) {
            KmerShape shape = new KmerShape(k, true);
            KmerScanner scanner = new KmerScanner(shape, Sampling.ALL);
            Set<long[]> distinct = new TreeSet<>(Arrays::compare);
            for (int i = scanner.scanBases(text.getBytes(ISO_8859_1), 0, text.length()) - 1; i >= 0; i--) {
                distinct.add(Arrays.copyOfRange(scanner.getFingerprints(), i * shape.words(), (i + 1) * shape.words()));
            }
            int bits = Math.min(8, k);
            for (int skipped : new int[] {0, bits}) {
                double[] buckets = new double[1 << bits];
                distinct.forEach(kmer -> buckets[(int) (kmer[0] << skipped >>> -bits)]++);
                double expected = (double) distinct.size() / buckets.length;
                double chiSquared = 0;
                for (double bucket : buckets) {
                    chiSquared += (bucket - expected) * (bucket - expected) / expected;
                }
                assertThat(chiSquared).as("k = %d", k).isLessThan(buckets.length + 6 * Math.sqrt(2.0 * buckets.length));
            }
        }
    }

    @Test
    void isUniformOnLowComplexitySequence() {
        SplittableRandom random = new SplittableRandom(1);
        StringBuilder text = new StringBuilder();
        for (String unit : new String[] {"A", "AT", "CAG", "TTAGGG", "G"}) {
            for (int i = 0; i < 3000 / unit.length(); i++) {
                text.append(random.nextInt(30) == 0 ? Strings.generateText(random, 1, "ACGT") : unit);
            }
        }
        assertUniformAtEveryK(text.toString());
    }

    @Test
    void isUniformOnSkewedBaseComposition() {
        assertUniformAtEveryK(Strings.generateText(new SplittableRandom(2), 10_000, "AAAATTTTCG"));
    }

    /** The project ships no real sequence: pass a plain FASTA file as {@code -Dkqf.genome=FILE}. */
    @Test
    @EnabledIfSystemProperty(named = "kqf.genome", matches = ".+")
    void isUniformOnARealGenome() throws IOException {
        try (Stream<String> lines = Files.lines(Path.of(System.getProperty("kqf.genome")))) {
            assertUniformAtEveryK(lines.filter(line -> line.matches("[ACGTacgt]+"))
                    .limit(2000)
                    .collect(Collectors.joining()));
        }
    }

    @Test
    void isABijectionOnSmallK() {
        for (int k = 1; k <= 8; k++) {
            long[] kmers = new long[1 << (2 * k)];
            for (int i = 0; i < kmers.length; i++) {
                kmers[i] = (long) i << (64 - 2 * k);
            }
            long[] hashed = kmers.clone();
            new KmerHash(k).hash(new long[][] {hashed}, hashed.length, new long[hashed.length]);
            assertThat(Arrays.stream(hashed).sorted().toArray())
                    .isEqualTo(Arrays.stream(kmers).sorted().toArray());
        }
    }
}
