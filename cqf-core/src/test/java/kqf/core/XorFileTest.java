package kqf.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import kqf.core.FilterFileException.Problem;
import kqf.core.XorFilter.Layout;
import kqf.core.store.FileKind;
import kqf.core.store.SectionBuffer;
import kqf.core.store.SectionFile;
import kqf.core.store.SectionFormat;
import kqf.core.store.SectionWriter;
import kqf.core.store.SummarySection;
import kqf.core.support.AtomicFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class XorFileTest {
    private static final Resources RESOURCES = Resources.defaults().withThreads(1);

    @TempDir
    Path directory;

    private Path saveFilter(int keys, int bits, Layout layout) throws IOException {
        Path file = directory.resolve("whole");
        XorFilter.of(LongStream.range(0, keys).toArray(), bits, layout, RESOURCES)
                .save(file);
        return file;
    }

    private Path writeDamagedFile(byte[] bytes) throws IOException {
        return Files.write(directory.resolve("damaged"), bytes);
    }

    private static void openAndRun(Path file, Consumer<XorFilter> action) {
        try (XorFilter filter = XorFilter.open(file)) {
            action.accept(filter);
        }
    }

    private static void assertRejected(Path file, Problem problem) {
        assertThatExceptionOfType(FilterFileException.class)
                .isThrownBy(() -> openAndRun(file, filter -> filter.verify(RESOURCES)))
                .extracting(FilterFileException::problem)
                .isEqualTo(problem);
    }

    private static boolean isRejected(Runnable check) {
        try {
            check.run();
            return false;
        } catch (FilterFileException _) {
            return true;
        }
    }

    @Test
    void rejectsEveryTruncation() throws IOException {
        byte[] intact = Files.readAllBytes(saveFilter(200, 16, Layout.FUSE));
        for (int length = 0; length < intact.length; length++) {
            assertRejected(writeDamagedFile(Arrays.copyOf(intact, length)), Problem.CUT);
        }
    }

    @Test
    void detectsEveryFlippedByte() throws IOException {
        flipEveryByte(200, 8);
    }

    @Tag("slow")
    @Test
    void detectsEveryFlippedByteInSeveralBlocks() throws IOException {
        flipEveryByte(3500, 32);
    }

    private void flipEveryByte(int size, int bits) throws IOException {
        Path file = saveFilter(size, bits, Layout.XOR);
        long[] queries = LongStream.range(0, 2L * size).toArray();
        boolean[] expected;
        try (XorFilter filter = XorFilter.open(file)) {
            expected = filter.contains(queries);
        }
        byte[] intact = Files.readAllBytes(file);
        for (int offset = 0; offset < intact.length; offset++) {
            byte[] bytes = intact.clone();
            bytes[offset] ^= (byte) (1 << (offset % 8));
            Path flipped = writeDamagedFile(bytes);
            assertThat(isRejected(() -> openAndRun(flipped, filter -> {
                        for (int key = 0; key < queries.length; key++) {
                            assertThat(filter.contains(key)).isEqualTo(expected[key]);
                        }
                    })))
                    .as("single lookups, byte %d", offset)
                    .isTrue();
            assertThat(isRejected(() -> openAndRun(flipped, filter -> filter.contains(queries))))
                    .as("a bulk lookup, byte %d", offset)
                    .isTrue();
        }
    }

    @Test
    void singleLookupsVerifyOnlyTheBlocksTheyRead() throws IOException {
        byte[] bytes = Files.readAllBytes(saveFilter(100_000, 32, Layout.FUSE));
        int blockOffset = SectionFormat.HEADER_BYTES + 20 * SectionFormat.BLOCK_BYTES;
        Arrays.fill(bytes, blockOffset, blockOffset + SectionFormat.BLOCK_BYTES, (byte) 0);
        Path file = writeDamagedFile(bytes);
        try (XorFilter filter = XorFilter.open(file)) {
            int rejectedCount = 0;
            for (long key : LongStream.range(0, 2000).toArray()) {
                boolean single =
                        isRejected(() -> assertThat(filter.contains(key)).isTrue());
                assertThat(isRejected(() ->
                                assertThat(filter.contains(new long[] {key})).containsExactly(true)))
                        .isEqualTo(single);
                rejectedCount += single ? 1 : 0;
            }
            assertThat(rejectedCount).as("lookups that read one block of 57").isBetween(20, 200);
            assertThatExceptionOfType(FilterFileException.class)
                    .isThrownBy(() -> filter.save(directory.resolve("copy")));
        }
        assertRejected(file, Problem.CORRUPT);
    }

    @ParameterizedTest
    @ValueSource(ints = {12, 23, 40, 63, 64})
    void findsTheKeysOfAQuotientFilterOfAnyWidth(int fingerprintBits) throws IOException {
        QuotientFilter source = new QuotientFilter(FilterSpec.ofBits(6, fingerprintBits - 6));
        long[] keys = new SplittableRandom(fingerprintBits).longs(1000).toArray();
        source.addAll(keys);
        source.add(new byte[] {1, 2, 3});
        long[] queries = LongStream.concat(Arrays.stream(keys), LongStream.range(0, 1000))
                .toArray();
        for (Map<String, String> attributes : List.of(source.attributes(), Map.<String, String>of())) {
            Path file = directory.resolve("frozen");
            XorFilter.write(source, 32, Layout.FUSE, attributes, file, RESOURCES);
            try (XorFilter filter = XorFilter.open(file)) {
                assertThat(filter.contains(queries)).isEqualTo(source.contains(queries));
                assertThat(Arrays.stream(keys)).allMatch(filter::contains);
                assertThat(filter.contains(new byte[] {1, 2, 3})).isTrue();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"62, kmer-1", "65, key-1"})
    void rejectsKeysIfFingerprintsComeFromAnotherHash(int fingerprintBits, String hash) throws IOException {
        Path file = directory.resolve("frozen");
        XorFilter.write(new MapSource(fingerprintBits), 8, Layout.FUSE, Map.of("hash", hash), file, RESOURCES);
        try (XorFilter filter = XorFilter.open(file)) {
            assertThatIllegalStateException().isThrownBy(() -> filter.contains(1));
            assertThatIllegalStateException().isThrownBy(() -> filter.contains(new long[] {1}));
        }
    }

    @Test
    void aCountingFilterIsForeign() throws IOException {
        Path file = directory.resolve("counts");
        FilterWriter.write(new MapSource(62), Map.of(), file, RESOURCES);
        assertRejected(file, Problem.FOREIGN);
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "0, 1025", "1, 24", "2, 2", "3, -1", "3, 9999", "4, 0", "4, 2", "5, 0", "5, 4294967296"})
    void rejectsAnInvalidSummaryWithAValidChecksum(int fieldIndex, long value) throws IOException {
        Path file = directory.resolve("wrong");
        try (SectionFile intact = SectionFile.open(saveFilter(200, 8, Layout.XOR));
                AtomicFile out = new AtomicFile(file)) {
            SectionWriter writer = new SectionWriter(out, FileKind.XOR);
            SectionBuffer table = new SectionBuffer();
            table.addSection(intact.readSection(0));
            writer.appendSections(table);
            SummarySection summary = intact.readSummary();
            summary.fields[fieldIndex] = value;
            writer.finishFile(summary);
            out.commit();
        }
        assertRejected(file, Problem.CORRUPT);
    }

    /** Reads a file as docs/xor-filter.md describes it, so that no change of a hash goes unnoticed. */
    @ParameterizedTest
    @EnumSource
    void theFileIsAsDocumented(Layout layout) throws IOException {
        try (SectionFile file = SectionFile.open(saveFilter(500_000, 8, layout))) {
            long[] fields = file.readSummary().fields;
            assertThat(fields).hasSize(3 + 2 * 4).startsWith(64, 8, layout == Layout.FUSE ? 0 : 1);
            for (long key = 0; key < 1000; key++) {
                int shard = (int) (mixBits(key) >>> 63);
                long starts = fields[4 + 4 * shard];
                long length = fields[5 + 4 * shard];
                assertThat(starts == 1).isEqualTo(layout == Layout.XOR);
                long hash = mixBits(mixBits(key) + fields[6 + 4 * shard]) & ~63;
                MemorySegment table = file.readSection(shard);
                long segment = ((hash >>> 32) * starts) >>> 32;
                long fraction = hash * starts;
                int xor = 0;
                for (int i = 0; i < 3; i++, fraction *= length) {
                    long slot = (segment + i) * length + (((fraction >>> 32) * length) >>> 32);
                    xor ^= table.get(ValueLayout.JAVA_BYTE, slot);
                }
                assertThat((byte) xor).isEqualTo((byte) ((hash * 0x9E3779B97F4A7C15L) >>> 32));
            }
        }
    }

    private static long mixBits(long value) {
        for (long factor : new long[] {0xFF51AFD7ED558CCDL, 0xC4CEB9FE1A85EC53L, 1}) {
            value = (value ^ (value >>> 33)) * factor;
        }
        return value;
    }
}
