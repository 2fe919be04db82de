package kqf.pipelines.backend;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import kqf.core.Resources;
import kqf.core.support.Workers;

/**
 * Runs samples concurrently within one budget, so that the serial stages of one overlap the parallel stages of others.
 *
 * <p>The budget is divided into equal <em>slots</em> of threads and memory. A sample needs enough slots to be counted in
 * memory and to finish no later than the rest. Samples are packed into <em>rounds</em> that fit the budget, and the spare
 * slots of a round go to its largest samples. Rounds only determine slot counts: samples start in descending order of
 * size, each as soon as its slots are free.
 */
final class SampleScheduler {
    /** The size of a sample that includes a pipe. Such samples run alone, in their given order. */
    static final long UNKNOWN_SIZE = Long.MAX_VALUE;

    private static final long MIN_SLOT_BYTES = 64 << 20;

    /** The approximate peak memory per input byte of a count that does not spill. */
    private static final int MEMORY_PER_INPUT_BYTE = 10;

    // With fewer threads the serial stages cost little, and with less memory halving it causes much spilling.
    private static final int MIN_THREADS_FOR_LARGE_PAIRS = 8;
    private static final long MIN_BYTES_FOR_LARGE_PAIRS = 3L << 30;

    /** Additional threads are less efficient than additional samples, so proportional slot counts are discounted. */
    private static final double PROPORTIONAL_DISCOUNT = 0.9;

    /** Processes one sample. */
    interface SampleTask {
        void runSample(int sampleIndex, Resources resources) throws IOException;
    }

    private final Resources budget;
    private final long[] sizesBytes;
    private final int slotCount;
    private final int[] slotsBySample;
    private final List<Integer> startOrder;

    SampleScheduler(Resources budget, long[] sizesBytes) {
        this.budget = budget;
        this.sizesBytes = sizesBytes;
        slotCount = Math.clamp(budget.memoryBytes() / MIN_SLOT_BYTES, 1, budget.threads());
        slotsBySample = new int[sizesBytes.length];
        startOrder = IntStream.range(0, sizesBytes.length)
                .boxed()
                .sorted(Comparator.comparingLong(index -> -sizesBytes[index]))
                .toList();
        assignSlots();
    }

    private void assignSlots() {
        double totalBytes =
                Arrays.stream(sizesBytes).filter(size -> size != UNKNOWN_SIZE).sum();
        List<Integer> round = new ArrayList<>();
        int freeSlots = slotCount;
        for (int sample : startOrder.reversed()) {
            slotsBySample[sample] = computeMinSlots(sizesBytes[sample], totalBytes);
            if (slotsBySample[sample] > freeSlots) {
                distributeSlots(round, freeSlots);
                round.clear();
                freeSlots = slotCount;
            }
            round.add(sample);
            freeSlots -= slotsBySample[sample];
        }
        distributeSlots(round, round.isEmpty() ? 0 : freeSlots);
    }

    private int computeMinSlots(long sizeBytes, double totalBytes) {
        if (sizeBytes == UNKNOWN_SIZE) {
            return slotCount;
        }
        boolean pairsLargeSamples =
                slotCount >= MIN_THREADS_FOR_LARGE_PAIRS && budget.memoryBytes() >= MIN_BYTES_FOR_LARGE_PAIRS;
        long slotsForMemory = Math.min(
                Math.ceilDiv(sizeBytes * MEMORY_PER_INPUT_BYTE, budget.memoryBytes() / slotCount),
                pairsLargeSamples ? slotCount / 2 : slotCount);
        long slotsForTime = (long) Math.ceil(PROPORTIONAL_DISCOUNT * slotCount * sizeBytes / Math.max(1, totalBytes));
        return Math.clamp(Math.max(slotsForMemory, slotsForTime), 1, slotCount);
    }

    /** Gives each spare slot to the sample of {@code round} with the most bytes per slot. */
    private void distributeSlots(List<Integer> round, int spareSlots) {
        for (int i = 0; i < spareSlots; i++) {
            int slowest = Collections.max(
                    round, Comparator.comparingDouble(sample -> (double) sizesBytes[sample] / slotsBySample[sample]));
            slotsBySample[slowest]++;
        }
    }

    /** Returns the subset of the budget with which a sample runs. */
    Resources getResources(int sampleIndex) {
        int slots = slotsBySample[sampleIndex];
        return slots == slotCount
                ? budget
                : budget.withThreads(budget.threads() * slots / slotCount)
                        .withMemory(budget.memoryBytes() / slotCount * slots);
    }

    /** Runs {@code task} on every sample. Its first exception cancels the other samples. */
    void runSamples(SampleTask task) throws IOException {
        Iterator<Integer> queue = startOrder.iterator();
        Semaphore freeSlots = new Semaphore(slotCount);
        Workers.runTasks(slotCount, startOrder.size(), () -> _ -> {
            int sample = acquireNextSample(queue, freeSlots);
            task.runSample(sample, getResources(sample));
            freeSlots.release(slotsBySample[sample]);
        });
    }

    /** Waits under the monitor, so that no smaller sample starts before the head of the queue. */
    private synchronized int acquireNextSample(Iterator<Integer> queue, Semaphore freeSlots)
            throws InterruptedIOException {
        int sample = queue.next();
        try {
            freeSlots.acquire(slotsBySample[sample]);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for threads and memory");
        }
        return sample;
    }
}
