package kqf.core.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CountHistogramTest {
    @Test
    void matchesASortedArrayAcrossReuse() {
        SplittableRandom random = new SplittableRandom(1);
        CountHistogram histogram = new CountHistogram();
        for (int round = 0; round < 200; round++) {
            long[] counts = random.longs(1 + random.nextInt(500), 0, 2L << random.nextInt(12))
                    .toArray();
            int bulkSize = random.nextInt(counts.length);
            CountHistogram remainder = new CountHistogram();
            Arrays.stream(counts).skip(bulkSize).forEach(count -> remainder.add(count, 1));
            histogram.clear();
            histogram.addAll(counts, bulkSize);
            histogram.addAll(remainder);

            Arrays.sort(counts);
            assertThat(histogram.computeMedian())
                    .isEqualTo((counts[(counts.length - 1) / 2] + counts[counts.length / 2]) / 2.0);
            assertThat(histogram.toPairs())
                    .isEqualTo(Arrays.stream(counts)
                            .distinct()
                            .flatMap(count -> LongStream.of(
                                    count,
                                    Arrays.stream(counts)
                                            .filter(other -> other == count)
                                            .count()))
                            .toArray());
        }
        histogram.clear();
        assertThat(histogram.computeMedian()).isZero();
    }
}
