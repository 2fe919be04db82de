package kqf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import kqf.core.CountingQuotientFilter;
import kqf.core.Resources;
import kqf.kmer.KmerScanner;
import kqf.kmer.shape.KmerShape;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.Count;
import kqf.pipelines.Dump;
import kqf.pipelines.Output;
import kqf.pipelines.Sample;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Counting through the API, with memory budgets far below the size of the data. */
class CountTest {
    /** Its distinct k-mers alone exceed the page pool of either small budget. */
    private static final String SEQUENCE =
            new Dna(1).generateBases(2_400_000) + "AC".repeat(50_000) + new Dna(1).generateBases(300_000);

    @TempDir
    Path directory;

    private Path countSequence(int k, int threads, int megabytes) throws IOException {
        Path input = Files.writeString(directory.resolve("in.fa"), ">r\n" + SEQUENCE);
        Path output = directory.resolve(threads + "-" + megabytes);
        new Count()
                .k(k)
                .name("s")
                .resources(new Resources(threads, (long) megabytes << 20, directory))
                .run(List.of(input), output);
        return output;
    }

    private static long encodeCanonicalKmer(String text, int start, int k) {
        long forward = 0;
        long reverse = 0;
        for (int i = 0; i < k; i++) {
            long base = "ACGT".indexOf(text.charAt(start + i));
            forward = forward * 4 + base;
            reverse += (3 - base) << (2 * i);
        }
        return Math.min(forward, reverse);
    }

    @ParameterizedTest
    @ValueSource(ints = {14, 32})
    void spillingPreservesTheOutput(int k) throws IOException {
        Long2IntOpenHashMap expected = new Long2IntOpenHashMap(SEQUENCE.length());
        for (int i = 0; i + k <= SEQUENCE.length(); i++) {
            expected.addTo(encodeCanonicalKmer(SEQUENCE, i, k), 1);
        }
        Path spilled = countSequence(k, 1, 16);
        try (Sample sample = Sample.open(spilled)) {
            assertThat(sample.distinct()).isEqualTo(expected.size());
            sample.forEach((kmer, count) -> expected.remove(encodeCanonicalKmer(kmer, 0, k), (int) count));
        }
        assertThat(expected.size()).isZero();
        assertThat(Files.mismatch(spilled, countSequence(k, 3, 36))).isEqualTo(-1);
        assertThat(Files.mismatch(spilled, countSequence(k, 64, 2000))).isEqualTo(-1);
    }

    static IntStream listSingleWordKs() {
        return IntStream.rangeClosed(1, 32);
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("everyNarrowK")
    void spillingPreservesTheOutputAtAnyK(int k) throws IOException {
        spillingPreservesTheOutput(k);
    }

    /**
     * Short reads are binned, a single record bypasses the bins, and many copies of it switch routes.
     */
    @ParameterizedTest
    @ValueSource(ints = {21, 70})
    void everyRouteGivesTheSameFile(int k) throws IOException {
        String genome = new Dna(k).generateBases(60_000);
        List<String> reads = new ArrayList<>();
        for (int start = 0; start + k <= genome.length(); start += 100) {
            reads.add(genome.substring(start, Math.min(genome.length(), start + 100 + k - 1)));
        }
        for (int copies : new int[] {1, 20}) {
            Path genomeFile = Files.writeString(
                    directory.resolve("whole.fa"),
                    Dna.formatFasta(List.of(genome)).repeat(copies));
            Path readsFile = Files.writeString(
                    directory.resolve("cut.fa"), Dna.formatFasta(reads).repeat(copies));
            Count count = new Count().k(k).name("s");
            Path direct = count.run(List.of(genomeFile), directory.resolve("whole.cqf"))
                    .file();
            Path binned =
                    count.run(List.of(readsFile), directory.resolve("cut.cqf")).file();
            assertThat(Files.mismatch(direct, binned)).isEqualTo(-1);
            try (Sample sample = Sample.open(direct)) {
                assertThat(sample.spectrum().frequency(copies)).isEqualTo(genome.length() - k + 1L);
            }
        }
    }

    @Test
    void spillingPreservesTheOutputForWideKmers() throws IOException {
        assertThat(Files.mismatch(countSequence(100, 3, 36), countSequence(100, 2, 2000)))
                .isEqualTo(-1);
    }

    @Test
    void aSortedDumpSpillsAndStaysSorted() throws IOException {
        Path text = directory.resolve("dump");
        Path filter = countSequence(31, 2, 500);
        try (Output out = Output.to(text, List.of())) {
            new Dump()
                    .sorted(true)
                    .resources(new Resources(3, 20 << 20, directory))
                    .run(List.of(filter), out);
            out.commit();
        }
        try (Sample sample = Sample.open(filter)) {
            assertThat(Files.readAllLines(text)).isSorted().hasSize((int) sample.distinct());
        }
    }

    @Test
    void aCountedFileCanBeLoadedChangedAndSaved() throws IOException {
        Path input = Files.writeString(directory.resolve("in.fa"), ">r\nAAAAAC\n");
        Path file =
                new Count().k(5).run(List.of(input), directory.resolve("s.cqf")).file();
        CountingQuotientFilter filter = CountingQuotientFilter.load(file);
        KmerScanner scanner = new KmerScanner(new KmerShape(5, true), Sampling.ALL);
        scanner.scanBases("TTTTT".getBytes(StandardCharsets.US_ASCII), 0, 5);
        filter.addFingerprint(new long[] {scanner.getFingerprints()[0]}, 40);
        filter.save(file);
        try (Sample sample = Sample.open(file)) {
            assertThat(List.of(sample.count("AAAAA"), sample.count("AAAAC"))).containsExactly(41L, 1L);
        }
    }
}
