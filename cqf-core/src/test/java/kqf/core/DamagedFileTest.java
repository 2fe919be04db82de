package kqf.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import kqf.core.FilterFileException.Problem;
import kqf.core.slot.ShardWriter;
import kqf.core.slot.SlotArray;
import kqf.core.store.FileKind;
import kqf.core.store.FilterSummary;
import kqf.core.store.SectionBuffer;
import kqf.core.store.SectionFormat;
import kqf.core.store.SectionWriter;
import kqf.core.support.CountHistogram;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamagedFileTest {
    private static final Resources ONE_THREAD = Resources.defaults().withThreads(1);

    @TempDir
    Path directory;

    private final MapSource expected = MapSource.createRandom(new SplittableRandom(1), 70, 60, 30);
    private byte[] intact = new byte[0];

    @BeforeEach
    void writeIntactFile() throws IOException {
        FilterWriter.write(expected, Map.of("name", "x"), directory.resolve("intact"), ONE_THREAD);
        intact = Files.readAllBytes(directory.resolve("intact"));
    }

    private Path writeTempFile(byte[] bytes) throws IOException {
        return Files.write(Files.createTempFile(directory, "", ""), bytes);
    }

    /** Asserts that verification reports {@code problem}, and that no earlier lookup returns a wrong result. */
    private void assertRejected(Path file, Problem problem) {
        assertRejected(file, problem, () -> MappedFilter.open(file));
        assertRejected(file, problem, () -> MappedFilter.open(Files.newByteChannel(file), file.toString()));
    }

    private void assertRejected(Path file, Problem problem, Callable<MappedFilter> opener) {
        assertThatExceptionOfType(FilterFileException.class)
                .isThrownBy(() -> {
                    try (MappedFilter filter = opener.call()) {
                        assertThat(filter.attributes()).isEqualTo(Map.of("name", "x"));
                        expected.map.forEach((key, count) ->
                                assertThat(filter.countOfFingerprint(key)).isEqualTo(count));
                        filter.verify(ONE_THREAD);
                    }
                })
                .withMessageContaining(file.toString())
                .extracting(FilterFileException::problem)
                .isEqualTo(problem);
    }

    @Test
    void detectsEveryTruncation() throws IOException {
        for (int length = 0; length < intact.length; length++) {
            assertRejected(writeTempFile(Arrays.copyOf(intact, length)), Problem.CUT);
        }
    }

    @Test
    void detectsEveryFlippedByte() throws IOException {
        for (int offset = 0; offset < intact.length; offset++) {
            byte[] bytes = intact.clone();
            bytes[offset] = (byte) (bytes[offset] ^ 1 << offset % 7);
            Problem inBody = offset >= intact.length - Long.BYTES ? Problem.CUT : Problem.CORRUPT;
            assertRejected(writeTempFile(bytes), offset < Long.BYTES ? Problem.FOREIGN : inBody);
        }
    }

    @Test
    void aLaterVersionIsTooNew() throws IOException {
        byte[] bytes = intact.clone();
        bytes[12] = SectionFormat.MAX_VERSION + 1;
        MemorySegment header = MemorySegment.ofArray(bytes);
        header.set(SectionFormat.LONG, 16, SectionFormat.computeChecksum(header, 0, 16));
        assertRejected(writeTempFile(bytes), Problem.TOO_NEW);
    }

    @Test
    void corruptionInOneShardLeavesOthersReadable() throws IOException {
        MapSource large = MapSource.createRandom(new SplittableRandom(2), 40, 40_000, 4);
        Path file = directory.resolve("large");
        FilterWriter.write(large, Map.of(), file, ONE_THREAD);
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length / 2] ^= 1;
        try (MappedFilter filter = MappedFilter.open(writeTempFile(bytes))) {
            assertThat(filter.countOfFingerprint(large.map.firstKey()))
                    .isEqualTo(large.map.firstEntry().getValue());
            assertThatExceptionOfType(FilterFileException.class)
                    .isThrownBy(() -> filter.verify(ONE_THREAD.withThreads(3)))
                    .withMessageContaining("checksum");
        }
    }

    /** Simulates a writer bug: the content is invalid, but the checksums match. */
    @Test
    void detectsInvalidFlagsAndSummariesWithValidChecksums() throws IOException {
        Entries entries = new Entries(70);
        expected.reader().read(0, -1, entries);
        CountHistogram counts = new CountHistogram();
        counts.addAll(entries.counts(), entries.size());
        ShardWriter writer = new ShardWriter();
        int size = writer.encodeEntries(entries, ShardWriter.selectSmallestGeometry(counts, 70, 0), 0);
        long[] words = Arrays.copyOf(writer.getWords(), size);

        long homes = (int) words[0];
        FilterSummary validSummary =
                new FilterSummary(70, 0, homes, writer.countFilledSlots(), new Spectrum(counts.toPairs()));
        assertThat(writeAndVerify(words, validSummary).distinct()).isEqualTo(entries.size());
        for (long bit = SlotArray.HEADER_WORDS * 64; bit < SlotArray.getValuesWordOffset(words[1]) * 64; bit++) {
            long[] corrupted = words.clone();
            corrupted[(int) (bit / 64)] ^= 1L << bit;
            assertCorrupt(corrupted, validSummary);
        }
        assertCorrupt(words, new FilterSummary(70, 0, homes + 1, validSummary.filledSlots(), validSummary.spectrum()));
        assertCorrupt(
                words, new FilterSummary(70, 0, homes, validSummary.filledSlots(), new Spectrum(new long[] {1, 60})));
    }

    private void assertCorrupt(long[] shard, FilterSummary summary) {
        assertThatExceptionOfType(FilterFileException.class)
                .isThrownBy(() -> writeAndVerify(shard, summary))
                .extracting(FilterFileException::problem)
                .isEqualTo(Problem.CORRUPT);
    }

    private FilterDiagnostics writeAndVerify(long[] shard, FilterSummary summary) throws IOException {
        Path file = writeTempFile(new byte[0]);
        try (FileChannel out = FileChannel.open(file, StandardOpenOption.WRITE)) {
            SectionWriter writer = new SectionWriter(out, FileKind.COUNTING);
            SectionBuffer sections = new SectionBuffer();
            sections.addSection(shard, shard.length);
            writer.appendSections(sections);
            writer.finishFile(summary.encodeSummary(Map.of()));
        }
        try (MappedFilter filter = MappedFilter.open(file)) {
            return filter.verify(ONE_THREAD);
        }
    }
}
