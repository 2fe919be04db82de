package kqf.pipelines.index;

import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import kqf.core.BulkLookup;
import kqf.core.Entries;
import kqf.core.FilterDiagnostics;
import kqf.core.FingerprintSource;
import kqf.core.Resources;
import kqf.core.Spectrum;
import kqf.core.store.SectionFile;
import kqf.core.store.SectionFormat;
import kqf.core.store.SummarySection;
import kqf.core.support.Bits;
import kqf.core.support.PrefixRanges;
import kqf.core.support.Workers;
import org.jspecify.annotations.Nullable;

/**
 * An index of format version 2. Its sections are the shards, then the dictionary as a
 * shard of rows without entries, and then, with counts, the spectrum of each sample.
 */
final class IndexFileV2 implements IndexFile, FingerprintSource {
    // Readers use one shard at a time, and lookups use all of them.
    private static final int MAX_CACHED_SHARDS_FOR_READERS = 1 << 8;
    private static final int MAX_CACHED_SHARDS_FOR_LOOKUPS = 1 << 16;
    private static final long VERIFIER_BYTES_PER_WORD = 1 << 18;

    private final SectionFile file;
    private final Map<String, String> attributes;
    private final IndexSummary summary;
    private final IndexGeometry geometry;
    private final PrefixRanges shards;
    private final ShardMapping mapping;
    private final RowCache cache;

    /** A direct-mapped cache of views, which are immutable, so threads may race on its elements. */
    private @Nullable IndexShard[] cachedShards = new IndexShard[MAX_CACHED_SHARDS_FOR_READERS];

    IndexFileV2(SectionFile file) {
        this.file = file;
        SummarySection summarySection = file.readSummary();
        attributes = summarySection.attributes;
        summary = IndexSummary.decodeSummary(file, summarySection);
        geometry = summary.geometry();
        shards = new PrefixRanges(geometry.shardBits());
        mapping = new ShardMapping(file);
        cache = new RowCache(
                summary.getSampleCount(), summary.hasCounts(), geometry.dictionarySize(), file::createCorruptException);
    }

    @Override
    public Map<String, String> getAttributes() {
        return attributes;
    }

    @Override
    public boolean hasCounts() {
        return summary.hasCounts();
    }

    @Override
    public long getSizeBytes() {
        return file.getSizeBytes();
    }

    @Override
    public Optional<Double> getLoad() {
        return Optional.empty();
    }

    @Override
    public long getDistinct() {
        return summary.distinct();
    }

    @Override
    public long getSampleDistinct(int sample) {
        return summary.sampleDistinctCounts()[sample];
    }

    @Override
    public Optional<Spectrum> getSampleSpectrum(int sample) {
        long remaining = getSampleDistinct(sample);
        if (!hasCounts()) {
            return Optional.empty();
        }
        long[][] section = new long[1][];
        file.runGuarded(() -> section[0] =
                file.readSection(getDictionarySection() + 1 + sample).toArray(SectionFormat.LONG));
        long[] pairs = section[0];
        file.requireValid(pairs.length % 2 == 0, "a spectrum");
        for (int offset = 0; offset < pairs.length; offset += 2) {
            long frequency = pairs[offset + 1];
            file.requireValid(
                    pairs[offset] > (offset == 0 ? 0 : pairs[offset - 2]) && frequency > 0 && frequency <= remaining,
                    "a spectrum");
            remaining -= frequency;
        }
        file.requireValid(remaining == 0, "a spectrum");
        return Optional.of(new Spectrum(pairs));
    }

    @Override
    public FingerprintSource getRowIds() {
        return this;
    }

    @Override
    public int fingerprintBits() {
        return geometry.fingerprintBits();
    }

    @Override
    public long work() {
        return summary.distinct();
    }

    @Override
    public Reader reader() {
        return (first, last, destination) -> file.runGuarded(() -> shards.forEachSubrange(
                first, last, (from, to) -> readShard((int) shards.indexOf(from)).readEntries(from, to, destination)));
    }

    @Override
    public synchronized BulkLookup createLookup() {
        int slotCount = (int) Math.min(MAX_CACHED_SHARDS_FOR_LOOKUPS, 2 * shards.getCount());
        if (cachedShards.length < slotCount) {
            cachedShards = new IndexShard[slotCount];
        }
        IndexLookup lookup = new IndexLookup(mapping, geometry, this::readShard);
        InlineRowUnifier unifier = new InlineRowUnifier(mapping, geometry, this::readShard);
        BulkLookup guarded = (fingerprints, count, rowIds) -> file.runGuarded(() -> {
            lookup.lookUp(fingerprints, count, rowIds);
            unifier.unifyRowIds(rowIds, count);
        });
        return new DeduplicatingLookup(guarded, fingerprintBits());
    }

    @Override
    public RowDecoder createRowDecoder() {
        return cache.createDecoder((rowId, destination, maxLength) ->
                (int) file.computeGuarded(() -> copyRow(rowId, destination, maxLength)));
    }

    private int copyRow(long rowId, byte[] destination, int maxLength) {
        return geometry.isInline(rowId)
                ? readShard(geometry.getShardIndex(rowId)).copyRow(geometry.getInlineRow(rowId), destination, maxLength)
                : readShard(getDictionarySection()).copyRow(rowId - 1, destination, maxLength);
    }

    private IndexShard readShard(int section) {
        @Nullable IndexShard[] cached = cachedShards;
        int slot = section & (cached.length - 1);
        IndexShard shard = cached[slot];
        if (shard == null || shard.shardIndex != section) {
            shard = new IndexShard(file, mapping, geometry, section);
            cached[slot] = shard;
        }
        return shard;
    }

    private int getDictionarySection() {
        return (int) shards.getCount();
    }

    @Override
    public Optional<FilterDiagnostics> verify(Resources resources) throws IOException {
        SampleSpectra spectra = new SampleSpectra(summary.getSampleCount(), hasCounts());
        LongAdder distinct = new LongAdder();
        long workerBytes = SampleSpectra.estimateAccumulatorBytes(summary.getSampleCount(), hasCounts())
                + VERIFIER_BYTES_PER_WORD * Bits.countWords(fingerprintBits());
        Workers.runTasks(
                resources.computeWorkerCount(workerBytes), shards.getCount(), () -> new Verifier(spectra, distinct));
        file.runGuarded(() -> file.requireValid(
                readShard(getDictionarySection()).layout.inlineRowCount == geometry.dictionarySize(),
                "the size of the dictionary"));
        file.requireValid(distinct.sum() == getDistinct(), "the number of k-mers");
        for (int sample = 0; sample < summary.getSampleCount(); sample++) {
            Spectrum spectrum = spectra.getSpectrum(sample);
            file.requireValid(spectrum.distinct() == getSampleDistinct(sample), "the number of k-mers");
            file.requireValid(getSampleSpectrum(sample).orElse(spectrum).equals(spectrum), "a spectrum");
        }
        return Optional.empty();
    }

    @Override
    public void close() {
        file.close();
    }

    private final class Verifier implements Workers.Task {
        private final SampleSpectra.Accumulator accumulator;
        private final LongAdder distinct;
        private final Reader reader = reader();
        private final IndexLookup lookup = new IndexLookup(mapping, geometry, IndexFileV2.this::readShard);
        private final RowDecoder decoder = createRowDecoder();
        private final Entries entries = new Entries(fingerprintBits());

        Verifier(SampleSpectra spectra, LongAdder distinct) {
            accumulator = spectra.new Accumulator();
            this.distinct = distinct;
        }

        @Override
        public void run(long shardIndex) {
            entries.clear();
            reader.read(shards.getFirstHead(shardIndex), shards.getLastHead(shardIndex), entries);
            long[] fingerprints = entries.fingerprints();
            int words = entries.words();
            for (int offset = words; offset < entries.size() * words; offset += words) {
                int order = Arrays.compareUnsigned(
                        fingerprints, offset - words, offset, fingerprints, offset, offset + words);
                file.requireValid(order < 0, "the order of a shard's entries");
            }
            long[] rowIds = new long[entries.size()];
            file.runGuarded(() -> lookup.lookUp(fingerprints, entries.size(), rowIds));
            for (int entry = 0; entry < entries.size(); entry++) {
                file.requireValid(rowIds[entry] == entries.counts()[entry], "a group's offset");
                int cellCount = decoder.decodeRow(entries.counts()[entry]);
                accumulator.addRow(decoder.getSamples(), decoder.getCounts(), cellCount, 1);
            }
            distinct.add(entries.size());
        }

        @Override
        public void finish() {
            accumulator.flush();
        }
    }
}
