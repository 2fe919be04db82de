package kqf.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import kqf.core.slot.ShardEditor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Applies seeded updates to a filter and a map, and checks every invariant and every entry after each. */
class RandomUpdatesTest {
    private static final class ModelChecker {
        final CountingQuotientFilter filter;
        final MapSource expected;
        final SplittableRandom random;
        final long seed;

        ModelChecker(FilterSpec spec, long seed) {
            filter = new CountingQuotientFilter(spec);
            expected = new MapSource(spec.getFingerprintBits());
            random = new SplittableRandom(seed);
            this.seed = seed;
        }

        void add(long[] fingerprint, long amount) {
            addUnchecked(fingerprint, amount);
            checkAgainstModel(fingerprint);
        }

        /** Adds 1 to each of some fingerprints with no read in between, so that the last adds are queued. */
        void addBurst(Supplier<long[]> fingerprints) {
            for (int remaining = ConcurrentShard.QUEUE_BYPASS_ADDS + random.nextInt(3 * ShardEditor.MAX_RESERVATIONS);
                    remaining > 0;
                    remaining--) {
                addUnchecked(fingerprints.get(), 1);
            }
            add(fingerprints.get(), 1);
        }

        private void addUnchecked(long[] fingerprint, long amount) {
            if (expected.map.getOrDefault(fingerprint, 0L) + amount < 0) {
                assertThatExceptionOfType(CountOverflowException.class)
                        .isThrownBy(() -> filter.addFingerprint(fingerprint, amount));
            } else {
                filter.addFingerprint(fingerprint, amount);
                expected.map.merge(fingerprint, amount, Long::sum);
            }
        }

        void remove(long[] fingerprint, long amount) {
            long remaining = expected.map.getOrDefault(fingerprint, 0L) - amount;
            assertThat(filter.removeFingerprint(fingerprint, amount)).isEqualTo(remaining >= 0);
            if (remaining >= 0) {
                expected.map.compute(fingerprint, (_, _) -> remaining == 0 ? null : remaining);
            }
            checkAgainstModel(fingerprint);
        }

        /** Returns a fingerprint that is present, or any if none is. */
        long[] selectPresentFingerprint() {
            long[] generated = expected.generateFingerprint(random);
            long[] next = expected.map.ceilingKey(generated);
            return next != null ? next : expected.map.isEmpty() ? generated : expected.map.lastKey();
        }

        /** Returns a fingerprint that is often near either end of the range, or has the head of another. */
        long[] generateFingerprint() {
            long[] fingerprint = expected.generateFingerprint(random);
            switch (random.nextInt(16)) {
                case 0 -> fingerprint[0] |= -1L << (64 - Math.min(6, filter.fingerprintBits()));
                case 1 -> fingerprint[0] &= -1L >>> 6;
                case 2, 3 -> fingerprint[0] = selectPresentFingerprint()[0];
                default -> {}
            }
            return fingerprint;
        }

        /** Returns 1, or a power of two plus -1, 0 or 1, so that counts cross every digit boundary. */
        long generateAmount(int bits) {
            return bits == 0 || random.nextBoolean()
                    ? 1
                    : Math.max(1, (1L << random.nextInt(bits)) + random.nextInt(3) - 1);
        }

        void checkAgainstModel(long[] fingerprint) {
            try {
                filter.verify();
                assertThat(filter.countOfFingerprint(fingerprint))
                        .isEqualTo(expected.map.getOrDefault(fingerprint, 0L));
                assertThat(expected.map.equals(MapSource.copyRange(filter, 0, -1).map))
                        .isTrue();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError(
                        "seed " + seed + ", after " + Arrays.toString(fingerprint) + "\n" + filter.slotDump(), e);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "1,0", "3,0", "8,0", "1,1", "3,4", "6,1", "7,2", "7,9", "8,13", "2,31", "6,32", "7,57", "1,63", "6,59", "5,123",
        "7,123", "4,508"
    })
    void growsAndShrinksLikeAMap(int quotientBits, int remainderBits) {
        for (int countBits : new int[] {0, 5, 63}) {
            FilterSpec spec = FilterSpec.ofBits(quotientBits, remainderBits).withLoadLimit(countBits == 5 ? 0.8 : 1);
            ModelChecker checker = new ModelChecker(spec, 1000L * remainderBits + countBits);
            for (int step = 0; step < 900; step++) {
                long[] fingerprint = checker.random.nextInt(3) == 0
                        ? checker.selectPresentFingerprint()
                        : checker.generateFingerprint();
                if (checker.random.nextInt(4) == 0) {
                    checker.remove(fingerprint, checker.generateAmount(countBits));
                } else if (step % 200 == 100) {
                    checker.addBurst(() -> checker.random.nextBoolean()
                            ? checker.selectPresentFingerprint()
                            : checker.generateFingerprint());
                } else {
                    checker.add(fingerprint, checker.generateAmount(countBits));
                }
                if (step % 300 == 299) {
                    MapSource other = MapSource.createRandom(checker.random, spec.getFingerprintBits(), 20, 3);
                    other.map.keySet().removeIf(key -> checker.expected.map.getOrDefault(key, 0L) > 1L << 62);
                    checker.filter.mergeFingerprints(other, Resources.defaults());
                    other.map.forEach((key, count) -> checker.expected.map.merge(key, count, Long::sum));
                }
            }
            while (!checker.expected.map.isEmpty()) {
                long[] fingerprint = checker.selectPresentFingerprint();
                checker.remove(fingerprint, checker.expected.map.get(fingerprint));
            }
            assertThat(checker.filter.homes()).isLessThanOrEqualTo(Math.max(64, 1 << quotientBits));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 6, 7, 9})
    void worksAtFullLoad(int quotientBits) {
        ModelChecker checker =
                new ModelChecker(FilterSpec.ofBits(quotientBits, 30).withLoadLimit(1), quotientBits);
        for (int step = 0; step < 1000; step++) {
            if (checker.filter.load() == 1) {
                checker.remove(checker.selectPresentFingerprint(), 1);
            }
            checker.add(checker.expected.generateFingerprint(checker.random), 1);
        }
        assertThat(checker.filter.homes()).isEqualTo(1 << quotientBits);
        assertThat(checker.filter.load()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 7, 31, 55})
    void countsCrossEveryDigitBoundary(int remainderBits) {
        ModelChecker checker = new ModelChecker(FilterSpec.ofBits(9, remainderBits), remainderBits);
        long[] fingerprint = {63L << 55};
        for (long home = 60; home < 70; home++) {
            checker.add(new long[] {home << 55}, 1);
        }
        for (int bit = 1; bit < 63; bit++) {
            checker.add(fingerprint, (1L << bit) - checker.expected.map.get(fingerprint));
            checker.add(fingerprint, 1);
            checker.remove(fingerprint, 1);
        }
        checker.add(fingerprint, (1L << 62) - 1);
        checker.add(fingerprint, 1);
        checker.remove(fingerprint, Long.MAX_VALUE);
        assertThat(checker.filter.verify().filledSlots()).isEqualTo(9);
    }

    @Test
    void rejectsExactlyTheAddThatOverflows() {
        for (int distanceToLimit = 0; distanceToLimit < 2 * ShardEditor.MAX_RESERVATIONS; distanceToLimit++) {
            ModelChecker checker = new ModelChecker(FilterSpec.ofBits(8, 8), distanceToLimit);
            long[] fingerprint = checker.generateFingerprint();
            checker.add(fingerprint, Long.MAX_VALUE - distanceToLimit);
            if (distanceToLimit % 2 == 0) {
                checker.filter.resize(9);
            }
            while (checker.expected.map.get(fingerprint) < Long.MAX_VALUE) {
                checker.addBurst(() -> fingerprint);
            }
            checker.addBurst(() -> fingerprint);
        }
    }

    @Test
    void backlogsMayExceedOneByte() {
        ModelChecker checker = new ModelChecker(FilterSpec.ofBits(11, 9), 1);
        // Three remainders for each of 450 homes give a backlog of 300 at the last of them.
        List<long[]> clustered = new ArrayList<>();
        for (long i = 0; i < 3 * 450; i++) {
            clustered.add(new long[] {(100 + i / 3) << 53 | (i % 3) << 44});
        }
        Collections.shuffle(clustered, checker.random);
        clustered.forEach(fingerprint -> checker.add(fingerprint, 1));
        assertThat(MapSource.copyRange(checker.filter, 540L << 53, (545L << 53) - 1).map)
                .hasSize(15);
        clustered.forEach(fingerprint -> checker.remove(fingerprint, 1));
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 64, 100})
    void aFullTailIsExtended(int bits) {
        ModelChecker checker = new ModelChecker(FilterSpec.ofBits(11, bits - 11), bits);
        while (checker.expected.map.size() < 600) {
            checker.addBurst(() -> {
                long[] fingerprint = checker.expected.generateFingerprint(checker.random);
                fingerprint[0] |= -1L << 54;
                return fingerprint;
            });
        }
        assertThat(checker.filter.verify().maxClusterLength()).isGreaterThan(3 * ShardFactory.SPARE_SLOTS);
    }
}
