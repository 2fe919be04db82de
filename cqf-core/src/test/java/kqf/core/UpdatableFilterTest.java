package kqf.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import kqf.core.slot.ShardEditor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UpdatableFilterTest {
    @TempDir
    Path directory;

    private static long[] createRange(long from, long to) {
        return LongStream.range(from, to).toArray();
    }

    private static Map<long[], Long> readEntries(FingerprintSource filter) {
        return MapSource.copyRange(filter, 0, -1).map;
    }

    private static void assertContainsExactly(UpdatableFilter filter, Map<long[], Long> expected) {
        assertThat(filter.verify().distinct()).isEqualTo(expected.size());
        assertThat(expected.equals(readEntries(filter))).isTrue();
    }

    @Test
    void anExactFilterListsItsKeysAfterGrowing() {
        CountingQuotientFilter filter = new CountingQuotientFilter(FilterSpec.exact());
        long[] keys = new SplittableRandom(1).longs(300_000, -100_000, 100_000).toArray();
        filter.addAll(keys);
        Map<Long, Long> expected = new HashMap<>();
        Arrays.stream(keys).forEach(key -> expected.merge(key, 1L, Long::sum));
        Map<Long, Long> actual = new HashMap<>();
        filter.forEachKey(actual::put);
        assertThat(actual.equals(expected)).isTrue();
        long[] queries = createRange(-110_000, 110_000);
        assertThat(filter.counts(queries))
                .isEqualTo(Arrays.stream(queries)
                        .map(key -> expected.getOrDefault(key, 0L))
                        .toArray());
        assertThat(filter.verify().load()).isEqualTo(filter.load()).isBetween(0.4, 0.95);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.2, 0.01, 0.001})
    void falsePositiveRateMatchesTheory(double target) {
        QuotientFilter longs = new QuotientFilter(FilterSpec.forExpected(100_000, target));
        QuotientFilter texts = new QuotientFilter(FilterSpec.forExpected(100_000, target));
        longs.addAll(createRange(0, 100_000));
        IntStream.range(0, 100_000).forEach(i -> texts.add(("user/" + i).getBytes(UTF_8)));
        assertThat(longs.contains(createRange(0, 100_000))).doesNotContain(false);
        int trials = 2_000_000;
        boolean[] found = longs.contains(createRange(100_000, 100_000 + trials));
        double expectedRate = -Math.expm1(-100_000 / Math.pow(2, longs.fingerprintBits()));
        assertThat(IntStream.range(0, trials).filter(i -> found[i]).count() / (double) trials)
                .isCloseTo(expectedRate, withinPercentage(10));
        assertThat(IntStream.range(100_000, 100_000 + trials)
                                .filter(i -> texts.contains(("user/" + i).getBytes(UTF_8)))
                                .count()
                        / (double) trials)
                .isCloseTo(expectedRate, withinPercentage(10));
        assertThat(longs.falsePositiveRate())
                .isCloseTo(expectedRate, withinPercentage(1))
                .isLessThan(target);
    }

    @Test
    void removingAKeyKeepsAnotherWithItsFingerprint() {
        QuotientFilter filter = new QuotientFilter(FilterSpec.ofBits(4, 4));
        long collidingKey = LongStream.range(2, 10_000)
                .filter(key -> filter.fingerprintOf(key) == filter.fingerprintOf(1))
                .findFirst()
                .orElseThrow();
        filter.add(1);
        filter.add(collidingKey);
        assertThat(filter.remove(1)).isTrue();
        assertThat(filter.contains(collidingKey)).isTrue();
        assertThat(filter.remove(collidingKey)).isTrue();
        assertThat(filter.remove(collidingKey)).isFalse();
    }

    @Test
    void targetRateIsNeverExceeded() throws IOException {
        QuotientFilter created = new QuotientFilter(FilterSpec.forExpected(1000, 0.01));
        created.addAll(createRange(0, 1000));
        created.save(directory.resolve("f"));
        for (QuotientFilter filter : new QuotientFilter[] {created, QuotientFilter.load(directory.resolve("f"))}) {
            Map<long[], Long> before = readEntries(filter);
            QuotientFilter other = new QuotientFilter(FilterSpec.exact());
            other.addAll(createRange(500, 2000));
            assertThatExceptionOfType(FilterFullException.class)
                    .isThrownBy(() -> filter.addAll(createRange(500, 2000)));
            assertThatExceptionOfType(FilterFullException.class).isThrownBy(() -> filter.merge(other));
            assertContainsExactly(filter, before);
            assertThatExceptionOfType(FilterFullException.class)
                    .isThrownBy(() -> LongStream.range(1000, 2000).forEach(filter::add));
            assertThat(filter.distinct()).isEqualTo(filter.capacity()).isEqualTo((long) (0.01 * (1 << 17)));
            filter.add(0);
            assertThat(filter.remove(1)).isTrue();
            filter.add(-1);
            assertThat(filter.falsePositiveRate()).isLessThanOrEqualTo(0.01);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void queuedDuplicatesConsumeNoCapacity(boolean inABatch) {
        QuotientFilter filter =
                new QuotientFilter(FilterSpec.forExpected(100_000, 0.01).withHash("mine"));
        int bits = filter.fingerprintBits();
        long[] uniform = LongStream.range(0, filter.capacity())
                .map(i -> (i * 0x9E3779B1L) << (Long.SIZE - bits))
                .toArray();
        // The last fingerprints go to one shard, and so leave the queues of the others as they are.
        long[] last = Arrays.stream(uniform).filter(head -> head >>> 56 == 0).toArray();
        long[] others = Arrays.stream(uniform).filter(head -> head >>> 56 != 0).toArray();
        filter.addFingerprints(others, others.length);
        Arrays.stream(others, 0, 200).forEach(filter::addFingerprint);
        if (inABatch) {
            filter.addFingerprints(last, last.length);
        } else {
            Arrays.stream(last).forEach(filter::addFingerprint);
        }
        assertThatExceptionOfType(FilterFullException.class)
                .isThrownBy(() -> filter.addFingerprint((filter.capacity() * 0x9E3779B1L) << (Long.SIZE - bits)));
        assertThat(filter.verify().distinct()).isEqualTo(filter.capacity());
    }

    @Test
    void aLongBatchThatOverflowsAtItsEndIsRolledBack() {
        CountingQuotientFilter filter = new CountingQuotientFilter(FilterSpec.exact());
        filter.add(1_100_000, Long.MAX_VALUE);
        Map<long[], Long> before = readEntries(filter);
        assertThatExceptionOfType(CountOverflowException.class)
                .isThrownBy(() -> filter.addAll(createRange(0, 1_100_001)));
        assertThatExceptionOfType(CountOverflowException.class).isThrownBy(() -> filter.merge(filter));
        assertContainsExactly(filter, before);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, -1})
    void sortedFingerprintsMakeShardsSplit(int direction) {
        QuotientFilter filter = new QuotientFilter(FilterSpec.ofBits(1, 39).withHash("mine"));
        long[] sorted = new SplittableRandom(2)
                .longs(150_000, 0, 1L << 38)
                .distinct()
                .sorted()
                .toArray();
        Arrays.stream(sorted).forEach(value -> filter.addFingerprint((direction * value) << 24));
        FilterDiagnostics found = filter.verify();
        assertThat(found.distinct()).isEqualTo(sorted.length);
        assertThat(found.maxClusterLength()).isLessThanOrEqualTo(2 * ShardEditor.MAX_PROBE_DISTANCE);
        assertThat(found.load()).isGreaterThan(0.3);
    }

    @Test
    void rejectsUnhashedFingerprints() {
        QuotientFilter filter = new QuotientFilter(FilterSpec.exact().withHash("none"));
        assertThatExceptionOfType(FilterFullException.class)
                .isThrownBy(() -> LongStream.range(0, 1 << 20).forEach(i -> filter.addFingerprint((1 << 20) - i)))
                .withMessageContaining("hash them");
        assertThat(filter.verify().distinct()).isEqualTo(ShardEditor.MAX_PROBE_DISTANCE + 1);
        filter.addFingerprint(-1);
        assertThat(filter.containsFingerprint(1 << 20)).isTrue();
    }

    @Test
    void mergeTruncatesWiderFingerprintsAndRejectsMismatches() throws IOException {
        CountingQuotientFilter narrow = new CountingQuotientFilter(FilterSpec.ofBits(4, 12));
        CountingQuotientFilter combined = new CountingQuotientFilter(FilterSpec.ofBits(15, 1));
        CountingQuotientFilter exact = new CountingQuotientFilter(FilterSpec.exact());
        narrow.addAll(createRange(0, 20_000));
        exact.addAll(createRange(10_000, 50_000));
        exact.save(directory.resolve("exact"));
        try (MappedFilter file = MappedFilter.open(directory.resolve("exact"))) {
            narrow.merge(file);
        }
        combined.addAll(createRange(0, 20_000));
        combined.addAll(createRange(10_000, 50_000));
        assertContainsExactly(narrow, readEntries(combined));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> exact.merge(narrow))
                .withMessageContaining("16 bits");
        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> exact.merge(new QuotientFilter(FilterSpec.exact().withHash("mine"))))
                .withMessageContaining("mine");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 14, 42, 62, 64, 66, 128, 510, 512})
    void aFileOfKmersIsLoadedChangedAndSaved(int bits) throws IOException {
        SplittableRandom random = new SplittableRandom(bits);
        MapSource expected = MapSource.createRandom(random, bits, 20_000, 12);
        Map<String, String> attributes = Map.of("hash", "kmer-1", "name", "sample");
        Path original = directory.resolve("original");
        Path saved = directory.resolve("saved");
        FilterWriter.write(expected, attributes, original, Resources.defaults());
        CountingQuotientFilter filter = CountingQuotientFilter.load(original);
        filter.save(saved);
        assertThat(saved).hasSameBinaryContentAs(original);

        long[][] added = IntStream.range(0, 30_000)
                .mapToObj(_ -> expected.generateFingerprint(random))
                .toArray(long[][]::new);
        long[] batch = Arrays.stream(added).flatMapToLong(Arrays::stream).toArray();
        filter.addFingerprints(batch, added.length);
        Arrays.stream(added).forEach(fingerprint -> expected.map.merge(fingerprint, 1L, Long::sum));
        assertThat(filter.removeFingerprint(added[0], expected.map.remove(added[0])))
                .isTrue();
        long[] counts = new long[added.length];
        filter.bulkLookup().lookUp(batch, counts.length, counts);
        assertThat(counts)
                .isEqualTo(Arrays.stream(added)
                        .mapToLong(key -> expected.map.getOrDefault(key, 0L))
                        .toArray());
        assertContainsExactly(filter, expected.map);
        filter.save(original);
        try (MappedFilter file = MappedFilter.open(original)) {
            assertThat(file.attributes()).isEqualTo(attributes);
            assertThat(expected.map.equals(readEntries(file))).isTrue();
            assertThatIllegalStateException().isThrownBy(() -> file.count(1)).withMessageContaining("kmer-1");
        }
        assertThatIllegalStateException().isThrownBy(() -> filter.add(1)).withMessageContaining("kmer-1");
    }

    /** At 22 bits, a rate of 0.001 allows 4,194 fingerprints; they are whole k-mers if 2k - log2(scaled) is 22. */
    @ParameterizedTest
    @CsvSource({
        "11, 1, 1000, false",
        "11, 1, 10000, false",
        "13, 16, 1000, false",
        "31, 1, 10000, false",
        "31, 1, 1000, true"
    })
    void loadEnforcesATargetRateOnlyWhereItApplies(String k, String scaled, int size, boolean enforced)
            throws IOException {
        MapSource expected = MapSource.createRandom(new SplittableRandom(size), 22, size, 4);
        Path original = directory.resolve("original");
        Path saved = directory.resolve("saved");
        FilterWriter.write(
                expected,
                Map.of("hash", "kmer-1", "k", k, "scaled", scaled, FilterSpec.TARGET_RATE_ATTRIBUTE, "0.001"),
                original,
                Resources.defaults());
        CountingQuotientFilter filter = CountingQuotientFilter.load(original);
        filter.resize(16);
        assertContainsExactly(filter, expected.map);
        assertThat(filter.capacity()).isEqualTo(enforced ? 4194 : Long.MAX_VALUE);
        filter.save(saved);
        assertThat(saved).hasSameBinaryContentAs(original);
    }

    /** Saved files depend on these values. */
    @Test
    void theHashOfKeysIsFixed() {
        assertThat(KeyHash.computeFingerprint(1, 64)).isEqualTo(0xB456BCFC34C2CB2CL);
        assertThat(KeyHash.computeDigest("quotient filter".getBytes(UTF_8))).isEqualTo(0x1C1018F427DF615CL);
        assertThat(IntStream.range(0, 40).mapToLong(length -> KeyHash.computeDigest(new byte[length])))
                .doesNotHaveDuplicates();
    }

    @Test
    void rejectsInvalidArguments() {
        CountingQuotientFilter filter = new CountingQuotientFilter(FilterSpec.ofBits(3, 4));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> filter.addFingerprint(0b0100011))
                .withMessageContaining("left-aligned");
        assertThatIllegalArgumentException().isThrownBy(() -> filter.addFingerprint(1L << 60, 5));
        assertThatIllegalArgumentException().isThrownBy(() -> filter.add(1, 0));
        assertThatIllegalArgumentException().isThrownBy(() -> filter.remove(1, -1));
        assertThatIllegalArgumentException().isThrownBy(() -> filter.resize(8));
        assertThatIllegalArgumentException().isThrownBy(() -> filter.resize(0));
        assertThatIllegalArgumentException().isThrownBy(() -> FilterSpec.forExpected(1000, 1e-18));
        assertThatIllegalArgumentException().isThrownBy(() -> FilterSpec.exact().withLoadLimit(Double.NaN));
        assertThatIllegalStateException().isThrownBy(() -> filter.forEachKey((_, _) -> {}));
        filter.add(1);
        assertThat(filter.verify().distinct()).isEqualTo(1);
    }
}
