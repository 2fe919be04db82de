package kqf.core;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import kqf.core.slot.CapacityLimiter;
import kqf.core.slot.ShardEditor;
import kqf.core.slot.ShardGeometry;
import kqf.core.slot.ShardWriter;
import kqf.core.slot.SlotArray;
import kqf.core.support.Bits;
import kqf.core.support.CountHistogram;

/** Selects the geometry of an updatable shard and fills it through {@link ShardWriter}. Reusable; not thread-safe. */
final class ShardFactory {
    /** The number of slots after the last home, for entries that are shifted beyond it. */
    static final int SPARE_SLOTS = 128;

    /** Bounds the directory, and so how far clustered fingerprints can split a shard. */
    private static final int MAX_PREFIX_BITS = 20;

    /** A filter with at most this many quotient bits is a single shard, as in the standard filter. */
    private static final int SINGLE_SHARD_BITS = 12;

    private final FilterSpec spec;
    private final CapacityLimiter limiter;
    private final ShardWriter writer = new ShardWriter();
    private final CountHistogram histogram = new CountHistogram();
    private final Entries entries;

    ShardFactory(FilterSpec spec, CapacityLimiter limiter) {
        this.spec = spec;
        this.limiter = limiter;
        entries = new Entries(spec.getFingerprintBits());
    }

    /**
     * Returns the prefix length of shards in a filter of 2^q homes. Shard count and shard size double alternately, so
     * lock contention is low, rebuilds are short and the directory stays in cache: 2^20 homes are 64 shards, 2^26 are
     * 512, and 2^32 are 4,096.
     */
    static int computePrefixBits(FilterSpec spec, int quotientBits) {
        return Math.clamp(
                Math.min(quotientBits - SINGLE_SHARD_BITS, (quotientBits - 8) / 2), 0, getMaxPrefixBits(spec));
    }

    static int getMaxPrefixBits(FilterSpec spec) {
        return Math.min(MAX_PREFIX_BITS, spec.getFingerprintBits() - 1);
    }

    /** Returns q of a filter whose shards all have this geometry. */
    static int computeQuotientBits(ShardGeometry geometry) {
        return geometry.prefixBits + Bits.getBitLength(geometry.homeCount - 1);
    }

    /**
     * Returns a shard, with free slots, of the entries whose top {@code prefixBits} bits are those of {@code first}.
     */
    ConcurrentShard buildShard(FingerprintSource.Reader source, long first, int prefixBits, int spareSlots) {
        entries.clear();
        source.read(first, first | -1L >>> prefixBits, entries);
        ShardGeometry geometry = selectGeometry(prefixBits);
        int words = writer.encodeEntries(entries, geometry, spareSlots);
        ByteBuffer memory = ByteBuffer.allocate(Math.multiplyExact(words, Long.BYTES));
        memory.order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().put(writer.getWords(), 0, words);
        SlotArray slots = new SlotArray(memory, spec.getFingerprintBits(), prefixBits);
        return new ConcurrentShard(
                new ShardEditor(slots, entries, writer.countFilledSlots(), computeMaxFilledSlots(geometry), limiter),
                first);
    }

    /** Returns the size in {@code spec} if the entries fit, or else the smallest size with 1/8 headroom. */
    private ShardGeometry selectGeometry(int prefixBits) {
        int bits = spec.getFingerprintBits();
        histogram.clear();
        histogram.addAll(entries.counts(), entries.size());
        int inlineBits = ShardWriter.selectSmallestGeometry(histogram, bits, prefixBits).inlineBits;
        long minHomeCount = 1L << Math.max(1, spec.quotientBits() - prefixBits);
        for (long homes = Math.max(minHomeCount, Long.highestOneBit(entries.size())); ; homes *= 2) {
            int remainderBits = new ShardGeometry(bits, prefixBits, homes, 0).remainderBits;
            int clampedInlineBits = Math.clamp(inlineBits, remainderBits == 0 ? 1 : 0, Long.SIZE - remainderBits);
            ShardGeometry geometry = new ShardGeometry(bits, prefixBits, homes, clampedInlineBits);
            long slots = countRequiredSlots(geometry);
            if (slots + (homes == minHomeCount ? 0 : slots / 8) < computeMaxFilledSlots(geometry)) {
                return geometry;
            }
        }
    }

    private long countRequiredSlots(ShardGeometry geometry) {
        long[] counts = entries.counts();
        long slots = entries.size();
        for (int i = 0; i < entries.size(); i++) {
            slots += counts[i] == 1 ? 0 : geometry.countCounterSlots(counts[i]);
        }
        return slots;
    }

    private long computeMaxFilledSlots(ShardGeometry geometry) {
        return (long) (spec.loadLimit() * geometry.homeCount);
    }
}
