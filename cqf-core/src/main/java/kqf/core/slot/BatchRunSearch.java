package kqf.core.slot;

import static kqf.core.slot.SlotArray.OCCUPIED;

import kqf.core.support.Bits;

/**
 * Performs many lookups in one shard, faster than {@link Shard#lookUpCount} performs each. The runs are searched in
 * rounds, one slot of each per round, so that no branch depends on a value.
 */
final class BatchRunSearch {
    /** A thread that queries thousands of filters needs only one set of buffers. */
    static final ThreadLocal<BatchRunSearch> THREAD_INSTANCE = ThreadLocal.withInitial(BatchRunSearch::new);

    private static final int BATCH_SIZE = 512;

    /** The last probed slot of a lookup that the scalar search completed. */
    private static final int NO_SLOT = -1;

    // For each lookup of a batch.
    private final long[] remainders = new long[BATCH_SIZE];
    private final int[] runEnds = new int[BATCH_SIZE];
    private final int[] lastProbedSlots = new int[BATCH_SIZE];
    private final long[] resultCounts = new long[BATCH_SIZE];

    // For each active lookup: its index in the batch, the slot to probe, and that slot's value.
    private final int[] activeIndexes = new int[BATCH_SIZE];
    private final int[] activeSlots = new int[BATCH_SIZE];
    private final long[] values = new long[BATCH_SIZE];

    /** Looks up the records between two offsets, and stores each count at the record's batch index. */
    void lookUp(SlotArray slots, PartitionedBatch batch, int from, int to, long[] counts) {
        int stride = batch.getStride();
        for (int first = from; first < to; first += BATCH_SIZE * stride) {
            int size = Math.min(BATCH_SIZE, (to - first) / stride);
            int activeCount = findHomes(slots, batch.getRecords(), first, stride, size);
            activeCount = findRuns(slots, batch.getRecords(), first, stride, activeCount);
            while (activeCount > 0) {
                slots.readValues(activeSlots, activeCount, values);
                activeCount = probeSlots(slots.geometry, activeCount);
            }
            if (slots.geometry.tailBits > 0) {
                checkTails(slots, batch.getRecords(), first, stride, size);
            }
            for (int i = 0; i < size; i++) {
                counts[batch.getBatchIndex(first + i * stride)] = resultCounts[i];
            }
        }
    }

    /** Activates each lookup whose home has a run, at its home slot, and returns their number. */
    private int findHomes(SlotArray slots, long[] records, int first, int stride, int size) {
        ShardGeometry geometry = slots.geometry;
        int activeCount = 0;
        for (int i = 0; i < size; i++) {
            long head = records[first + i * stride];
            int home = (int) geometry.computeHome(head);
            remainders[i] = geometry.computeRemainder(head);
            resultCounts[i] = 0;
            activeIndexes[activeCount] = i;
            activeSlots[activeCount] = home;
            activeCount += (int) (slots.getFlags(OCCUPIED, home >>> 6) >>> home) & 1;
        }
        return activeCount;
    }

    /** Advances the lookups to their runs, completes those whose run is not plain, and returns how many remain. */
    private int findRuns(SlotArray slots, long[] records, int first, int stride, int count) {
        int activeCount = 0;
        for (int i = 0; i < count; i++) {
            int index = activeIndexes[i];
            long run = RunLocator.findRun(slots, activeSlots[i]);
            int runStart = RunLocator.getRunStart(run);
            int length = RunLocator.getRunLength(run);
            if (length == RunLocator.NOT_PLAIN) {
                lastProbedSlots[index] = NO_SLOT;
                resultCounts[index] = RunLocator.lookUpCountInRun(
                        slots, runStart, remainders[index], records, first + index * stride);
            } else {
                runEnds[index] = runStart + length;
                activeSlots[activeCount] = runStart;
                activeIndexes[activeCount++] = index;
            }
        }
        return activeCount;
    }

    /** Probes the current slot of each active lookup, and returns how many remain active. */
    private int probeSlots(ShardGeometry geometry, int count) {
        int activeCount = 0;
        for (int i = 0; i < count; i++) {
            int slot = activeSlots[i];
            int index = activeIndexes[i];
            long matches = ((values[i] >>> geometry.inlineBits ^ remainders[index]) - 1) >> 63;
            resultCounts[index] = geometry.decodeInlineCount(values[i]) & matches;
            lastProbedSlots[index] = slot;
            activeSlots[activeCount] = slot + 1;
            activeIndexes[activeCount] = index;
            activeCount += ((slot + 1 - runEnds[index]) & ~(int) matches) >>> 31;
        }
        return activeCount;
    }

    /** Repeats the search for the rare fingerprint whose head matched an entry but whose tail differs. */
    private void checkTails(SlotArray slots, long[] records, int first, int stride, int size) {
        int hitCount = 0;
        for (int i = 0; i < size; i++) {
            activeIndexes[hitCount] = i;
            activeSlots[hitCount] = lastProbedSlots[i];
            hitCount += (int) ((-resultCounts[i] & ~lastProbedSlots[i]) >>> 63);
        }
        for (int word = 1; word <= Bits.countWords(slots.geometry.tailBits); word++) {
            slots.readTailWords(activeSlots, hitCount, word, values);
            for (int i = 0; i < hitCount; i++) {
                int record = first + activeIndexes[i] * stride;
                if (values[i] != records[record + word]) {
                    resultCounts[activeIndexes[i]] = RunLocator.lookUpCountInRun(
                            slots,
                            RunLocator.getRunStart(
                                    RunLocator.findRun(slots, slots.geometry.computeHome(records[record]))),
                            remainders[activeIndexes[i]],
                            records,
                            record);
                }
            }
        }
    }
}
