package kqf.core.source;

import kqf.core.Entries;
import kqf.core.FingerprintSource;
import kqf.core.support.Bits;

/** A source truncated to its top bits, as in an approximate filter. The counts of colliding fingerprints are summed. */
final class TruncatedSource extends ForwardingSource {
    private final int bits;

    TruncatedSource(FingerprintSource source, int bits) {
        if (bits < 1 || bits > Math.min(Long.SIZE, source.fingerprintBits())) {
            throw new IllegalArgumentException(
                    "cannot truncate fingerprints of " + source.fingerprintBits() + " bits to " + bits);
        }
        super(source);
        this.bits = bits;
    }

    @Override
    public int fingerprintBits() {
        return bits;
    }

    /** Colliding fingerprints must be read by the same reader. */
    @Override
    public int grainBits() {
        return Math.min(bits, source.grainBits());
    }

    @Override
    public Reader reader() {
        WindowReader reader = new WindowReader(source);
        long discardedBitsMask = ~Bits.createHighMask(bits);
        return (first, last, destination) -> {
            long firstTruncatedHead = (first + discardedBitsMask) & ~discardedBitsMask;
            if (Bits.isUnsignedLess(firstTruncatedHead, first) || Bits.isUnsignedLess(last, firstTruncatedHead)) {
                return;
            }
            int start = destination.size();
            reader.forEachWindow(firstTruncatedHead, last | discardedBitsMask, fullWidth -> {
                int previousLastIndex = Math.max(start, destination.size() - 1);
                appendHeads(fullWidth, destination);
                destination.mergeDuplicates(previousLastIndex);
            });
        };
    }

    private void appendHeads(Entries fullWidth, Entries destination) {
        destination.reserve(fullWidth.size());
        long mask = Bits.createHighMask(bits);
        for (int i = 0; i < fullWidth.size(); i++) {
            destination.fingerprints()[destination.size() + i] = fullWidth.fingerprints()[i * fullWidth.words()] & mask;
        }
        System.arraycopy(fullWidth.counts(), 0, destination.counts(), destination.size(), fullWidth.size());
        destination.setSize(destination.size() + fullWidth.size());
    }
}
