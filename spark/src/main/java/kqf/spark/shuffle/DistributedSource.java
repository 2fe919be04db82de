package kqf.spark.shuffle;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import kqf.core.FingerprintSource;
import kqf.core.Spectrum;
import kqf.core.source.SizeEstimator;
import kqf.core.source.Sources;
import kqf.core.source.SpectrumScanner;
import kqf.core.support.PrefixRanges;
import kqf.io.source.FailureDetail;
import kqf.pipelines.CountBounds;
import org.apache.spark.SparkException;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ShuffledRDD;
import scala.Tuple2;

/** A {@link FingerprintSource} of which each reducer has one range. No job runs until a result is requested. */
public final class DistributedSource {
    /** Creates a reducer's source from its lanes. */
    public interface LaneCombiner extends Serializable {
        FingerprintSource combineLanes(List<FingerprintSource> lanes);
    }

    /** The work of a reducer, whose {@code source} can be read once, in ascending order, within the given heads. */
    public interface ReducerTask<T> extends Serializable {
        T runTask(FingerprintSource source, long firstHead, long lastHead) throws IOException;
    }

    private final JavaPairRDD<Long, byte[]> sortedBlocks;
    private final ShufflePlan plan;
    private final LaneCombiner combiner;
    private final int fingerprintBits;

    private DistributedSource(
            JavaPairRDD<Long, byte[]> sortedBlocks, ShufflePlan plan, LaneCombiner combiner, int fingerprintBits) {
        this.sortedBlocks = sortedBlocks;
        this.plan = plan;
        this.combiner = combiner;
        this.fingerprintBits = fingerprintBits;
    }

    /** Shuffles the output of {@link ShuffleBlockEncoder}s. Spark sorts each reducer's blocks, on disk if necessary. */
    public static DistributedSource shuffleBlocks(
            JavaPairRDD<Long, byte[]> blocks, ShufflePlan plan, LaneCombiner combiner) {
        JavaPairRDD<Long, byte[]> sortedBlocks = blocks.repartitionAndSortWithinPartitions(plan.createPartitioner());
        ((ShuffledRDD<?, ?, ?>) (RDD<?>) sortedBlocks.rdd()).setSerializer(new BufferedSerializer());
        return new DistributedSource(sortedBlocks, plan, combiner, plan.fingerprintBits());
    }

    /** Returns the width of the fingerprints. */
    public int getFingerprintBits() {
        return fingerprintBits;
    }

    /** Returns the entries within {@code bounds}, which must be resolved. */
    public DistributedSource filterByCount(CountBounds bounds) {
        LaneCombiner upstream = combiner;
        return new DistributedSource(
                sortedBlocks, plan, lanes -> bounds.applyTo(upstream.combineLanes(lanes)), fingerprintBits);
    }

    /** Returns the entries with their fingerprints truncated to {@code bits}. */
    public DistributedSource truncateFingerprints(int bits) {
        // Fingerprints that collide must be in one reducer.
        DistributedSource coalesced = coalesceReducers(bits);
        LaneCombiner upstream = coalesced.combiner;
        return new DistributedSource(
                coalesced.sortedBlocks,
                coalesced.plan,
                lanes -> Sources.truncate(upstream.combineLanes(lanes), bits),
                bits);
    }

    /** Shuffles the entries again if there are more than 2^{@code maxRangeBits} reducers. */
    public DistributedSource coalesceReducers(int maxRangeBits) {
        if (plan.rangeBits() <= maxRangeBits) {
            return this;
        }
        ShufflePlan oldPlan = plan;
        ShufflePlan newPlan = new ShufflePlan(fingerprintBits, 1, maxRangeBits);
        LaneCombiner upstream = combiner;
        JavaRDD<Tuple2<Long, byte[]>> blocks = sortedBlocks.mapPartitionsWithIndex(
                (reducer, received) -> {
                    FingerprintSource source =
                            upstream.combineLanes(ShuffleBlockReader.openLanes(oldPlan, reducer, received));
                    return new ShuffleBlockEncoder(
                            newPlan, 0, source, oldPlan.getReducerRanges(), reducer, 1, () -> {});
                },
                false);
        return shuffleBlocks(JavaPairRDD.fromJavaRDD(blocks), newPlan, List::getFirst);
    }

    /** Implements {@link SizeEstimator.EntryCounter}. */
    public long countUpTo(long lastHead) throws IOException {
        List<Long> entryCounts = runReducers(lastHead, SizeEstimator::countEntries);
        return entryCounts.stream().mapToLong(Long::longValue).sum();
    }

    /** Computes the exact spectrum. */
    public Spectrum computeSpectrum() throws IOException {
        List<long[]> spectra = runReducers(
                -1L,
                (source, first, last) ->
                        SpectrumScanner.computeSpectrum(source, first, last).pairs());
        return Spectrum.sum(spectra.stream().map(Spectrum::new).toList());
    }

    /** Runs {@code task} on the heads up to {@code lastHead}, inclusive and unsigned, and returns the results in order. */
    public <T> List<T> runReducers(long lastHead, ReducerTask<T> task) throws IOException {
        ShufflePlan taskPlan = plan;
        LaneCombiner taskCombiner = combiner;
        int lastReducer = (int) plan.getReducerRanges().indexOf(lastHead);
        JavaRDD<T> results = sortedBlocks.mapPartitionsWithIndex(
                (reducer, received) -> {
                    PrefixRanges ranges = taskPlan.getReducerRanges();
                    FingerprintSource source =
                            taskCombiner.combineLanes(ShuffleBlockReader.openLanes(taskPlan, reducer, received));
                    long last = reducer == lastReducer ? lastHead : ranges.getLastHead(reducer);
                    return List.of(task.runTask(source, ranges.getFirstHead(reducer), last))
                            .iterator();
                },
                false);
        try {
            return Arrays.stream(results.collectPartitions(
                            IntStream.rangeClosed(0, lastReducer).toArray()))
                    .map(List::getFirst)
                    .toList();
        } catch (Exception e) {
            // Scala throws checked exceptions without declaring them.
            throw unwrapFailure(e);
        }
    }

    /** Deletes the shuffle files. */
    public void deleteShuffleFiles() {
        sortedBlocks.rdd().cleanShuffleDependencies(true);
    }

    /** Throws or returns the cause of a job's failure, as the local backend would have thrown it. */
    private static IOException unwrapFailure(Throwable failure) {
        return switch (failure) {
            case SparkException job when job.getCause() != null -> unwrapFailure(job.getCause());
            case UncheckedIOException unchecked when unchecked.getCause() != null -> unchecked.getCause();
            case IOException checked -> checked;
            case RuntimeException unchecked -> throw unchecked;
            case Error error -> throw error;
            default -> new IOException("the Spark job failed: " + FailureDetail.describeFailure(failure), failure);
        };
    }
}
