package kqf.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import kqf.core.XorFilter.Layout;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class XorFilterTest {
    private static final Resources RESOURCES = Resources.defaults();

    @TempDir
    Path directory;

    private static long countHits(XorFilter filter, long[] keys) {
        boolean[] found = filter.contains(keys);
        return IntStream.range(0, found.length).filter(i -> found[i]).count();
    }

    private static void assertBuilds(int size, Layout layout) {
        long[] keys = new SplittableRandom(size).longs(size).toArray();
        XorFilter filter = XorFilter.of(keys, 8 << (size % 3), layout, RESOURCES);
        assertThat(filter.size()).isEqualTo(size);
        assertThat(Arrays.stream(keys).filter(filter::contains).count()).isEqualTo(size);
    }

    @ParameterizedTest
    @EnumSource
    void aSampleOfSizesBuilds(Layout layout) {
        for (int size = 0; size < 100_000; size += 1 + size / 20) {
            assertBuilds(size, layout);
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @EnumSource
    void everySmallSizeBuilds(Layout layout) {
        for (int size = 0; size <= 20_000; size++) {
            assertBuilds(size, layout);
        }
    }

    @ParameterizedTest
    @CsvSource({"FUSE, 8, 1.15", "XOR, 8, 1.2375", "FUSE, 32, 1.15"})
    void consecutiveKeysGetTheStatedRateAndSize(Layout layout, int bits, double slotsPerKey) {
        long[] keys = LongStream.range(-750_000, 750_000).toArray();
        XorFilter filter = XorFilter.of(keys, bits, layout, RESOURCES);
        assertThat(countHits(filter, keys)).isEqualTo(keys.length);
        assertThat(filter.sizeBytes() * 8.0 / bits / keys.length).isLessThan(slotsPerKey);
        long[] others = LongStream.range(750_000, 750_000 + (1 << 20)).toArray();
        assertThat(countHits(filter, others))
                .isCloseTo((long) (others.length * filter.falsePositiveRate()), withinPercentage(10))
                .isEqualTo(Arrays.stream(others).filter(filter::contains).count());
    }

    @ParameterizedTest
    @EnumSource
    void sixteenBitsGetTheStatedRate(Layout layout) {
        XorFilter filter = XorFilter.of(LongStream.range(0, 50_000).toArray(), 16, layout, RESOURCES);
        assertThat(LongStream.range(-(1 << 26), 0).filter(filter::contains).count())
                .isCloseTo(1 << 10, withinPercentage(10));
    }

    @Test
    void anEmptyFilterContainsNothing() {
        XorFilter filter = XorFilter.of(new long[0], 8, Layout.FUSE, RESOURCES);
        assertThat(countHits(filter, LongStream.range(0, 10_000).toArray())).isZero();
        assertThat(filter.falsePositiveRate()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"1, 2", "1, 64", "1, 65", "1, 1000000", "300, 257", "30000, 2", "500000, 3"})
    void ignoresDuplicateKeys(int distinct, int repeatCount) {
        long[] keys = LongStream.range(0, (long) distinct * repeatCount)
                .map(i -> i % distinct)
                .toArray();
        XorFilter filter = XorFilter.of(keys);
        assertThat(filter.size()).isEqualTo(distinct);
        assertThat(countHits(filter, keys)).isEqualTo(keys.length);
        assertThat(filter.sizeBytes()).isLessThan(3L * distinct + 400);
    }

    @Test
    void savedBytesIgnoreOrderThreadsAndMemory() throws IOException {
        long[] keys = new SplittableRandom(1).longs(2_000_000).toArray();
        Path one = directory.resolve("one");
        Path other = directory.resolve("other");
        XorFilter.of(keys, 16, Layout.FUSE, RESOURCES.withThreads(5)).save(one);
        Arrays.sort(keys);
        XorFilter.of(keys, 16, Layout.FUSE, RESOURCES.withMemory(Resources.MIN_MEMORY_BYTES))
                .save(other);
        assertThat(one).hasSameBinaryContentAs(other);
        try (XorFilter filter = XorFilter.open(one)) {
            assertThat(filter.contains(keys[7])).isTrue();
            assertThat(countHits(filter, keys)).isEqualTo(keys.length);
        }
    }

    @Test
    void rejectsOtherSlotWidths() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> XorFilter.of(new long[1], 12, Layout.FUSE, RESOURCES))
                .withMessageContaining("8, 16 or 32");
    }
}
