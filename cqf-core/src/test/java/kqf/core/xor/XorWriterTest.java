package kqf.core.xor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import kqf.core.Entries;
import kqf.core.FingerprintSource;
import kqf.core.MapSource;
import kqf.core.MemoryBudgetException;
import kqf.core.Resources;
import kqf.core.XorFilter;
import kqf.core.XorFilter.Layout;
import kqf.core.store.SectionFormat;
import kqf.core.support.AtomicFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class XorWriterTest {
    private static final Resources RESOURCES = Resources.defaults();
    private static final Map<String, String> ATTRIBUTES = Map.of("name", "é\t");

    @TempDir
    Path directory;

    /**
     * The first {@code size} multiples of {@code step}, from a source whose {@code work} estimate may be inaccurate.
     */
    private record Multiples(long size, long step, long work, int grainBits) implements FingerprintSource {
        static Multiples createUniform(long size, long work, int grainBits) {
            return new Multiples(size, Long.divideUnsigned(-1, size), work, grainBits);
        }

        @Override
        public int fingerprintBits() {
            return 64;
        }

        @Override
        public Reader reader() {
            long[] fingerprint = new long[1];
            return (first, last, destination) -> {
                long end = Math.min(size - 1, Long.divideUnsigned(last, step));
                for (long i = first == 0 ? 0 : Long.divideUnsigned(first - 1, step) + 1; i <= end; i++) {
                    fingerprint[0] = i * step;
                    destination.add(fingerprint, 0, 1);
                }
            };
        }
    }

    private Path writeFilter(FingerprintSource source, int bits, Layout layout, Resources resources)
            throws IOException {
        Path file = Files.createTempFile(directory, "", ".xor");
        XorFilter.write(source, bits, layout, ATTRIBUTES, file, resources);
        return file;
    }

    @Test
    void buildsTheSamePrefilterInSeveralPasses() throws IOException {
        Multiples source = Multiples.createUniform(20_000, 20_000, 4);
        // A table of 12 MB takes two passes in the minimum budget.
        Map<String, String> attributes = Map.of(SectionFormat.VERSION_ATTRIBUTE, "2");
        for (long memoryBytes : new long[] {Resources.MIN_MEMORY_BYTES, 64 << 20}) {
            Resources resources = RESOURCES.withMemory(memoryBytes);
            PrefilterWriter prefilter = new PrefilterWriter(source, 8_000_000, sink -> sink, resources);
            try (AtomicFile out = new AtomicFile(directory.resolve((memoryBytes >> 20) + ".xor"))) {
                XorWriter.writeFilter(source, 8, XorLayout.FUSE, attributes, prefilter, out, resources);
                out.commit();
            }
        }
        assertThat(Files.mismatch(directory.resolve("16.xor"), directory.resolve("64.xor")))
                .isEqualTo(-1);
        try (XorFilter filter = XorFilter.open(directory.resolve("16.xor"))) {
            long[] keys = new long[40_000];
            Arrays.setAll(keys, i -> i / 2 * source.step + i % 2);
            long[] expected = new long[keys.length];
            Arrays.setAll(expected, i -> 1 - i % 2);
            filter.createPrefilterLookup().orElseThrow().lookUp(keys, keys.length, keys);
            assertThat(keys).isEqualTo(expected);
        }
    }

    private static long countHits(XorFilter filter, Collection<long[]> fingerprints) {
        long[] found = new long[fingerprints.size()];
        filter.bulkLookup()
                .lookUp(fingerprints.stream().flatMapToLong(Arrays::stream).toArray(), found.length, found);
        return Arrays.stream(found).sum();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 9, 16, 33, 62, 64, 65, 128, 130, 1024})
    void matchesAMap(int width) throws IOException {
        SplittableRandom random = new SplittableRandom(width);
        for (int sampleCount : new int[] {0, 1, 2, 700, 30_000}) {
            MapSource source = MapSource.createRandom(random, width, sampleCount, 4);
            Layout layout = random.nextBoolean() ? Layout.FUSE : Layout.XOR;
            Path file = directory.resolve("f" + sampleCount);
            assertThat(XorFilter.write(source, 32, layout, ATTRIBUTES, file, RESOURCES))
                    .isEqualTo(source.map.size());
            try (XorFilter filter = XorFilter.open(file)) {
                assertThat(filter)
                        .extracting(XorFilter::fingerprintBits, XorFilter::bits, XorFilter::layout, XorFilter::size)
                        .containsExactly(width, 32, layout, (long) source.map.size());
                assertThat(filter.attributes()).isEqualTo(ATTRIBUTES);
                assertThat(filter.sizeBytes()).isEqualTo(Files.size(file));
                assertThat(countHits(filter, source.map.keySet())).isEqualTo(source.map.size());
                Stream<long[]> absent = Stream.generate(() -> source.generateFingerprint(random))
                        .limit(1000)
                        .filter(fingerprint -> !source.map.containsKey(fingerprint));
                assertThat(countHits(filter, absent.toList())).isZero();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void oneBitOfAnyWordMakesAnotherKey(int word) throws IOException {
        MapSource source = MapSource.createRandom(new SplittableRandom(word), 192, 10_000, 1);
        try (XorFilter filter = XorFilter.open(writeFilter(source, 8, Layout.FUSE, RESOURCES))) {
            long hits = 0;
            for (int bit = 0; bit < 64; bit++) {
                var neighbors = source.map.keySet().stream().map(long[]::clone).toList();
                for (long[] fingerprint : neighbors) {
                    fingerprint[word] ^= 1L << bit;
                }
                hits += countHits(filter, neighbors);
            }
            assertThat(hits).isCloseTo(64 * 10_000 / 256, withinPercentage(10));
        }
    }

    @Test
    void bytesDependOnTheEntriesAlone() throws IOException {
        int size = 1_540_000;
        Multiples plain = Multiples.createUniform(size, size, 30);
        Path file = writeFilter(plain, 32, Layout.XOR, RESOURCES.withThreads(1));
        assertThat(writeFilter(plain, 32, Layout.XOR, RESOURCES.withMemory(Resources.MIN_MEMORY_BYTES)))
                .hasSameBinaryContentAs(file);
        assertThat(writeFilter(
                        Multiples.createUniform(size, 50L * size, 30), 32, Layout.XOR, RESOURCES.withThreads(12)))
                .hasSameBinaryContentAs(file);
        assertThat(writeFilter(Multiples.createUniform(size, size / 3, 1), 32, Layout.XOR, RESOURCES.withThreads(2)))
                .hasSameBinaryContentAs(file);
        Entries entries = new Entries(64);
        plain.reader().read(0, -1, entries);
        try (XorFilter filter = XorFilter.open(file)) {
            filter.bulkLookup().lookUp(entries.fingerprints(), size, entries.counts());
            assertThat(Arrays.stream(entries.counts(), 0, size).sum()).isEqualTo(size);
        }
    }

    @Test
    void clusteredFingerprintsDoNotExceedTheBudget() {
        FingerprintSource clustered = new Multiples(1_000_000, 1 << 20, 1_000_000, 30);
        Resources small = RESOURCES.withMemory(Resources.MIN_MEMORY_BYTES);
        assertThatExceptionOfType(MemoryBudgetException.class)
                .isThrownBy(() -> writeFilter(clustered, 8, Layout.FUSE, small));
    }
}
