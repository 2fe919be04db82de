package kqf.io.sequence;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static kqf.io.sequence.Reading.bytes;
import static kqf.io.sequence.Reading.extractBases;
import static kqf.io.sequence.Reading.readSegments;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import htsjdk.samtools.reference.FastaSequenceFile;
import htsjdk.samtools.reference.ReferenceSequence;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import kqf.io.BadInputException;
import kqf.io.format.ReadOptions;
import kqf.io.format.SequenceAlphabet;
import kqf.io.format.SequenceBatch;
import kqf.io.sequence.Reading.Segment;
import kqf.io.source.BgzfCompressorTest;
import kqf.io.source.BulkInputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SequenceReaderTest {
    private static final ReadOptions DEFAULT = ReadOptions.DEFAULT;
    private static final String READ = "@r\nACGTACGTAC\n+\nIIIIIIIIII\n";

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 30, 255})
    void fastaSegmentsConcatenateToHtsjdkRecords(int overlap) throws IOException {
        Random random = new Random(overlap);
        StringBuilder fasta = new StringBuilder();
        for (int record = 0; record < 30; record++) {
            fasta.append(">s").append(record).append(" ACGT > x\n");
            for (int line = random.nextInt(9); line >= 0; line--) {
                fasta.append(Reading.randomBases(random, 1 + random.nextInt(150)));
                fasta.append(random.nextBoolean() ? "\n" : "\r\n");
            }
        }
        Path file = Files.writeString(directory.resolve("records.fa"), fasta);
        List<String> expected = new ArrayList<>();
        try (FastaSequenceFile oracle = new FastaSequenceFile(file, true)) {
            for (ReferenceSequence record; (record = oracle.nextSequence()) != null; ) {
                expected.add(record.getName() + " " + record.getBaseString());
            }
        }

        ReadOptions options = DEFAULT.withOverlap(overlap).withKeepNames(true);
        for (int chunkBytes : new int[] {1, 13, 200, 5000}) {
            List<String> records = new ArrayList<>();
            for (Segment segment : readSegments(Reading.open(file, options, chunkBytes), options, 3)) {
                String before = segment.startsRecord() ? segment.name() + " " : records.removeLast();
                int precedingBaseCount = before.length() - before.indexOf(' ') - 1;
                assertThat(segment.overlapLength()).isEqualTo(Math.min(overlap, precedingBaseCount));
                assertThat(before).endsWith(segment.bases().substring(0, segment.overlapLength()));
                records.add(before + segment.bases().substring(segment.overlapLength()));
            }
            assertThat(records).isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"crlf.fq", "wrapped-qual-at-plus.fq", "empty-reads.fq", "crlf-wrapped.fa", "empty-records.fa"})
    void retainedTextEqualsInputRecords(String name) throws IOException {
        Path file = Reading.CASES.resolve(name);
        ReadOptions options = DEFAULT.withKeepText(true).withKeepNames(true);
        for (int chunkBytes : new int[] {5, 300}) {
            List<Segment> segments = readSegments(Reading.open(file, options, chunkBytes), options, 3);
            assertThat(String.join("", segments.stream().map(Segment::text).toList()))
                    .isEqualTo(Files.readString(file));
            assertThat(segments).allMatch(segment -> segment.text().matches("(?s)[>@]" + segment.name() + "\\s.*"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {">%s x\nACGT\r\n", "@%s x\nACGT\n+\nIIII\n"})
    void concatenatedFilesMayHaveByteOrderMarksAndBlanksBeforeNames(String template) throws IOException {
        String mark = "\357\273\277";
        List<String> records =
                List.of(template.formatted(" geneA"), template.formatted("\tb"), template.formatted("c"));
        byte[] file = bytes(mark + mark + records.get(0) + mark + records.get(1) + mark + mark + records.get(2) + mark);
        for (int chunkBytes = 1; chunkBytes <= file.length; chunkBytes++) {
            ReadOptions options = DEFAULT.withKeepNames(true).withKeepText(true);
            // A long first record moves the others past the bytes that format detection buffers.
            byte[] padded = bytes(template.formatted("x".repeat(600)) + new String(file, ISO_8859_1));
            for (byte[] content : List.of(file, padded)) {
                List<Segment> segments = readSegments(Reading.open(content, options, chunkBytes), options, 2);
                assertThat(segments).extracting(Segment::name).endsWith("geneA", "b", "c");
                assertThat(segments).extracting(Segment::text).containsSequence(records);
                assertThat(String.join(
                                "", extractBases(readSegments(Reading.open(content, DEFAULT, chunkBytes), DEFAULT, 2))))
                        .isEqualTo("ACGT".repeat(segments.size()));
            }
        }
    }

    @Test
    void namesKeepTheirBytesAndRecordsAreCounted() throws IOException {
        try (SequenceReader reader =
                Reading.open(bytes(">g\351ne 1\nAC\n>g\350ne\nGT\n"), DEFAULT.withKeepNames(true), 99)) {
            SequenceBatch batch = new SequenceBatch();
            assertThat(reader.read(batch)).isTrue();
            assertThat(Arrays.copyOfRange(batch.getNames(), batch.nameStart(0), batch.nameEnd(0)))
                    .isEqualTo(bytes("g\351ne"));
            assertThat(Arrays.copyOfRange(batch.getNames(), batch.nameStart(1), batch.nameEnd(1)))
                    .isEqualTo(bytes("g\350ne"));
            assertThat(reader.getRecordCount()).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "UTF-16LE", "UTF-16BE", "x-UTF-16LE-BOM"})
    void utf16IsDiagnosed(String charset) {
        assertThatThrownBy(() -> readSegments(READ.getBytes(Charset.forName(charset)), DEFAULT))
                .hasMessageContaining("UTF-16");
    }

    @ParameterizedTest
    @ValueSource(strings = {">a\n        1 acgtacgtac gtacgt\n", ">a\nACGTACGTAC GTACGT   16\n"})
    void positionNumbersAreDiagnosed(String fasta) {
        assertThatThrownBy(() -> readSegments(bytes(fasta), DEFAULT))
                .hasMessageContaining("remove the position numbers");
    }

    @Test
    void sequenceFilesAreDetectedByContent() throws IOException {
        for (String name : List.of("plain.fq", "bom.fa", "gzip.fq.gz", "xz.fq.xz", "zstd.fq.zst", "aligned.bam")) {
            assertThat(SequenceReader.isSequenceFile(Reading.CASES.resolve(name)))
                    .as(name)
                    .isTrue();
        }
        for (String name : List.of("empty.fq.gz", "cases.tsv", "expected", "missing.fq")) {
            assertThat(SequenceReader.isSequenceFile(Reading.CASES.resolve(name)))
                    .as(name)
                    .isFalse();
        }
    }

    @Test
    void appendsMissingLineFeedToRetainedText() throws IOException {
        assertThat(readSegments(bytes(">a\nAC\n>b\nGT"), DEFAULT.withKeepText(true)))
                .extracting(Segment::text)
                .containsExactly(">a\nAC\n", ">b\nGT\n");
    }

    @Test
    void lowQualitiesBecomeN() throws IOException {
        assertThat(extractBases(readSegments(bytes("@r\nACGT\n+\n!45I\n"), DEFAULT.withMinQuality(20))))
                .containsExactly("NNGT");
        assertThat(extractBases(readSegments(
                        bytes("@r\nACGT\n+\n@STh\n"), DEFAULT.withMinQuality(20).withPhredOffset(64))))
                .containsExactly("NNGT");
        assertThatThrownBy(() -> readSegments(
                        bytes("@r\nACGT\n+\nII5I\n"), DEFAULT.withMinQuality(1).withPhredOffset(64)))
                .hasMessage("input: record 1 (line 1): quality '5' is below the Phred offset 64");
    }

    @ParameterizedTest
    @ValueSource(strings = {"@a\nACGTA\n+\n@c\n\n+\n\n@d\n", "@a\nACGTACG\n+\n@c\nA\n+\nI\n@d\n"})
    void missingQualitiesDoNotConsumeFollowingRecords(String fastq) throws IOException {
        assertThatThrownBy(() -> readSegments(bytes(fastq), DEFAULT))
                .hasMessage("input: record 1 (line 1): sequence and quality lengths differ");
        ReaderFuzzer.fuzzerTestOneInput(bytes(fastq));
    }

    @Test
    void fastqWithCrAloneNamesTheCause() {
        assertThatThrownBy(() -> readSegments(bytes(READ.replace('\n', '\r')), DEFAULT))
                .hasMessageContaining("CR alone");
    }

    @Test
    void acceptsExactlyTheAlphabetAtEveryWordOffset() {
        for (int symbol = 0; symbol < 256; symbol++) {
            boolean allowed = "ACGTUNRYSWKMBDHVXacgtunryswkmbdhvx-.*".indexOf(symbol) >= 0;
            for (int byteIndex = 0; byteIndex < 17; byteIndex++) {
                byte[] line = Arrays.copyOf(bytes("ACGTacgtTGCAtgcaAC\n"), 32);
                line[byteIndex] = (byte) symbol;
                assertThat(SequenceAlphabet.findInvalidSymbol(line, 0)).isEqualTo(allowed ? 18 : byteIndex);
            }
        }
    }

    @Test
    void everyThreadAndLaterCallReportsFirstError() throws IOException {
        String malformedRecord = READ.replace("ACGTACGTAC", "ACGT?CGTAC");
        byte[] file = bytes(READ.repeat(3000) + malformedRecord + (READ + "junk\n").repeat(3000));
        for (int run = 0; run < 30; run++) {
            SequenceReader reader =
                    Reading.open(run % 2 == 0 ? file : BgzfCompressorTest.compress(file), DEFAULT, 100 + run);
            String message = "input: record 3001 (line 12001): '?' is not a base";
            assertThatThrownBy(() -> readSegments(reader, DEFAULT, 8)).hasMessage(message);
            assertThatThrownBy(() -> reader.read(new SequenceBatch())).hasMessage(message);
        }
    }

    @Test
    void reportsCorruptionInsteadOfParseError() throws IOException {
        ByteArrayOutputStream stored = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(stored) {
            {
                def.setLevel(Deflater.NO_COMPRESSION);
            }
        }) {
            gzip.write(bytes(READ.repeat(50_000)));
        }
        for (int byteIndex : new int[] {15, 30_000}) {
            byte[] file = stored.toByteArray();
            Arrays.fill(file, byteIndex, byteIndex + 20, (byte) '?');
            assertThatThrownBy(() -> readSegments(Reading.open(file, DEFAULT, 4096), DEFAULT, 3))
                    .hasMessageContaining("damaged gzip data");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip.fq.gz", "bgzf.fq.gz", "bzip2.fq.bz2", "xz.fq.xz", "zstd.fq.zst", "aligned.bam"})
    void detectsTruncationAndCorruptionAtEveryOffset(String name) throws IOException {
        byte[] original = Files.readAllBytes(Reading.CASES.resolve(name));
        Reading.assertCorruptionIsDetected(original, DEFAULT, 1);
    }

    @Test
    void gzipEndsOnlyAtMemberBoundariesForAnyReadSize() throws IOException {
        byte[] original = Files.readAllBytes(Reading.CASES.resolve("gzip-empty-member-middle.fq.gz"));
        for (int step = 1; step < 1000; step += 1 + step / 2) {
            List<Long> accepted = new ArrayList<>();
            for (int length = 2; length <= original.length + 30; length++) {
                try {
                    accepted.add(countBases(createShortReadStream(Arrays.copyOf(original, length), step)));
                } catch (BadInputException exception) {
                    assertThat(exception).hasMessageContaining("gzip data");
                }
            }
            assertThat(accepted).as("one for each of the three members").hasSize(3);
            assertThat(accepted.getLast()).isEqualTo(countBases(new ByteArrayInputStream(original)));
        }
    }

    @Test
    void anyNumberOfEmptyGzipMembersIsSkipped() throws IOException {
        byte[] empty = Files.readAllBytes(Reading.CASES.resolve("empty.fq.gz"));
        byte[] reads = Files.readAllBytes(Reading.CASES.resolve("gzip.fq.gz"));
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        for (int i = 0; i < 100_000; i++) {
            joined.writeBytes(empty);
        }
        joined.writeBytes(reads);
        assertThat(readSegments(joined.toByteArray(), DEFAULT)).isEqualTo(readSegments(reads, DEFAULT));
    }

    @Test
    void rejectsUnterminatedRecordsAtSizeLimit() {
        assertThatThrownBy(() -> countBases(createRepeatingStream(READ + "@r\n", "A", Long.MAX_VALUE)))
                .hasMessage("input: record 2 (line 5): the record is longer than the limit of 64 MiB");
        assertThatThrownBy(() -> countBases(createRepeatingStream(">a\nAC\n>", "x", Long.MAX_VALUE)))
                .hasMessage("input: record 2 (line 3): the header is longer than the limit of 8 MiB");
    }

    @Test
    @Tag("slow")
    void aRecordOfThreeBillionBasesStreams() throws IOException {
        assertThat(countBases(createRepeatingStream(">a\n", "ACGT", 3_000_000_000L)))
                .isEqualTo(3_000_000_000L);
    }

    @Test
    @Tag("slow")
    void linesAreCountedPastTheRangeOfInt() {
        InputStream in = new SequenceInputStream(
                createRepeatingStream(">a\n", "\n", 1L << 31), new ByteArrayInputStream(bytes("?")));
        assertThatThrownBy(() -> countBases(in)).hasMessageContaining("(line 2147483650)");
    }

    @Test
    void reportsUnreadableInputAsBadInput() {
        assertThatThrownBy(() -> SequenceReader.open(directory, DEFAULT))
                .isInstanceOf(BadInputException.class)
                .hasMessage(directory + ": is a directory");
        InputStream failing = new BulkInputStream() {
            @Override
            public int read(byte[] bytes, int from, int length) throws IOException {
                throw new IOException("Input/output error");
            }
        };
        assertThatThrownBy(() -> countBases(new SequenceInputStream(createRepeatingStream("", READ, 500_000), failing)))
                .isInstanceOf(BadInputException.class)
                .hasMessage("input: byte 500000: cannot read: Input/output error");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain.fq", "gzip-members.fq.gz", "bgzf.fq.gz", "zstd.fq.zst", "unaligned.bam"})
    @DisabledOnOs(OS.WINDOWS)
    void aNamedPipeReadsAsTheFile(String name) throws Exception {
        Path pipe = directory.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        byte[] content = Files.readAllBytes(Reading.CASES.resolve(name));
        FutureTask<Path> writer = new FutureTask<>(() -> Files.write(pipe, content));
        new Thread(writer).start();
        SequenceReader reader = SequenceReader.open(pipe, DEFAULT);
        assertThat(readSegments(reader, DEFAULT, 2)).hasSize(12).isEqualTo(readSegments(content, DEFAULT));
        assertThat(reader.getBytesRead()).isEqualTo(content.length);
        writer.get();
    }

    /** The number of bases. */
    private static long countBases(InputStream in) throws IOException {
        try (SequenceReader reader = SequenceReader.open(in, "input", DEFAULT)) {
            long baseCount = 0;
            for (SequenceBatch batch = new SequenceBatch(); reader.read(batch); ) {
                baseCount += batch.getLength() - batch.getSegmentCount();
            }
            return baseCount;
        }
    }

    /** Returns at most {@code step} bytes per read and reports none as available, as a pipe may. */
    private static InputStream createShortReadStream(byte[] content, int step) {
        InputStream in = new ByteArrayInputStream(content);
        return new BulkInputStream() {
            @Override
            public int read(byte[] bytes, int from, int length) throws IOException {
                return in.read(bytes, from, Math.min(step, length));
            }
        };
    }

    /** {@code head}, then {@code repeatedBytes} bytes of repeated {@code unit}. */
    private static InputStream createRepeatingStream(String head, String unit, long repeatedBytes) {
        byte[] units = bytes(unit.repeat(4096));
        InputStream tail = new BulkInputStream() {
            private long position;

            @Override
            public int read(byte[] bytes, int from, int length) {
                int byteIndex = (int) (position % units.length);
                int count = (int) Math.min(Math.min(length, units.length - byteIndex), repeatedBytes - position);
                System.arraycopy(units, byteIndex, bytes, from, count);
                position += count;
                return count == 0 ? -1 : count;
            }
        };
        return new SequenceInputStream(new ByteArrayInputStream(bytes(head)), tail);
    }
}
