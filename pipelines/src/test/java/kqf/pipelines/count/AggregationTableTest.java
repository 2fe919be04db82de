package kqf.pipelines.count;

import static kqf.kmer.KmerSink.BATCH;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import kqf.kmer.KmerSink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AggregationTableTest {
    private static KmerSink createSummingSink(Map<List<Long>, Long> sums) {
        return (keys, weights, count) -> {
            for (int i = 0; i < count; i++) {
                int item = i;
                sums.merge(Arrays.stream(keys).map(column -> column[item]).toList(), weights[i], Long::sum);
            }
        };
    }

    @Test
    void omitsLightKeysOnlyIfTheTableHasNotOverflowed() {
        Map<List<Long>, Long> actual = new HashMap<>();
        AggregationTable table = new AggregationTable(1, 1 << 16, createSummingSink(actual));
        table.resizeTable(0);
        long[] unitWeights = new long[BATCH];
        Arrays.fill(unitWeights, 1);
        for (int batch = 0; batch < 2; batch++) {
            table.accept(new long[][] {new SplittableRandom(1).longs(BATCH).toArray()}, unitWeights, BATCH);
        }
        assertThat(table.flushAtLeast(2)).isZero();
        assertThat(actual.values()).hasSize(BATCH).containsOnly(2L);

        actual.clear();
        table.accept(new long[][] {{5, 6, 5, 7}}, new long[] {1, 2, 2, 1}, 4);
        assertThat(table.flushAtLeast(3)).isEqualTo(3);
        assertThat(actual).isEqualTo(Map.of(List.of(5L), 3L));
    }

    /** Many keys have equal hashes, some words are zero, and the table is flushed several times. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5})
    void preservesTheTotalWeightOfEachKey(int words) {
        SplittableRandom random = new SplittableRandom(words);
        Map<List<Long>, Long> expected = new HashMap<>();
        Map<List<Long>, Long> actual = new HashMap<>();
        AggregationTable table = new AggregationTable(words, 1 << 16, createSummingSink(actual));
        table.resizeTable(100);
        for (int batch = 0; batch < 40; batch++) {
            int count = random.nextInt(BATCH + 1);
            long[][] keys = new long[words][];
            Arrays.setAll(keys, _ -> random.longs(count, 0, 2).toArray());
            Arrays.setAll(keys[0], _ -> random.nextLong(3000) * 0x9E3779B97F4A7C15L);
            long[] weights = random.longs(count, 1, 1000).toArray();
            createSummingSink(expected).accept(keys, weights, count);
            table.accept(keys, weights, count);
        }
        table.flush();
        assertThat(actual).isEqualTo(expected);
    }
}
