package kqf.core.source;

import kqf.core.Entries;
import kqf.core.FingerprintSource;
import kqf.core.support.Bits;

/**
 * The entries of a source whose top bits are all ones, with those bits shifted out of their heads. They are one range
 * of the source, and nothing else of it is read.
 */
final class PrefixSource extends ForwardingSource {
    private final int prefixBits;

    PrefixSource(FingerprintSource source, int prefixBits) {
        if (prefixBits < 1 || prefixBits >= Math.min(Long.SIZE, source.fingerprintBits())) {
            throw new IllegalArgumentException(
                    "cannot remove " + prefixBits + " prefix bits from fingerprints of " + source.fingerprintBits());
        }
        super(source);
        this.prefixBits = prefixBits;
    }

    /** Further words keep their positions, so fingerprints of several words keep their width. */
    @Override
    public int fingerprintBits() {
        int bits = source.fingerprintBits();
        return bits <= Long.SIZE ? bits - prefixBits : bits;
    }

    @Override
    public long work() {
        return source.work() >> prefixBits;
    }

    @Override
    public int grainBits() {
        return Math.max(0, source.grainBits() - prefixBits);
    }

    @Override
    public void release(long first, long last) {
        if (source.grainBits() >= prefixBits) {
            source.release(toSourceHead(first), toSourceHead(last));
        }
    }

    @Override
    public Reader reader() {
        Reader reader = source.reader();
        long vacatedBitsMask = (1L << prefixBits) - 1;
        return (first, last, destination) -> {
            long firstPossibleHead = (first + vacatedBitsMask) & ~vacatedBitsMask;
            if (Bits.isUnsignedLess(firstPossibleHead, first) || Bits.isUnsignedLess(last, firstPossibleHead)) {
                return;
            }
            int start = destination.size();
            reader.read(toSourceHead(firstPossibleHead), toSourceHead(last), destination);
            shiftHeads(destination, start);
        };
    }

    private long toSourceHead(long head) {
        return Bits.createHighMask(prefixBits) | head >>> prefixBits;
    }

    private void shiftHeads(Entries entries, int start) {
        long[] fingerprints = entries.fingerprints();
        for (int i = start; i < entries.size(); i++) {
            fingerprints[i * entries.words()] <<= prefixBits;
        }
    }
}
