package kqf.core.writer;

import java.io.IOException;
import kqf.core.Entries;
import kqf.core.Spectrum;
import kqf.core.slot.ShardGeometry;
import kqf.core.slot.ShardWriter;
import kqf.core.source.SizeEstimator;
import kqf.core.store.FilterSummary;
import kqf.core.store.SectionBuffer;
import kqf.core.support.Bits;
import kqf.core.support.CountHistogram;

/** Encodes shards as sections, and accumulates their statistics for the summary. Not thread-safe. */
final class ShardEncoder {
    /** Shards are small, so that a point query verifies few bytes and the encoder works in cache. */
    private static final int MAX_SHARD_ENTRIES = 1 << 13;

    /** Bounds each thread's histogram where large counts are many. */
    private static final int MAX_SPARSE_SIZE = 1 << 13;

    /** The statistics of all encoders of one file. Thread-safe. */
    static final class Totals {
        private final CountHistogram spectrum = new CountHistogram();
        private long homeCount;
        private long filledSlotCount;

        synchronized FilterSummary createSummary(int fingerprintBits, int shardBits) {
            return new FilterSummary(
                    fingerprintBits, shardBits, homeCount, filledSlotCount, new Spectrum(spectrum.toPairs()));
        }
    }

    private final int fingerprintBits;
    private final Totals totals;
    private final ShardWriter writer = new ShardWriter();
    private final CountHistogram shardHistogram = new CountHistogram();
    private final CountHistogram spectrum = new CountHistogram();
    private long homeCount;
    private long filledSlotCount;

    ShardEncoder(int fingerprintBits, Totals totals) {
        this.fingerprintBits = fingerprintBits;
        this.totals = totals;
    }

    /** Returns the length of the prefix that selects a shard, for the entries of {@code counter}. */
    static int computeShardBits(SizeEstimator.EntryCounter counter) throws IOException {
        return Bits.computeSplitBits(SizeEstimator.estimateSize(counter), MAX_SHARD_ENTRIES);
    }

    /** Appends to {@code sections} the shard of {@code entries}, whose top {@code shardBits} bits are equal. */
    void encodeShard(Entries entries, int shardBits, SectionBuffer sections) {
        shardHistogram.clear();
        shardHistogram.addAll(entries.counts(), entries.size());
        ShardGeometry geometry = ShardWriter.selectSmallestGeometry(shardHistogram, fingerprintBits, shardBits);
        int wordCount = writer.encodeEntries(entries, geometry, 0);
        sections.addSection(writer.getWords(), wordCount);
        spectrum.addAll(shardHistogram);
        homeCount += geometry.homeCount;
        filledSlotCount += writer.countFilledSlots();
        if (spectrum.getSparseSize() > MAX_SPARSE_SIZE) {
            flushStatistics();
        }
    }

    /** Moves this encoder's statistics to the totals. */
    void flushStatistics() {
        synchronized (totals) {
            totals.spectrum.addAll(spectrum);
            totals.homeCount += homeCount;
            totals.filledSlotCount += filledSlotCount;
        }
        spectrum.clear();
        homeCount = 0;
        filledSlotCount = 0;
    }
}
