package kqf.pipelines.query;

import java.util.Arrays;
import kqf.pipelines.Cohort;
import kqf.pipelines.index.RowDecoder;
import kqf.pipelines.lookup.BatchScanner;
import kqf.pipelines.lookup.batch.SegmentBatch;

/** Looks up a batch, and then computes the hits of one segment at a time in each sample. Reusable; not thread-safe. */
final class PresenceCounter {
    private final QueryFilters filters;
    private final HitThreshold threshold;
    private final BatchScanner scanner;
    private final PruningLookup lookup;
    private final RowDecoder[] decoders;
    private final int k;

    /** For each sample; empty between calls. */
    private HitStatistics[] statistics;

    // The range of the samples that the last countHits may have added to.
    private int firstHitSample;
    private int endHitSample;

    // Consecutive hits of the same samples, which are not in the statistics yet.
    private final int[] pendingSamples;
    private int pendingSampleCount;
    private long pendingOffset;
    private int pendingLength;

    PresenceCounter(QueryFilters filters, HitThreshold threshold) {
        this.filters = filters;
        this.threshold = threshold;
        scanner = new BatchScanner(filters.getSamples());
        lookup = new PruningLookup(filters, threshold, scanner);
        decoders = new RowDecoder[filters.getFilterCount()];
        Arrays.setAll(decoders, filters::createDecoder);
        k = filters.getShape().k();
        statistics = createStatistics();
        pendingSamples = new int[statistics.length];
    }

    private HitStatistics[] createStatistics() {
        HitStatistics[] created = new HitStatistics[filters.getSampleCount()];
        Arrays.setAll(created, _ -> new HitStatistics());
        return created;
    }

    void lookUpBatch(SegmentBatch batch) {
        scanner.scanBatch(batch);
        lookup.lookUpBatch(batch);
    }

    /** Adds the rows of a segment that is a whole record, if they meet the threshold. */
    void addRows(SegmentBatch batch, int segment, PresenceSink sink) {
        int kmerCount = batch.getKmerCounts()[segment];
        sink.startQuery(batch.copyName(segment), batch.getEnd(segment) - batch.getStart(segment), kmerCount);
        for (int filterIndex = 0; filterIndex < decoders.length; filterIndex++) {
            countHits(batch, segment, filterIndex);
            long minHits = threshold.computeMinHits(filterIndex, kmerCount);
            if (minHits == 0) {
                drainRows(filters.getFirstSample(filterIndex), filters.getFirstSample(filterIndex + 1), 0, sink);
            } else {
                drainRows(firstHitSample, endHitSample, minHits, sink);
            }
        }
        sink.endQuery();
    }

    private void drainRows(int firstSample, int endSample, long minHits, PresenceSink sink) {
        for (int sample = firstSample; sample < endSample; sample++) {
            HitStatistics hits = statistics[sample];
            if (hits.getHitCount() >= minHits) {
                sink.addRow(sample, hits);
            }
            hits.reset();
        }
    }

    /** Returns the hits of a segment in each sample, in objects that this counter will not reuse. */
    HitStatistics[] computeStatistics(SegmentBatch batch, int segment) {
        for (int filterIndex = 0; filterIndex < decoders.length; filterIndex++) {
            countHits(batch, segment, filterIndex);
        }
        HitStatistics[] computed = statistics;
        statistics = createStatistics();
        return computed;
    }

    private void countHits(SegmentBatch batch, int segment, int filterIndex) {
        long origin = batch.getRecordOffset(segment, 0);
        int from = scanner.getFirstKmer(segment);
        int to = scanner.getFirstKmer(segment + 1);
        if (filters.getFilter(filterIndex) instanceof Cohort) {
            addRowIds(filterIndex, from, to, origin);
        } else {
            addCounts(filterIndex, from, to, origin);
        }
    }

    /** The values of a filter of one sample are its counts, which need no decoder. */
    private void addCounts(int filterIndex, int from, int to, long origin) {
        long[] counts = lookup.getValues(filterIndex);
        int[] positions = scanner.getPositions();
        int sample = filters.getFirstSample(filterIndex);
        long minCount = filters.getMinCount(sample);
        boolean hasCounts = filters.hasCounts(sample);
        HitStatistics hits = statistics[sample];
        for (int kmer = from; kmer < to; kmer++) {
            if (counts[kmer] >= minCount) {
                hits.addRun(origin + positions[kmer], 1, k);
                if (hasCounts) {
                    hits.addCount(counts[kmer], 1);
                }
            }
        }
        firstHitSample = sample;
        endHitSample = sample + 1;
    }

    /** Adjacent k-mers mostly have the same row of an index, so each run of them is decoded and added at once. */
    private void addRowIds(int filterIndex, int from, int to, long origin) {
        long[] rowIds = lookup.getValues(filterIndex);
        int[] positions = scanner.getPositions();
        firstHitSample = statistics.length;
        endHitSample = 0;
        for (int start = from, end; start < to; start = end) {
            end = findRunEnd(rowIds, positions, start, to);
            if (rowIds[start] != 0) {
                addRun(decoders[filterIndex], rowIds[start], origin + positions[start], end - start);
            }
        }
        flushPendingRun();
    }

    private static int findRunEnd(long[] rowIds, int[] positions, int start, int to) {
        long rowId = rowIds[start];
        int positionOffset = positions[start] - start;
        int end = start + 1;
        while (end < to && rowIds[end] == rowId && positions[end] - end == positionOffset) {
            end++;
        }
        return end;
    }

    private void addRun(RowDecoder decoder, long rowId, long recordOffset, int runLength) {
        int cellCount = decoder.decodeRow(rowId);
        if (cellCount == 0) {
            return;
        }
        int[] samples = decoder.getSamples();
        // Rare rows, and rows that differ only in counts, have the same samples under different IDs.
        if (recordOffset != pendingOffset + pendingLength
                || !Arrays.equals(samples, 0, cellCount, pendingSamples, 0, pendingSampleCount)) {
            flushPendingRun();
            System.arraycopy(samples, 0, pendingSamples, 0, cellCount);
            pendingSampleCount = cellCount;
            pendingOffset = recordOffset;
            firstHitSample = Math.min(firstHitSample, samples[0]);
            endHitSample = Math.max(endHitSample, samples[cellCount - 1] + 1);
        }
        pendingLength += runLength;
        if (filters.hasCounts(samples[0])) {
            long[] counts = decoder.getCounts();
            for (int cell = 0; cell < cellCount; cell++) {
                statistics[samples[cell]].addCount(counts[cell], runLength);
            }
        }
    }

    private void flushPendingRun() {
        for (int cell = 0; cell < pendingSampleCount; cell++) {
            statistics[pendingSamples[cell]].addRun(pendingOffset, pendingLength, k);
        }
        pendingSampleCount = 0;
        pendingLength = 0;
    }
}
