package kqf.core.slot;

import static kqf.core.slot.SlotArray.CONTINUATION;
import static kqf.core.slot.SlotArray.OCCUPIED;
import static kqf.core.slot.SlotArray.SHIFTED;

/**
 * Inserts and deletes one slot inside a cluster, 64 flags or 64 bits of values at a time. The flag is_occupied belongs
 * to a home, and so is never shifted.
 */
final class SlotShifter {
    private SlotShifter() {}

    /** Returns the first empty slot at or after {@code slot}, which is at most {@link SlotArray#slotCount}. */
    static long findNextEmptySlot(SlotArray slots, long slot) {
        long block = slot >>> 6;
        long empty = ~slots.getFilledMask(block) & -1L << slot;
        while (empty == 0) {
            empty = ~slots.getFilledMask(++block);
        }
        return block << 6 | Long.numberOfTrailingZeros(empty);
    }

    /**
     * Shifts the slots from {@code slot} up to {@code nextEmpty} right by one, and sets two flags of {@code slot}. The
     * caller writes its value and tail.
     */
    static void insertSlot(SlotArray slots, long slot, long nextEmpty, boolean continuation, boolean shifted) {
        slots.shiftSlotsRight(slot, nextEmpty);
        long continuationIn = (continuation ? 1L : 0) << slot;
        long shiftedIn = (shifted ? 1L : 0) << slot;
        long mask = -1L << slot;
        for (long block = slot >>> 6; block <= nextEmpty >>> 6; block++, mask = -1) {
            mask &= createMaskThrough(nextEmpty, block);
            long continuations = slots.getFlags(CONTINUATION, block) & mask;
            // Every remainder that moves is shifted afterwards, and a counter slot never is.
            long remainders = ~slots.getCounterMask(block) & mask;
            slots.setFlags(CONTINUATION, block, mask, continuations << 1 | continuationIn);
            slots.setFlags(SHIFTED, block, mask, remainders << 1 | shiftedIn);
            continuationIn = continuations >>> 63;
            shiftedIn = remainders >>> 63;
        }
    }

    /** Deletes {@code slot}, shifts the rest of its cluster left by one, and returns the slot that becomes empty. */
    static long deleteSlot(SlotArray slots, long slot) {
        long last = findNextUnshiftedSlot(slots, slot + 1) - 1;
        slots.shiftSlotsLeft(slot + 1, last + 1);
        slots.clearSlot(last);
        long mask = -1L << slot;
        for (long block = slot >>> 6; block <= last >>> 6; block++, mask = -1) {
            mask &= createMaskThrough(last, block);
            // The slot after the cluster has both flags clear, so the shift clears those of the last slot.
            long nextBlock = (Math.min(last, block << 6 | 63) + 1) >>> 6;
            for (int flag = CONTINUATION; flag <= SHIFTED; flag++) {
                slots.setFlags(
                        flag, block, mask, slots.getFlags(flag, block) >>> 1 | slots.getFlags(flag, nextBlock) << 63);
            }
        }
        return last;
    }

    /**
     * Clears is_shifted of the runs that now start at their home, from the block of {@code home} to that of {@code
     * last}. A run starts at its home if the run heads up to that slot are as many as the occupied homes.
     */
    static void updateShiftedFlags(SlotArray slots, long home, long last) {
        for (long block = home >>> 6; block <= last >>> 6; block++) {
            long backlog = RunLocator.computeBacklog(slots, block);
            long homes = slots.getFlags(OCCUPIED, block);
            long heads = slots.getRunHeadMask(block);
            long atHome = 0;
            for (long candidates = homes & heads & slots.getFlags(SHIFTED, block);
                    candidates != 0;
                    candidates &= candidates - 1) {
                long prefixMask = candidates ^ (candidates - 1);
                long pendingRuns = backlog + Long.bitCount(homes & prefixMask) - Long.bitCount(heads & prefixMask);
                atHome |= Long.lowestOneBit(candidates) & (pendingRuns - 1) >> 63;
            }
            slots.setFlags(SHIFTED, block, atHome, 0);
        }
    }

    /** Updates the backlogs after flags have changed from slot {@code first} to slot {@code last}. */
    static void updateBacklogs(SlotArray slots, long first, long last) {
        if (first >>> 6 < last >>> 6) {
            int backlog = RunLocator.computeBacklog(slots, first >>> 6);
            for (long block = first >>> 6; block < last >>> 6; block++) {
                backlog += RunLocator.computeBacklogDelta(slots, block);
                slots.setBacklog(block + 1, backlog);
            }
        }
    }

    private static long findNextUnshiftedSlot(SlotArray slots, long slot) {
        long block = slot >>> 6;
        long found = slots.getUnshiftedMask(block) & -1L << slot;
        while (found == 0) {
            found = slots.getUnshiftedMask(++block);
        }
        return block << 6 | Long.numberOfTrailingZeros(found);
    }

    /** Returns which slots of a block are at or before {@code last}. */
    private static long createMaskThrough(long last, long block) {
        long bits = last + 1 - (block << 6);
        return ((1L << bits) - 1 | (63 - bits) >> 63) & -bits >> 63;
    }
}
