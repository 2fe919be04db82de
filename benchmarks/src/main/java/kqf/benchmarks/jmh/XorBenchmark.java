package kqf.benchmarks.jmh;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import kqf.core.Resources;
import kqf.core.XorFilter;
import org.jspecify.annotations.NullUnmarked;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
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
 * Nanoseconds per key to build and query 8-bit filters of 50 million keys on one thread. The {@code peer} benchmarks run
 * fastfilter_java's {@code XorBinaryFuse8}, and need it on the class path.
 */
@NullUnmarked
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 2)
@Measurement(iterations = 3)
@Fork(
        value = 1,
        jvmArgs = {"-Xms4g", "-Xmx4g"})
public class XorBenchmark {
    private static final int KEY_COUNT = 50_000_000;
    private static final int QUERY_COUNT = 10_000_000;

    /** Random keys, and queries of which every other one is a key. */
    @State(Scope.Benchmark)
    public static class Data {
        final long[] keys = new SplittableRandom(1).longs(KEY_COUNT).toArray();
        final long[] queries = new SplittableRandom(2).longs(QUERY_COUNT).toArray();

        @Setup
        public void copyKeysToQueries() {
            for (int i = 0; i < QUERY_COUNT; i += 2) {
                queries[i] = keys[i];
            }
        }
    }

    /** The choice of layout. */
    @State(Scope.Benchmark)
    public static class Builder {
        @Param
        public XorFilter.Layout layout;

        XorFilter build(Data data) {
            return XorFilter.of(data.keys, 8, layout, Resources.defaults().withThreads(1));
        }
    }

    /** A finished filter. */
    @State(Scope.Benchmark)
    public static class FilterState {
        XorFilter filter;

        @Setup
        public void build(Builder builder, Data data) {
            filter = builder.build(data);
        }
    }

    /** The peer's finished filter. */
    @State(Scope.Benchmark)
    public static class PeerState {
        Object filter;

        @Setup
        public void build(Data data) throws Throwable {
            filter = Peer.CONSTRUCT.invoke(data.keys);
        }
    }

    /** The peer's methods, as constants, which the compiler inlines as it does plain calls. */
    private static final class Peer {
        static final MethodHandle CONSTRUCT = findMethod("construct", long[].class);
        static final MethodHandle MAY_CONTAIN = findMethod("mayContain", long.class)
                .asType(MethodType.methodType(boolean.class, Object.class, long.class));

        private static MethodHandle findMethod(String name, Class<?> parameter) {
            try {
                Class<?> peer = Class.forName("org.fastfilter.xor.XorBinaryFuse8");
                return MethodHandles.publicLookup().unreflect(peer.getMethod(name, parameter));
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException("fastfilter_java is not on the class path", e);
            }
        }
    }

    @Benchmark
    @OperationsPerInvocation(KEY_COUNT)
    public XorFilter build(Builder builder, Data data) {
        return builder.build(data);
    }

    @Benchmark
    @OperationsPerInvocation(QUERY_COUNT)
    public boolean[] bulkLookup(FilterState state, Data data) {
        return state.filter.contains(data.queries);
    }

    @Benchmark
    @OperationsPerInvocation(QUERY_COUNT)
    public int singleLookups(FilterState state, Data data) {
        int hits = 0;
        for (long key : data.queries) {
            hits += state.filter.contains(key) ? 1 : 0;
        }
        return hits;
    }

    @Benchmark
    @OperationsPerInvocation(KEY_COUNT)
    public Object peerBuild(Data data) throws Throwable {
        return Peer.CONSTRUCT.invoke(data.keys);
    }

    @Benchmark
    @OperationsPerInvocation(QUERY_COUNT)
    public int peerLookups(PeerState state, Data data) throws Throwable {
        int hits = 0;
        for (long key : data.queries) {
            hits += (boolean) Peer.MAY_CONTAIN.invokeExact(state.filter, key) ? 1 : 0;
        }
        return hits;
    }
}
