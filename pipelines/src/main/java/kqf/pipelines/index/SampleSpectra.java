package kqf.pipelines.index;

import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import java.util.Arrays;
import kqf.core.Spectrum;

/** Accumulates the histogram of each sample's counts from the rows of an index. Thread-safe. */
public final class SampleSpectra {
    private static final int MAX_DENSE_CELLS = 1 << 17;
    private static final int MAX_DENSE_COUNT = 1 << 10;

    /** For each sample, the frequency of each count. Each map is its own lock. */
    private final Long2LongOpenHashMap[] frequencies;

    private final boolean hasCounts;

    /** If {@code hasCounts} is false, every count is taken as 1. */
    public SampleSpectra(int sampleCount, boolean hasCounts) {
        this.hasCounts = hasCounts;
        frequencies = new Long2LongOpenHashMap[sampleCount];
        Arrays.setAll(frequencies, _ -> new Long2LongOpenHashMap(2));
    }

    /** Returns the memory use of one {@link Accumulator}. */
    public static long estimateAccumulatorBytes(int sampleCount, boolean hasCounts) {
        return (long) computeMaxDenseCount(sampleCount, hasCounts) * sampleCount * Long.BYTES;
    }

    private static int computeMaxDenseCount(int sampleCount, boolean hasCounts) {
        return hasCounts ? Math.clamp(MAX_DENSE_CELLS / sampleCount, 1, MAX_DENSE_COUNT) : 1;
    }

    /** Returns a sample's spectrum, after all accumulators have been flushed. */
    public Spectrum getSpectrum(int sample) {
        long[] counts = frequencies[sample].keySet().toLongArray();
        Arrays.sort(counts);
        long[] pairs = new long[2 * counts.length];
        Arrays.setAll(pairs, i -> i % 2 == 0 ? counts[i / 2] : frequencies[sample].get(counts[i / 2]));
        return new Spectrum(pairs);
    }

    private void addCount(int sample, long count, long frequency) {
        synchronized (frequencies[sample]) {
            frequencies[sample].addTo(count, frequency);
        }
    }

    /** Adds one thread's rows, without a lock for the small counts. */
    public final class Accumulator {
        private final int sampleCount = frequencies.length;
        private final int maxDenseCount = computeMaxDenseCount(sampleCount, hasCounts);

        /** Indexed by {@code (count - 1) * sampleCount + sample}. */
        private final long[] dense = new long[maxDenseCount * sampleCount];

        /** Adds {@code frequency} k-mers with the same cells. */
        public void addRow(int[] samples, long[] counts, int cellCount, long frequency) {
            for (int cell = 0; cell < cellCount; cell++) {
                long count = hasCounts ? counts[cell] : 1;
                if (count <= maxDenseCount) {
                    dense[((int) count - 1) * sampleCount + samples[cell]] += frequency;
                } else {
                    addCount(samples[cell], count, frequency);
                }
            }
        }

        /** Adds this accumulator's rows to the spectra. Call it once. */
        public void flush() {
            for (int index = 0; index < dense.length; index++) {
                if (dense[index] > 0) {
                    addCount(index % sampleCount, index / sampleCount + 1, dense[index]);
                }
            }
        }
    }
}
