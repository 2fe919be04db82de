package kqf.core.slot;

import static kqf.core.slot.SlotArray.CONTINUATION;
import static kqf.core.slot.SlotArray.OCCUPIED;
import static kqf.core.slot.SlotArray.SHIFTED;

import java.util.function.Function;
import kqf.core.FilterDiagnostics;
import kqf.core.support.Bits;

/**
 * Verifies a shard's invariants. It scans slot by slot, independently of the bit-parallel search in {@link RunLocator},
 * and accepts only the unique layout that a set of entries has in a geometry.
 */
public final class ShardVerifier {
    private final SlotArray slots;
    private final ShardGeometry geometry;
    private final FingerprintDecoder decoder;
    private final Function<String, ? extends RuntimeException> exceptionFactory;

    /** The previous entry: its remainder, then its tail. */
    private final long[] previous;

    private long slot;
    private long home = -1;
    private long homesWithoutRun;
    private boolean afterEmpty = true;

    /** The number of count bits read so far for the current entry, and their value. */
    private int countBits;

    private long countMinusOne;

    private long filledSlotCount;
    private long entryCount;
    private long runCount;
    private long runStart;
    private long maxRunLength;
    private long clusterCount;
    private long clusterStart;
    private long maxClusterLength;

    private ShardVerifier(SlotArray slots, Function<String, ? extends RuntimeException> exceptionFactory) {
        this.slots = slots;
        this.exceptionFactory = exceptionFactory;
        geometry = slots.geometry;
        decoder = new FingerprintDecoder(geometry, 0);
        previous = new long[1 + Bits.countWords(geometry.tailBits)];
    }

    /** Verifies well-formed slots, and throws the result of {@code exceptionFactory} for the first violation. */
    public static FilterDiagnostics verifyShard(
            SlotArray slots, Function<String, ? extends RuntimeException> exceptionFactory) {
        return new ShardVerifier(slots, exceptionFactory).scanSlots();
    }

    private FilterDiagnostics scanSlots() {
        for (long end = SlotArray.countBlocks(slots.slotCount) * Long.SIZE; slot < end; slot++) {
            if (slot % Long.SIZE == 0) {
                requireInvariant(
                        slots.getBacklog(slot >>> 6) == Math.min(homesWithoutRun, SlotArray.MAX_BACKLOG),
                        "has the wrong backlog");
            }
            if (slots.hasFlag(OCCUPIED, slot)) {
                requireInvariant(slot < geometry.homeCount, "is occupied, but is not a home slot");
                homesWithoutRun++;
            }
            boolean empty = (slots.getFilledMask(slot >>> 6) & 1L << slot) == 0;
            if (empty) {
                checkEmpty();
            } else {
                checkFilled();
            }
            afterEmpty = empty;
        }
        for (long block = slot >>> 6; block % Long.BYTES != 0; block++) {
            requireInvariant(slots.getBacklog(block) == 0, "is past the end, but has a backlog");
        }
        return new FilterDiagnostics(
                geometry.homeCount,
                filledSlotCount,
                entryCount,
                runCount,
                maxRunLength,
                clusterCount,
                maxClusterLength);
    }

    private void checkEmpty() {
        requireInvariant(homesWithoutRun == 0, "is empty, but an earlier home has no run");
        if (slot < slots.slotCount) {
            long bits = slots.getValue(slot);
            for (int word = 1; word < previous.length; word++) {
                bits |= slots.getTailWord(slot, word);
            }
            requireInvariant(bits == 0, "is empty, but holds a value");
        }
    }

    private void checkFilled() {
        requireInvariant(slot < slots.slotCount, "is in use, but is past the end");
        if (slots.hasFlag(CONTINUATION, slot)) {
            requireInvariant(!afterEmpty, "is a continuation after an empty slot");
        } else {
            startRun();
        }
        if (slots.isCounter(slot)) {
            checkDigit();
        } else {
            checkEntry();
        }
        filledSlotCount++;
        maxRunLength = Math.max(maxRunLength, slot - runStart + 1);
        maxClusterLength = Math.max(maxClusterLength, slot - clusterStart + 1);
    }

    private void startRun() {
        requireInvariant(homesWithoutRun-- > 0, "starts a run that has no home");
        do {
            home++;
        } while (!slots.hasFlag(OCCUPIED, home));
        requireInvariant(slots.hasFlag(SHIFTED, slot) == (home != slot), "has the wrong is_shifted");
        runCount++;
        runStart = slot;
        if (home == slot) {
            clusterCount++;
            clusterStart = slot;
        }
    }

    private void checkEntry() {
        long value = slots.getValue(slot);
        long remainder = value >>> geometry.inlineBits;
        long head = decoder.decodeHead(home, value);
        requireInvariant(
                geometry.computeHome(head) == home && geometry.computeRemainder(head) == remainder,
                "holds an invalid remainder");
        requireInvariant(
                slot == runStart
                        || remainder > previous[0]
                        || (remainder == previous[0] && slots.compareTail(slot, previous, 0) > 0),
                "is out of order in its run");
        previous[0] = remainder;
        for (int word = 1; word < previous.length; word++) {
            previous[word] = slots.getTailWord(slot, word);
        }
        entryCount++;
        countBits = 0;
        countMinusOne = 0;
        addToCount(value ^ remainder << geometry.inlineBits, geometry.inlineBits);
    }

    private void checkDigit() {
        long digit = slots.getValue(slot);
        requireInvariant(digit != 0 || slots.isCounter(slot + 1), "ends a count with a leading zero");
        addToCount(digit, geometry.valueBits);
    }

    private void addToCount(long digit, int width) {
        countMinusOne |= digit << countBits;
        requireInvariant(
                countBits + Bits.getBitLength(digit) < Long.SIZE && countMinusOne != Long.MAX_VALUE,
                "overflows its count");
        countBits += width;
    }

    private void requireInvariant(boolean invariant, String violation) {
        if (!invariant) {
            throw exceptionFactory.apply("slot " + slot + " " + violation);
        }
    }
}
