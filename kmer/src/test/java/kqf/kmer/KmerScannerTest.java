package kqf.kmer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import kqf.kmer.shape.KmerShape;
import kqf.kmer.shape.Sampling;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KmerScannerTest {
    private static List<String> scanKmers(KmerScanner scanner, String text, int k) {
        int count = scanner.scanBases(text.getBytes(ISO_8859_1), 0, text.length());
        new KmerHash(k).unhash(scanner.getFingerprints(), count);
        List<String> kmers = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            kmers.add(scanner.getPositions()[i] + ":"
                    + KmerFormatter.toString(scanner.getFingerprints(), i * ((k + 31) / 32), k));
        }
        return kmers;
    }

    @Test
    void matchesTheStringOracleAtEveryK() {
        for (int k = 1; k <= KmerShape.MAX_K; k++) {
            SplittableRandom random = new SplittableRandom(k);
            KmerShape shape = new KmerShape(k, k % 5 != 0);
            KmerScanner scanner = new KmerScanner(shape, Sampling.ALL);
            for (int length : new int[] {4030 + k + random.nextInt(4), k - 1, k, random.nextInt(600)}) {
                String text = Strings.generateEdgeCaseText(random, length);
                assertThat(scanKmers(scanner, text, k)).as("k = %d", k).isEqualTo(Strings.listKmers(text, shape));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"5, 2", "31, 8", "32, 64", "70, 4"})
    void listsOnlyTheSelectedKmers(int k, int scaled) {
        KmerShape shape = new KmerShape(k, true);
        SplittableRandom random = new SplittableRandom(k);
        String text = Strings.generateEdgeCaseText(random, 9000) + Strings.generateText(random, 9000, "ACGT");
        List<String> expected = Strings.listKmers(text, shape).stream()
                .filter(entry -> {
                    long head = Fingerprinter.computeFingerprint(entry.substring(entry.indexOf(':') + 1), shape)[0];
                    return Long.numberOfLeadingZeros(~head) >= Integer.numberOfTrailingZeros(scaled);
                })
                .toList();
        assertThat(scanKmers(new KmerScanner(shape, new Sampling(scaled)), text, k))
                .isNotEmpty()
                .isEqualTo(expected);
    }

    @Test
    void acceptsExactlyTenCharactersAsBases() {
        KmerScanner scanner = new KmerScanner(new KmerShape(1, false), Sampling.ALL);
        StringBuilder bases = new StringBuilder();
        for (char character = 0; character < 256; character++) {
            if (!scanKmers(scanner, String.valueOf(character), 1).isEmpty()) {
                bases.append(character);
            }
        }
        assertThat(bases).hasToString("ACGTUacgtu");
    }
}
