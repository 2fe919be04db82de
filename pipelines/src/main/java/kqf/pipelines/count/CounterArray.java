package kqf.pipelines.count;

import java.util.Arrays;
import kqf.kmer.KmerSink;

/**
 * Counts short fingerprints of weight 1 in an array that they index. A counter is one byte, so that the array fits a
 * cache. Not thread-safe.
 */
final class CounterArray implements KmerSink {
    private static final int MODULUS = 1 << Byte.SIZE;

    private final byte[] counters;
    private final int unusedBits;
    private final KmerSink carrySink;
    private final long[][] outKeys = new long[1][BATCH];
    private final long[] outWeights = new long[BATCH];
    private int outCount;

    /** Each time a counter wraps around, {@code carrySink} gets its fingerprint with the lost weight. */
    CounterArray(int fingerprintBits, KmerSink carrySink) {
        this.carrySink = carrySink;
        counters = new byte[1 << fingerprintBits];
        unusedBits = Long.SIZE - fingerprintBits;
    }

    @Override
    public void accept(long[][] keys, long[] unitWeights, int count) {
        for (int next = 0; (next = incrementUntilWraparound(keys[0], next, count)) < count; next++) {
            emitEntry(keys[0][next], MODULUS, carrySink);
        }
    }

    /** The loop contains no call, so that its cache misses overlap. */
    private int incrementUntilWraparound(long[] fingerprints, int from, int to) {
        for (int i = from; i < to; i++) {
            if (++counters[(int) (fingerprints[i] >>> unusedBits)] == 0) {
                return i;
            }
        }
        return to;
    }

    /** Emits the pending carries, and then the counters to {@code sink} in ascending order, and resets them. */
    void flush(KmerSink sink) {
        emitBatch(carrySink);
        for (int index = 0; index < counters.length; index++) {
            if (counters[index] != 0) {
                emitEntry((long) index << unusedBits, Byte.toUnsignedInt(counters[index]), sink);
            }
        }
        Arrays.fill(counters, (byte) 0);
        emitBatch(sink);
    }

    private void emitEntry(long fingerprint, int weight, KmerSink sink) {
        outKeys[0][outCount] = fingerprint;
        outWeights[outCount++] = weight;
        if (outCount == BATCH) {
            emitBatch(sink);
        }
    }

    private void emitBatch(KmerSink sink) {
        sink.accept(outKeys, outWeights, outCount);
        outCount = 0;
    }
}
