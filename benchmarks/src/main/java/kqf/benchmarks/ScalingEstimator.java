package kqf.benchmarks;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/**
 * Estimates a process tree's wall time on more cores than the machine has. The tree is pinned to one core, which the
 * kernel divides equally among its runnable threads, so an interval with n of them would be min(n, cores) times shorter.
 *
 * <p>The estimate reveals serial stages and imbalance. It ignores memory bandwidth, counts a spinning thread as working,
 * and overstates locks, because a preempted holder blocks the other threads for a whole time slice.
 */
final class ScalingEstimator {
    private static final Duration SAMPLE_INTERVAL = Duration.ofMillis(2);

    private final int coreCount;
    private double estimatedSeconds;

    ScalingEstimator(int coreCount) {
        this.coreCount = coreCount;
    }

    /** Samples the threads of {@code process} and its descendants until it exits. */
    void sampleUntilExit(Process process) throws InterruptedException {
        long previousNanos = System.nanoTime();
        while (!process.waitFor(SAMPLE_INTERVAL)) {
            long runnableCount = process.descendants()
                    .mapToLong(ScalingEstimator::countRunnableThreads)
                    .sum();
            long nanos = System.nanoTime();
            addInterval((nanos - previousNanos) / 1e9, runnableCount);
            previousNanos = nanos;
        }
    }

    void addInterval(double seconds, long runnableCount) {
        estimatedSeconds += seconds / Math.clamp(runnableCount, 1, coreCount);
    }

    double getEstimatedSeconds() {
        return estimatedSeconds;
    }

    private static long countRunnableThreads(ProcessHandle process) {
        File[] threads = new File("/proc/" + process.pid() + "/task").listFiles();
        return threads == null
                ? 0
                : Stream.of(threads)
                        .filter(thread -> isRunnable(thread.toPath()))
                        .count();
    }

    private static boolean isRunnable(Path thread) {
        try {
            // The state follows the thread's name, which is in parentheses and may contain them.
            String status = Files.readString(thread.resolve("stat"), StandardCharsets.ISO_8859_1);
            return status.startsWith(") R", status.lastIndexOf(')'));
        } catch (IOException _) {
            return false; // The thread has exited.
        }
    }
}
