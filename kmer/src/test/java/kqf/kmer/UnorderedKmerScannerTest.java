package kqf.kmer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import kqf.kmer.shape.KmerShape;
import org.junit.jupiter.api.Test;

class UnorderedKmerScannerTest {
    @Test
    void matchesTheStringOracleAtEveryK() {
        for (int k = 1; k <= KmerShape.MAX_K; k++) {
            SplittableRandom random = new SplittableRandom(k);
            KmerShape shape = new KmerShape(k, k % 5 != 0);
            Map<String, Long> actual = new HashMap<>();
            UnorderedKmerScanner scanner = new UnorderedKmerScanner(shape, Strings.createCountingSink(shape, actual));
            // The longest fills more than one batch of lanes.
            int longest = k % 31 == 0 ? 2 * UnorderedKmerScanner.BLOCK_KMERS : 4030 + k + random.nextInt(4);
            for (int length : new int[] {longest, k - 1, k, random.nextInt(600)}) {
                String text = Strings.generateEdgeCaseText(random, length);
                actual.clear();
                scanner.scanText(("AC" + text + "GT").getBytes(ISO_8859_1), 2, 2 + length);
                assertThat(actual.equals(Strings.countKmers(text, shape)))
                        .as("k = %d, %d characters", k, length)
                        .isTrue();
            }
        }
    }
}
