package kqf.kmer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import kqf.kmer.shape.KmerShape;
import org.junit.jupiter.api.Test;

class SuperKmerDecoderTest {
    private static final int BINS = 8;

    private static ByteArrayOutputStream[] splitText(KmerShape shape, String text) {
        return splitText(shape, text, BINS);
    }

    /** Bin indexes are reduced modulo {@link #BINS}. */
    private static ByteArrayOutputStream[] splitText(KmerShape shape, String text, int binCount) {
        ByteArrayOutputStream[] bins = new ByteArrayOutputStream[BINS];
        Arrays.setAll(bins, _ -> new ByteArrayOutputStream());
        new SuperKmerSplitter(shape, binCount, (targets, sizes, words, count) -> {
                    for (int i = 0; i < count; i++) {
                        for (int offset = 0; offset < sizes[i]; offset++) {
                            bins[targets[i] % BINS].write((int) (words[offset / 8][i] >>> (8 * offset)));
                        }
                    }
                })
                .split(text.getBytes(ISO_8859_1), 0, text.length());
        return bins;
    }

    private static byte[] toPaddedArray(ByteArrayOutputStream bin) {
        return Arrays.copyOf(bin.toByteArray(), bin.size() + KmerShape.MAX_K);
    }

    private static Map<String, Long> countKmers(KmerShape shape, byte[] records, int from, int to) {
        Map<String, Long> counts = new HashMap<>();
        SuperKmerDecoder decoder = new SuperKmerDecoder(shape);
        KmerSink sink = Strings.createCountingSink(shape, counts);
        decoder.parseRecords(
                records, from, to, (keys, weights, count) -> decoder.expandKeys(keys, weights, count, sink));
        return counts;
    }

    @Test
    void allOccurrencesOfAKmerAreInOnePartOfOneBin() {
        for (int k = 1; k <= KmerShape.MAX_K; k++) {
            SplittableRandom random = new SplittableRandom(k);
            KmerShape shape = new KmerShape(k, k % 5 != 0);
            String text = Strings.generateEdgeCaseText(random, 4030 + k + random.nextInt(k < 40 ? 5000 : 4));
            Map<String, Long> actual = new HashMap<>();
            for (ByteArrayOutputStream bin : splitText(shape, text, k % 3 == 0 ? 1 << 15 : BINS)) {
                BinPartitioner partitioner = new BinPartitioner(
                        shape, 1 << 20, (records, from, to, _) -> actual.putAll(countKmers(shape, records, from, to)));
                partitioner.ensureCapacity(1 << 20);
                partitioner.addRecords(toPaddedArray(bin), bin.size());
                partitioner.flush();
            }
            assertThat(actual).as("k = %d", k).isEqualTo(Strings.countKmers(text, shape));
        }
    }

    @Test
    void flushingFullPartsPreservesCounts() {
        for (int k : new int[] {31, 200}) {
            KmerShape shape = new KmerShape(k, true);
            ByteArrayOutputStream bin =
                    splitText(shape, Strings.generateText(new SplittableRandom(k), 30_000, "ACGT"))[0];
            Map<String, Long> actual = new HashMap<>();
            BinPartitioner partitioner = new BinPartitioner(
                    shape,
                    1600,
                    (records, from, to, _) -> countKmers(shape, records, from, to)
                            .forEach((kmer, count) -> actual.merge(kmer, count, Long::sum)));
            partitioner.ensureCapacity(bin.size());
            partitioner.addRecords(toPaddedArray(bin), bin.size());
            partitioner.flush();
            assertThat(actual).isNotEmpty().isEqualTo(countKmers(shape, toPaddedArray(bin), 0, bin.size()));
        }
    }

    @Test
    void recordsTakeLessThanAByteAKmerAndFillTheBinsEvenly() {
        String text = Strings.generateText(new SplittableRandom(1), 400_000, "ACGT");
        for (ByteArrayOutputStream bin : splitText(new KmerShape(31, true), text)) {
            assertThat(bin.size() * (double) BINS / text.length()).isBetween(0.85, 1.0);
        }
    }
}
