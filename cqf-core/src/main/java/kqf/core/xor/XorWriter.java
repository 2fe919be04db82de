package kqf.core.xor;

import java.io.IOException;
import java.nio.channels.WritableByteChannel;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import kqf.core.Entries;
import kqf.core.FingerprintSource;
import kqf.core.MemoryBudgetException;
import kqf.core.Resources;
import kqf.core.source.SizeEstimator;
import kqf.core.source.Sources;
import kqf.core.source.WindowReader;
import kqf.core.store.FileKind;
import kqf.core.store.SectionBuffer;
import kqf.core.store.SectionFormat;
import kqf.core.store.SectionJob;
import kqf.core.store.SectionWriter;
import kqf.core.support.Bits;
import kqf.core.support.OrderedJob;
import kqf.core.support.PrefixRanges;
import kqf.core.support.Workers;
import org.jspecify.annotations.Nullable;

/** Streams a {@link FingerprintSource} into the file of an xor filter, shard by shard, in parallel. */
public final class XorWriter {
    private final FingerprintSource source;
    private final XorPlan plan;
    private final Resources resources;
    private final PrefixRanges tasks;
    private final XorSummary.ShardDescriptor[] descriptors;
    private final @Nullable PrefilterWriter prefilter;
    private final int maxWorkerCount;

    /** How many threads read each shard: more than one where a large source yields few shards. */
    private final int readersPerShard;

    private XorWriter(
            FingerprintSource source, XorPlan plan, @Nullable PrefilterWriter prefilter, Resources resources) {
        this.prefilter = prefilter;
        this.source = source;
        this.plan = plan;
        this.resources = resources;
        int shardBits = plan.getShardRanges().bits();
        // A task is one shard, or as many as the source reads at once, as long as their tables fit in memory.
        long tablesPerTask =
                Math.max(1, resources.memoryBytes() / (8L * resources.threads() * plan.estimateMaxTableBytes()));
        tasks = new PrefixRanges(Math.clamp(
                source.grainBits(), Bits.computeSplitBits(plan.getShardRanges().getCount(), tablesPerTask), shardBits));
        maxWorkerCount = resources.computeWorkerCount(source.readerBytes()
                + plan.estimateWorkerBytes()
                + (SectionJob.BUFFERS_PER_WORKER + 1) * (plan.estimateMaxTableBytes() << (shardBits - tasks.bits())));
        readersPerShard = Math.max(1, maxWorkerCount >> shardBits);
        descriptors = new XorSummary.ShardDescriptor[1 << shardBits];
    }

    /** Writes the file, and returns the number of keys. With a {@code prefilter}, the attributes must require version 2. */
    public static long writeFilter(
            FingerprintSource source,
            int bits,
            XorLayout layout,
            Map<String, String> attributes,
            @Nullable PrefilterWriter prefilter,
            WritableByteChannel out,
            Resources resources)
            throws IOException {
        Bits.requireFingerprintBits(source.fingerprintBits());
        long estimatedSize = SizeEstimator.estimateSize(SizeEstimator.createCounter(source, resources));
        XorPlan plan = new XorPlan(estimatedSize, bits, layout);
        SectionWriter sections = new SectionWriter(out, FileKind.XOR, SectionFormat.getRequiredVersion(attributes));
        XorWriter writer = new XorWriter(
                source, plan, prefilter, prefilter == null ? resources : prefilter.getRemainingResources());
        SectionJob.writeSections(
                sections, writer.tasks.getCount(), writer.maxWorkerCount, () -> writer.new Worker(), _ -> {});
        long prefilterWords = prefilter == null ? 0 : prefilter.writeSections(sections);
        XorSummary summary =
                new XorSummary(source.fingerprintBits(), bits, layout, List.of(writer.descriptors), prefilterWords);
        sections.finishFile(summary.encodeSummary(attributes));
        return summary.size();
    }

    private final class Worker implements OrderedJob.Processor<SectionBuffer> {
        private final XorKeyBuffer keys = plan.createKeyBuffer();
        private final HypergraphPeeler peeler = plan.createPeeler();
        private final Collector collector = new Collector(keys);

        @Override
        public void process(long task, SectionBuffer sections) throws IOException {
            PrefixRanges shards = plan.getShardRanges();
            for (long shard = shards.indexOf(tasks.getFirstHead(task));
                    shard <= shards.indexOf(tasks.getLastHead(task));
                    shard++) {
                collectKeys(shards.getFirstHead(shard), shards.getLastHead(shard));
                int size = keys.size();
                XorGeometry geometry = peeler.buildTable(keys);
                descriptors[(int) shard] = new XorSummary.ShardDescriptor(size, geometry);
                sections.addSection(peeler.getWords(), geometry.countWords(plan.bits()));
            }
        }

        private void collectKeys(long first, long last) throws IOException {
            keys.clear();
            PrefixRanges subranges = Sources.createTaskRanges(source);
            if (readersPerShard == 1
                    || subranges.bits() <= plan.getShardRanges().bits()) {
                collector.collectRange(first, last);
                return;
            }
            long start = subranges.indexOf(first);
            Workers.runTasks(readersPerShard, subranges.indexOf(last) - start + 1, () -> {
                Collector subrangeCollector = new Collector(keys);
                return subrange -> subrangeCollector.collectRange(
                        subranges.getFirstHead(start + subrange), subranges.getLastHead(start + subrange));
            });
        }
    }

    /** Reads ranges of the source into a shard's key buffer and the prefilter, possibly concurrently with other collectors. */
    private final class Collector {
        private final WindowReader reader = new WindowReader(source);
        private final Consumer<Entries> prefilterInserter = prefilter == null ? _ -> {} : prefilter.createInserter();
        private final XorKeyBuffer keys;

        Collector(XorKeyBuffer keys) {
            this.keys = keys;
        }

        void collectRange(long first, long last) {
            reader.forEachWindow(first, last, window -> {
                synchronized (keys) {
                    // Only fingerprints that are far from uniform make a shard this much larger than planned.
                    long missingBytes =
                            XorPlan.estimateWorkerBytes(keys.size() + (long) window.size()) - resources.memoryBytes();
                    if (missingBytes > 0) {
                        throw new MemoryBudgetException(missingBytes);
                    }
                    keys.addAll(window);
                }
                prefilterInserter.accept(window);
            });
        }
    }
}
