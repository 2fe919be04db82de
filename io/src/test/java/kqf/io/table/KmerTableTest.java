package kqf.io.table;

import static kqf.io.sequence.Reading.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import kqf.io.BadInputException;
import kqf.io.sequence.CasesTest;
import kqf.io.sequence.Reading;
import kqf.io.source.BgzfCompressorTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

public class KmerTableTest {
    /** Written by KMC 3.2.1: {@code kmc -k21 -ci1 -cs65535 -okff test-data/cases/plain.fq}. */
    private static final Path KMC_KFF = Path.of("src/test/resources/plain.kmc.kff");

    /** The value of max_count precedes counter_size, footer_size and the signature. */
    private static final int MAX_COUNT_OFFSET_FROM_END = Long.BYTES + 21 + 20 + 3;

    @Test
    void readsWhatKmcWrites() throws IOException {
        try (KmerTableReader reader = KmerTableReader.open(KMC_KFF)) {
            assertThat(reader.getK()).isEqualTo(21);
            assertThat(reader.findCanonical()).contains(true);
            assertThat(readEntries(reader))
                    .containsExactlyElementsOf(
                            CasesTest.expected("expected/plain-fq.k21.tsv").entrySet());
        }
    }

    @Test
    void writesWhatKmcWritesUpToTheFooterValues() throws IOException {
        byte[] actual = encode(CasesTest.expected("expected/plain-fq.k21.tsv"), 21, 65535, 1);
        byte[] expected = Files.readAllBytes(KMC_KFF);
        // KMC caps counts at 10^9, which the footer's max_count says.
        int maxCount = expected.length - MAX_COUNT_OFFSET_FROM_END;
        System.arraycopy(expected, maxCount, actual, maxCount, Long.BYTES);
        assertThat(actual).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 30, 31, 32, 33, 63, 64, 65, 127, 255, 256})
    void everyFormatDecodesToSameTable(int k) throws IOException {
        Random random = new Random(k);
        long maxCount = Long.MAX_VALUE >>> (k % 63);
        Map<String, Long> table = new TreeMap<>();
        for (int i = 0; i < 500; i++) {
            table.put(Reading.randomBases(random, k), 1 + random.nextLong(maxCount));
        }
        byte[] kff = encode(table, k, maxCount, 3);
        List<byte[]> encodings = List.of(
                kff,
                BgzfCompressorTest.compress(kff),
                formatDump(table, "%s\t%d\n"),
                formatDump(table, "%s %d\r\n"),
                formatDump(table, ">%2$d\n%1$s\n"));
        for (byte[] encoding : encodings) {
            assertThat(read(encoding)).containsExactlyInAnyOrderElementsOf(table.entrySet());
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 9223372036854775807", "2, 9223372036854775807", "3, 255", "5, 1000"})
    void kffPreservesThresholdsAndOwnCountsAreNotSaturated(long minCount, long maxCount) throws IOException {
        CountLimits limits = new CountLimits(minCount, maxCount, minCount - 1);
        KmerTableReader reader = readFully(encodeOneKmer(255, limits));
        assertThat(reader.getCountLimits()).contains(limits);
        assertThat(reader.getSaturationCount()).isEmpty();
    }

    @Test
    void kmcDefaultsGiveALowerThresholdAndSaturatedCounts() throws IOException {
        byte[] file = encodeOneKmer(255, new CountLimits(2, Long.MAX_VALUE));
        ByteBuffer.wrap(file).putLong(file.length - MAX_COUNT_OFFSET_FROM_END, 1_000_000_000);
        KmerTableReader reader = readFully(file);
        assertThat(reader.getCountLimits()).contains(new CountLimits(2, Long.MAX_VALUE));
        assertThat(reader.getSaturationCount()).hasValue(255);
        assertThat(readFully(Files.readAllBytes(KMC_KFF)).getCountLimits()).contains(CountLimits.NONE);
    }

    @Test
    void textDumpWithoutSingletonsHasUnknownThresholds() throws IOException {
        assertThat(readFully(bytes("AC 2\nAG 3\n")).getCountLimits()).isEmpty();
        assertThat(readFully(bytes("\357\273\277AC 2\n\357\273\277AG 1\n")).getCountLimits())
                .contains(CountLimits.NONE);
    }

    private static byte[] encodeOneKmer(long count, CountLimits limits) {
        KffEncoder encoder = new KffEncoder(4, true, count, limits);
        byte[] section = encoder.encodeSection(new long[] {0}, new long[] {count}, 1);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        List.of(encoder.encodeHeader(), section, encoder.encodeFooter(new long[] {section.length}))
                .forEach(file::writeBytes);
        return file.toByteArray();
    }

    private static KmerTableReader readFully(byte[] file) throws IOException {
        try (KmerTableReader reader = open(file)) {
            readEntries(reader);
            return reader;
        }
    }

    @Test
    void emptyKffFileDeclaresK() throws IOException {
        try (KmerTableReader reader = open(encode(Map.of(), 40, 0, 2))) {
            assertThat(reader.getK()).isEqualTo(40);
            assertThat(readEntries(reader)).isEmpty();
        }
    }

    /** Both sections hold GGACTTA, at k = 5 with A=0 C=2 G=3 T=1 and the unused bits set; the minimizer is CTT. */
    @Test
    void readsOverlappingKmersMinimizersAndOtherEncodings() throws IOException {
        String values = "76 0000000000000004 6b00 0000000000000005 6d00 0000000000000003"
                + "6d617800 00000000000000f0 646174615f73697a6500 0000000000000001";
        String raw = "72 0000000000000001 03 fc94 070009";
        String minimizer = "6d e5 0000000000000001 03 03 f0 010203";
        String file = "4b4646 0100 2d 00 00 00000002 6869" + values + raw + minimizer + "4b4646";
        try (KmerTableReader reader = open(HexFormat.of().parseHex(file.replace(" ", "")))) {
            assertThat(reader.findCanonical()).contains(false);
            assertThat(readEntries(reader)).hasToString("[GGACT=7, ACTTA=9, GGACT=1, GACTT=2, ACTTA=3]");
        }
    }

    @Test
    void rejectsKffTruncatedAtEveryOffset() throws IOException {
        byte[] original = Files.readAllBytes(KMC_KFF);
        for (int length = 3; length < original.length; length++) {
            byte[] truncated = Arrays.copyOf(original, length);
            assertThatThrownBy(() -> read(truncated)).hasMessageMatching("table: byte \\d+: truncated KFF data");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "''|holds no k-mers",
                "kmer,count/|line 1: the dump is CSV",
                "ACGT;1/|line 1: the dump is CSV",
                "kmer count/ACGT 1/|line 1: the dump has a header line",
                "\377\376A|UTF-16",
                ">chr1/ACGT/|line 1: not KFF or a text dump",
                "ACGT 1/ACG 2/|line 2: a k-mer of 3 bases among those of 4",
                "ACGT 1/ACNT 2/|line 2: expected a k-mer",
                "ACGT 1//ACGA|line 3: expected a k-mer",
                "ACGT 1/ACGA 1 2/|line 2: expected a k-mer",
                "ACGT 1/ACGA -1/|line 2: expected a k-mer",
                "ACGT 9223372036854775808/|line 1: the count is above",
                ">1/ACGT/>2/|line 3: the last count has no k-mer"
            })
    void badDumpsNameTheLineAndCause(String text, String message) {
        assertThatThrownBy(() -> read(bytes(text.replace('/', '\n'))))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void encoderRejectsUnsortedKmersAndOversizedCounts() {
        KffEncoder encoder = new KffEncoder(32, true, 255);
        assertThatThrownBy(() -> encoder.encodeSection(new long[] {-1, 0}, new long[] {1, 1}, 2))
                .hasMessageContaining("ascend");
        assertThatThrownBy(() -> encoder.encodeSection(new long[] {0}, new long[] {256}, 1))
                .hasMessageContaining("count 256");
    }

    /** Distributes the sorted table's entries to the sections round-robin. */
    static byte[] encode(Map<String, Long> table, int k, long maxCount, int sections) {
        KffEncoder encoder = new KffEncoder(k, true, maxCount);
        List<Map.Entry<String, Long>> entries = List.copyOf(table.entrySet());
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.writeBytes(encoder.encodeHeader());
        int words = (k + 31) / 32;
        long[] sectionBytes = new long[sections];
        for (int section = 0; section < sections; section++) {
            long[] kmers = new long[entries.size() * words];
            long[] counts = new long[entries.size()];
            int kmerCount = 0;
            for (int i = section; i < entries.size(); i += sections, kmerCount++) {
                for (int base = 0; base < k; base++) {
                    long code = "ACGT".indexOf(entries.get(i).getKey().charAt(base));
                    kmers[kmerCount * words + base / 32] |= code << (62 - 2 * (base % 32));
                }
                counts[kmerCount] = entries.get(i).getValue();
            }
            byte[] encoded = encoder.encodeSection(kmers, counts, kmerCount);
            sectionBytes[section] = encoded.length;
            file.writeBytes(encoded);
        }
        file.writeBytes(encoder.encodeFooter(sectionBytes));
        return file.toByteArray();
    }

    private static byte[] formatDump(Map<String, Long> table, String format) {
        return bytes(table.entrySet().stream()
                .map(entry -> format.formatted(entry.getKey(), entry.getValue()))
                .collect(Collectors.joining()));
    }

    private static KmerTableReader open(byte[] file) throws IOException {
        return KmerTableReader.open(new ByteArrayInputStream(file), "table");
    }

    public static List<Map.Entry<String, Long>> read(byte[] file) throws IOException {
        try (KmerTableReader reader = open(file)) {
            return readEntries(reader);
        }
    }

    private static List<Map.Entry<String, Long>> readEntries(KmerTableReader reader) throws IOException {
        int words = (reader.getK() + 31) / 32;
        long[] kmers = new long[7 * words];
        long[] counts = new long[7];
        List<Map.Entry<String, Long>> entries = new ArrayList<>();
        for (int kmerCount; (kmerCount = reader.read(kmers, counts)) > 0; ) {
            for (int i = 0; i < kmerCount; i++) {
                StringBuilder bases = new StringBuilder();
                for (int base = 0; base < 32 * words; base++) {
                    bases.append("ACGT".charAt((int) (kmers[i * words + base / 32] >>> (62 - 2 * (base % 32))) & 3));
                }
                assertThat(bases.substring(reader.getK())).isEqualTo("A".repeat(32 * words - reader.getK()));
                entries.add(Map.entry(bases.substring(0, reader.getK()), counts[i]));
            }
        }
        return entries;
    }
}
