package kqf.core.slot;

import static kqf.core.slot.SlotArray.CONTINUATION;
import static kqf.core.slot.SlotArray.OCCUPIED;
import static kqf.core.slot.SlotArray.SHIFTED;

import java.util.Locale;
import kqf.core.support.Bits;

/** Formats a shard's slots as a table, for debugging. It relies on no invariant, so it can format a corrupt shard. */
public final class SlotFormatter {
    private SlotFormatter() {}

    /** Returns a heading and one line for each slot that is not empty. */
    public static String formatShard(SlotArray slots, long firstHead) {
        ShardGeometry geometry = slots.geometry;
        StringBuilder text = new StringBuilder(String.format(
                Locale.ROOT,
                "shard %s*: %d homes, %d remainder bits, %d count bits\n",
                formatBinary(Bits.extractPrefix(firstHead, geometry.prefixBits), geometry.prefixBits),
                geometry.homeCount,
                geometry.remainderBits,
                geometry.inlineBits));
        text.append("  slot  occupied  continuation  shifted  value\n");
        for (long slot = 0; slot < slots.slotCount; slot++) {
            if ((slots.getFilledMask(slot >>> 6) & 1L << slot) != 0) {
                text.append(String.format(
                        Locale.ROOT,
                        "%6d  %8d  %12d  %7d  %s\n",
                        slot,
                        slots.hasFlag(OCCUPIED, slot) ? 1 : 0,
                        slots.hasFlag(CONTINUATION, slot) ? 1 : 0,
                        slots.hasFlag(SHIFTED, slot) ? 1 : 0,
                        formatValue(slots, slot)));
            }
        }
        return text.toString();
    }

    private static String formatValue(SlotArray slots, long slot) {
        ShardGeometry geometry = slots.geometry;
        String bits = formatBinary(slots.getValue(slot), geometry.valueBits);
        if (slots.isCounter(slot)) {
            return bits + " counter";
        }
        StringBuilder text = new StringBuilder(bits).insert(geometry.remainderBits, ' ');
        for (int word = 1; word <= Bits.countWords(geometry.tailBits); word++) {
            text.append(String.format(" %016x", slots.getTailWord(slot, word)));
        }
        return text.toString().strip();
    }

    private static String formatBinary(long value, int width) {
        return width == 0 ? "" : "0".repeat(width - Math.max(1, Bits.getBitLength(value))) + Long.toBinaryString(value);
    }
}
