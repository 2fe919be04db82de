package kqf.pipelines.count;

import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import java.util.function.BooleanSupplier;
import kqf.core.support.Bits;

/**
 * Decides for how long k-mers bypass the bins. The direct route to the sorter is faster while most are distinct, as in
 * an assembly or in noisy reads; repetitive input is cheaper to bin. Both give the same counts, so a wrong decision
 * only costs time. The switch to bins is permanent. Thread-safe.
 *
 * <p>Short reads are binned from the start. For longer records, a sample of the fingerprints estimates the fraction of
 * k-mers that are repeats. In reads it grows with the fraction read, at a slope of half the depth, so high depth is
 * detected within the first thousandth. A chromosome may begin with only repeats, so it is classified later.
 */
final class Route {
    private static final int MIN_RECORD_LENGTH = 400;
    private static final int MIN_CHROMOSOME_LENGTH = 100_000;

    private static final double MAX_REPEAT_FRACTION = 0.3;
    private static final double INITIAL_REPEAT_FRACTION = 0.01;
    private static final double REPEAT_FRACTION_SLOPE = 3;

    /** This number of repeats in the sample may be due to chance. */
    private static final int REPEAT_COUNT_TOLERANCE = 16;

    /** A k-mer of a satellite must not outweigh the rest of the sample. */
    private static final int MAX_COPIES = 8;

    private static final int MAX_SAMPLE_SIZE = 1 << 13;

    private final BooleanSupplier hasSortCapacity;

    /** The count of each fingerprint whose head starts with {@link #sampleBits} zeros. */
    private final Long2LongOpenHashMap sample = new Long2LongOpenHashMap();

    private volatile int sampleBits = 8;
    private volatile boolean direct = true;
    private long sampledCount;

    /** A snapshot, so that decisions take no lock. */
    private volatile SampleSize sampleSize = new SampleSize(0, 0);

    private record SampleSize(long totalCount, int distinctCount) {}

    /** The sample misses a few very frequent k-mers, so the direct route also ends without {@code hasSortCapacity}. */
    Route(BooleanSupplier hasSortCapacity) {
        this.hasSortCapacity = hasSortCapacity;
    }

    /** Returns whether every k-mer so far has gone to the sorter. */
    boolean isDirect() {
        return direct;
    }

    /** Returns whether the next k-mers, from records of {@code recordLength} bases, should bypass the bins. */
    boolean shouldRouteDirectly(int recordLength, double fractionRead) {
        if (direct && (!hasSortCapacity.getAsBoolean() || isRepetitive(recordLength, fractionRead))) {
            direct = false;
        }
        return direct;
    }

    private boolean isRepetitive(int recordLength, double fractionRead) {
        SampleSize current = sampleSize;
        if (current.totalCount() == 0) {
            return recordLength < MIN_RECORD_LENGTH;
        }
        double limit = Math.min(MAX_REPEAT_FRACTION, INITIAL_REPEAT_FRACTION + REPEAT_FRACTION_SLOPE * fractionRead);
        if (recordLength >= MIN_CHROMOSOME_LENGTH && limit < MAX_REPEAT_FRACTION) {
            return false;
        }
        return current.totalCount() - current.distinctCount() > limit * current.totalCount() + REPEAT_COUNT_TOLERANCE;
    }

    /** Samples the heads of a batch of fingerprints on the direct route. */
    void sampleHeads(long[] heads, int count) {
        int bits = sampleBits;
        int first = findNextSampled(heads, 0, count, bits);
        if (first < count) {
            synchronized (this) {
                for (int i = first; i < count; i = findNextSampled(heads, i + 1, count, bits)) {
                    addSample(heads[i]);
                }
                sampleSize = new SampleSize(sampledCount, sample.size());
            }
        }
    }

    private int findNextSampled(long[] heads, int from, int to, int bits) {
        int index = from;
        while (index < to && !isSampled(heads[index], bits)) {
            index++;
        }
        return index;
    }

    private static boolean isSampled(long head, int bits) {
        return Bits.extractPrefix(head, bits) == 0;
    }

    private void addSample(long head) {
        if (!isSampled(head, sampleBits) || sample.get(head) == MAX_COPIES) {
            return;
        }
        sample.addTo(head, 1);
        sampledCount++;
        if (sample.size() > MAX_SAMPLE_SIZE) {
            int bits = sampleBits + 1;
            sampleBits = bits;
            for (long key : sample.keySet().toLongArray()) {
                sampledCount -= isSampled(key, bits) ? 0 : sample.remove(key);
            }
        }
    }
}
