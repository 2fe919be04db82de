package kqf.pipelines.query;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import kqf.pipelines.index.RowDecoder;

/**
 * Selects the best queries of each sample of a filter. Queries that meet the threshold are ranked by fraction, then by
 * hits, then by input order. Each is kept unless more than half of its hits are k-mers of queries that were kept before.
 *
 * <p>Each distinct k-mer is looked up once, however many alleles contain it. The rows of the filter are transposed into
 * runs of k-mer IDs per sample, for as many samples at a time as fit in memory. The hits of a query are then population
 * counts of a few ranges of a bitmap. Reusable; not thread-safe.
 */
final class BestQuerySelector {
    /** The value, count and bits of a k-mer, and its run in one sample. */
    static final int BYTES_PER_KMER = 40;

    private static final int RUN_BYTES = 2 * Long.BYTES;
    private static final int LOOKUP_BATCH_KMERS = 1 << 16;

    /** A row that is kept. */
    record Row(int query, int sample, long hitCount, long coveredBases, double medianCount) {}

    private final QueryFilters filters;
    private final HitThreshold threshold;
    private final QuerySet queries;
    private final long maxRunCount;

    // For each k-mer ID. A count is valid only if the k-mer is in the current sample.
    private final long[] values;
    private final long[] counts;

    // A bit for each k-mer ID: whether it is in the current sample, and whether it is also in no kept query.
    private final long[] presentBits;
    private final long[] unclaimedBits;

    private final int[] hitCounts;
    private final HitStatistics statistics = new HitStatistics();

    /** Creates a selector that uses {@code spareBytes} beyond {@link #BYTES_PER_KMER} to transpose more samples at once. */
    BestQuerySelector(QueryFilters filters, HitThreshold threshold, QuerySet queries, long spareBytes) {
        this.filters = filters;
        this.threshold = threshold;
        this.queries = queries;
        values = new long[queries.getDistinctCount()];
        counts = new long[values.length];
        presentBits = new long[values.length / Long.SIZE + 1];
        unclaimedBits = new long[presentBits.length];
        hitCounts = new int[queries.getSequences().size()];
        maxRunCount = values.length + spareBytes / RUN_BYTES;
    }

    /** Returns the kept rows of all samples of a filter. */
    List<Row> selectRows(int filterIndex) {
        lookUpKmers(filterIndex);
        RowDecoder decoder = filters.createDecoder(filterIndex);
        int firstSample = filters.getFirstSample(filterIndex);
        int[] runCounts = new int[filters.getFirstSample(filterIndex + 1) - firstSample];
        forEachRun(decoder, firstSample, runCounts.length, (sampleOffset, _, _, _) -> runCounts[sampleOffset]++);
        List<Row> rows = new ArrayList<>();
        for (int start = 0; start < runCounts.length; ) {
            List<LongArrayList> runs = new ArrayList<>();
            for (long total = 0; start + runs.size() < runCounts.length; ) {
                int runCount = runCounts[start + runs.size()];
                if ((total += runCount) > maxRunCount) {
                    break;
                }
                runs.add(new LongArrayList(2 * runCount));
            }
            forEachRun(decoder, firstSample + start, runs.size(), (sampleOffset, from, to, count) -> {
                runs.get(sampleOffset).add((long) from << Integer.SIZE | to);
                runs.get(sampleOffset).add(count);
            });
            for (LongArrayList sampleRuns : runs) {
                loadSample(sampleRuns);
                selectQueries(filterIndex, firstSample + start++, rows);
            }
        }
        return rows;
    }

    private void lookUpKmers(int filterIndex) {
        var lookup = filters.getFilter(filterIndex).createLookup();
        int wordCount = filters.getShape().words();
        long[] batchValues = new long[Math.min(values.length, LOOKUP_BATCH_KMERS)];
        long[] batch = new long[batchValues.length * wordCount];
        for (int first = 0; first < values.length; first += batchValues.length) {
            int size = Math.min(batchValues.length, values.length - first);
            System.arraycopy(queries.getFingerprints(), first * wordCount, batch, 0, size * wordCount);
            lookup.lookUp(batch, size, batchValues);
            System.arraycopy(batchValues, 0, values, first, size);
        }
    }

    private interface RunVisitor {
        /** Receives the k-mer IDs {@code [from, to)}, which have one count in a sample. */
        void visitRun(int sampleOffset, int from, int to, long count);
    }

    private void forEachRun(RowDecoder decoder, int firstSample, int sampleCount, RunVisitor visitor) {
        for (int from = 0, to = 0; from < values.length; from = to) {
            while (to < values.length && values[to] == values[from]) {
                to++;
            }
            int cellCount = decoder.decodeRow(values[from]);
            int[] samples = decoder.getSamples();
            for (int cell = 0; cell < cellCount && samples[cell] < firstSample + sampleCount; cell++) {
                if (samples[cell] >= firstSample) {
                    visitor.visitRun(samples[cell] - firstSample, from, to, decoder.getCounts()[cell]);
                }
            }
        }
    }

    private void loadSample(LongArrayList runs) {
        Arrays.fill(presentBits, 0);
        for (int index = 0; index < runs.size(); index += 2) {
            int from = (int) (runs.getLong(index) >>> Integer.SIZE);
            int to = (int) runs.getLong(index);
            Arrays.fill(counts, from, to, runs.getLong(index + 1));
            for (int word = from >>> 6; word <= (to - 1) >>> 6; word++) {
                presentBits[word] |= createRangeMask(word, from, to);
            }
        }
        System.arraycopy(presentBits, 0, unclaimedBits, 0, presentBits.length);
    }

    private void selectQueries(int filterIndex, int sample, List<Row> rows) {
        List<QuerySet.Sequence> sequences = queries.getSequences();
        IntArrayList candidates = new IntArrayList();
        for (int query = 0; query < hitCounts.length; query++) {
            QuerySet.Sequence sequence = sequences.get(query);
            int hitCount = countBits(presentBits, sequence.ranges);
            hitCounts[query] = hitCount;
            if (hitCount > 0 && hitCount >= threshold.computeMinHits(filterIndex, sequence.kmerCount)) {
                candidates.add(query);
            }
        }
        candidates.sort((int first, int second) -> {
            int order = Long.compare(
                    (long) hitCounts[second] * sequences.get(first).kmerCount,
                    (long) hitCounts[first] * sequences.get(second).kmerCount);
            return order != 0 ? order : Integer.compare(hitCounts[second], hitCounts[first]);
        });
        for (int rank = 0; rank < candidates.size(); rank++) {
            int query = candidates.getInt(rank);
            if (2L * countBits(unclaimedBits, sequences.get(query).ranges) >= hitCounts[query]) {
                rows.add(claimHits(query, sample));
            }
        }
    }

    private Row claimHits(int query, int sample) {
        QuerySet.Sequence sequence = queries.getSequences().get(query);
        int k = filters.getShape().k();
        statistics.reset();
        for (int index = 0, occurrence = sequence.firstOccurrence; index < sequence.ranges.size(); index += 2) {
            for (int id = sequence.ranges.getInt(index); id < sequence.ranges.getInt(index + 1); id++, occurrence++) {
                if ((presentBits[id >>> 6] & 1L << id) != 0) {
                    unclaimedBits[id >>> 6] &= ~(1L << id);
                    statistics.addRun(queries.getRecordOffset(occurrence), 1, k);
                    statistics.addCount(counts[id], 1);
                }
            }
        }
        double medianCount = filters.hasCounts(sample) ? statistics.computeMedianCount() : 0;
        return new Row(query, sample, statistics.getHitCount(), statistics.getCoveredBases(), medianCount);
    }

    private static int countBits(long[] bits, IntArrayList ranges) {
        int[] bounds = ranges.elements();
        int bitCount = 0;
        for (int index = 0; index < ranges.size(); index += 2) {
            int from = bounds[index];
            int to = bounds[index + 1];
            for (int word = from >>> 6; word <= (to - 1) >>> 6; word++) {
                bitCount += Long.bitCount(bits[word] & createRangeMask(word, from, to));
            }
        }
        return bitCount;
    }

    /** Returns the bits of the word at index {@code word} that lie in {@code [from, to)}, which must overlap it. */
    private static long createRangeMask(int word, int from, int to) {
        return (word == from >>> 6 ? -1L << from : -1L) & (word == (to - 1) >>> 6 ? -1L >>> -to : -1L);
    }
}
