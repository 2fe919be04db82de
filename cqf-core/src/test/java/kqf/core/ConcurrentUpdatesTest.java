package kqf.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import kqf.core.support.Workers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConcurrentUpdatesTest {
    private static final int THREADS = 8;

    @TempDir
    Path directory;

    /** Each thread updates its own keys, so it can predict their counts; all threads update key -1. */
    @ParameterizedTest
    @ValueSource(ints = {20, 30_000})
    void threadsSeeTheirOwnUpdatesThroughGrowthMergesAndSaves(int keysPerThread) throws IOException {
        CountingQuotientFilter filter = new CountingQuotientFilter(FilterSpec.exact());
        CountingQuotientFilter shared = new CountingQuotientFilter(FilterSpec.exact());
        shared.add(-1);
        Map<Long, Long> expected = new ConcurrentHashMap<>();
        Workers.runTasks(THREADS, THREADS, () -> thread -> {
            SplittableRandom random = new SplittableRandom(thread);
            for (int step = 0; step < 60_000; step++) {
                long key = random.nextLong(keysPerThread) * THREADS + thread;
                long amount = random.nextBoolean() ? 1 : 1L << random.nextInt(12);
                long count = expected.getOrDefault(key, 0L);
                assertThat(filter.count(key)).isEqualTo(count);
                if (count > 0 && random.nextInt(3) == 0) {
                    assertThat(filter.remove(key, count)).isTrue();
                    expected.remove(key);
                } else {
                    filter.add(key, amount);
                    expected.put(key, count + amount);
                }
                if (step % 100 == 0) {
                    filter.addAll(new long[] {-1, key, -1});
                    expected.merge(-1L, 2L, Long::sum);
                    assertThat(filter.counts(new long[] {key})).containsExactly(expected.merge(key, 1L, Long::sum));
                }
                if (step % 20_000 == 1000 * thread) {
                    filter.merge(shared);
                    expected.merge(-1L, 1L, Long::sum);
                    filter.save(directory.resolve("f" + thread));
                    filter.verify();
                }
            }
        });
        Map<Long, Long> actual = new HashMap<>();
        filter.forEachKey(actual::put);
        assertThat(actual.equals(expected)).isTrue();
        assertThat(filter.verify().distinct()).isEqualTo(expected.size());
    }

    @Test
    void threadsFillATargetRateExactly() throws IOException {
        QuotientFilter filter = new QuotientFilter(FilterSpec.forExpected(50_000, 0.001));
        Workers.runTasks(THREADS, THREADS, () -> thread -> {
            try {
                LongStream.range(thread << 32, (thread << 32) + 100_000).forEach(filter::add);
            } catch (FilterFullException _) {
                assertThat(filter.falsePositiveRate()).isLessThanOrEqualTo(0.001);
            }
        });
        assertThat(filter.verify().distinct()).isEqualTo(filter.capacity());
    }

    @Test
    void twoFiltersMergeIntoEachOtherConcurrently() throws IOException {
        QuotientFilter[] filters = {new QuotientFilter(FilterSpec.exact()), new QuotientFilter(FilterSpec.exact())};
        filters[0].addAll(LongStream.range(0, 5000).toArray());
        filters[1].addAll(LongStream.range(5000, 10_000).toArray());
        Workers.runTasks(2, 20, () -> task -> filters[(int) task % 2].merge(filters[1 - (int) task % 2]));
        assertThat(filters).allMatch(filter -> filter.verify().distinct() == 10_000);
    }
}
