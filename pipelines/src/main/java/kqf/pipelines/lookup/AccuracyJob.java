package kqf.pipelines.lookup;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.nio.file.Path;
import kqf.core.BulkLookup;
import kqf.core.Entries;
import kqf.core.Resources;
import kqf.core.support.OrderedJob;
import kqf.io.format.ReadOptions;
import kqf.pipelines.Accuracy;
import kqf.pipelines.Progress;
import kqf.pipelines.Sample;
import kqf.pipelines.lookup.batch.LookupBudget;
import kqf.pipelines.lookup.batch.SegmentBatch;
import kqf.pipelines.spill.EntrySorter;

/** Finds the k-mers of an assembly that its reads lack, and collects those that are solid in the reads. Single-use. */
public final class AccuracyJob extends LookupJob<LongArrayList> {
    /** A batch's result lists intervals in order, each as its segment, start, exclusive end and number of k-mers. */
    private static final int LONGS_PER_INTERVAL = 4;

    /** Receives details one at a time, in the order of the assembly. Names are bytes as in the file. */
    public interface Listener {
        /** Receives a maximal interval, from 0 and with an exclusive end, that missing k-mers cover. */
        void acceptInterval(byte[] sequenceName, long start, long end) throws IOException;

        /** Receives the accuracy of a sequence, after its intervals. */
        void acceptSequence(byte[] sequenceName, Accuracy accuracy) throws IOException;
    }

    private final Sample reads;
    private final long minSolidCount;
    private final EntrySorter solidKmers;
    private final Listener listener;
    private long totalKmerCount;
    private long totalMissingCount;

    // The current sequence, and its last interval if missingCount > 0, which the next batch may extend.
    private long kmerCount;
    private long missingCount;
    private long intervalStart;
    private long intervalEnd;

    /** Creates a job that adds to {@code solidKmers} each k-mer whose count is at least {@code minSolidCount}. */
    public AccuracyJob(
            Sample reads,
            long minSolidCount,
            EntrySorter solidKmers,
            Listener listener,
            Resources resources,
            Progress progress) {
        super(
                reads.shape(),
                reads.sampling(),
                LookupBudget.of(
                        resources,
                        reads.shape(),
                        1,
                        Long.BYTES * (1L + reads.shape().words()),
                        1),
                progress);
        this.reads = reads;
        this.minSolidCount = minSolidCount;
        this.solidKmers = solidKmers;
        this.listener = listener;
    }

    /** Returns the accuracy over all sequences of {@code assembly}. */
    public Accuracy measureAccuracy(Path assembly) throws IOException {
        processSegments(assembly, ReadOptions.DEFAULT);
        return new Accuracy(shape.k(), totalMissingCount, totalKmerCount);
    }

    @Override
    protected LongArrayList createResult() {
        return new LongArrayList();
    }

    @Override
    protected Processor<LongArrayList> createProcessor(OrderedJob.Barrier barrier) {
        return new IntervalFinder();
    }

    @Override
    protected void commitResult(SegmentBatch batch, LongArrayList intervals) throws IOException {
        long[] fields = intervals.elements();
        for (int segment = 0, offset = 0; segment < batch.getSegmentCount(); segment++) {
            byte[] name = batch.copyName(segment);
            for (; offset < intervals.size() && fields[offset] == segment; offset += LONGS_PER_INTERVAL) {
                addInterval(name, fields[offset + 1], fields[offset + 2], fields[offset + 3]);
            }
            kmerCount += batch.getKmerCounts()[segment];
            if (batch.endsRecord(segment)) {
                finishSequence(name);
            }
        }
        intervals.clear();
    }

    private void addInterval(byte[] name, long start, long end, long intervalKmerCount) throws IOException {
        if (missingCount == 0) {
            intervalStart = start;
        } else if (start > intervalEnd) {
            listener.acceptInterval(name, intervalStart, intervalEnd);
            intervalStart = start;
        }
        intervalEnd = end;
        missingCount += intervalKmerCount;
    }

    private void finishSequence(byte[] name) throws IOException {
        if (missingCount > 0) {
            listener.acceptInterval(name, intervalStart, intervalEnd);
        }
        listener.acceptSequence(name, new Accuracy(shape.k(), missingCount, kmerCount));
        totalMissingCount += missingCount;
        totalKmerCount += kmerCount;
        missingCount = 0;
        kmerCount = 0;
    }

    private final class IntervalFinder implements Processor<LongArrayList> {
        private final BatchScanner scanner = new BatchScanner(shape, reads.sampling());
        private final BulkLookup lookup = reads.createLookup();
        private final EntrySorter.Writer solidWriter = solidKmers.createWriter();
        private final Entries solidHits = new Entries(shape.bits());
        private long[] counts = {};

        @Override
        public void processBatch(SegmentBatch batch, LongArrayList intervals) {
            scanner.scanBatch(batch);
            counts = scanner.lookUpKmers(lookup, counts);
            collectSolidHits();
            for (int segment = 0; segment < batch.getSegmentCount(); segment++) {
                findIntervals(segment, batch.getRecordOffset(segment, 0), intervals);
            }
        }

        private void collectSolidHits() {
            solidHits.clear();
            for (int kmer = 0; kmer < scanner.getKmerCount(); kmer++) {
                if (counts[kmer] >= minSolidCount) {
                    solidHits.add(scanner.getFingerprints(), kmer * solidHits.words(), 1);
                }
            }
            solidWriter.add(solidHits.fingerprints(), solidHits.counts(), solidHits.size());
        }

        private void findIntervals(int segment, long origin, LongArrayList intervals) {
            int[] positions = scanner.getPositions();
            int k = shape.k();
            for (int kmer = scanner.getFirstKmer(segment), end = scanner.getFirstKmer(segment + 1); kmer < end; ) {
                if (counts[kmer] != 0) {
                    kmer++;
                    continue;
                }
                int start = positions[kmer];
                int coveredEnd = start;
                int intervalKmerCount = 0;
                for (; kmer < end && positions[kmer] <= coveredEnd; kmer++) {
                    if (counts[kmer] == 0) {
                        coveredEnd = positions[kmer] + k;
                        intervalKmerCount++;
                    }
                }
                intervals.add(segment);
                intervals.add(origin + start);
                intervals.add(origin + coveredEnd);
                intervals.add(intervalKmerCount);
            }
        }

        @Override
        public void finish() {
            solidWriter.flush();
        }
    }
}
