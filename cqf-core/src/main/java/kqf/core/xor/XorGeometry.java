package kqf.core.xor;

import it.unimi.dsi.fastutil.HashCommon;

/**
 * Maps a key to its slots in one shard of an xor filter: one in each of three consecutive segments. The xor layout is
 * the case of exactly three segments.
 *
 * <p>The hash, read as a fraction of 1, is multiplied by the size of a range; the integer part is an index in that
 * range, and the fractional part yields the next index. So neither the number of segments nor their length need be a
 * power of two.
 *
 * @param startSegmentCount the number of segments that can be a key's first; the table has two more
 * @param segmentSlots the length of a segment
 * @param seed the hash seed, which differs for each attempt
 */
public record XorGeometry(int startSegmentCount, int segmentSlots, long seed) {
    /** The low bits that are zero in every hash, in which {@link HypergraphPeeler} stores the degree. */
    static final int DEGREE_BITS = 6;

    /** The maximum number of slots in a shard, whose bytes must fit in an array. */
    static final int MAX_SLOTS = 1 << 28;

    /** Below this, three segments take fewer slots than many. */
    private static final int MIN_FUSE_KEYS = 10_000;

    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    /** Returns the geometry of a zero-based attempt. Later attempts have more slots, so that one soon succeeds. */
    static XorGeometry createForAttempt(XorLayout layout, int keys, int attempt) {
        double scaledKeyCount = (1 + attempt / 256.0) * keys;
        long seed = (attempt + 1) * GOLDEN_RATIO;
        if (layout == XorLayout.XOR || keys < MIN_FUSE_KEYS) {
            return new XorGeometry(1, (int) (1.23 * scaledKeyCount + 32) / 3 | 1, seed);
        }
        // Both curves are fitted to trials, for the fewest slots with which most first attempts succeed.
        double slots = scaledKeyCount * (1.09 + 2 * StrictMath.pow(keys, -0.29));
        int segments = (int) (0.45 * StrictMath.pow(keys, 0.45));
        return new XorGeometry(segments - 2, (int) (slots / segments) | 1, seed);
    }

    /** Returns the 64-bit key of the fingerprint that starts at {@code fingerprints[offset]}. */
    static long computeKey(long[] fingerprints, int offset, int words) {
        long key = fingerprints[offset];
        for (int word = 1; word < words; word++) {
            key = mixBits(key) ^ fingerprints[offset + word];
        }
        return key;
    }

    /** A bijection in which every bit depends on every other. It is part of the file format. */
    public static long mixBits(long value) {
        return HashCommon.murmurHash3(value);
    }

    /** Returns the number whose low bits a key's three slots xor to. */
    static int computeSignature(long hash) {
        return (int) ((hash * GOLDEN_RATIO) >>> 32);
    }

    int getSlotCount() {
        return (startSegmentCount + 2) * segmentSlots;
    }

    /** Returns the size of the table, which ends in padding so that any slot can be read as an int. */
    int countWords(int bits) {
        return (int) (((long) getSlotCount() * bits + Integer.SIZE - bits + 63) >>> 6);
    }

    long computeHash(long key) {
        return mixBits(key + seed) & -1L << DEGREE_BITS;
    }

    /** Returns the first slot of the first of a hash's three segments. */
    long computeStartSlot(long hash) {
        return reduceToRange(hash, startSegmentCount) * segmentSlots;
    }

    /** Returns a hash's slot in its segment number 0, 1 or 2, counted from the {@link #computeStartSlot}. */
    long computeSlotOffset(long hash, int segment) {
        return (long) segment * segmentSlots + reduceToRange(hash * getSegmentMultiplier(segment), segmentSlots);
    }

    /** Returns the multiplier that turns a hash into the fraction that selects a slot within {@code segment}. */
    long getSegmentMultiplier(int segment) {
        return (long) startSegmentCount * (segment > 0 ? segmentSlots : 1) * (segment > 1 ? segmentSlots : 1);
    }

    /** Returns the integer part of {@code rangeSize} times a fraction of 1. */
    static long reduceToRange(long fraction, long rangeSize) {
        return ((fraction >>> 32) * rangeSize) >>> 32;
    }
}
