package kqf.spark;

import java.io.IOException;
import java.io.Serializable;
import kqf.core.MappedFilter;
import kqf.core.support.PrefixRanges;
import kqf.pipelines.backend.MergeOperator;
import kqf.spark.shuffle.HeapLimiter;
import kqf.spark.shuffle.ShuffleBlockEncoder;
import kqf.spark.shuffle.ShufflePlan;
import kqf.spark.storage.HadoopInputFile;

/** Reads one of the 2^{@code rangeBits} ranges of a filter, which is one lane of a merge. */
record MergeTask(int lane, HadoopInputFile file, int rangeBits, long rangeIndex) implements Serializable {
    /** A shard, its entries and the blocks of one step. */
    private static final long BUFFER_BYTES = 16 << 20;

    ShuffleBlockEncoder runTask(ShufflePlan plan, MergeOperator operator, TaskConfig config) throws IOException {
        HeapLimiter.reserveHeap(BUFFER_BYTES);
        MappedFilter filter = MappedFilter.open(file.openChannel(config.getHadoopConfiguration()), file.name());
        return new ShuffleBlockEncoder(
                plan,
                lane,
                operator.prepareSource(lane, filter),
                new PrefixRanges(rangeBits),
                rangeIndex,
                1,
                filter::close);
    }
}
