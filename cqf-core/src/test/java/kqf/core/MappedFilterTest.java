package kqf.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import kqf.core.source.ForwardingSource;
import kqf.core.source.SizeEstimator;
import kqf.core.source.Sources;
import kqf.core.source.SpectrumScanner;
import kqf.core.support.PrefixRanges;
import kqf.core.writer.FilterPartJoiner;
import kqf.core.writer.FilterPartWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MappedFilterTest {
    @TempDir
    Path directory;

    private Path writeFilter(FingerprintSource source, String name, int threads) throws IOException {
        Path file = directory.resolve(name);
        FilterWriter.write(
                source, Map.of("name", "é\t"), file, Resources.defaults().withThreads(threads));
        return file;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 7, 12, 16, 33, 62, 63, 64, 65, 66, 128, 130, 512})
    void matchesAMap(int bits) throws IOException {
        SplittableRandom random = new SplittableRandom(bits);
        for (int sampleCount : new int[] {0, 1, 2, 63, 64, 700, 30_000}) {
            MapSource expected =
                    MapSource.createRandom(random, bits, sampleCount, sampleCount == 700 ? 63 : 1 + random.nextInt(20));
            try (MappedFilter filter = MappedFilter.open(writeFilter(expected, "f" + sampleCount, 3))) {
                assertThat(filter.attributes()).isEqualTo(Map.of("name", "é\t"));
                assertThat(MapSource.copyRange(filter, 0, -1).formatEntries()).isEqualTo(expected.formatEntries());
                assertSameSpectrum(filter.spectrum(), expected);
                assertThat(filter.verify(Resources.defaults()).distinct()).isEqualTo(expected.map.size());
                assertSameLookups(filter, expected, random);
                for (int i = 0; i < 10; i++) {
                    long first = random.nextLong();
                    long last = first | -1L >>> (3 + random.nextInt(12));
                    assertThat(MapSource.copyRange(filter, first, last).formatEntries())
                            .isEqualTo(
                                    MapSource.copyRange(expected, first, last).formatEntries());
                }
            }
        }
    }

    @Test
    void aSlowReleaseDoesNotBlockOtherWorkers() throws IOException {
        MapSource expected = MapSource.createRandom(new SplittableRandom(1), 40, 1000, 8);
        CompletableFuture<Boolean> laterRangeReleased = new CompletableFuture<>();
        FingerprintSource slowToRelease = new ForwardingSource(expected) {
            @Override
            public Reader reader() {
                return source.reader();
            }

            @Override
            public long work() {
                return 1 << 22;
            }

            @Override
            public void release(long first, long last) {
                if (first == 0) {
                    laterRangeReleased.orTimeout(30, TimeUnit.SECONDS).join();
                } else if (first == 3L << 59) {
                    // The fourth of 32 tasks: the other worker has processed three while the first is uncommitted.
                    laterRangeReleased.complete(true);
                }
            }
        };
        try (MappedFilter filter = MappedFilter.open(writeFilter(slowToRelease, "f", 2))) {
            assertThat(laterRangeReleased).isCompleted();
            assertThat(MapSource.copyRange(filter, 0, -1).formatEntries()).isEqualTo(expected.formatEntries());
        }
    }

    private static void assertSameSpectrum(Spectrum spectrum, MapSource expected) {
        Map<Long, Long> frequencies = new TreeMap<>();
        expected.map.values().forEach(count -> frequencies.merge(count, 1L, Long::sum));
        Map<Long, Long> stored = new TreeMap<>();
        for (long count : spectrum.counts()) {
            stored.put(count, spectrum.frequency(count));
        }
        assertThat(stored).isEqualTo(frequencies);
        assertThat(spectrum.distinct()).isEqualTo(expected.map.size());
    }

    private static void assertSameLookups(MappedFilter filter, MapSource expected, SplittableRandom random) {
        List<long[]> queries = new ArrayList<>(expected.map.keySet());
        for (long[] present : expected.map.keySet()) {
            long[] nearMiss = present.clone();
            nearMiss[nearMiss.length - 1] ^= 1L << -filter.fingerprintBits();
            queries.add(nearMiss);
        }
        for (int i = 0; i < 500; i++) {
            queries.add(random.nextInt(queries.size() + 1), expected.generateFingerprint(random));
        }
        long[] expectedCounts = queries.stream()
                .mapToLong(key -> expected.map.getOrDefault(key, 0L))
                .toArray();
        long[] counts = new long[queries.size()];
        filter.bulkLookup()
                .lookUp(queries.stream().flatMapToLong(Arrays::stream).toArray(), counts.length, counts);
        assertThat(counts).isEqualTo(expectedCounts);
        assertThat(queries.stream().mapToLong(filter::countOfFingerprint).toArray())
                .isEqualTo(expectedCounts);
    }

    @Test
    void oneThreadLooksUpInShardsOfEverySize() throws IOException {
        SplittableRandom random = new SplittableRandom(2);
        for (int sampleCount = 0; sampleCount < 7000; sampleCount += 41) {
            MapSource expected = MapSource.createRandom(random, 40, sampleCount, 3);
            try (MappedFilter filter = MappedFilter.open(writeFilter(expected, "f" + sampleCount, 1))) {
                assertSameLookups(filter, expected, random);
            }
        }
    }

    @Test
    void aChannelYieldsTheSameEntriesAndIsClosedWithTheFilter() throws IOException {
        MapSource expected = MapSource.createRandom(new SplittableRandom(1), 70, 40_000, 12);
        SeekableByteChannel channel = Files.newByteChannel(writeFilter(expected, "filter", 2));
        try (MappedFilter filter = MappedFilter.open(channel, "hdfs://host/filter")) {
            assertThat(MapSource.copyRange(filter, 0, -1).formatEntries()).isEqualTo(expected.formatEntries());
            assertSameSpectrum(SpectrumScanner.computeSpectrum(filter, Resources.defaults()), expected);
            assertSameSpectrum(
                    Spectrum.sum(List.of(
                            SpectrumScanner.computeSpectrum(filter, 0, Long.MAX_VALUE),
                            SpectrumScanner.computeSpectrum(filter, Long.MIN_VALUE, -1))),
                    expected);
        }
        assertThat(channel.isOpen()).isFalse();
    }

    @Test
    void joinedPartsEqualTheFileOfOneWriter() throws IOException {
        MapSource source = MapSource.createRandom(new SplittableRandom(1), 62, 50_000, 12);
        int shardBits = FilterPartWriter.computeShardBits(SizeEstimator.createCounter(source, Resources.defaults()));
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        FilterPartJoiner joiner = new FilterPartJoiner(Channels.newChannel(joined), Map.of("name", "é\t"));
        PrefixRanges parts = new PrefixRanges(2);
        for (int index = 0; index < parts.getCount(); index++) {
            ByteArrayOutputStream part = new ByteArrayOutputStream();
            FilterPartWriter.writePart(source, shardBits, parts.getFirstHead(index), parts.getLastHead(index), part);
            joiner.appendPart(new ByteArrayInputStream(part.toByteArray()));
        }
        joiner.finishFile(62, shardBits);
        assertThat(writeFilter(source, "whole", 2)).hasBinaryContent(joined.toByteArray());
    }

    @Test
    void bytesDependOnTheEntriesAlone() throws IOException {
        MapSource all = MapSource.createRandom(new SplittableRandom(1), 62, 300_000, 8);
        assertThat(writeFilter(all, "one", 1)).hasSameBinaryContentAs(writeFilter(all, "five", 5));
        FingerprintSource filtered = Sources.filterByCount(all, 250, 255);
        assertThat(writeFilter(filtered, "collected", 4))
                .hasSameBinaryContentAs(writeFilter(MapSource.copyRange(filtered, 0, -1), "direct", 1));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 5, 17, 64})
    void truncationSumsCollidingCounts(int bits) throws IOException {
        MapSource fullWidth = MapSource.createRandom(new SplittableRandom(bits), 100, 20_000, 10);
        MapSource expected = new MapSource(bits);
        fullWidth.map.forEach((key, count) -> expected.map.merge(new long[] {key[0] & -1L << -bits}, count, Long::sum));
        try (MappedFilter filter = MappedFilter.open(writeFilter(Sources.truncate(fullWidth, bits), "truncated", 2))) {
            assertThat(MapSource.copyRange(filter, 0, -1).formatEntries()).isEqualTo(expected.formatEntries());
        }
    }
}
