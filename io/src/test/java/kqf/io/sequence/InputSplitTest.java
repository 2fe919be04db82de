package kqf.io.sequence;

import static kqf.io.sequence.Reading.CASES;
import static kqf.io.sequence.Reading.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import kqf.io.BadInputException;
import kqf.io.format.FastaFormat;
import kqf.io.format.ReadOptions;
import kqf.io.sequence.Reading.Segment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InputSplitTest {
    private static final int K = 21;
    private static final ReadOptions OPTIONS = ReadOptions.DEFAULT.withOverlap(K - 1);

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "qual-starts-at.fq",
                "empty-reads-crlf.fq",
                "crlf-wrapped.fa",
                "header-looks-like-dna.fa",
                "bgzf.fq.gz",
                "bgzf.fa.bgz"
            })
    void everySplitOffsetYieldsEachKmerOnce(String name) throws IOException {
        Path file = CASES.resolve(name);
        Map<String, Long> expected = CasesTest.expected("expected/plain-fq.k21.tsv");
        for (long splitOffset = 0; splitOffset <= Files.size(file); splitOffset++) {
            assertThat(countKmers(readSplits(file, splitOffset)))
                    .as("cut at %d", splitOffset)
                    .isEqualTo(expected);
        }
    }

    @Test
    void randomPartitionsOfEveryValidCaseGiveItsCountsAndRecords() throws IOException {
        Random random = new Random(1);
        for (String line : Files.readAllLines(CASES.resolve("cases.tsv"))) {
            String[] row = line.split("\t", -1);
            if (row[1].equals("21") && row[2].equals("ok") && !row[4].matches("policy.*|several.*|long.*|buffer.*")) {
                Path file = CASES.resolve(row[0]);
                List<Segment> segments = readSplits(
                        file, random.longs(9, 0, Files.size(file) + 1).sorted().toArray());
                assertThat(countKmers(segments)).as(row[0]).isEqualTo(CasesTest.expected(row[3]));
                assertThat(countRecords(segments)).as(row[0]).isEqualTo(countRecords(readSplits(file)));
            }
        }
    }

    @Test
    void splitsOneLongLine() throws IOException {
        int length = 3 * FastaFormat.MAX_HEADER_BYTES;
        String sequence = Reading.randomBases(new Random(2), 100_003).repeat(length / 100_003);
        Path file = Files.write(directory.resolve("line.fa"), bytes(">chr\n" + sequence + "\n"));

        List<Segment> segments = readSplits(file, 3, 1000, 1010, length / 2);

        // Each segment begins an overlap before the previous one ends, unless it is too short for a k-mer.
        StringBuilder joined = new StringBuilder(sequence.substring(0, K - 1));
        segments.stream()
                .filter(segment -> segment.bases().length() >= K)
                .forEach(segment -> joined.append(segment.bases().substring(K - 1)));
        assertThat(sequence.contentEquals(joined)).isTrue();
        assertThat(segments.stream().filter(segment -> !segment.startsRecord() && segment.overlapLength() == 0))
                .hasSizeGreaterThan(2);
    }

    @ParameterizedTest
    @CsvSource({
        "plain.fq, true",
        "wrapped.fa, true",
        "bgzf.fq.gz, true",
        "wrapped.fq, false",
        "gzip.fq.gz, false",
        "aligned.bam, false",
        "bad-bgzf-cut-between-records.fq.gz, false"
    })
    void detectsSplittableFiles(String name, boolean expected) throws IOException {
        try (SeekableByteChannel channel = Files.newByteChannel(CASES.resolve(name))) {
            assertThat(SequenceReader.isSplittable(channel)).isEqualTo(expected);
        }
    }

    @Test
    void malformedFilesFailForEveryPartition() throws IOException {
        try (var files = Files.newDirectoryStream(CASES, "bad-*")) {
            for (Path file : files) {
                long size = Files.size(file);
                for (long step : new long[] {17, 101, size / 2}) {
                    long[] splitOffsets = LongStream.iterate(
                                    step, splitOffset -> splitOffset < size, splitOffset -> splitOffset + step)
                            .toArray();
                    assertThatThrownBy(() -> readSplits(file, splitOffsets), "%s every %d", file, step)
                            .isInstanceOf(BadInputException.class);
                }
            }
        }
    }

    private static List<Segment> readSplits(Path file, long... splitOffsets) throws IOException {
        List<Segment> segments = new ArrayList<>();
        for (int i = 0; i <= splitOffsets.length; i++) {
            long from = i == 0 ? 0 : splitOffsets[i - 1];
            long to = i == splitOffsets.length ? Files.size(file) : splitOffsets[i];
            SequenceReader reader = SequenceReader.open(Files.newByteChannel(file), "input", from, to, OPTIONS);
            segments.addAll(Reading.readSegments(reader, OPTIONS, 1));
        }
        return segments;
    }

    private static Map<String, Long> countKmers(List<Segment> segments) {
        return Reading.countKmers(Reading.extractBases(segments), K);
    }

    private static long countRecords(List<Segment> segments) {
        return segments.stream().filter(Segment::startsRecord).count();
    }
}
