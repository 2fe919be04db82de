package kqf.core.support;

/**
 * The space of fingerprint heads, divided into equal ranges by a prefix.
 *
 * @param bits the length of the prefix, from 0 to 63
 */
public record PrefixRanges(int bits) {
    private static final int WINDOW_ENTRIES = 1 << 12;

    /** Receives a range with inclusive, unsigned bounds. */
    public interface Visitor {
        /** Handles one range. */
        void visitRange(long first, long last);
    }

    /** Returns ranges that divide {@code entries} uniform entries into windows that fit in the fastest caches. */
    public static PrefixRanges createWindows(long entries) {
        return new PrefixRanges(Bits.computeSplitBits(entries, WINDOW_ENTRIES));
    }

    /** Returns the number of ranges. */
    public long getCount() {
        return 1L << bits;
    }

    /** Returns the index of the range that holds a head. */
    public long indexOf(long head) {
        return Bits.extractPrefix(head, bits);
    }

    /** Returns the first head of a range. */
    public long getFirstHead(long index) {
        return Bits.getFirstWithPrefix(index, bits);
    }

    /** Returns the last head of a range. */
    public long getLastHead(long index) {
        return Bits.getLastWithPrefix(index, bits);
    }

    /** Visits, in order, the intersections of these ranges with the inclusive range {@code first} to {@code last}. */
    public void forEachSubrange(long first, long last, Visitor visitor) {
        long lastIndex = indexOf(last);
        long from = first;
        for (long index = indexOf(first); index < lastIndex; index++) {
            visitor.visitRange(from, getLastHead(index));
            from = getFirstHead(index + 1);
        }
        visitor.visitRange(from, last);
    }
}
