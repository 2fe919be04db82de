package kqf.core.xor;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import kqf.core.Resources;
import kqf.core.store.SectionFormat;
import kqf.core.support.Bits;
import kqf.core.support.PrefixRanges;
import kqf.core.support.Workers;

/**
 * Builds an xor filter in memory from an array of keys. Each task scans the whole array and selects the keys of its own
 * shards: scans are cheap, and threads then need neither shared state nor a copy of all keys.
 */
public final class XorBuilder {
    private static final int BATCH_SIZE = 1 << 10;

    /** Reusing buffers over several tasks costs less than allocating memory for every key. */
    private static final int MIN_TASKS = 4;

    private final long[] keys;
    private final XorPlan plan;
    private final PrefixRanges shards;
    private final PrefixRanges tasks;
    private final XorSummary.ShardDescriptor[] descriptors;
    private final XorShard[] tables;

    private XorBuilder(long[] keys, XorPlan plan, PrefixRanges tasks) {
        this.keys = keys;
        this.plan = plan;
        this.tasks = tasks;
        shards = plan.getShardRanges();
        descriptors = new XorSummary.ShardDescriptor[(int) shards.getCount()];
        tables = new XorShard[descriptors.length];
    }

    /** The summary and the shards of a filter in memory. */
    public record Result(XorSummary summary, List<XorShard> shards) {}

    public static Result buildShards(long[] keys, int bits, XorLayout layout, Resources resources) {
        XorPlan plan = new XorPlan(keys.length, bits, layout);
        long shardCount = plan.getShardRanges().getCount();
        long keyBytes = (long) plan.estimateMaxShardKeys() * Long.BYTES;
        // To minimise scans, at most half of the memory goes to peelers, and the rest to buffered keys.
        int workerCount = Math.clamp(resources.memoryBytes() / 2 / plan.estimateWorkerBytes(), 1, resources.threads());
        long bufferedShardCount =
                Math.max(0, resources.memoryBytes() / workerCount - plan.estimateWorkerBytes()) / keyBytes;
        long shardsPerTask = Math.clamp(shardCount / Math.max(MIN_TASKS, workerCount), 1, bufferedShardCount + 1);
        XorBuilder builder =
                new XorBuilder(keys, plan, new PrefixRanges(Bits.computeSplitBits(shardCount, shardsPerTask)));
        try {
            Workers.runTasks(workerCount, builder.tasks.getCount(), () -> builder.new Worker());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Result(
                new XorSummary(Long.SIZE, bits, layout, List.of(builder.descriptors), 0), List.of(builder.tables));
    }

    private final class Worker implements Workers.Task {
        private final XorKeyBuffer[] keyBuffers = new XorKeyBuffer[1 << (shards.bits() - tasks.bits())];
        private final long[] batch = new long[BATCH_SIZE];
        private final HypergraphPeeler peeler = plan.createPeeler();

        Worker() {
            Arrays.setAll(keyBuffers, _ -> plan.createKeyBuffer());
        }

        @Override
        public void run(long task) {
            for (int from = 0, count; from < keys.length; from += count) {
                count = Math.min(BATCH_SIZE, keys.length - from);
                scatterKeys(selectKeys(from, count, task));
            }
            for (int i = 0, shard = (int) task * keyBuffers.length; i < keyBuffers.length; i++, shard++) {
                XorGeometry geometry = peeler.buildTable(keyBuffers[i]);
                descriptors[shard] = new XorSummary.ShardDescriptor(keyBuffers[i].size(), geometry);
                int words = geometry.countWords(plan.bits());
                MemorySegment table = MemorySegment.ofArray(new byte[words * Long.BYTES]);
                MemorySegment.copy(peeler.getWords(), 0, table, SectionFormat.LONG, 0, words);
                tables[shard] = new XorShard(descriptors[shard], plan.bits(), table, null, shard);
                keyBuffers[i].clear();
            }
        }

        /** Copies the fingerprints of the keys that belong to {@code task} to the batch, and returns their number. */
        private int selectKeys(int from, int count, long task) {
            long[] batch = this.batch;
            System.arraycopy(keys, from, batch, 0, count);
            for (int i = 0; i < count; i++) {
                batch[i] = XorGeometry.mixBits(batch[i]);
            }
            int selectedCount = 0;
            for (int i = 0; i < count; i++) {
                long fingerprint = batch[i];
                batch[selectedCount] = fingerprint;
                selectedCount += (int) (((tasks.indexOf(fingerprint) ^ task) - 1) >>> 63);
            }
            return selectedCount;
        }

        private void scatterKeys(int count) {
            for (int i = 0; i < count; i++) {
                keyBuffers[(int) shards.indexOf(batch[i]) & (keyBuffers.length - 1)].add(batch[i]);
            }
        }
    }
}
