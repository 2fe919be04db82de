package kqf.spark.shuffle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.Random;
import java.util.TreeSet;
import kqf.core.Entries;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShuffleBlockTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 9, 62, 63, 64, 66, 126, 128, 130, 512})
    void decodesWhatWasEncoded(int bits) {
        Random random = new Random(bits);
        for (int round = 0; round < 200; round++) {
            Entries original = generateEntries(bits, round % 70, 1 + round % 63, random);
            long first = round % 2 == 0 || original.size() == 0 ? 0 : original.fingerprints()[0];
            Entries decoded = generateEntries(bits, 3, 1, random);

            ShuffleBlock.decodeEntries(ShuffleBlock.encodeEntries(7, 8, first, original, bits), first, bits, decoded);

            assertThat(toArrays(decoded)).as("round " + round).isDeepEqualTo(toArrays(original));
        }
    }

    @Test
    void detectsEveryFlippedBitAndAWrongKey() {
        byte[] block = ShuffleBlock.encodeEntries(7, 8, 0, generateEntries(62, 50, 9, new Random(1)), 62);
        ShuffleBlock.verifyChecksum(block, 0);
        assertThatThrownBy(() -> ShuffleBlock.verifyChecksum(block, 1L << 40)).hasMessageContaining("checksum");
        for (int bit = 0; bit < block.length * Byte.SIZE; bit++) {
            byte[] corrupt = block.clone();
            corrupt[bit / Byte.SIZE] ^= (byte) (1 << bit % Byte.SIZE);
            assertThatThrownBy(() -> ShuffleBlock.verifyChecksum(corrupt, 0)).hasMessageContaining("checksum");
        }
    }

    private static Entries generateEntries(int bits, int drawCount, int countBits, Random random) {
        TreeSet<BigInteger> sorted = new TreeSet<>();
        for (int i = 0; i < drawCount; i++) {
            sorted.add(new BigInteger(bits, random));
        }
        Entries entries = new Entries(bits);
        long[] words = new long[entries.words()];
        for (BigInteger number : sorted) {
            Arrays.setAll(words, i -> number.shiftLeft(64 * (i + 1) - bits).longValue());
            entries.add(words, 0, Math.max(1, random.nextLong() >>> -countBits));
        }
        return entries;
    }

    private static long[][] toArrays(Entries entries) {
        return new long[][] {
            Arrays.copyOf(entries.fingerprints(), entries.size() * entries.words()),
            Arrays.copyOf(entries.counts(), entries.size())
        };
    }
}
