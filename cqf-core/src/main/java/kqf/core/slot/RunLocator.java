package kqf.core.slot;

import static kqf.core.slot.SlotArray.CONTINUATION;
import static kqf.core.slot.SlotArray.OCCUPIED;
import static kqf.core.slot.SlotArray.SHIFTED;

/** Finds a run by rank and select on the flag planes, and searches it. {@link Shard} describes the layout. */
final class RunLocator {
    /** Longer than any plain run. */
    static final int NOT_PLAIN = Long.SIZE;

    private RunLocator() {}

    /** Returns the count of a fingerprint in any run, or 0. */
    static long lookUpCountInRun(SlotArray slots, long runStart, long remainder, long[] fingerprints, int offset) {
        long slot = scanRun(slots, runStart, remainder, fingerprints, offset);
        return slot < 0 ? 0 : readCount(slots, slot);
    }

    /** Returns where the run of a home starts, or would start, and its length if it is plain, in one word. */
    static long findRun(SlotArray slots, long home) {
        long block = home >>> 6;
        long fromHome = -1L << home;
        long homes = slots.getFlags(OCCUPIED, block);
        int runsBefore = computeBacklog(slots, block) + Long.bitCount(homes & ~fromHome);
        // From the home on, an empty slot comes only after all earlier runs, and is where this one would start.
        long candidates = homes | fromHome;
        // The loop has one call site for each flag, so that the compiler inlines the read however seldom it iterates.
        for (; ; block++, candidates = -1) {
            long continuations = slots.getFlags(CONTINUATION, block);
            long shifted = slots.getFlags(SHIFTED, block);
            long starts = (candidates | shifted) & ~continuations;
            if (Long.bitCount(starts) > runsBefore) {
                int start = Long.numberOfTrailingZeros(Long.expand(1L << runsBefore, starts));
                int length = Long.numberOfTrailingZeros(~((continuations & shifted) >>> start) & -2);
                // The slot after a plain run is in the same block, and is no counter slot.
                boolean isPlain = (~continuations >>> start >>> length & 1) != 0;
                return (long) (isPlain ? length : NOT_PLAIN) << 32 | (block << 6 | start);
            }
            runsBefore -= Long.bitCount(starts);
        }
    }

    static int getRunStart(long run) {
        return (int) run;
    }

    /** Returns the length of a run that has no counter slots and ends within its block, or else {@link #NOT_PLAIN}. */
    static int getRunLength(long run) {
        return (int) (run >>> 32);
    }

    /** Returns how many runs have their home before a block, and their head in it or after it. */
    static int computeBacklog(SlotArray slots, long block) {
        int stored = slots.getBacklog(block);
        return stored < SlotArray.MAX_BACKLOG ? stored : computeSaturatedBacklog(slots, block);
    }

    private static int computeSaturatedBacklog(SlotArray slots, long block) {
        int delta = 0;
        long from = block;
        while (slots.getBacklog(from) == SlotArray.MAX_BACKLOG) {
            delta += computeBacklogDelta(slots, --from);
        }
        return slots.getBacklog(from) + delta;
    }

    /** Returns the backlog after a block minus the backlog before it. */
    static int computeBacklogDelta(SlotArray slots, long block) {
        return Long.bitCount(slots.getFlags(OCCUPIED, block)) - Long.bitCount(slots.getRunHeadMask(block));
    }

    /** Returns the slot of a fingerprint in its run, or the complement ({@code ~}) of the slot where it belongs. */
    static long searchRun(SlotArray slots, long run, long head, long[] fingerprints, int offset) {
        long remainder = slots.geometry.computeRemainder(head);
        long runStart = getRunStart(run);
        int length = getRunLength(run);
        if (length > slots.laneCount) {
            return scanRun(slots, runStart, remainder, fingerprints, offset);
        }
        int inlineBits = slots.geometry.inlineBits;
        int smallerCount = slots.countLanesBelow(slots.readLanes(runStart), length, remainder << inlineBits);
        long difference = slots.getValue(runStart + Math.min(smallerCount, length - 1)) >>> inlineBits ^ remainder;
        return (runStart + smallerCount) ^ -difference >> 63;
    }

    /** {@link #searchRun} for any run, slot by slot. */
    private static long scanRun(SlotArray slots, long runStart, long remainder, long[] fingerprints, int offset) {
        int inlineBits = slots.geometry.inlineBits;
        long slot = runStart;
        do {
            long stored = slots.getValue(slot) >>> inlineBits;
            if (stored >= remainder) {
                int order = stored > remainder ? 1 : slots.compareTail(slot, fingerprints, offset);
                if (order >= 0) {
                    return order == 0 ? slot : ~slot;
                }
            }
            do {
                slot++;
            } while (slots.isCounter(slot));
        } while (slots.hasFlag(CONTINUATION, slot));
        return ~slot;
    }

    /** Returns the count of the entry in a slot. */
    static long readCount(SlotArray slots, long slot) {
        int shift = slots.geometry.inlineBits;
        long countMinusOne = slots.geometry.decodeInlineCount(slots.getValue(slot)) - 1;
        for (long digit = slot + 1; slots.isCounter(digit); digit++) {
            countMinusOne |= slots.getValue(digit) << shift;
            shift += slots.geometry.valueBits;
        }
        return countMinusOne + 1;
    }
}
