package kqf.core.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Comparator;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Compares both sorts with the JDK's stable one, however skewed the keys. */
class SortTest {
    @Test
    void wordsAreSortedStably() {
        SplittableRandom random = new SplittableRandom(1);
        WordSort sort = new WordSort();
        for (int round = 0; round < 300; round++) {
            int keyBits = 1 + random.nextInt(64);
            long[][] records = generateSkewedRecords(random, 1, random.nextInt(20));
            long[] words = flattenRecords(records);
            int from = random.nextInt(1 + records.length / 4);
            int to = records.length - random.nextInt(1 + records.length / 4);

            sort.sort(words, from, to, keyBits);

            Arrays.sort(records, from, to, createKeyComparator(keyBits));
            assertThat(words).as("round %d", round).isEqualTo(flattenRecords(records));
        }
    }

    @Test
    void recordsAreOrderedStablyAndDuplicatesMarked() {
        SplittableRandom random = new SplittableRandom(2);
        for (int round = 0; round < 400; round++) {
            int stride = 1 + random.nextInt(4);
            int keyBits = 1 + random.nextInt(64 * stride);
            int sharedBits = random.nextInt(40);
            long[][] records = generateSkewedRecords(random, stride, sharedBits);
            Comparator<Integer> byKey = Comparator.comparing(index -> records[index], createKeyComparator(keyBits));
            RecordOrder order = new RecordOrder(stride, keyBits);

            order.sort(flattenRecords(records), records.length, sharedBits);

            int[] expected = streamRanks(records)
                    .boxed()
                    .sorted(byKey)
                    .mapToInt(index -> index)
                    .toArray();
            assertThat(streamRanks(records).map(order::getRecordIndex).toArray())
                    .as("round %d", round)
                    .isEqualTo(expected);
            assertThat(streamRanks(records).map(order::getDuplicateMask).toArray())
                    .as("round %d", round)
                    .isEqualTo(streamRanks(records)
                            .map(rank -> rank > 0 && byKey.compare(expected[rank - 1], expected[rank]) == 0 ? -1 : 0)
                            .toArray());
        }
    }

    private static long[][] generateSkewedRecords(SplittableRandom random, int stride, int sharedBits) {
        long[] varying = random.longs(stride).toArray();
        for (int word = 0; word < stride; word++) {
            varying[word] = random.nextBoolean() ? -1 : varying[word] >>> random.nextInt(64) & random.nextLong();
        }
        varying[0] &= -1L >>> sharedBits;
        long[] common = random.longs(stride).toArray();
        long[][] records = new long[random.nextInt(1 << random.nextInt(14))][stride];
        for (long[] record : records) {
            Arrays.setAll(record, word -> common[word] ^ (random.nextLong() & varying[word]));
        }
        return records;
    }

    private static IntStream streamRanks(long[][] records) {
        return IntStream.range(0, records.length);
    }

    private static long[] flattenRecords(long[][] records) {
        return Arrays.stream(records).flatMapToLong(Arrays::stream).toArray();
    }

    private static Comparator<long[]> createKeyComparator(int bits) {
        return Comparator.comparing(record -> extractKey(record, bits), Arrays::compareUnsigned);
    }

    private static long[] extractKey(long[] record, int bits) {
        long[] key = Arrays.copyOf(record, (bits + 63) / 64);
        key[key.length - 1] &= -1L << -bits;
        return key;
    }
}
