package kqf.core.slot;

import static kqf.core.slot.SlotArray.OCCUPIED;

/**
 * Reads one counting quotient filter: the standard three-bit filter of Bender et al. (2012), with counters.
 *
 * <p>A fingerprint's quotient names its <em>home slot</em>, and only its remainder is stored. The remainders of one
 * home form a sorted <em>run</em>; runs are in the order of their homes, each at its home or shifted right by those
 * before it. A <em>cluster</em> starts at a run that is not shifted. Each slot has three flags:
 *
 * <pre>
 * is_occupied       some fingerprint has this home, wherever its run is
 *
 * is_continuation  is_shifted
 *        0             0        empty, or the head of a run at its home
 *        0             1        the head of a shifted run
 *        1             1        a later remainder of a run
 *        1             0        a counter slot
 * </pre>
 *
 * <p>The last state cannot occur in a standard filter. Here it marks one more digit of the count of the entry before
 * it. An entry's own slot holds the low {@link ShardGeometry#inlineBits} bits of count - 1 below its remainder; its counter
 * slots hold the rest, lowest digit first, with no leading zero. Unlike the encoding of Pandey et al. (2017) this
 * needs no escape values, and most counts take no slot of their own. With 2 inline bits and 4-bit remainders:
 *
 * <pre>
 * slot   occupied  continuation  shifted  value
 *   2       1           0           0     0011 00   home 2, remainder 3, count 1
 *   3       1           1           1     1011 01   home 2, remainder 11, count 1 + (1 + 4 * 5) = 22
 *   4       0           1           0     000101    its counter digit, 5
 *   5       0           0           1     1011 10   home 3, remainder 11, count 3
 * </pre>
 *
 * <p>Flags are stored as 64-bit planes, so finding a run takes a few word operations, not a scan over slots. Each block
 * of 64 slots also keeps its <em>backlog</em>, the number of earlier homes whose runs have not started before it. That
 * follows from the flags, and avoids a scan back to the start of the cluster.
 */
public final class Shard {

    private Shard() {}

    /** Returns the count of the fingerprint at {@code fingerprints[offset]}, which has the shard's prefix, or 0. */
    public static long lookUpCount(SlotArray slots, long[] fingerprints, int offset) {
        return lookUpCount(slots, fingerprints[offset], fingerprints, offset);
    }

    /** Takes the head separately, so that a single-word fingerprint needs no array. */
    public static long lookUpCount(SlotArray slots, long head, long[] fingerprints, int offset) {
        long home = slots.geometry.computeHome(head);
        return slots.hasFlag(OCCUPIED, home) ? lookUpCountAtHome(slots, home, head, fingerprints, offset) : 0;
    }

    /** A separate method, so that its calls are inlined even if lookups are first compiled on a nearly empty filter. */
    private static long lookUpCountAtHome(SlotArray slots, long home, long head, long[] fingerprints, int offset) {
        slots.prefetchRun(home);
        long run = RunLocator.findRun(slots, home);
        long runStart = RunLocator.getRunStart(run);
        int length = RunLocator.getRunLength(run);
        long remainder = slots.geometry.computeRemainder(head);
        // With no branch on the run's values, the next lookup need not wait for them.
        return length <= slots.laneCount
                ? slots.lookUpCountInLanes(slots.readLanes(runStart), length, remainder)
                : RunLocator.lookUpCountInRun(slots, runStart, remainder, fingerprints, offset);
    }
}
