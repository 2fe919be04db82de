package kqf.core.source;

import kqf.core.Entries;
import kqf.core.FingerprintSource;
import kqf.core.support.Bits;
import kqf.core.support.RecordOrder;

/** A source on the heap, for few entries. */
public final class ArraySource implements FingerprintSource {
    private final int fingerprintBits;
    private final Entries entries;

    /**
     * Sorts a copy of {@code unsorted}, and sums the counts of equal fingerprints.
     *
     * @throws kqf.core.CountOverflowException if a sum exceeds {@link Long#MAX_VALUE}
     */
    public ArraySource(int fingerprintBits, Entries unsorted) {
        this.fingerprintBits = fingerprintBits;
        RecordOrder order = new RecordOrder(unsorted.words(), fingerprintBits);
        order.sort(unsorted.fingerprints(), unsorted.size(), 0);
        entries = new Entries(fingerprintBits);
        entries.reserve(unsorted.size());
        for (int rank = 0; rank < unsorted.size(); rank++) {
            int index = order.getRecordIndex(rank);
            entries.add(unsorted.fingerprints(), index * unsorted.words(), unsorted.counts()[index]);
        }
        entries.mergeDuplicates(0);
    }

    @Override
    public int fingerprintBits() {
        return fingerprintBits;
    }

    @Override
    public long work() {
        return entries.size();
    }

    @Override
    public Reader reader() {
        return (first, last, destination) ->
                destination.addAll(entries, countBelow(first), last == -1L ? entries.size() : countBelow(last + 1));
    }

    /** Returns the number of entries whose head is below {@code head}, unsigned. */
    private int countBelow(long head) {
        int low = 0;
        for (int high = entries.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (Bits.isUnsignedLess(entries.fingerprints()[middle * entries.words()], head)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
