package kqf.pipelines.count;

import kqf.io.format.SequenceBatch;
import kqf.kmer.KmerSampler;
import kqf.kmer.SuperKmerSplitter;
import kqf.kmer.UnorderedKmerScanner;
import kqf.kmer.shape.KmerShape;
import kqf.pipelines.spill.EntrySorter;
import kqf.pipelines.spill.PartitionWriter;
import kqf.pipelines.spill.Partitions;
import org.jspecify.annotations.Nullable;

/** Sends one thread's sequences to the sorter or to the bins, as the {@link Route} decides. */
final class KmerRouter implements InputReaderTask.Consumer {
    private final KmerShape shape;
    private final Route route;
    private final EntrySorter.Writer sorter;
    private final KmerSampler sampler;
    private final UnorderedKmerScanner directScanner;
    private final int binCount;
    private final PartitionWriter bins;
    private @Nullable SuperKmerSplitter splitter;

    KmerRouter(KmerSelection selection, Route route, EntrySorter sorter, Partitions bins) {
        shape = selection.shape();
        this.route = route;
        this.sorter = sorter.createWriter();
        this.bins = new PartitionWriter(bins);
        binCount = bins.getPartitionCount();
        sampler = selection.createSampler((fingerprints, unitWeights, count) -> {
            route.sampleHeads(fingerprints[0], count);
            this.sorter.addColumns(fingerprints, unitWeights, count);
        });
        directScanner = new UnorderedKmerScanner(shape, sampler);
    }

    @Override
    public void accept(SequenceBatch batch, double fractionRead) {
        // The route is checked after each block, whatever the record length.
        for (int from = 0; from < batch.getLength(); from += UnorderedKmerScanner.BLOCK_KMERS) {
            if (!route.shouldRouteDirectly(batch.getLength() / batch.getSegmentCount(), fractionRead)) {
                getSplitter().split(batch.getBases(), from, batch.getLength());
                return;
            }
            directScanner.scanText(
                    batch.getBases(),
                    from,
                    Math.min(batch.getLength(), from + UnorderedKmerScanner.BLOCK_KMERS + shape.k() - 1));
        }
    }

    private SuperKmerSplitter getSplitter() {
        if (splitter == null) {
            // The pool has capacity for the open pages of one route only.
            sampler.flush();
            sorter.flush();
            splitter = new SuperKmerSplitter(shape, binCount, bins::addAll);
        }
        return splitter;
    }

    @Override
    public void flush() {
        sampler.flush();
        sorter.flush();
        bins.flush();
    }
}
