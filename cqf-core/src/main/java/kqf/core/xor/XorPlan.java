package kqf.core.xor;

import kqf.core.support.Bits;
import kqf.core.support.PrefixRanges;

/**
 * The division of an xor filter into shards, and the memory needed to build one.
 *
 * @param keyCount the approximate number of keys
 */
record XorPlan(long keyCount, int bits, XorLayout layout) {
    /** Shards hold half this many keys up to this many. Larger ones waste fewer slots, smaller ones stay in cache. */
    private static final int MAX_SHARD_KEYS = 3 << 17;

    XorPlan {
        if (!XorSummary.isValidSlotWidth(bits)) {
            throw new IllegalArgumentException("bits must be 8, 16 or 32, not " + bits);
        }
    }

    /** Returns the memory that the keys of a shard and its peeler take. */
    static long estimateWorkerBytes(long shardKeys) {
        return shardKeys * (Long.BYTES + HypergraphPeeler.BYTES_PER_KEY);
    }

    PrefixRanges getShardRanges() {
        return new PrefixRanges(Bits.computeSplitBits(keyCount, MAX_SHARD_KEYS));
    }

    /** Returns a number of keys that a shard is unlikely to exceed. */
    int estimateMaxShardKeys() {
        int mean = (int) (keyCount >> getShardRanges().bits());
        return mean + mean / 64 + 64;
    }

    long estimateWorkerBytes() {
        return estimateWorkerBytes(estimateMaxShardKeys());
    }

    /** Returns the most that a shard's table takes. */
    long estimateMaxTableBytes() {
        return estimateMaxShardKeys() * 5L / 4 * bits / Byte.SIZE;
    }

    XorKeyBuffer createKeyBuffer() {
        return new XorKeyBuffer(estimateMaxShardKeys());
    }

    HypergraphPeeler createPeeler() {
        return new HypergraphPeeler(layout, bits);
    }
}
