package kqf.pipelines.spill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import kqf.core.Entries;
import kqf.core.FilterWriter;
import kqf.core.FingerprintSource;
import kqf.core.Resources;
import kqf.core.Spectrum;
import kqf.core.source.Sources;
import kqf.core.support.PrefixRanges;
import kqf.core.support.Workers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EntrySorterTest {
    private static final int THREADS = 3;

    @Test
    void releasedRangesFreeTheirMemoryAndCannotBeReadAgain(@TempDir Path scratch) throws IOException {
        long[] fingerprints = new SplittableRandom(1).longs(4_000_000).toArray();
        long[] unitCounts = new long[fingerprints.length];
        Arrays.fill(unitCounts, 1);
        PagePool pool = new PagePool(new SpillBudget(1, 0, 64 << 20, scratch), EntrySorter.PARTITIONS, 1L << 30);
        try (EntrySorter sorter = new EntrySorter(Long.SIZE, pool)) {
            EntrySorter.Writer writer = sorter.createWriter();
            writer.add(fingerprints, unitCounts, unitCounts.length);
            writer.flush();
            long allocatedBytes = pool.getAllocatedBytes();

            sorter.release(0, Long.MAX_VALUE);

            assertThat(pool.getAllocatedBytes()).isBetween(allocatedBytes / 2, allocatedBytes * 2 / 3);
            assertThatIllegalStateException().isThrownBy(() -> sorter.reader().read(0, 1, new Entries(Long.SIZE)));
            Entries remaining = new Entries(Long.SIZE);
            sorter.reader().read(Long.MIN_VALUE, -1, remaining);
            long[] expected = Arrays.stream(fingerprints)
                    .filter(head -> head < 0)
                    .sorted()
                    .toArray();
            assertThat(Arrays.mismatch(remaining.fingerprints(), 0, remaining.size(), expected, 0, expected.length))
                    .isEqualTo(-1);
        }
    }

    @Test
    void truncatedFingerprintsAreReadBeforeTheyAreReleased(@TempDir Path scratch) throws IOException {
        Resources resources = new Resources(1, 1 << 28, scratch);
        long[] fingerprints = new SplittableRandom(1).longs(1_000_000).toArray();
        long[] unitCounts = new long[fingerprints.length];
        Arrays.fill(unitCounts, 1);
        try (EntrySorter sorter = EntrySorter.create(Long.SIZE, unitCounts.length, SpillBudget.of(resources, 0))) {
            EntrySorter.Writer writer = sorter.createWriter();
            writer.add(fingerprints, unitCounts, unitCounts.length);
            writer.flush();
            assertThat(Sources.truncate(sorter, 1).grainBits()).isEqualTo(1);
            Spectrum written =
                    FilterWriter.write(Sources.truncate(sorter, 1), Map.of(), scratch.resolve("cut.cqf"), resources);
            assertThat(written.total()).isEqualTo(fingerprints.length);
        }
    }

    /** Most keys are in one partition, and half of those in one of its buckets. Ranges start and end inside buckets. */
    @ParameterizedTest
    @ValueSource(ints = {126, 192})
    void largePartitionsOfWideFingerprintsAreReadInAnyRanges(int bits, @TempDir Path scratch) throws IOException {
        SplittableRandom random = new SplittableRandom(bits);
        int words = (bits + 63) / 64;
        Entries added = new Entries(bits);
        Map<long[], Long> expected = new TreeMap<>(Arrays::compareUnsigned);
        for (int i = 0; i < 150_000; i++) {
            long[] fingerprint = random.longs(words).toArray();
            fingerprint[0] = fingerprint[0] >>> new int[] {9, 10, 24, 50}[i % 4];
            fingerprint[words - 1] &= -1L << -bits;
            for (int copies = i % 7 == 0 ? 2 : 1; copies > 0; copies--) {
                added.add(fingerprint, 0, 1 + i);
                expected.merge(fingerprint, 1L + i, Long::sum);
            }
        }
        SpillBudget budget = SpillBudget.of(new Resources(1, 1 << 28, scratch), 0);
        try (EntrySorter sorter = EntrySorter.create(bits, added.size(), budget)) {
            EntrySorter.Writer writer = sorter.createWriter();
            writer.add(added.fingerprints(), added.counts(), added.size());
            writer.flush();
            Entries sorted = new Entries(bits);
            FingerprintSource.Reader reader = sorter.reader();
            long first = 0;
            for (long last : random.longs(50, 0, 1L << 55).sorted().toArray()) {
                reader.read(first, last, sorted);
                first = last + 1;
            }
            reader.read(first, -1, sorted);
            assertContainsExactly(sorted, expected);
        }
    }

    /** One partition exceeds the budget. Its keys mix a uniform range, a dense subrange and one repeated key. */
    @ParameterizedTest
    @ValueSource(ints = {40, 64, 128})
    void sortsAPartitionLargerThanTheBudgetInSeveralPasses(int bits, @TempDir Path scratch) throws IOException {
        Resources resources = new Resources(2, Resources.MIN_MEMORY_BYTES, scratch);
        SplittableRandom random = new SplittableRandom(bits);
        Entries added = new Entries(bits);
        long[] fingerprint = new long[added.words()];
        long[] heads = new long[2_200_000 / added.words()];
        for (int i = 0; i < heads.length; i++) {
            heads[i] = i % 5 == 0 ? 1L << 50 : random.nextLong() >>> (i % 2 == 0 ? 10 : 16) & -1L << -bits;
            Arrays.fill(fingerprint, heads[i]);
            added.add(fingerprint, 0, 1);
        }
        Arrays.sort(heads);
        try (EntrySorter sorter = EntrySorter.create(bits, heads.length, SpillBudget.of(resources, 0))) {
            EntrySorter.Writer writer = sorter.createWriter();
            writer.add(added.fingerprints(), added.counts(), added.size());
            writer.flush();
            assertThat(sorter.finishWriting(resources).computeWorkerCount(2 * sorter.readerBytes()))
                    .isPositive();
            assertThat(sorter.getTotalCount()).isEqualTo(heads.length);

            Entries sorted = new Entries(bits);
            FingerprintSource.Reader reader = sorter.reader();
            PrefixRanges ranges = new PrefixRanges(sorter.grainBits());
            ranges.forEachSubrange(0, 1L << 55, (first, last) -> {
                reader.read(first, last, sorted);
                sorter.release(first, last);
            });
            long[] actual = IntStream.range(0, sorted.size())
                    .mapToObj(i -> LongStream.generate(() -> sorted.fingerprints()[i * sorted.words()])
                            .limit(sorted.counts()[i]))
                    .flatMapToLong(copies -> copies)
                    .toArray();
            assertThat(Arrays.mismatch(actual, heads)).isEqualTo(-1);
            assertThat(sorted.size()).isEqualTo(Arrays.stream(heads).distinct().count());
        }
    }

    private static void assertContainsExactly(Entries sorted, Map<long[], Long> expected) {
        assertThat(Arrays.copyOf(sorted.fingerprints(), sorted.size() * sorted.words()))
                .isEqualTo(
                        expected.keySet().stream().flatMapToLong(Arrays::stream).toArray());
        assertThat(Arrays.copyOf(sorted.counts(), sorted.size()))
                .isEqualTo(expected.values().stream().mapToLong(count -> count).toArray());
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 10, 42, 64, 66, 74, 128, 512})
    void sumsMatchAMapWhenThePoolSpills(int bits, @TempDir Path scratch) throws IOException {
        SplittableRandom random = new SplittableRandom(bits);
        int words = (bits + 63) / 64;
        int size = 20_000;
        long[] fingerprints = random.longs((long) size * words).toArray();
        long[] counts = new long[size];
        Map<long[], Long> expected = new TreeMap<>(Arrays::compareUnsigned);
        int rounds = 60 / words;
        for (int i = 0; i < size; i++) {
            fingerprints[(i + 1) * words - 1] &= -1L << -bits;
            counts[i] = 1 + (random.nextLong() >>> (i % 9 == 0 ? 24 : 60));
            expected.merge(Arrays.copyOfRange(fingerprints, i * words, (i + 1) * words), rounds * counts[i], Long::sum);
        }
        PagePool pool =
                new PagePool(new SpillBudget(THREADS, 0, 6 << 20, scratch), EntrySorter.PARTITIONS, Long.MAX_VALUE);
        try (EntrySorter sorter = new EntrySorter(bits, pool)) {
            Workers.runTasks(THREADS, rounds, () -> _ -> {
                EntrySorter.Writer writer = sorter.createWriter();
                writer.add(fingerprints, counts, size);
                writer.flush();
            });
            assertThat(sorter.work() * words * Long.BYTES).isGreaterThan(pool.getAllocatedBytes());
            Entries sorted = new Entries(bits);
            sorter.reader().read(0, -1, sorted);
            assertContainsExactly(sorted, expected);
        }
        assertThat(scratch).isEmptyDirectory();
    }
}
