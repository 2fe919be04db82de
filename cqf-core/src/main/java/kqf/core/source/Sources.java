package kqf.core.source;

import kqf.core.FingerprintSource;
import kqf.core.support.Bits;
import kqf.core.support.PrefixRanges;

/** Creates views of a {@link FingerprintSource}, and divides it into tasks. */
public final class Sources {
    private static final int TASK_ENTRIES = 1 << 17;

    private Sources() {}

    /** Returns the entries whose count is from {@code minCount} to {@code maxCount}, both inclusive. */
    public static FingerprintSource filterByCount(FingerprintSource source, long minCount, long maxCount) {
        return minCount <= 1 && maxCount == Long.MAX_VALUE
                ? source
                : new CountFilteredSource(source, minCount, maxCount);
    }

    /** Truncates the fingerprints to their top {@code bits} bits, at most 64, and sums the counts of those that collide. */
    public static FingerprintSource truncate(FingerprintSource source, int bits) {
        return bits == source.fingerprintBits() ? source : new TruncatedSource(source, bits);
    }

    /**
     * Returns the entries whose top {@code prefixBits} bits are all ones, with those bits shifted out of their heads.
     * Only that range of {@code source} is read.
     */
    public static FingerprintSource selectPrefix(FingerprintSource source, int prefixBits) {
        return prefixBits == 0 ? source : new PrefixSource(source, prefixBits);
    }

    /** Returns the ranges into which a parallel pass over {@code source} is divided. */
    public static PrefixRanges createTaskRanges(FingerprintSource source) {
        return new PrefixRanges(Math.min(source.grainBits(), Bits.computeSplitBits(source.work(), TASK_ENTRIES)));
    }
}
