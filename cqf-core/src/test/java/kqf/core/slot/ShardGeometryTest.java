package kqf.core.slot;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ShardGeometryTest {
    @Test
    void decodingInvertsEncodingForAnyHomeCount() {
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < 300_000; i++) {
            int bits = random.nextBoolean() ? 64 : 1 + random.nextInt(64);
            long power = 2L << random.nextInt(28);
            long homes = random.nextBoolean() ? power : Math.max(2, power - random.nextLong(power / 2 + 1));
            ShardGeometry geometry = new ShardGeometry(bits, random.nextBoolean() ? 0 : random.nextInt(bits), homes, 1);
            long head = (i % 8 == 0 ? random.nextLong(-3, 3) : random.nextLong()) & -1L << -bits;
            int[] home = new int[1];
            geometry.computeHomes(new long[] {head}, home, 1);
            assertThat(home[0]).isEqualTo(geometry.computeHome(head));
            assertThat(new FingerprintDecoder(geometry, head)
                            .decodeHead(home[0], geometry.encodeValue(head, 1 + i % 2)))
                    .as("%d bits, %d of them a prefix, in %d homes", bits, geometry.prefixBits, homes)
                    .isEqualTo(head);
        }
    }

    @Test
    void aPowerOfTwoIsTheTextbookSplit() {
        ShardGeometry geometry = new ShardGeometry(7, 0, 8, 0);
        assertThat(geometry.computeHome(0b010_1011L << 57)).isEqualTo(2);
        assertThat(geometry.computeRemainder(0b010_1011L << 57)).isEqualTo(11);
    }
}
