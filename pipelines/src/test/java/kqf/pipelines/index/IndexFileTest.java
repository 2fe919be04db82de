package kqf.pipelines.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import kqf.core.BulkLookup;
import kqf.core.Entries;
import kqf.core.FilterFileException;
import kqf.core.FingerprintSource;
import kqf.core.Resources;
import kqf.core.store.FileKind;
import kqf.core.store.SectionBuffer;
import kqf.core.store.SectionFile;
import kqf.core.store.SectionWriter;
import kqf.core.store.SummarySection;
import kqf.core.support.Bits;
import kqf.pipelines.Progress;
import kqf.pipelines.indexing.IndexWriter;
import kqf.pipelines.merge.SampleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares index files with a sorted map from fingerprint to cells, on matrices that sequences would rarely give. */
class IndexFileTest {
    private static final Resources MIN_RESOURCES =
            Resources.defaults().withThreads(1).withMemory(Resources.MIN_MEMORY_BYTES);

    private final SplittableRandom random = new SplittableRandom(19);
    private final TreeMap<long[], Map<Integer, Long>> matrix = new TreeMap<>(Arrays::compareUnsigned);
    private int fingerprintBits = 62;
    private int sampleCount = 70;

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"1, 5", "2, 9", "14, 9000", "62, 0", "62, 1", "62, 20000", "64, 7", "64, 5000", "66, 3000", "512, 900"})
    void storesFrequentAndRareRowsAtAnyWidth(int bits, int rowCount) throws IOException {
        fingerprintBits = bits;
        addMixedRows(rowCount);
        assertStoresMatrix(true);
        assertStoresMatrix(false);
    }

    @Test
    void storesCountsOfEveryWidth() throws IOException {
        for (int width = 1; width < Long.SIZE; width++) {
            long maxCount = -1L >>> -width;
            addRows(5, random::nextLong, () -> generateCells(0.5, () -> 1 + random.nextLong(maxCount)));
            addRows(1, random::nextLong, () -> Map.of(0, 1L, 69, maxCount));
            addRows(1, random::nextLong, () -> generateCells(1, () -> maxCount));
        }
        assertStoresMatrix(true);
    }

    /** The sample then misjudges the size, buckets are long, and wide fingerprints have equal heads. */
    @ParameterizedTest
    @CsvSource({"62, 0", "62, -1", "128, 0", "128, -1"})
    void storesFingerprintsWithOnePrefix(int bits, long prefix) throws IOException {
        fingerprintBits = bits;
        addRows(3000, () -> prefix << 14 | random.nextLong(1 << 14), () -> generateCells(0.1, () -> 3));
        assertStoresMatrix(true);
    }

    /** All rows differ and are in the sample, where they exceed the limit of its table. */
    @Test
    void storesThousandsOfSamplesInEverDifferentCombinations() throws IOException {
        sampleCount = 5000;
        addRows(3600, () -> random.nextLong() >>> 6, () -> {
            Map<Integer, Long> cells = new HashMap<>();
            random.ints(30, 0, sampleCount).forEach(sample -> cells.put(sample, 1 + random.nextLong(1L << 60)));
            random.ints(40, 0, sampleCount).forEach(sample -> cells.put(sample, 1L));
            return cells;
        });
        assertStoresMatrix(true);
    }

    /** Wide fingerprints have equal heads. One batch has too few repeats to be deduplicated. */
    @ParameterizedTest
    @ValueSource(ints = {62, 100})
    void findsRepeatedFingerprints(int bits) throws IOException {
        fingerprintBits = bits;
        addRows(400, () -> random.nextLong(250) << 56 | 4, () -> generateCells(0.1, () -> 1 + random.nextLong(9)));
        List<long[]> stored = List.copyOf(matrix.keySet());
        try (IndexFile index = openIndex(writeIndex(true, MIN_RESOURCES))) {
            BulkLookup lookup = index.createLookup();
            for (int batch = 0; batch < 4; batch++) {
                double absentFraction = batch == 2 ? 0.9 : 0.1;
                List<long[]> queries = Stream.generate(() -> random.nextDouble() < absentFraction
                                ? generateFingerprint(random.nextLong())
                                : stored.get(random.nextInt(stored.size())))
                        .limit(random.nextInt(4200, 6000))
                        .toList();
                assertHasRows(index, queries, lookUpRowIds(lookup, queries));
            }
        }
    }

    /** No row is in the sample, so all are inline. Consecutive ones are equal, or differ in one count at any offset. */
    @Test
    void givesConsecutiveEqualInlineRowsOneId() throws IOException {
        List<long[]> queries = new ArrayList<>();
        Map<Integer, Long> cells = new HashMap<>();
        for (int row = 0; row < 120; row++) {
            if (row % 2 == 0) {
                cells.merge(random.nextInt(1 + row / 3), 1L + random.nextInt(50), Long::sum);
            }
            queries.add(generateFingerprint(random.nextLong() | Long.MIN_VALUE));
            matrix.put(queries.getLast(), Map.copyOf(cells));
        }
        try (IndexFile index = openIndex(writeIndex(true, MIN_RESOURCES))) {
            long[] rowIds = lookUpRowIds(index.createLookup(), queries);
            assertHasRows(index, queries, rowIds);
            assertThat(Arrays.stream(rowIds).distinct()).hasSize(queries.size() / 2);
        }
    }

    @Test
    void repeatedRowsCostOnlyTheirNumber() throws IOException {
        Map<Integer, Long> cells = generateCells(0.5, () -> 1 + random.nextLong(1000));
        addRows(20_000, random::nextLong, () -> cells);
        assertThat(writeIndex(true, MIN_RESOURCES).length * 8.0 / matrix.size()).isLessThan(56);
    }

    /** The checksums are valid, so the mutations reach the parsers. */
    @ParameterizedTest
    @ValueSource(ints = {30, 100})
    void mutatedFilesAreRejectedOrSelfConsistent(int bits) throws IOException {
        fingerprintBits = bits;
        sampleCount = 12;
        addRows(4, () -> random.nextLong() >>> 6, () -> Map.of(3, 1L));
        addMixedRows(30);
        Path original = Files.write(directory.resolve("original"), writeIndex(true, MIN_RESOURCES));
        int rejectedCount = 0;
        for (int trial = 0; trial < 200; trial++) {
            Path mutated = Files.write(directory.resolve("mutated"), flipBit(original));
            try (IndexFile index = IndexFile.open(mutated)) {
                index.verify(MIN_RESOURCES);
                Entries entries = new Entries(index.getRowIds().fingerprintBits());
                index.getRowIds().reader().read(0, -1, entries);
                long[] rowIds = new long[entries.size()];
                index.createLookup().lookUp(entries.fingerprints(), entries.size(), rowIds);
                RowDecoder decoder = index.createRowDecoder();
                for (int i = 0; i < rowIds.length; i++) {
                    assertThat(decodeCells(decoder, rowIds[i])).isEqualTo(decodeCells(decoder, entries.counts()[i]));
                }
            } catch (FilterFileException _) {
                rejectedCount++;
            }
        }
        assertThat(rejectedCount).isGreaterThan(40);
    }

    private static Map<Integer, Long> decodeCells(RowDecoder decoder, long rowId) {
        Map<Integer, Long> cells = new HashMap<>();
        for (int cell = 0, cellCount = decoder.decodeRow(rowId); cell < cellCount; cell++) {
            cells.put(decoder.getSamples()[cell], decoder.getCounts()[cell]);
        }
        return cells;
    }

    private byte[] flipBit(Path original) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (SectionFile file = SectionFile.open(original)) {
            SectionWriter writer = new SectionWriter(Channels.newChannel(bytes), FileKind.INDEX, IndexFile.VERSION);
            int target = random.nextBoolean() ? 0 : random.nextInt(file.getSectionCount() + 1);
            SectionBuffer buffer = new SectionBuffer();
            for (int section = 0; section < file.getSectionCount(); section++) {
                byte[] data = file.readSection(section).toArray(ValueLayout.JAVA_BYTE);
                if (section == target && data.length > 0) {
                    data[random.nextInt(data.length)] ^= (byte) (1 << random.nextInt(Byte.SIZE));
                }
                buffer.addSection(MemorySegment.ofArray(data));
            }
            writer.appendSections(buffer);
            SummarySection summary = file.readSummary();
            if (target == file.getSectionCount()) {
                summary.fields[random.nextInt(6)] ^= 1L << random.nextInt(random.nextBoolean() ? 4 : Long.SIZE);
            }
            writer.finishFile(summary);
        }
        return bytes.toByteArray();
    }

    private void addMixedRows(int rowCount) {
        Supplier<Map<Integer, Long>> rareRows =
                () -> generateCells(Math.pow(random.nextDouble(), 2), () -> 1 + random.nextLong(40));
        List<Map<Integer, Long>> frequentRows =
                List.of(rareRows.get(), rareRows.get(), generateCells(1, () -> 1), Map.of(sampleCount - 1, 2L));
        addRows(
                rowCount,
                random::nextLong,
                () -> random.nextInt(4) == 0 ? rareRows.get() : frequentRows.get(random.nextInt(4)));
    }

    private void addRows(int rowCount, LongSupplier heads, Supplier<Map<Integer, Long>> rows) {
        for (int row = 0; row < rowCount; row++) {
            matrix.put(generateFingerprint(heads.getAsLong()), rows.get());
        }
    }

    private long[] generateFingerprint(long head) {
        long[] fingerprint = random.longs(Bits.countWords(fingerprintBits)).toArray();
        fingerprint[0] = head;
        fingerprint[fingerprint.length - 1] &= -1L << -fingerprintBits;
        return fingerprint;
    }

    private Map<Integer, Long> generateCells(double density, LongSupplier counts) {
        Map<Integer, Long> cells = new HashMap<>();
        int first = random.nextInt(sampleCount);
        for (int sample = first; sample < sampleCount; sample++) {
            if (sample == first || random.nextDouble() < density) {
                cells.put(sample, counts.getAsLong());
            }
        }
        return cells;
    }

    private byte[] writeIndex(boolean hasCounts, Resources resources) throws IOException {
        List<ColumnSource> columns = new ArrayList<>();
        Map<String, String> attributes = new HashMap<>();
        for (int sample = 0; sample < sampleCount; sample++) {
            columns.add(new ColumnSource(fingerprintBits, new TreeMap<>(Arrays::compareUnsigned)));
            attributes.put(IndexFile.SAMPLE_KEY_PREFIX + sample, "s" + sample);
        }
        matrix.forEach((fingerprint, cells) ->
                cells.forEach((sample, count) -> columns.get(sample).counts.put(fingerprint, count)));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        long distinct = IndexWriter.writeIndex(
                SampleMatrix.ofSources(columns),
                hasCounts,
                attributes,
                Channels.newChannel(bytes),
                resources,
                Progress.NONE);
        assertThat(distinct).isEqualTo(matrix.size());
        return bytes.toByteArray();
    }

    private void assertStoresMatrix(boolean hasCounts) throws IOException {
        byte[] bytes = writeIndex(hasCounts, MIN_RESOURCES);
        assertThat(writeIndex(hasCounts, MIN_RESOURCES.withThreads(4).withMemory(1 << 28)))
                .isEqualTo(bytes);
        try (IndexFile index = openIndex(bytes)) {
            index.verify(MIN_RESOURCES);
            assertListsMatrix(index);
            assertFindsMatrix(index);
            assertHasSpectra(index);
        }
    }

    /** Reads in ranges that end before, at and after stored heads. */
    private void assertListsMatrix(IndexFile index) {
        Entries entries = new Entries(fingerprintBits);
        FingerprintSource.Reader reader = index.getRowIds().reader();
        long first = 0;
        for (long[] fingerprint : matrix.keySet()) {
            long last = fingerprint[0] + random.nextInt(-1, 2);
            if (random.nextInt(10) == 0 && last != -1 && Long.compareUnsigned(first, last) <= 0) {
                reader.read(first, last, entries);
                first = last + 1;
            }
        }
        reader.read(first, -1, entries);
        assertThat(Arrays.copyOf(entries.fingerprints(), entries.size() * entries.words()))
                .isEqualTo(
                        matrix.keySet().stream().flatMapToLong(Arrays::stream).toArray());
        assertHasRows(index, List.copyOf(matrix.keySet()), entries.counts());
    }

    /** Looks up each fingerprint, a random one, and one that differs from it in the last bit. */
    private void assertFindsMatrix(IndexFile index) {
        List<long[]> queries = new ArrayList<>(List.of(generateFingerprint(0), generateFingerprint(-1)));
        for (long[] fingerprint : matrix.keySet()) {
            long[] neighbor = fingerprint.clone();
            neighbor[neighbor.length - 1] ^= 1L << -fingerprintBits;
            queries.addAll(List.of(fingerprint, neighbor, generateFingerprint(random.nextLong())));
        }
        assertHasRows(index, queries, lookUpRowIds(index.createLookup(), queries));
    }

    private IndexFile openIndex(byte[] bytes) throws IOException {
        return IndexFile.open(Files.write(directory.resolve("index"), bytes));
    }

    private static long[] lookUpRowIds(BulkLookup lookup, List<long[]> fingerprints) {
        long[] rowIds = new long[fingerprints.size()];
        lookup.lookUp(fingerprints.stream().flatMapToLong(Arrays::stream).toArray(), rowIds.length, rowIds);
        return rowIds;
    }

    private void assertHasRows(IndexFile index, List<long[]> fingerprints, long[] rowIds) {
        RowDecoder decoder = index.createRowDecoder();
        for (int i = 0; i < fingerprints.size(); i++) {
            Map<Integer, Long> cells = matrix.getOrDefault(fingerprints.get(i), Map.of());
            boolean isEqual = decoder.decodeRow(rowIds[i]) == cells.size();
            for (int cell = 0, previous = -1; isEqual && cell < cells.size(); cell++) {
                int sample = decoder.getSamples()[cell];
                isEqual = sample > previous
                        && cells.containsKey(sample)
                        && decoder.getCounts()[cell] == (index.hasCounts() ? cells.get(sample) : 1);
                previous = sample;
            }
            if (!isEqual) {
                fail("fingerprint %s, row ID %d: expected %s", Arrays.toString(fingerprints.get(i)), rowIds[i], cells);
            }
        }
    }

    private void assertHasSpectra(IndexFile index) {
        for (int sample : new int[] {0, sampleCount / 2, sampleCount - 1}) {
            Map<Long, Long> histogram = new TreeMap<>();
            matrix.values().stream()
                    .filter(cells -> cells.containsKey(sample))
                    .forEach(cells -> histogram.merge(cells.get(sample), 1L, Long::sum));
            assertThat(index.getSampleDistinct(sample))
                    .isEqualTo(histogram.values().stream().reduce(0L, Long::sum));
            assertThat(index.getSampleSpectrum(sample).isPresent()).isEqualTo(index.hasCounts());
            index.getSampleSpectrum(sample).ifPresent(spectrum -> {
                assertThat(spectrum.counts()).hasSize(histogram.size());
                histogram.forEach((count, frequency) ->
                        assertThat(spectrum.frequency(count)).isEqualTo(frequency));
            });
        }
    }

    private record ColumnSource(int fingerprintBits, TreeMap<long[], Long> counts) implements FingerprintSource {
        @Override
        public long work() {
            return counts.size();
        }

        @Override
        public Reader reader() {
            return (first, last, destination) -> {
                for (var entry = counts.ceilingEntry(new long[] {first});
                        entry != null && Long.compareUnsigned(entry.getKey()[0], last) <= 0;
                        entry = counts.higherEntry(entry.getKey())) {
                    destination.add(entry.getKey(), 0, entry.getValue());
                }
            };
        }
    }
}
