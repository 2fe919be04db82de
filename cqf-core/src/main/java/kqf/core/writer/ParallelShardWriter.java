package kqf.core.writer;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import kqf.core.Entries;
import kqf.core.FingerprintSource;
import kqf.core.Resources;
import kqf.core.source.Sources;
import kqf.core.source.WindowReader;
import kqf.core.store.FilterSummary;
import kqf.core.store.SectionBuffer;
import kqf.core.store.SectionWriter;
import kqf.core.support.Bits;
import kqf.core.support.OrderedJob;
import kqf.core.support.PrefixRanges;
import kqf.core.support.Workers;

/**
 * Encodes the shards of a source in parallel, and writes them in order.
 *
 * <p>A task is a range of the source and usually holds several shards. Where the source discards most of what it reads,
 * a shard spans several tasks, and the commit collects and encodes their few entries.
 */
public final class ParallelShardWriter implements OrderedJob<ParallelShardWriter.TaskBuffer> {
    private static final long WORKER_BYTES_PER_WORD = 1 << 20;
    private static final int BUFFERS_PER_WORKER = 2;

    /** The result of a task: encoded shards, or the entries of a part of one. */
    record TaskBuffer(SectionBuffer sections, Entries partialShard) {}

    private final FingerprintSource source;
    private final SectionWriter out;
    private final PrefixRanges tasks;
    private final ShardEncoder.Totals totals = new ShardEncoder.Totals();

    /** Set by task 0, which contains the start of the size sample, while the other threads load their first ranges. */
    private final CompletableFuture<PrefixRanges> shardRanges = new CompletableFuture<>();

    // For shards that span several tasks; only commits use them.
    private final Entries collectedEntries;
    private final ShardEncoder commitEncoder;

    private ParallelShardWriter(FingerprintSource source, SectionWriter out) {
        this.source = source;
        this.out = out;
        tasks = Sources.createTaskRanges(source);
        collectedEntries = new Entries(source.fingerprintBits());
        commitEncoder = new ShardEncoder(source.fingerprintBits(), totals);
    }

    /** Appends all shards of {@code source} to {@code out}, and returns their summary. */
    public static FilterSummary writeShards(FingerprintSource source, SectionWriter out, Resources resources)
            throws IOException {
        int words = Bits.countWords(Bits.requireFingerprintBits(source.fingerprintBits()));
        ParallelShardWriter job = new ParallelShardWriter(source, out);
        long bufferBytes = (source.work() >> job.tasks.bits()) * words * Long.BYTES;
        int workerCount = resources.computeWorkerCount(
                source.readerBytes() + BUFFERS_PER_WORKER * bufferBytes + WORKER_BYTES_PER_WORD * words);
        workerCount = (int) Math.min(workerCount, job.tasks.getCount());
        Workers.runOrdered(workerCount, BUFFERS_PER_WORKER * workerCount, job);
        job.commitEncoder.flushStatistics();
        return job.totals.createSummary(
                source.fingerprintBits(), job.shardRanges.resultNow().bits());
    }

    @Override
    public TaskBuffer createBuffer() {
        return new TaskBuffer(new SectionBuffer(), new Entries(source.fingerprintBits()));
    }

    @Override
    public boolean claimInput(long task, TaskBuffer buffer) {
        return task < tasks.getCount();
    }

    @Override
    public Processor<TaskBuffer> createProcessor(Barrier barrier) {
        return new TaskProcessor();
    }

    @Override
    public void commitResult(long task, TaskBuffer buffer) throws IOException {
        PrefixRanges shards = shardRanges.resultNow();
        if (tasks.bits() > shards.bits()) {
            collectedEntries.addAll(buffer.partialShard, 0, buffer.partialShard.size());
            if (tasks.getLastHead(task) == shards.getLastHead(shards.indexOf(tasks.getLastHead(task)))) {
                commitEncoder.encodeShard(collectedEntries, shards.bits(), buffer.sections);
                collectedEntries.clear();
            }
        }
        out.appendSections(buffer.sections);
    }

    private final class TaskProcessor implements Processor<TaskBuffer> {
        private final FingerprintSource.Reader reader = source.reader();
        private final Entries entries = new Entries(source.fingerprintBits());
        private final ShardEncoder encoder = new ShardEncoder(source.fingerprintBits(), totals);

        @Override
        public void process(long task, TaskBuffer buffer) throws IOException {
            PrefixRanges shards = awaitShardRanges(task);
            if (tasks.bits() > shards.bits()) {
                buffer.partialShard.clear();
                reader.read(tasks.getFirstHead(task), tasks.getLastHead(task), buffer.partialShard);
            } else {
                shards.forEachSubrange(
                        tasks.getFirstHead(task),
                        tasks.getLastHead(task),
                        (first, last) -> encoder.encodeShard(readRange(first, last), shards.bits(), buffer.sections));
            }
            source.release(tasks.getFirstHead(task), tasks.getLastHead(task));
        }

        @Override
        public void finish() {
            encoder.flushStatistics();
        }

        private PrefixRanges awaitShardRanges(long task) throws IOException {
            if (task == 0) {
                try {
                    shardRanges.complete(new PrefixRanges(ShardEncoder.computeShardBits(
                            last -> new WindowReader(source, reader).countEntries(0, last))));
                } catch (RuntimeException | Error e) {
                    shardRanges.completeExceptionally(e);
                }
            } else if (!shardRanges.isDone()) {
                // A reader of spilled entries loads and sorts a whole partition on its first read.
                readRange(tasks.getFirstHead(task), tasks.getFirstHead(task));
            }
            return Workers.awaitResult(shardRanges);
        }

        private Entries readRange(long first, long last) {
            entries.clear();
            reader.read(first, last, entries);
            return entries;
        }
    }
}
