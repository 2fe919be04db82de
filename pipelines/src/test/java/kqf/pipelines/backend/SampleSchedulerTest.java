package kqf.pipelines.backend;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import kqf.core.Resources;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class SampleSchedulerTest {
    private static final long GIB = 1L << 30;

    @Test
    void runsEachSampleOnceWithinTheBudget() throws IOException {
        Random random = new Random(1);
        for (int round = 0; round < 50; round++) {
            Resources budget = createBudget(1 + random.nextInt(20), random.nextLong(16 << 20, 8 * GIB));
            long[] sizes = random.longs(random.nextInt(30), 0, 35)
                    .map(bits -> (1L << bits) - 1)
                    .toArray();
            Queue<Integer> finished = new ConcurrentLinkedQueue<>();
            AtomicLong threads = new AtomicLong();
            AtomicLong memory = new AtomicLong();
            new SampleScheduler(budget, sizes).runSamples((sample, resources) -> {
                assertThat(threads.addAndGet(resources.threads())).isLessThanOrEqualTo(budget.threads());
                assertThat(memory.addAndGet(resources.memoryBytes())).isLessThanOrEqualTo(budget.memoryBytes());
                finished.add(sample);
                threads.addAndGet(-resources.threads());
                memory.addAndGet(-resources.memoryBytes());
            });
            assertThat(finished.stream().sorted())
                    .containsExactlyElementsOf(
                            IntStream.range(0, sizes.length).boxed().toList());
        }
    }

    @Test
    void overlapsSamplesThatExceedTheMemory() throws IOException {
        Phaser bothRunning = new Phaser(2);
        new SampleScheduler(createBudget(16, 8 * GIB), new long[] {50 * GIB, 50 * GIB}).runSamples((_, resources) -> {
            assertThat(resources.threads()).isEqualTo(8);
            bothRunning.arriveAndAwaitAdvance();
        });
        assertThat(bothRunning.getPhase()).isEqualTo(1);
    }

    @Test
    void leavesNoThreadIdle() {
        assertThat(listThreadCounts(2, 1000, 1000, 1000)).containsExactly(2, 1, 1);
        assertThat(listThreadCounts(4, 10, 100_000, 10)).containsExactly(2, 4, 2);
        assertThat(listThreadCounts(4, SampleScheduler.UNKNOWN_SIZE, 10)).containsExactly(4, 4);
    }

    private static List<Integer> listThreadCounts(int threadCount, long... sizes) {
        SampleScheduler scheduler = new SampleScheduler(createBudget(threadCount, GIB), sizes);
        return IntStream.range(0, sizes.length)
                .mapToObj(sample -> scheduler.getResources(sample).threads())
                .toList();
    }

    private static Resources createBudget(int threadCount, long memoryBytes) {
        return new Resources(threadCount, memoryBytes, Path.of("."));
    }
}
