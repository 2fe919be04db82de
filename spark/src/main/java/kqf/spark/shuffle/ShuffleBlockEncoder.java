package kqf.spark.shuffle;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import kqf.core.Entries;
import kqf.core.FingerprintSource;
import kqf.core.source.Sources;
import kqf.core.support.PrefixRanges;
import kqf.core.support.ReorderBuffer;
import kqf.core.support.Workers;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import scala.Tuple2;

/** Iterates over a range of a source as keyed shuffle blocks, which it encodes on demand, one step per thread. */
public final class ShuffleBlockEncoder implements Iterator<Tuple2<Long, byte[]>> {
    private final FingerprintSource source;
    private final int lane;
    private final long work;
    private final int fingerprintBits;
    private final PrefixRanges blockRanges;
    private final PrefixRanges stepRanges;
    private final long endStep;
    private final Closeable sourceOwner;
    private final List<StepEncoder> encoders = new ArrayList<>();
    private final Queue<Tuple2<Long, byte[]>> readyBlocks = new ArrayDeque<>();
    private final ReorderBuffer<List<Tuple2<Long, byte[]>>> reorderBuffer =
            new ReorderBuffer<>((_, blocks) -> readyBlocks.addAll(blocks));
    private final long firstStep;
    private long nextStep;

    /**
     * Encodes the range {@code rangeIndex} of {@code ranges}.
     *
     * @param sourceOwner closed, possibly twice, when the source is exhausted or the task ends
     */
    public ShuffleBlockEncoder(
            ShufflePlan plan,
            int lane,
            FingerprintSource source,
            PrefixRanges ranges,
            long rangeIndex,
            int threadCount,
            Closeable sourceOwner) {
        this.source = source;
        this.lane = lane;
        this.sourceOwner = sourceOwner;
        TaskContext.get().addTaskCompletionListener((TaskCompletionListener) _ -> releaseSource());
        work = source.work();
        fingerprintBits = source.fingerprintBits();
        blockRanges = plan.getBlockRanges(work);
        stepRanges = new PrefixRanges(
                Math.max(ranges.bits(), Sources.createTaskRanges(source).bits()));
        firstStep = stepRanges.indexOf(ranges.getFirstHead(rangeIndex));
        nextStep = firstStep;
        endStep = stepRanges.indexOf(ranges.getLastHead(rangeIndex)) + 1;
        while (encoders.size() < Math.min(threadCount, endStep - firstStep)) {
            encoders.add(new StepEncoder(source.reader()));
        }
    }

    @Override
    public boolean hasNext() {
        while (readyBlocks.isEmpty() && nextStep < endStep) {
            encodeNextSteps();
        }
        return !readyBlocks.isEmpty();
    }

    @Override
    public Tuple2<Long, byte[]> next() {
        boolean _ = hasNext();
        return readyBlocks.remove();
    }

    private void encodeNextSteps() {
        int stepCount = (int) Math.min(encoders.size(), endStep - nextStep);
        try {
            if (stepCount == 1) {
                // A source that reads from Spark must stay on the task's thread.
                encoders.getFirst().encodeStep(nextStep);
            } else {
                Workers.runTasks(
                        stepCount,
                        stepCount,
                        () -> index -> encoders.get((int) index).encodeStep(nextStep + index));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        nextStep += stepCount;
        if (nextStep == endStep) {
            releaseSource();
        }
    }

    private void releaseSource() {
        encoders.clear();
        try {
            sourceOwner.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The reader and the buffer of one thread. */
    private final class StepEncoder {
        private final FingerprintSource.Reader reader;
        private final Entries entries = new Entries(fingerprintBits);

        StepEncoder(FingerprintSource.Reader reader) {
            this.reader = reader;
        }

        void encodeStep(long step) throws IOException {
            List<Tuple2<Long, byte[]>> blocks = new ArrayList<>();
            blockRanges.forEachSubrange(stepRanges.getFirstHead(step), stepRanges.getLastHead(step), (first, last) -> {
                entries.clear();
                reader.read(first, last, entries);
                // A reducer expects a block of each lane at the start of its range, even an empty one.
                if (entries.size() > 0 || first == blockRanges.getFirstHead(blockRanges.indexOf(first))) {
                    byte[] block = ShuffleBlock.encodeEntries(lane, work, first, entries, fingerprintBits);
                    blocks.add(new Tuple2<>(ShufflePlan.toKey(first), block));
                }
            });
            source.release(stepRanges.getFirstHead(step), stepRanges.getLastHead(step));
            reorderBuffer.submitResult(step - firstStep, blocks);
        }
    }
}
