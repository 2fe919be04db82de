package kqf.kmer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import kqf.kmer.shape.KmerShape;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The keys of a text and of isolated k-mers, against the definition in docs/xor-filter.md. */
class MinimizerScannerTest {
    @ParameterizedTest
    @CsvSource({
        "19, 7", "24, 9", "29, 7", "31, 8", "31, 11", "31, 13", "32, 9", "32, 13", "33, 12", "100, 10", "255, 13"
    })
    void keysFollowTheDefinition(int k, int window) {
        SplittableRandom random = new SplittableRandom(k + window);
        // The repeats have t-mers of equal rank.
        String text = Strings.generateText(random, 3900, "ACGT") + Strings.generateText(random, 600, "AT") + "N"
                + "CA".repeat(150) + "A".repeat(300) + Strings.generateText(random, 100, "ACGT");
        MinimizerScheme scheme = new MinimizerScheme(k, window);
        Set<Long> mappedKeys = new HashSet<>();
        MinimizerKeyMapper mapper = new MinimizerKeyMapper(
                scheme, (keys, count) -> Arrays.stream(keys, 0, count).forEach(mappedKeys::add));
        Map<Integer, Long> expectedKeys = new TreeMap<>();
        for (int position = 0; position + k <= text.length(); position++) {
            String kmer = text.substring(position, position + k);
            if (!kmer.contains("N")) {
                long key = computeKey(kmer, window);
                expectedKeys.put(position, key);
                mappedKeys.clear();
                mapper.emitKeys(Fingerprinter.computeFingerprint(kmer, new KmerShape(k, true)), 1);
                assertThat(mappedKeys).as(kmer).containsOnly(key, computeKey(Strings.reverseComplement(kmer), window));
            }
        }
        assertThat(scanKeys(scheme, text.getBytes(ISO_8859_1))).isEqualTo(expectedKeys);
    }

    private static Map<Integer, Long> scanKeys(MinimizerScheme scheme, byte[] text) {
        MinimizerScanner scanner = new MinimizerScanner(scheme);
        Map<Integer, Long> keys = new TreeMap<>();
        for (int start = 0; start + scheme.k() <= text.length; start += MinimizerScanner.BLOCK_POSITIONS) {
            for (int run = 0, runCount = scanner.scanBlock(text, start, text.length); run < runCount; run++) {
                for (int position = scanner.getRunStart(run); position < scanner.getRunEnd(run); position++) {
                    keys.put(start + position, scanner.getKeys()[run]);
                }
            }
        }
        return keys;
    }

    private static long computeKey(String kmer, int window) {
        int margin = Math.max(0, (kmer.length() - 31) / 2);
        String core = kmer.substring(margin, kmer.length() - margin);
        int mmerLength = core.length() - window + 1;
        int tmerLength = mmerLength - window;
        int lowestRank = Integer.MAX_VALUE;
        int mmerOffset = 0;
        for (int offset = 0; offset + tmerLength <= core.length(); offset++) {
            int rank = computeRank(core.substring(offset, offset + tmerLength));
            if (rank < lowestRank) {
                lowestRank = rank;
                mmerOffset = offset % window;
            }
        }
        String mmer = core.substring(mmerOffset, mmerOffset + mmerLength);
        return Math.min(encodeBases(mmer), encodeBases(Strings.reverseComplement(mmer)));
    }

    private static int computeRank(String tmer) {
        return (Math.min((int) encodeBases(tmer), (int) encodeBases(Strings.reverseComplement(tmer))) * 0x9E3779B1)
                >> 16;
    }

    private static long encodeBases(String bases) {
        return bases.chars().mapToLong("ACGT"::indexOf).reduce(0, (code, base) -> 4 * code + base);
    }
}
