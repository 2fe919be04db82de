package kqf.core.support;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * Runs work on parallel threads. Each thread has its own worker, which keeps its buffers between tasks. The first
 * failure stops the other threads and is thrown to the caller.
 */
public final class Workers {
    /** How long a failed run waits for workers that are blocked in an uninterruptible read. */
    private static final long SHUTDOWN_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Runs indexed tasks on one thread. */
    public interface Task {
        /** Runs the task with {@code index}, in parallel with other threads. */
        void run(long index) throws IOException;

        /** Follows this thread's last task, unless the run has failed. */
        default void finish() throws IOException {}
    }

    /** Claims its own work, until none is left. */
    public interface Loop {
        /** Does one unit of work, and returns false if none was left. */
        boolean runStep() throws IOException;

        /** Follows this thread's last step, unless the run has failed. */
        default void finish() throws IOException {}
    }

    private final CompletableFuture<Boolean> outcome = new CompletableFuture<>();

    private Workers() {}

    /** Runs the tasks with indexes 0 to {@code taskCount - 1}, which may finish in any order. */
    public static void runTasks(int threadCount, long taskCount, Supplier<? extends Task> workers) throws IOException {
        AtomicLong nextIndex = new AtomicLong();
        runLoops(Math.clamp(taskCount, 1, threadCount), () -> new Loop() {
            private final Task task = workers.get();

            @Override
            public boolean runStep() throws IOException {
                long index = nextIndex.getAndIncrement();
                if (index >= taskCount) {
                    return false;
                }
                task.run(index);
                return true;
            }

            @Override
            public void finish() throws IOException {
                task.finish();
            }
        });
    }

    /**
     * Runs a job's tasks in parallel and commits their results in order. A worker that finishes before its predecessors
     * takes another buffer and another task. If several tasks fail, the failure with the lowest index is thrown, after
     * all earlier results are committed.
     *
     * @param bufferCount the most buffers that exist at once, which the caller charges to its memory budget; twice
     *     {@code threadCount} keeps the workers busy
     */
    public static <B> void runOrdered(int threadCount, int bufferCount, OrderedJob<B> job) throws IOException {
        runLoops(Math.min(threadCount, bufferCount), new OrderedExecutor<>(job, bufferCount)::createWorker);
    }

    /** Runs one loop on each thread, until none has work left. */
    public static void runLoops(int threadCount, Supplier<? extends Loop> workers) throws IOException {
        new Workers().runThreads(threadCount, workers);
    }

    private void runThreads(int threadCount, Supplier<? extends Loop> workers) throws IOException {
        AtomicInteger runningCount = new AtomicInteger(threadCount);
        List<Thread> started = new ArrayList<>();
        try {
            for (int i = 0; i < threadCount; i++) {
                started.add(
                        Thread.ofPlatform().name("kqf-worker").daemon().start(() -> runWorker(workers, runningCount)));
            }
            awaitResult(outcome);
        } catch (IOException | RuntimeException | Error failure) {
            stopThreads(started);
            throw failure;
        }
    }

    /** Waits for another thread's result, and rethrows its failure unwrapped. */
    public static <T> T awaitResult(Future<T> result) throws IOException {
        try {
            return result.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        } catch (ExecutionException e) {
            switch (e.getCause()) {
                case UncheckedIOException unchecked -> throw unchecked.getCause();
                case IOException checked -> throw checked;
                case RuntimeException unchecked -> throw unchecked;
                case Error error -> throw error;
                case null, default -> throw new IllegalStateException(e);
            }
        }
    }

    private void runWorker(Supplier<? extends Loop> workers, AtomicInteger runningCount) {
        try {
            Loop loop = workers.get();
            while (loop.runStep()) {
                if (outcome.isDone()) {
                    return;
                }
            }
            loop.finish();
            if (runningCount.decrementAndGet() == 0) {
                outcome.complete(true);
            }
        } catch (IOException | RuntimeException | Error failure) {
            outcome.completeExceptionally(failure);
        }
    }

    private void stopThreads(List<Thread> threads) {
        outcome.cancel(false);
        threads.forEach(Thread::interrupt);
        long deadline = System.nanoTime() + SHUTDOWN_TIMEOUT_NANOS;
        // The caller's own interrupt must not end the wait early: it is about to free what the workers use.
        boolean interrupted = Thread.interrupted();
        try {
            for (Thread thread : threads) {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
