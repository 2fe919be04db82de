package kqf.pipelines.lookup;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kqf.core.BulkLookup;
import kqf.io.format.ReadRole;
import kqf.pipelines.index.RowDecoder;
import kqf.pipelines.lookup.batch.LookupBudget;
import kqf.pipelines.lookup.batch.SegmentBatch;
import kqf.pipelines.text.TextBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Assigns each <em>fragment</em>, a pair or a single read, to the sample with the most distinct hits among those that
 * meet the criteria. The classes are the samples, then ambiguous, then unmatched. Not thread-safe.
 */
public final class SampleClassifier implements PartitionJob.Classifier {
    private static final int MIN_SET_CAPACITY = 512;

    private final MatchCriteria criteria;
    private final double minRatio;
    private final @Nullable List<String> rowClassNames;
    private final TextBuffer rows = new TextBuffer();
    private final BatchScanner scanner;
    private final RangeScanner ranges;
    private final int wordCount;

    // For each filter.
    private final BulkLookup[] lookups;
    private final RowDecoder[] decoders;
    private final long[][] values;

    // For each sample.
    private final FalsePositiveThreshold[] falsePositives;
    private final int[] hitCounts;

    // The current fragment.
    private final HitSet distinctHits = new HitSet(MIN_SET_CAPACITY);
    private final IntArrayList hitSamples = new IntArrayList();
    private final IntArrayList newHits = new IntArrayList();
    private int duplicateCount;

    /**
     * Creates a classifier.
     *
     * @param minRatio the minimum ratio of the best sample's hits to those of the next
     * @param rowClassNames the name of each class, or null to format no rows
     */
    public SampleClassifier(
            LookupFilters filters,
            MatchCriteria criteria,
            double minRatio,
            @Nullable List<String> rowClassNames,
            LookupBudget budget) {
        this.criteria = criteria;
        this.minRatio = minRatio;
        this.rowClassNames = rowClassNames;
        scanner = new BatchScanner(filters.getSamples());
        ranges = new RangeScanner(scanner, filters.getShape().k(), budget);
        wordCount = filters.getShape().words();
        lookups = new BulkLookup[filters.getFilterCount()];
        Arrays.setAll(lookups, filters::createLookup);
        decoders = new RowDecoder[lookups.length];
        Arrays.setAll(decoders, filters.getSamples()::createDecoder);
        values = new long[lookups.length][0];
        Map<Double, FalsePositiveThreshold> thresholdsByRate = new HashMap<>();
        falsePositives = filters.getSamples().getColumns().stream()
                .map(column ->
                        criteria.exceedsFalsePositives() ? column.filter().falsePositiveRate() : 0)
                .map(rate -> thresholdsByRate.computeIfAbsent(rate, FalsePositiveThreshold::new))
                .toArray(FalsePositiveThreshold[]::new);
        hitCounts = new int[falsePositives.length];
    }

    @Override
    public void classifyBatch(SegmentBatch batch, int[] classes) {
        rows.clear();
        ranges.startBatch(batch);
        int fragmentStart = 0;
        for (int nextRead = 0; nextRead < batch.getSegmentCount(); ) {
            nextRead = selectRanges(batch, nextRead);
            int rangeCount = ranges.scanRound(batch);
            Arrays.setAll(values, filter -> scanner.lookUpKmers(lookups[filter], values[filter]));
            for (int range = 0; range < rangeCount; range++) {
                fragmentStart = finishFragments(batch, fragmentStart, ranges.getRead(range), classes);
                collectNewHits(range);
                for (int filter = 0; filter < lookups.length; filter++) {
                    countNewHits(values[filter], decoders[filter]);
                }
            }
            fragmentStart = finishFragments(batch, fragmentStart, nextRead, classes);
        }
    }

    /** Fills a round from {@code firstRead} on, and returns the first read that it does not complete. */
    private int selectRanges(SegmentBatch batch, int firstRead) {
        ranges.startRound();
        for (int read = firstRead; read < batch.getSegmentCount(); read++) {
            ranges.addRange(batch, read, Integer.MAX_VALUE);
            if (ranges.getRemainingCount(read) > 0) {
                return read;
            }
        }
        return batch.getSegmentCount();
    }

    /** Lists the k-mers of a range that are in any filter, unless the fragment has had them before. */
    private void collectNewHits(int range) {
        long[] fingerprints = scanner.getFingerprints();
        newHits.clear();
        for (int kmer = scanner.getFirstKmer(range), end = scanner.getFirstKmer(range + 1); kmer < end; kmer++) {
            long anyValue = 0;
            for (long[] filterValues : values) {
                anyValue |= filterValues[kmer];
            }
            if (anyValue != 0) {
                if (distinctHits.addHit(fingerprints[kmer * wordCount])) {
                    newHits.add(kmer);
                } else {
                    duplicateCount++;
                }
            }
        }
    }

    /** Adjacent k-mers mostly have the same row, which is then decoded once. */
    private void countNewHits(long[] filterValues, RowDecoder decoder) {
        for (int start = 0, end; start < newHits.size(); start = end) {
            long value = filterValues[newHits.getInt(start)];
            end = start + 1;
            while (end < newHits.size() && filterValues[newHits.getInt(end)] == value) {
                end++;
            }
            int cellCount = decoder.decodeRow(value);
            int[] samples = decoder.getSamples();
            for (int cell = 0; cell < cellCount; cell++) {
                if (hitCounts[samples[cell]] == 0) {
                    hitSamples.add(samples[cell]);
                }
                hitCounts[samples[cell]] += end - start;
            }
        }
    }

    /** Classifies the fragments from {@code fragmentStart} that end by {@code endRead}, and returns the next one's start. */
    private int finishFragments(SegmentBatch batch, int fragmentStart, int endRead, int[] classes) {
        int first = fragmentStart;
        while (first < endRead && first + batch.getMateCount(first) <= endRead) {
            int end = first + batch.getMateCount(first);
            int kmerCount = 0;
            long length = 0;
            for (int read = first; read < end; read++) {
                kmerCount += batch.getKmerCounts()[read];
                length += batch.getLength(read);
            }
            Arrays.fill(classes, first, end, chooseClass(kmerCount - duplicateCount));
            if (rowClassNames != null && batch.getRole(first) != ReadRole.DETACHED) {
                batch.appendNameCell(first, rows).appendTab().appendCell(rowClassNames.get(classes[first]));
                rows.appendTab().appendNumber(length).appendTab().appendNumber(kmerCount);
                for (int hitCount : hitCounts) {
                    rows.appendTab().appendNumber(hitCount);
                }
                rows.appendNewline();
            }
            resetFragment();
            first = end;
        }
        return first;
    }

    private int chooseClass(int kmerCount) {
        int bestSample = -1;
        int bestCount = 0;
        for (int index = 0; index < hitSamples.size(); index++) {
            int sample = hitSamples.getInt(index);
            if (hitCounts[sample] > bestCount && criteria.isMet(hitCounts[sample], kmerCount, falsePositives[sample])) {
                bestSample = sample;
                bestCount = hitCounts[sample];
            }
        }
        if (bestSample < 0) {
            return hitCounts.length + 1;
        }
        for (int index = 0; index < hitSamples.size(); index++) {
            int sample = hitSamples.getInt(index);
            int hitCount = hitCounts[sample];
            if (sample != bestSample
                    && (hitCount >= bestCount || hitCount * minRatio > bestCount)
                    && hitCount >= falsePositives[sample].getThreshold(kmerCount)) {
                return hitCounts.length;
            }
        }
        return bestSample;
    }

    private void resetFragment() {
        for (int index = 0; index < hitSamples.size(); index++) {
            hitCounts[hitSamples.getInt(index)] = 0;
        }
        hitSamples.clear();
        duplicateCount = 0;
        distinctHits.clear();
    }

    @Override
    public void appendRows(SegmentBatch batch, int[] classes, TextBuffer table) {
        table.appendBytes(rows.getArray(), 0, rows.size());
    }
}
