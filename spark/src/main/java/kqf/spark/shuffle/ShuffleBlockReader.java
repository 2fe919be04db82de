package kqf.spark.shuffle;

import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import kqf.core.Entries;
import kqf.core.FingerprintSource;
import kqf.core.support.Bits;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * Decodes a reducer's sorted blocks into one source per lane. Blocks are consumed on demand, so the sources must be
 * read together, once, in ascending order and on one thread.
 */
final class ShuffleBlockReader {
    private final Iterator<Tuple2<Long, byte[]>> blocks;
    private final int fingerprintBits;
    private final List<LaneSource> lanes = new ArrayList<>();
    private @Nullable Tuple2<Long, byte[]> nextBlock;

    private ShuffleBlockReader(ShufflePlan plan, Iterator<Tuple2<Long, byte[]>> blocks) {
        this.blocks = blocks;
        fingerprintBits = plan.fingerprintBits();
        while (lanes.size() < plan.laneCount()) {
            lanes.add(new LaneSource());
        }
    }

    /** Reserves the reducer's heap, and returns the source of each lane. */
    static List<FingerprintSource> openLanes(ShufflePlan plan, int reducer, Iterator<Tuple2<Long, byte[]>> blocks)
            throws InterruptedIOException {
        HeapLimiter.reserveHeap(plan.estimateReducerBytes());
        ShuffleBlockReader reader = new ShuffleBlockReader(plan, blocks);
        reader.fetchNextBlock();
        // Every lane has a block at the start of the range, which carries the lane's work.
        reader.dispatchBlocks(plan.getReducerRanges().getFirstHead(reducer));
        return List.copyOf(reader.lanes);
    }

    /** Verifies each block before its key is used, so that a corrupt key cannot hide it beyond the range. */
    private void fetchNextBlock() {
        nextBlock = blocks.hasNext() ? blocks.next() : null;
        if (nextBlock != null) {
            ShuffleBlock.verifyChecksum(nextBlock._2(), ShufflePlan.toHead(nextBlock._1()));
        }
    }

    /** Queues in their lanes the blocks that start at or before {@code lastHead}. */
    private void dispatchBlocks(long lastHead) {
        while (nextBlock != null && nextBlock._1() <= ShufflePlan.toKey(lastHead)) {
            LaneSource lane = lanes.get(ShuffleBlock.getLane(nextBlock._2()));
            lane.work = ShuffleBlock.getWork(nextBlock._2());
            lane.queuedBlocks.add(nextBlock);
            fetchNextBlock();
        }
    }

    private final class LaneSource implements FingerprintSource {
        private final Queue<Tuple2<Long, byte[]>> queuedBlocks = new ArrayDeque<>(2);
        private final Entries decoded = new Entries(fingerprintBits);
        private int position;
        private long work;

        @Override
        public int fingerprintBits() {
            return fingerprintBits;
        }

        @Override
        public long work() {
            return work;
        }

        @Override
        public Reader reader() {
            return this::readRange;
        }

        private void readRange(long first, long last, Entries destination) {
            dispatchBlocks(last);
            while (true) {
                int startIndex = first == 0 ? position : findFirstAbove(first - 1);
                position = findFirstAbove(last);
                destination.addAll(decoded, startIndex, position);
                if (position < decoded.size() || queuedBlocks.isEmpty()) {
                    return;
                }
                Tuple2<Long, byte[]> block = queuedBlocks.remove();
                ShuffleBlock.decodeEntries(block._2(), ShufflePlan.toHead(block._1()), fingerprintBits, decoded);
                position = 0;
            }
        }

        /** Returns the index of the first unread entry whose head is above {@code head}. */
        private int findFirstAbove(long head) {
            int low = position;
            for (int high = decoded.size(); low < high; ) {
                int middle = (low + high) >>> 1;
                if (Bits.isUnsignedLess(head, decoded.fingerprints()[middle * decoded.words()])) {
                    high = middle;
                } else {
                    low = middle + 1;
                }
            }
            return low;
        }
    }
}
