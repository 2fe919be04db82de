package kqf.io.sequence;

import static kqf.io.format.ReadRole.DETACHED;
import static kqf.io.format.ReadRole.FIRST_MATE;
import static kqf.io.format.ReadRole.ORPHAN;
import static kqf.io.format.ReadRole.SECOND_MATE;
import static kqf.io.format.ReadRole.SINGLE;
import static kqf.io.sequence.Reading.bytes;
import static kqf.io.sequence.Reading.extractBases;
import static kqf.io.sequence.Reading.readSegments;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import htsjdk.samtools.SAMFileWriter;
import htsjdk.samtools.SAMFileWriterFactory;
import htsjdk.samtools.SamReader;
import htsjdk.samtools.SamReaderFactory;
import htsjdk.samtools.ValidationStringency;
import htsjdk.samtools.reference.FastaSequenceIndexCreator;
import htsjdk.samtools.util.GZIIndex;
import htsjdk.samtools.util.SequenceUtil;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import kqf.io.BadInputException;
import kqf.io.format.ReadOptions;
import kqf.io.format.ReadRole;
import kqf.io.format.SequenceBatch;
import kqf.io.sequence.Reading.Segment;
import kqf.io.source.BgzfCompressorTest;
import kqf.io.source.HtsjdkInitializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AlignmentsTest {
    private static final String CHR1 = "ACGTTGCAAC" + Reading.randomBases(new Random(1), 50);
    private static final String CHR2 = "GGGATCCATA" + Reading.randomBases(new Random(2), 50);
    private static final String SAM = """
            @HD VN:1.6 SO:unsorted
            @SQ SN:chr1 LN:60 M5:%s
            @SQ SN:chr2 LN:60 M5:%s
            forward 0 chr1 1 60 6M * 0 0 ACGATG II#III
            reverse 16 chr2 1 60 6M * 0 0 GGGATC #IIIII
            forward 256 chr2 1 0 6M * 0 0 ACGATG IIIIII
            reverse 2048 chr1 1 60 3M3H * 0 0 ACG III
            unmapped 4 * 0 0 * * 0 0 TTNCA *
            """.formatted(
                    SequenceUtil.calculateMD5String(bytes(CHR1)), SequenceUtil.calculateMD5String(bytes(CHR2)))
            .replace(' ', '\t');

    @TempDir
    Path directory;

    private ReadOptions options;

    @BeforeEach
    void writeReference() throws IOException {
        HtsjdkInitializer.disableLogging();
        options = ReadOptions.DEFAULT.withReference(createReference("right.fa", CHR2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"sam", "bam", "cram"})
    void readsEachPrimaryRecordOnce(String format) throws IOException {
        byte[] file = writeAlignments(format);
        assertThat(extractBases(readSegments(file, options))).containsExactly("ACGATG", "GGGATC", "TTNCA");
        assertThat(extractBases(
                        readSegments(file, options.withOriginalStrand(true).withMinQuality(10))))
                .containsExactly("ACNATG", "GATCCN", "TTNCA");
        assertThat(readSegments(Reading.open(file, options.withKeepNames(true), 3), options.withKeepNames(true), 3))
                .extracting(Segment::name)
                .containsExactly("forward", "reverse", "unmapped");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sam", "bam"})
    void chunksNeverSplitATemplate(String format) throws IOException {
        String records = Stream.of(
                        "a 321", "a 129", "a 2177", "a 65", "b/1 65", "b/2 129", "* 0", "* 0", "c 256", "c 2048",
                        "d 65")
                .map(nameAndFlags -> (nameAndFlags + " chr1 1 60 3M * 0 0 ACG III\n").replace(' ', '\t'))
                .collect(Collectors.joining());
        byte[] file = writeAlignments(format, SAM.substring(0, SAM.indexOf("forward")) + records);
        ReadOptions textOptions = options.withKeepText(true);
        List<Segment> expected = readSegments(file, textOptions);
        for (int chunkBytes = 1; chunkBytes < 200; chunkBytes += 7) {
            assertThat(readSegments(Reading.open(file, textOptions, chunkBytes), textOptions, 2))
                    .isEqualTo(expected);
            assertThat(readRoles(Reading.open(file, textOptions, chunkBytes)))
                    .containsExactly(
                            SECOND_MATE, FIRST_MATE, FIRST_MATE, SECOND_MATE, SINGLE, SINGLE, DETACHED, ORPHAN);
            assertThat(readRoles(Reading.open(file, textOptions.withSplitMates(true), chunkBytes)))
                    .containsExactly(DETACHED, SINGLE, SINGLE, SINGLE, SINGLE, SINGLE, SINGLE, DETACHED, SINGLE);
        }
    }

    private static List<ReadRole> readRoles(SequenceReader reader) throws IOException {
        List<ReadRole> roles = new ArrayList<>();
        try (reader) {
            for (SequenceBatch batch = new SequenceBatch(); reader.read(batch); ) {
                IntStream.range(0, batch.getSegmentCount())
                        .mapToObj(batch::getRole)
                        .forEach(roles::add);
            }
        }
        return roles;
    }

    @Test
    void cramRequiresMatchingReference() throws IOException {
        byte[] cram = writeAlignments("cram");
        assertThatThrownBy(() -> readSegments(cram, ReadOptions.DEFAULT)).hasMessageContaining("set reference");
        assertThatThrownBy(() -> readSegments(cram, options.withReference(directory.resolve("absent.fa"))))
                .hasMessageContaining("cannot read the reference");
        Path wrong = createReference("wrong.fa", CHR1);
        assertThatThrownBy(() -> readSegments(cram, options.withReference(wrong)))
                .hasMessageMatching("input: sequence chr2: .* is not the one that this CRAM was made with");
        Files.delete(directory.resolve("wrong.fa.fai"));
        assertThatThrownBy(() -> readSegments(cram, options.withReference(wrong)))
                .hasMessageContaining("samtools faidx");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void cramReferenceMayHaveAnyFileName(boolean isCompressed) throws IOException {
        byte[] cram = writeAlignments("cram");
        byte[] fasta = Files.readAllBytes(directory.resolve("right.fa"));
        Path reference = Files.write(
                directory.resolve("dataset_7.dat"), isCompressed ? BgzfCompressorTest.compress(fasta) : fasta);
        Files.copy(directory.resolve("right.fa.fai"), directory.resolve("dataset_7.dat.fai"));
        if (isCompressed) {
            GZIIndex.createIndex(reference, false);
        }
        assertThat(extractBases(readSegments(cram, options.withReference(reference))))
                .containsExactly("ACGATG", "GGGATC", "TTNCA");
    }

    @Test
    void detectsTruncatedCorruptOrConcatenatedCram() throws IOException {
        byte[] cram = writeAlignments("cram");
        Reading.assertCorruptionIsDetected(cram, options, 3);
        ByteArrayOutputStream concatenated = new ByteArrayOutputStream();
        concatenated.writeBytes(cram);
        concatenated.writeBytes(cram);
        assertThatThrownBy(() -> readSegments(concatenated.toByteArray(), options))
                .hasMessageContaining("after the CRAM end marker");
    }

    @Test
    void rejectsInvalidCramContainerSize() throws IOException {
        byte[] cram = writeAlignments("cram");
        int firstContainer = 26;
        ByteBuffer.wrap(cram).order(ByteOrder.LITTLE_ENDIAN).putInt(firstContainer, Integer.MAX_VALUE);
        assertThatThrownBy(() -> readSegments(cram, options))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("damaged CRAM data");
    }

    @Test
    void rejectsReferenceMatchSymbols() {
        assertThatThrownBy(() -> readSegments(bytes(SAM.replace("GGGATC", "GG==TC")), options))
                .hasMessageStartingWith("input: record 2 (line 5): '=' is not a base");
    }

    private Path createReference(String name, String chr2) throws IOException {
        Path file = Files.writeString(directory.resolve(name), ">chr1\n" + CHR1 + "\n>chr2\n" + chr2 + "\n");
        FastaSequenceIndexCreator.create(file, false);
        return file;
    }

    private byte[] writeAlignments(String format) throws IOException {
        return writeAlignments(format, SAM);
    }

    private byte[] writeAlignments(String format, String text) throws IOException {
        Path sam = Files.writeString(directory.resolve("source.sam"), text);
        Path file = directory.resolve("reads." + format);
        try (SamReader in = SamReaderFactory.makeDefault()
                        .validationStringency(ValidationStringency.SILENT)
                        .open(sam);
                SAMFileWriter out =
                        new SAMFileWriterFactory().makeWriter(in.getFileHeader(), true, file, options.reference())) {
            in.forEach(out::addAlignment);
        }
        return Files.readAllBytes(file);
    }
}
