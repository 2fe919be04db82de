package kqf.pipelines.count;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import kqf.core.Entries;
import kqf.core.Resources;
import kqf.io.format.ReadOptions;
import kqf.kmer.KmerScanner;
import kqf.kmer.shape.KmerShape;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.Progress;
import kqf.pipelines.input.SequenceInput;
import kqf.pipelines.spill.EntrySorter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class KmerCounterTest {
    private static final KmerShape SHAPE = new KmerShape(31, true);

    /** 70 occurrences of one k-mer. */
    private static final String POLY_A_RECORD = ">r\n" + "A".repeat(100) + "\n";

    @TempDir
    Path directory;

    private KmerCounter.Result countKmers(int threadCount, Path... files) throws IOException {
        List<SequenceInput> inputs = Stream.of(files).map(SequenceInput::of).toList();
        Resources resources = new Resources(threadCount, 64 << 20, directory);
        return KmerCounter.countKmers(inputs, SHAPE, Sampling.ALL, 1, ReadOptions.DEFAULT, resources, Progress.NONE);
    }

    private static long[] readCounts(KmerCounter.Result result) throws IOException {
        try (EntrySorter sorter = result.sorter()) {
            Entries entries = new Entries(SHAPE.bits());
            sorter.reader().read(0, -1, entries);
            return Arrays.copyOf(entries.counts(), entries.size());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4})
    void readsPipesThatOneWriterFillsInAlternation(int threadCount) throws Exception {
        Path first = directory.resolve("first");
        Path second = directory.resolve("second");
        assertThat(new ProcessBuilder("mkfifo", first.toString(), second.toString())
                        .start()
                        .waitFor())
                .isZero();
        int pairCount = 20_000;
        FutureTask<Boolean> writer = new FutureTask<>(() -> {
            // The opposite order to that of the inputs.
            try (OutputStream secondStream = new FileOutputStream(second.toFile());
                    OutputStream firstStream = new FileOutputStream(first.toFile())) {
                for (int i = 0; i < pairCount; i++) {
                    firstStream.write(POLY_A_RECORD.getBytes(US_ASCII));
                    secondStream.write(POLY_A_RECORD.getBytes(US_ASCII));
                }
            }
            return true;
        });
        Thread.ofPlatform().daemon().start(writer);
        Path empty = Files.createFile(directory.resolve("empty.fa"));

        KmerCounter.Result result = countKmers(threadCount, empty, first, second);

        assertThat(writer.get()).isTrue();
        assertThat(result.recordCounts()).containsExactly(0L, (long) pairCount, (long) pairCount);
        assertThat(readCounts(result)).containsExactly(2L * pairCount * 70);
    }

    @Test
    void threadsThatDrainOneSkewedBinCountEachRecordOnce() throws IOException {
        Path file = Files.writeString(directory.resolve("a.fa"), POLY_A_RECORD.repeat(200_000));
        assertThat(readCounts(countKmers(4, file))).containsExactly(200_000L * 70);
    }

    /** The reads vary in depth, and the frequent ones overflow the estimates for their bins and parts. */
    @ParameterizedTest
    @CsvSource({
        "31, 1, 2, 150",
        "31, 1, 3, 2000",
        "63, 1, 2, 150",
        "31, 2, 1, 2000",
        "31, 4, 2, 150",
        "63, 2, 1, 150",
        "31, 8, 1, 150",
        "63, 64, 2, 2000",
        "1, 1, 1, 150",
        "5, 1, 1, 2000",
        "10, 1, 1, 150",
        "7, 4, 2, 150",
        "11, 1024, 1, 150"
    })
    void reportsEverySelectedKmerThatReachesTheMinimum(int k, int scaled, long minCount, int readLength)
            throws IOException {
        KmerShape shape = new KmerShape(k, true);
        Sampling sampling = new Sampling(scaled);
        String fasta = generateReads(new SplittableRandom(k + scaled), readLength);
        Map<List<Long>, Long> expected = countSelectedKmers(fasta, shape, sampling);
        List<SequenceInput> inputs = List.of(SequenceInput.of(Files.writeString(directory.resolve("a.fa"), fasta)));
        Resources resources = new Resources(3, 64 << 20, directory);

        try (EntrySorter sorter = KmerCounter.countKmers(
                        inputs, shape, sampling, minCount, ReadOptions.DEFAULT, resources, Progress.NONE)
                .sorter()) {
            Entries entries = new Entries(sampling.getStoredBits(shape));
            sorter.reader().read(0, -1, entries);
            Map<List<Long>, Long> actual = new HashMap<>();
            for (int i = 0; i < entries.size(); i++) {
                actual.put(copyKey(entries.fingerprints(), i, shape), entries.counts()[i]);
            }
            assertThat(sorter.getTotalCount())
                    .isEqualTo(expected.values().stream()
                            .mapToDouble(count -> count)
                            .sum());
            assertThat(expected.entrySet().containsAll(actual.entrySet())).isTrue();
            if (minCount > 1 && k > 9 && scaled < 8) {
                assertThat(actual.size()).isLessThan(expected.size());
            }
            expected.keySet().removeAll(actual.keySet());
            assertThat(expected.values()).allMatch(count -> count < minCount);
        }
    }

    private static String generateReads(SplittableRandom random, int readLength) {
        StringBuilder genome = new StringBuilder();
        random.ints(200_000, 0, 4).forEach(base -> genome.append("ACGT".charAt(base)));
        StringBuilder fasta = new StringBuilder();
        while (fasta.length() < 400_000) {
            int start = random.nextInt(genome.length() - readLength);
            fasta.append(">\n").append(genome, start, start + readLength).append('\n');
        }
        // A satellite with varying flanks skews one bin.
        while (fasta.length() < 1_000_000) {
            int start = random.nextInt(genome.length() - 10);
            fasta.append(">\n")
                    .append(genome, start, start + 10)
                    .append("A".repeat(100))
                    .append('\n');
        }
        return fasta.toString();
    }

    private static Map<List<Long>, Long> countSelectedKmers(String text, KmerShape shape, Sampling sampling) {
        KmerScanner scanner = new KmerScanner(shape, Sampling.ALL);
        int kmerCount = scanner.scanBases(text.getBytes(US_ASCII), 0, text.length());
        long[] fingerprints = scanner.getFingerprints();
        Map<List<Long>, Long> counts = new HashMap<>();
        for (int i = 0; i < kmerCount; i++) {
            if (sampling.isSelected(fingerprints[i * shape.words()])) {
                fingerprints[i * shape.words()] = sampling.toStoredHead(fingerprints[i * shape.words()]);
                counts.merge(copyKey(fingerprints, i, shape), 1L, Long::sum);
            }
        }
        return counts;
    }

    private static List<Long> copyKey(long[] fingerprints, int index, KmerShape shape) {
        return Arrays.stream(fingerprints, index * shape.words(), (index + 1) * shape.words())
                .boxed()
                .toList();
    }

    @Test
    void schedulesASkewedBinFirstOnAllThreadsAndSkipsEmptyBins() {
        List<BinSchedule.Task> tasks = BinSchedule.createTasks(100, bin -> bin == 50 ? 4000 : bin % 2, 4);
        assertThat(tasks).hasSize(4 + 50);
        assertThat(tasks.subList(0, 4)).containsOnly(new BinSchedule.Task(50, 1000, false));
    }
}
