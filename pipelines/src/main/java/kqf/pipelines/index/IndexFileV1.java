package kqf.pipelines.index;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.Optional;
import kqf.core.BulkLookup;
import kqf.core.FilterDiagnostics;
import kqf.core.FingerprintSource;
import kqf.core.MappedFilter;
import kqf.core.Resources;
import kqf.core.Spectrum;
import kqf.core.store.SectionFile;

/**
 * An index of format version 1: a counting quotient filter whose counts are row IDs. The rows have no counts. They
 * follow the shards, 64 per section: 65 offsets of 4 bytes from the section's start, then the bytes.
 */
final class IndexFileV1 implements IndexFile {
    private static final int ROWS_PER_SECTION = 64;
    private static final int OFFSETS_BYTES = (ROWS_PER_SECTION + 1) * Integer.BYTES;
    private static final int MAX_CACHED_ID = 1 << 16;

    private final SectionFile file;
    private final MappedFilter filter;
    private final int sampleCount;
    private final RowCache cache;

    /** Empty until first used, since this version does not store them. */
    private long[] sampleDistinctCounts = {};

    IndexFileV1(SectionFile file) {
        this.file = file;
        filter = new MappedFilter(file);
        sampleCount = IndexFile.countSamples(filter.attributes());
        int maxCachedId = Math.clamp(filter.spectrum().maxCount(), 0, MAX_CACHED_ID);
        cache = new RowCache(sampleCount, false, maxCachedId, file::createCorruptException);
    }

    @Override
    public Map<String, String> getAttributes() {
        return filter.attributes();
    }

    @Override
    public boolean hasCounts() {
        return false;
    }

    @Override
    public long getSizeBytes() {
        return file.getSizeBytes();
    }

    @Override
    public Optional<Double> getLoad() {
        return Optional.of(filter.load());
    }

    @Override
    public long getDistinct() {
        return filter.spectrum().distinct();
    }

    @Override
    public synchronized long getSampleDistinct(int sample) {
        if (sampleDistinctCounts.length == 0) {
            sampleDistinctCounts = countSampleKmers();
        }
        return sampleDistinctCounts[sample];
    }

    /** Decodes each row once: the filter's spectrum has the number of k-mers with each row ID. */
    private long[] countSampleKmers() {
        long[] distinctCounts = new long[sampleCount];
        RowDecoder decoder = createRowDecoder();
        long[] pairs = filter.spectrum().pairs();
        for (int offset = 0; offset < pairs.length; offset += 2) {
            int cellCount = decoder.decodeRow(pairs[offset]);
            for (int cell = 0; cell < cellCount; cell++) {
                distinctCounts[decoder.getSamples()[cell]] += pairs[offset + 1];
            }
        }
        return distinctCounts;
    }

    @Override
    public Optional<Spectrum> getSampleSpectrum(int sample) {
        return Optional.empty();
    }

    @Override
    public FingerprintSource getRowIds() {
        return filter;
    }

    @Override
    public BulkLookup createLookup() {
        return filter.bulkLookup();
    }

    @Override
    public RowDecoder createRowDecoder() {
        return cache.createDecoder((rowId, destination, maxLength) ->
                (int) file.computeGuarded(() -> copyRow(rowId, destination, maxLength)));
    }

    private int copyRow(long rowId, byte[] destination, int maxLength) {
        long sectionIndex = filter.getShardCount() + (rowId - 1) / ROWS_PER_SECTION;
        file.requireValid(sectionIndex < file.getSectionCount(), "a row's number");
        ByteBuffer section = file.readSection((int) sectionIndex).asByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
        file.requireValid(section.limit() >= OFFSETS_BYTES, "a section of rows");
        int entryOffset = (int) ((rowId - 1) % ROWS_PER_SECTION) * Integer.BYTES;
        int start = section.getInt(entryOffset);
        int end = section.getInt(entryOffset + Integer.BYTES);
        file.requireValid(
                OFFSETS_BYTES <= start && start <= end && end <= section.limit() && end - start <= maxLength,
                "a row's offset");
        section.get(start, destination, 0, end - start);
        return end - start;
    }

    @Override
    public synchronized Optional<FilterDiagnostics> verify(Resources resources) {
        FilterDiagnostics diagnostics = filter.verify(resources);
        sampleDistinctCounts = countSampleKmers();
        return Optional.of(diagnostics);
    }

    @Override
    public void close() {
        file.close();
    }
}
