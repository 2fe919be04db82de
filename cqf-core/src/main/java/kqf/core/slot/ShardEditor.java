package kqf.core.slot;

import static kqf.core.slot.SlotArray.CONTINUATION;
import static kqf.core.slot.SlotArray.OCCUPIED;

import java.util.Arrays;
import kqf.core.Entries;
import kqf.core.FilterDiagnostics;

/**
 * Inserts into and removes from the slots of one shard. A fingerprint is passed as its head and, if it has a tail, its
 * offset in an array. Not thread-safe.
 */
public final class ShardEditor {
    /** The maximum distance from a home to the empty slot that an insert fills. Uniform hashes stay far below it. */
    public static final int MAX_PROBE_DISTANCE = 1 << 14;

    /** The maximum number of adds that are reserved but not yet applied. */
    public static final int MAX_RESERVATIONS = 16;

    /** The result of an insert. Unless it is {@code DONE}, nothing has changed. */
    public enum Outcome {
        DONE,
        /** The load limit is reached. */
        OVERLOADED,
        /** The slots after the last home are exhausted. */
        TAIL_FULL,
        /** The insert would exceed {@link #MAX_PROBE_DISTANCE}. */
        PROBE_LIMIT_EXCEEDED
    }

    public final SlotArray slots;

    private final CapacityLimiter limiter;
    private final long maxFilledSlots;
    private long filledSlotCount;
    private long distinctCount;

    /** Whether the tail, a cluster or a count is so near its limit that no add can be reserved. */
    private boolean nearLimit;

    /** Wraps {@code slots}, which hold {@code entries} and end in at least {@link #MAX_RESERVATIONS} empty slots. */
    public ShardEditor(
            SlotArray slots, Entries entries, long filledSlotCount, long maxFilledSlots, CapacityLimiter limiter) {
        this.slots = slots;
        this.filledSlotCount = filledSlotCount;
        this.maxFilledSlots = maxFilledSlots;
        this.limiter = limiter;
        distinctCount = entries.size();
        nearLimit = Arrays.stream(entries.counts(), 0, entries.size()).anyMatch(ShardEditor::isNearOverflow);
    }

    public long getFilledSlotCount() {
        return filledSlotCount;
    }

    public long getDistinctCount() {
        return distinctCount;
    }

    /** Returns whether the load is low enough to shrink the shard. */
    public boolean isSparse() {
        return filledSlotCount < maxFilledSlots / 4;
    }

    /** Verifies the slots and this editor's counters. */
    public FilterDiagnostics verifyInvariants() {
        FilterDiagnostics found = ShardVerifier.verifyShard(slots, IllegalStateException::new);
        if (found.filledSlots() != filledSlotCount || found.distinct() != distinctCount) {
            throw new IllegalStateException("the editor counts " + filledSlotCount + " filled slots and "
                    + distinctCount + " fingerprints, but the scan found " + found);
        }
        return found;
    }

    /**
     * Guarantees that an increment of a fingerprint will succeed after {@code pendingCount} earlier reserved adds, or
     * returns false. No other update may run between this call and {@link #applyReservedAdd}.
     */
    public boolean tryReserveAdd(long head, int pendingCount) {
        // Adding 1 fills one slot at most.
        return !nearLimit && filledSlotCount + pendingCount < maxFilledSlots && limiter.tryReserveCapacity(head);
    }

    /** Applies a reserved add to the single-word fingerprint at {@code fingerprints[offset]}. */
    public void applyReservedAdd(long[] fingerprints, int offset) {
        long previousDistinctCount = distinctCount;
        addCount(fingerprints[offset], fingerprints, offset, 1, true);
        if (distinctCount == previousDistinctCount) {
            limiter.releaseCapacity(fingerprints[offset]);
        }
    }

    /** Adds a positive amount to a count. */
    public Outcome addCount(long head, long[] fingerprints, int offset, long amount) {
        return addCount(head, fingerprints, offset, amount, false);
    }

    private Outcome addCount(long head, long[] fingerprints, int offset, long amount, boolean reserved) {
        long home = slots.geometry.computeHome(head);
        boolean hasRun = slots.hasFlag(OCCUPIED, home);
        long run = RunLocator.findRun(slots, home);
        long runStart = RunLocator.getRunStart(run);
        long found = hasRun ? RunLocator.searchRun(slots, run, head, fingerprints, offset) : ~runStart;
        long slot = found < 0 ? ~found : found;
        long previousCount = found < 0 ? 0 : RunLocator.readCount(slots, slot);
        long count = Entries.addCounts(previousCount, amount);
        long end = slot + countEntrySlots(previousCount);
        long newEnd = slot + countEntrySlots(count);
        if (newEnd > end) {
            long emptySlot = SlotShifter.findNextEmptySlot(slots, end);
            Outcome outcome = checkFreeSlots(home, emptySlot, newEnd - end);
            if (outcome != Outcome.DONE && !reserved) {
                return outcome;
            }
            if (previousCount == 0) {
                if (!reserved) {
                    limiter.acquireCapacity(head);
                }
                SlotShifter.insertSlot(slots, slot, emptySlot, slot != runStart, slot != home);
                slots.setTail(slot, fingerprints, offset);
                slots.setFlag(OCCUPIED, home, true);
                // If the new entry became the head of the run, the previous head is now a continuation.
                slots.setFlags(CONTINUATION, (slot + 1) >>> 6, (hasRun && slot == runStart ? 1L : 0) << (slot + 1), -1);
                distinctCount++;
            }
            for (long digit = Math.max(end, slot + 1); digit < newEnd; digit++) {
                emptySlot = SlotShifter.findNextEmptySlot(slots, digit);
                SlotShifter.insertSlot(slots, digit, emptySlot, true, false);
                slots.clearSlot(digit);
            }
            SlotShifter.updateBacklogs(slots, home, emptySlot);
            filledSlotCount += newEnd - end;
        }
        writeEntry(slot, head, count);
        nearLimit |= isNearOverflow(count);
        return Outcome.DONE;
    }

    /** Subtracts a positive amount from a count, or returns false if the count is less. */
    public boolean removeCount(long head, long[] fingerprints, int offset, long amount) {
        long home = slots.geometry.computeHome(head);
        if (!slots.hasFlag(OCCUPIED, home)) {
            return false;
        }
        long run = RunLocator.findRun(slots, home);
        long runStart = RunLocator.getRunStart(run);
        long slot = RunLocator.searchRun(slots, run, head, fingerprints, offset);
        long previousCount = slot < 0 ? 0 : RunLocator.readCount(slots, slot);
        if (previousCount < amount) {
            return false;
        }
        long count = previousCount - amount;
        for (long removedSlot = slot + countEntrySlots(previousCount) - 1;
                removedSlot >= slot + countEntrySlots(count);
                removedSlot--) {
            if (removedSlot == runStart) {
                // The next remainder becomes the head of the run, if there is one.
                slots.setFlag(OCCUPIED, home, slots.hasFlag(CONTINUATION, slot + 1));
                slots.setFlag(CONTINUATION, slot + 1, false);
            }
            long emptiedSlot = SlotShifter.deleteSlot(slots, removedSlot);
            SlotShifter.updateBacklogs(slots, home, emptiedSlot);
            SlotShifter.updateShiftedFlags(slots, home, emptiedSlot);
            filledSlotCount--;
        }
        if (count > 0) {
            writeEntry(slot, head, count);
        } else {
            distinctCount--;
            limiter.releaseCapacity(head);
        }
        return true;
    }

    /** Returns whether {@code requiredSlots} more slots can be filled, starting with {@code firstEmpty}. */
    private Outcome checkFreeSlots(long home, long firstEmpty, long requiredSlots) {
        if (filledSlotCount >= maxFilledSlots) {
            return Outcome.OVERLOADED;
        }
        long emptySlot = firstEmpty;
        for (int emptyCount = 1; emptyCount < requiredSlots && emptySlot < slots.slotCount; emptyCount++) {
            emptySlot = SlotShifter.findNextEmptySlot(slots, emptySlot + 1);
        }
        nearLimit |= emptySlot - home > MAX_PROBE_DISTANCE - MAX_RESERVATIONS
                || emptySlot >= slots.slotCount - MAX_RESERVATIONS;
        if (emptySlot - home > MAX_PROBE_DISTANCE) {
            return Outcome.PROBE_LIMIT_EXCEEDED;
        }
        return emptySlot < slots.slotCount ? Outcome.DONE : Outcome.TAIL_FULL;
    }

    private static boolean isNearOverflow(long count) {
        return count > Long.MAX_VALUE - MAX_RESERVATIONS;
    }

    private int countEntrySlots(long count) {
        return count <= 1 ? (int) count : 1 + slots.geometry.countCounterSlots(count);
    }

    /** Writes an entry's remainder and count into its allocated slots. */
    private void writeEntry(long slot, long head, long count) {
        ShardGeometry geometry = slots.geometry;
        slots.setValue(slot, geometry.encodeValue(head, count));
        long digit = slot;
        for (long remainingDigits = (count - 1) >>> geometry.inlineBits;
                remainingDigits != 0;
                remainingDigits = remainingDigits >>> 1 >>> (geometry.valueBits - 1)) {
            slots.setValue(++digit, remainingDigits);
        }
    }
}
