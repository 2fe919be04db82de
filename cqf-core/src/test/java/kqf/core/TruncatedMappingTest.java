package kqf.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.stream.LongStream;
import kqf.core.store.MappingFaults;
import kqf.core.store.SectionFile;
import kqf.core.store.SectionFormat;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Truncates files while they are mapped, before and after their checksums are verified. */
class TruncatedMappingTest {
    private static final Resources RESOURCES = Resources.defaults().withThreads(3);

    @TempDir
    Path directory;

    private final long[] keys = LongStream.range(0, 100_000).toArray();
    private final CountingQuotientFilter source = new CountingQuotientFilter(FilterSpec.exact());
    private Path file;

    @BeforeEach
    void addKeys() {
        source.addAll(keys);
        file = directory.resolve("filter");
    }

    private void truncateFile(double keptFraction) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.truncate((long) (keptFraction * channel.size()));
        }
    }

    private void assertReportsTruncation(ThrowingCallable read) {
        assertThatExceptionOfType(FilterFileException.class)
                .isThrownBy(read)
                .extracting(FilterFileException::getFileName, FilterFileException::problem)
                .containsExactly(file.toString(), FilterFileException.Problem.CUT);
    }

    @ParameterizedTest
    @CsvSource({"0, false", "0, true", "0.5, false", "0.5, true", "0.999999, true"})
    void everyReadOfACountingFilterNamesTheFile(double keptFraction, boolean verified) throws IOException {
        source.save(file);
        try (MappedFilter filter = MappedFilter.open(file)) {
            if (verified) {
                filter.verify(RESOURCES);
            }
            truncateFile(keptFraction);
            assertReportsTruncation(() -> filter.count(1));
            assertReportsTruncation(() -> filter.bulkLookup().lookUp(keys, keys.length, new long[keys.length]));
            assertReportsTruncation(() -> filter.verify(RESOURCES));
            assertReportsTruncation(() -> FilterWriter.write(filter, Map.of(), directory.resolve("copy"), RESOURCES));
        }
        assertThat(MappingFaults.translateFault(new InternalError())).hasMessageContaining(file.toString());
    }

    @ParameterizedTest
    @CsvSource({"0, false", "0, true", "0.5, false", "0.5, true", "0.999999, true"})
    void everyReadOfAnXorFilterNamesTheFile(double keptFraction, boolean verified) throws IOException {
        XorFilter.of(keys).save(file);
        try (XorFilter filter = XorFilter.open(file)) {
            if (verified) {
                filter.verify(RESOURCES);
            }
            truncateFile(keptFraction);
            assertReportsTruncation(() -> filter.contains(1));
            assertReportsTruncation(() -> filter.contains(keys));
            assertReportsTruncation(() -> filter.verify(RESOURCES));
            assertReportsTruncation(() -> filter.save(directory.resolve("copy")));
        }
    }

    @Test
    void aPageFaultInAChecksumDoesNotCrashTheJvm() throws IOException {
        source.save(file);
        try (SectionFile sections = SectionFile.open(file)) {
            MemorySegment data = sections.readUnverifiedSection(1);
            truncateFile(0);
            assertReportsTruncation(
                    () -> sections.computeGuarded(() -> SectionFormat.computeChecksum(data, 0, data.byteSize())));
        }
    }

    @Test
    void replacingAFileByRenameLeavesItsMappingValid() throws IOException {
        source.save(file);
        try (MappedFilter filter = MappedFilter.open(file)) {
            new QuotientFilter(FilterSpec.exact()).save(file);
            assertThat(filter.verify(RESOURCES).distinct()).isEqualTo(keys.length);
        }
    }
}
