package kqf.core.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class OrderedExecutorTest {
    private interface Action {
        void run(long index) throws IOException, InterruptedException;

        default void runInterruptibly(long index) throws IOException {
            try {
                run(index);
            } catch (InterruptedException _) {
                throw new InterruptedIOException();
            }
        }
    }

    /** Passes each index through its buffer to {@link #committed}, and runs a test's action in each phase. */
    private static final class Job implements OrderedJob<long[]> {
        final List<Long> committed = new ArrayList<>();
        final AtomicInteger bufferCount = new AtomicInteger();
        final AtomicLong claimCount = new AtomicLong();
        final long taskCount;
        Action onClaim = _ -> {};
        Action onProcess = _ -> {};
        Action onCommit = _ -> {};
        volatile Barrier barrier;

        Job(long taskCount) {
            this.taskCount = taskCount;
        }

        @Override
        public long[] createBuffer() {
            bufferCount.incrementAndGet();
            return new long[1];
        }

        @Override
        public boolean claimInput(long index, long[] buffer) throws IOException {
            buffer[0] = claimCount.getAndIncrement();
            onClaim.runInterruptibly(index);
            return index < taskCount;
        }

        @Override
        public Processor<long[]> createProcessor(Barrier barrier) {
            this.barrier = barrier;
            return (index, _) -> onProcess.runInterruptibly(index);
        }

        @Override
        public void commitResult(long index, long[] buffer) throws IOException {
            onCommit.runInterruptibly(index);
            committed.add(buffer[0]);
        }
    }

    private static List<Long> listIndexes(long count) {
        return LongStream.range(0, count).boxed().toList();
    }

    private static Action failAt(long failingIndex) {
        return index -> {
            if (index == failingIndex) {
                throw new IOException("task " + index);
            }
        };
    }

    @ParameterizedTest
    @CsvSource({"1, 1, 500", "8, 1, 500", "8, 3, 500", "8, 16, 2000", "64, 128, 2000", "4, 8, 0"})
    void commitsInOrderWithinTheBufferCount(int threadCount, int bufferCount, int taskCount) throws IOException {
        Job job = new Job(taskCount);
        job.onProcess = index -> LockSupport.parkNanos(new SplittableRandom(index).nextInt(100_000));
        Workers.runOrdered(threadCount, bufferCount, job);
        assertThat(job.committed).isEqualTo(listIndexes(taskCount));
        assertThat(job.bufferCount.get()).isLessThanOrEqualTo(bufferCount);
        assertThat(job.claimCount).hasValue(taskCount + 1L);
    }

    @Test
    void aSlowTaskBlocksOtherWorkersOnlyWhenAllBuffersAreInUse() throws IOException {
        int bufferCount = 10;
        CountDownLatch laterTasks = new CountDownLatch(bufferCount - 1);
        Job job = new Job(100);
        job.onProcess = index -> {
            if (index == 0) {
                laterTasks.await();
                assertThat(job.claimCount).hasValue(bufferCount);
            }
            laterTasks.countDown();
        };
        Workers.runOrdered(2, bufferCount, job);
        assertThat(job.committed).isEqualTo(listIndexes(100));
    }

    @Test
    void throwsTheFailureWithTheLowestIndexEvenIfItOccursLast() {
        CountDownLatch laterFailure = new CountDownLatch(1);
        Job job = new Job(100);
        job.onProcess = index -> {
            if (index == 3) {
                laterFailure.await();
            } else if (index == 5) {
                laterFailure.countDown();
            } else {
                return;
            }
            throw new IOException("task " + index);
        };
        assertThatThrownBy(() -> Workers.runOrdered(4, 8, job)).hasMessage("task 3");
        assertThat(job.committed).isEqualTo(listIndexes(3));
    }

    @Test
    void aFailedClaimIsTheLastAndFollowsAllEarlierCommits() {
        Job job = new Job(Long.MAX_VALUE);
        job.onClaim = failAt(50);
        assertThatThrownBy(() -> Workers.runOrdered(4, 8, job)).hasMessage("task 50");
        assertThat(job.committed).isEqualTo(listIndexes(50));
        assertThat(job.claimCount).hasValue(51);
    }

    @Test
    void aFailedCommitCancelsAnEndlessJob() {
        Job job = new Job(Long.MAX_VALUE);
        job.onCommit = failAt(50);
        assertThatThrownBy(() -> Workers.runOrdered(4, 8, job)).hasMessage("task 50");
        assertThat(job.committed).isEqualTo(listIndexes(50));
    }

    @Test
    void theBarrierOpensAfterAllEarlierCommits() throws IOException {
        Job job = new Job(300);
        job.onProcess = index -> {
            if (index % 7 == 0) {
                job.barrier.awaitPredecessors(index);
                assertThat(job.committed).isEqualTo(listIndexes(index));
            }
        };
        Workers.runOrdered(8, 16, job);
        assertThat(job.committed).hasSize(300);
    }

    @Test
    void aTaskAtTheBarrierDoesNotHideAnEarlierFailure() {
        Job job = new Job(100);
        job.onProcess = index -> {
            job.barrier.awaitPredecessors(index);
            failAt(20).run(index);
        };
        assertThatThrownBy(() -> Workers.runOrdered(8, 16, job)).hasMessage("task 20");
    }

    @Test
    void interruptingTheCallerStopsEveryWorker() throws InterruptedException {
        CountDownLatch started = new CountDownLatch(4);
        CountDownLatch stopped = new CountDownLatch(4);
        Job job = new Job(Long.MAX_VALUE);
        job.onProcess = _ -> {
            started.countDown();
            try {
                Thread.sleep(Long.MAX_VALUE);
            } finally {
                stopped.countDown();
            }
        };
        FutureTask<Job> run = new FutureTask<>(() -> {
            Workers.runOrdered(4, 8, job);
            return job;
        });
        Thread caller = Thread.ofPlatform().start(run);
        started.await();
        caller.interrupt();
        assertThatThrownBy(run::get).hasCauseInstanceOf(InterruptedIOException.class);
        stopped.await();
        assertThat(job.committed).isEmpty();
    }
}
