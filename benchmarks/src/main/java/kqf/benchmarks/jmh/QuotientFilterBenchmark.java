package kqf.benchmarks.jmh;

import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import kqf.core.CountingQuotientFilter;
import kqf.core.FilterSpec;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Times a counting quotient filter of 2^26 slots with 9-bit remainders, and a hash map of the same keys, in
 * nanoseconds per key on one thread. The keys are 0, 1, 2 and so on; both structures hash them.
 */
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(QuotientFilterBenchmark.BATCH_SIZE)
@Fork(value = 1, jvmArgsAppend = "-Xmx4g")
@Warmup(iterations = 2)
@Measurement(iterations = 4)
public class QuotientFilterBenchmark {
    static final int BATCH_SIZE = 1 << 20;

    private static final int SLOT_COUNT = 1 << 26;
    private static final int KEY_COUNT = (int) (0.9 * SLOT_COUNT);

    /** Small enough that adding or removing this many keys barely changes the load. */
    private static final int UPDATE_COUNT = 1 << 17;

    /** A filter at a given load, and query keys that differ in each iteration. */
    @State(Scope.Benchmark)
    public static class FilterState {
        /** The load, in percent. */
        @Param("90")
        public int load;

        /** How much higher the load is in each iteration than in the one before. This traces the load curve. */
        @Param("0")
        public int step;

        final CountingQuotientFilter filter = createEmptyFilter();
        final QueryKeys keys = new QueryKeys();
        int addedCount;
        int removedCount;

        /** Reverts the updates of the previous iteration, and advances the load and the keys. */
        @Setup(Level.Iteration)
        public void prepareIteration() {
            for (int i = 0; i < addedCount; i++) {
                filter.remove(keys.absent[i]);
            }
            filter.addAll(Arrays.copyOf(keys.present, removedCount));
            addedCount = 0;
            removedCount = 0;
            int size = (int) ((long) SLOT_COUNT * load / 100);
            addBatches(filter, keys.size, size);
            keys.size = size;
            load += step;
            keys.prepareIteration();
        }
    }

    /** A hash map at the keys of a filter at 90%. */
    @State(Scope.Benchmark)
    public static class MapState {
        final Long2IntOpenHashMap map = createFilledMap();
        final QueryKeys keys = new QueryKeys();

        /** Restores the keys that the previous iteration removed, and advances the keys. */
        @Setup(Level.Iteration)
        public void prepareIteration() {
            keys.size = KEY_COUNT;
            Arrays.stream(keys.present).forEach(key -> map.put(key, 1));
            keys.prepareIteration();
        }
    }

    static final class QueryKeys {
        final long[] present = new long[BATCH_SIZE];
        final long[] absent = new long[BATCH_SIZE];
        int size;
        private long offset;

        void prepareIteration() {
            offset += BATCH_SIZE;
            Arrays.setAll(present, i -> (offset + i) % size);
            Arrays.setAll(absent, i -> SLOT_COUNT + offset + i);
        }
    }

    private static CountingQuotientFilter createEmptyFilter() {
        return new CountingQuotientFilter(FilterSpec.ofBits(26, 9).withLoadLimit(1));
    }

    private static CountingQuotientFilter addBatches(CountingQuotientFilter filter, int start, int size) {
        long[] fullBatch = new long[BATCH_SIZE];
        for (int from = start; from < size; from += BATCH_SIZE) {
            long first = from;
            long[] batch = size - from < BATCH_SIZE ? new long[size - from] : fullBatch;
            Arrays.setAll(batch, i -> first + i);
            filter.addAll(batch);
        }
        return filter;
    }

    private static long sumCounts(CountingQuotientFilter filter, long[] keys) {
        long sum = 0;
        for (long key : keys) {
            sum += filter.count(key);
        }
        return sum;
    }

    private static long sumValues(Long2IntOpenHashMap map, long[] keys) {
        long sum = 0;
        for (long key : keys) {
            sum += map.get(key);
        }
        return sum;
    }

    /** Fills an empty filter to 90%. */
    @Benchmark
    @OperationsPerInvocation(KEY_COUNT)
    @Warmup(iterations = 0)
    @Measurement(iterations = 1)
    public CountingQuotientFilter fill() {
        CountingQuotientFilter filter = createEmptyFilter();
        for (int key = 0; key < KEY_COUNT; key++) {
            filter.add(key);
        }
        return filter;
    }

    /** Fills as when dropping duplicates, where the lookups keep adds from being queued. */
    @Benchmark
    @OperationsPerInvocation(KEY_COUNT)
    @Warmup(iterations = 0)
    @Measurement(iterations = 1)
    public CountingQuotientFilter fillIfAbsent() {
        CountingQuotientFilter filter = createEmptyFilter();
        for (int key = 0; key < KEY_COUNT; key++) {
            if (!filter.contains(key)) {
                filter.add(key);
            }
        }
        return filter;
    }

    @Benchmark
    @OperationsPerInvocation(KEY_COUNT)
    @Warmup(iterations = 0)
    @Measurement(iterations = 1)
    public CountingQuotientFilter batchFill() {
        return addBatches(createEmptyFilter(), 0, KEY_COUNT);
    }

    @Benchmark
    @OperationsPerInvocation(KEY_COUNT)
    @Warmup(iterations = 0)
    @Measurement(iterations = 1)
    public Long2IntOpenHashMap mapFill() {
        return createFilledMap();
    }

    private static Long2IntOpenHashMap createFilledMap() {
        Long2IntOpenHashMap map = new Long2IntOpenHashMap(KEY_COUNT);
        for (int key = 0; key < KEY_COUNT; key++) {
            map.addTo(key, 1);
        }
        return map;
    }

    /** Adds at one load. */
    @Benchmark
    @OperationsPerInvocation(UPDATE_COUNT)
    public void add(FilterState state) {
        while (state.addedCount < UPDATE_COUNT) {
            state.filter.add(state.keys.absent[state.addedCount++]);
        }
        state.filter.distinct(); // Applies the adds that are still queued.
    }

    @Benchmark
    @OperationsPerInvocation(UPDATE_COUNT)
    public void remove(FilterState state) {
        while (state.removedCount < UPDATE_COUNT) {
            state.filter.remove(state.keys.present[state.removedCount++]);
        }
    }

    @Benchmark
    public long hit(FilterState state) {
        return sumCounts(state.filter, state.keys.present);
    }

    @Benchmark
    public long miss(FilterState state) {
        return sumCounts(state.filter, state.keys.absent);
    }

    @Benchmark
    public long[] batchHit(FilterState state) {
        return state.filter.counts(state.keys.present);
    }

    @Benchmark
    public long[] batchMiss(FilterState state) {
        return state.filter.counts(state.keys.absent);
    }

    @Benchmark
    public long mapHit(MapState state) {
        return sumValues(state.map, state.keys.present);
    }

    @Benchmark
    public long mapMiss(MapState state) {
        return sumValues(state.map, state.keys.absent);
    }

    @Benchmark
    public void mapRemove(MapState state) {
        for (long key : state.keys.present) {
            state.map.remove(key);
        }
    }
}
