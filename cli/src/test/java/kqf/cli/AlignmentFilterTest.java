package kqf.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import htsjdk.samtools.SAMFileHeader;
import htsjdk.samtools.SAMFileWriter;
import htsjdk.samtools.SAMFileWriterFactory;
import htsjdk.samtools.SAMRecord;
import htsjdk.samtools.SamReader;
import htsjdk.samtools.SamReaderFactory;
import htsjdk.samtools.ValidationStringency;
import htsjdk.samtools.reference.FastaSequenceIndexCreator;
import htsjdk.samtools.util.BlockCompressedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import kqf.io.source.HtsjdkInitializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code filter} and {@code classify} on SAM, BAM and CRAM. htsjdk's file writers create the inputs, and its reader checks the outputs. */
class AlignmentFilterTest extends CommandTest {
    private static final int TEMPLATE_COUNT = 2400;
    private static final int READ_LENGTH = 60;
    private static final String QUALITIES = "#5" + "I".repeat(READ_LENGTH - 2);
    private static final String HEADER = """
            @HD\tVN:1.6\tSO:unsorted
            @SQ\tSN:s0\tLN:5000
            @RG\tID:lane\tSM:sample
            @PG\tID:aligner\tPN:aligner
            @CO\ta comment
            """;

    private final Dna dna = new Dna(8);
    private final String host = dna.generateBases(5000);
    private final String other = dna.generateBases(5000);

    @BeforeEach
    void countHostKmers() throws IOException {
        HtsjdkInitializer.disableLogging();
        countSample("host", 31, List.of(host));
        writeFile("reference.fa", ">s0\n" + host + "\n");
        FastaSequenceIndexCreator.create(resolveFile("reference.fa"), false);
    }

    private String getBases(int offset, boolean isHost) {
        return (isHost ? host : other).substring(offset, offset + READ_LENGTH);
    }

    private static String formatRecord(String name, int flags, String bases) {
        String qualities = bases.equals("*") ? "*" : QUALITIES;
        return "%s\t%d\ts0\t1\t60\t60M\t%s\t0\t%s\t%s\tXB:B:s,1,-2\tRG:Z:lane\tXI:i:%d\n"
                .formatted(name, flags, flags % 2 == 1 ? "=\t1" : "*\t0", bases, qualities, name.hashCode());
    }

    /** Of each 3 templates one matches, through one primary record alone; their layouts repeat after 4. */
    private String formatTemplate(int index) {
        String name = "t" + index;
        String decisive = getBases(index, index % 3 == 0);
        String unmatched = getBases(index + 100, false);
        String misleading = getBases(index, index % 3 != 0);
        return switch (index % 4) {
            case 0 -> formatRecord(name, 65, decisive) + formatRecord(name, 145, unmatched);
            case 1 -> formatRecord(name, 0, decisive) + formatRecord(name, 2048, misleading);
            case 2 -> formatRecord(name, 129, decisive) + formatRecord(name, 65, unmatched);
            default ->
                formatRecord(name, 321, misleading)
                        + formatRecord(name, 65, unmatched)
                        + formatRecord(name, 2113, misleading)
                        + formatRecord(name, 129, decisive)
                        + formatRecord(name, 2177, misleading);
        };
    }

    private String formatTemplates(IntPredicate isIncluded) {
        return IntStream.range(0, TEMPLATE_COUNT)
                .filter(isIncluded)
                .mapToObj(this::formatTemplate)
                .collect(Collectors.joining());
    }

    private SamReader openAlignments(String name) {
        return SamReaderFactory.makeDefault()
                .validationStringency(ValidationStringency.SILENT)
                .referenceSequence(resolveFile("reference.fa"))
                .open(resolveFile(name));
    }

    private void writeAlignments(String name, String sam) throws IOException {
        writeFile("source.sam", sam);
        try (SamReader reader = openAlignments("source.sam");
                SAMFileWriter writer = new SAMFileWriterFactory()
                        .makeWriter(reader.getFileHeader(), true, resolveFile(name), resolveFile("reference.fa"))) {
            reader.forEach(writer::addAlignment);
        }
    }

    private List<String> readRecords(String name) throws IOException {
        List<String> records = new ArrayList<>();
        try (SamReader reader = openAlignments(name)) {
            for (SAMRecord record : reader) {
                records.add(record.getSAMString().stripTrailing());
            }
        }
        return records;
    }

    private String readHeader(String name) throws IOException {
        try (SamReader reader = openAlignments(name)) {
            return reader.getFileHeader().getSAMString();
        }
    }

    private static int parseTemplateIndex(String record) {
        return Integer.parseInt(record.substring(1, record.indexOf('\t')));
    }

    @ParameterizedTest
    @CsvSource({"sam,sam", "sam,bam", "bam,bam", "bam,sam", "cram,bam"})
    void templatesKeepTheirRecordsTagsAndHeader(String inputType, String outputType) throws IOException {
        String input = "input." + inputType;
        String matched = "matched." + outputType;
        String unmatched = "unmatched." + outputType;
        writeAlignments(input, HEADER + formatTemplates(_ -> true));
        String command = "filter ~/host.cqf ~/%s --reference ~/reference.fa --matched ~/%s --unmatched ~/%s"
                .formatted(input, matched, unmatched);
        runCommand(command + " -t 1");
        List<String> records = readRecords(input);
        assertThat(readRecords(matched))
                .isEqualTo(records.stream()
                        .filter(record -> parseTemplateIndex(record) % 3 == 0)
                        .toList());
        assertThat(readRecords(unmatched))
                .isEqualTo(records.stream()
                        .filter(record -> parseTemplateIndex(record) % 3 != 0)
                        .toList());
        assertThat(readHeader(matched)).isEqualTo(readHeader(input));

        byte[] expected = Files.readAllBytes(resolveFile(unmatched));
        runCommand(command + " -t 5");
        assertThat(resolveFile(unmatched)).hasBinaryContent(expected);
    }

    @Test
    void classifyWritesOneBamFileForEachClass() throws IOException {
        countSample("other", 31, List.of(other));
        String pair = formatRecord("p", 65, getBases(0, true)) + formatRecord("p", 145, getBases(9, true));
        String single = formatRecord("s", 0, getBases(0, false)) + formatRecord("s", 2048, getBases(0, true));
        writeAlignments("input.bam", HEADER + pair + single);
        assertThat(runCommand("classify ~/host.cqf ~/other.cqf -s ~/input.bam -o ~/bins"))
                .contains("host\t2\t120\n", "other\t1\t60\n");
        assertThat(readRecords("bins/host.bam"))
                .isEqualTo(readRecords("input.bam").subList(0, 2));
        assertThat(readRecords("bins/other.bam"))
                .isEqualTo(readRecords("input.bam").subList(2, 4));
    }

    @Test
    void stdoutHasTheFormatOfTheInput() throws IOException {
        writeFile("input.sam", HEADER + formatTemplates(index -> index < 12));
        assertThat(runCommand("filter ~/host.cqf ~/input.sam --matched -"))
                .isEqualTo(HEADER + formatTemplates(index -> index < 12 && index % 3 == 0));

        writeAlignments("input.bam", HEADER + formatTemplate(1));
        ByteArrayOutputStream stdout = new ByteArrayOutputStream();
        String[] arguments = {
            "filter",
            resolveFile("host.cqf").toString(),
            resolveFile("input.bam").toString(),
            "--unmatched",
            "-"
        };
        assertThat(Main.run(arguments, stdout, new ByteArrayOutputStream())).isZero();
        Files.write(resolveFile("stdout.bam"), stdout.toByteArray());
        assertThat(readRecords("stdout.bam")).isEqualTo(readRecords("input.bam"));
        assertThat(BlockCompressedInputStream.checkTermination(resolveFile("stdout.bam")))
                .isEqualTo(BlockCompressedInputStream.FileTermination.HAS_TERMINATOR_BLOCK);
    }

    @Test
    void inputWithoutRecordsGivesItsHeaderOnEveryRun() throws IOException {
        writeAlignments("input.bam", HEADER);
        for (int run = 0; run < 2; run++) {
            runCommand("filter ~/host.cqf ~/input.bam --matched ~/out.bam");
            assertThat(readHeader("out.bam")).isEqualTo(readHeader("input.bam"));
            assertThat(readRecords("out.bam")).isEmpty();
        }
    }

    @Test
    void matesThatAreApartAreRejectedUnlessTheyAreIndependent() throws IOException {
        String first = formatRecord("a", 65, getBases(0, true));
        String records = first + formatRecord("b", 65, getBases(0, false)) + formatRecord("a", 129, getBases(0, false));
        String header = HEADER.replace("unsorted", "coordinate");
        writeFile("sorted.sam", header + records);
        assertRejected(
                3,
                "filter ~/host.cqf ~/sorted.sam --matched ~/out.bam",
                "read a",
                "samtools collate",
                "--interleaved=false");
        assertThat(runCommand("filter ~/host.cqf ~/sorted.sam --matched - --interleaved=false"))
                .isEqualTo(header + first);

        String groupedHeader = HEADER.replace("unsorted", "unsorted\tGO:query");
        writeFile("grouped.sam", groupedHeader + first + formatTemplate(4));
        assertThat(runCommand("filter ~/host.cqf ~/grouped.sam --matched - --pair both"))
                .isEqualTo(groupedHeader + first);
    }

    @Test
    void recordsApartFromTheirPrimaryAreAssignedByTheirOwnBases() throws IOException {
        String supplementary = formatRecord("a", 2048, getBases(0, true));
        String others = formatRecord("b", 0, getBases(0, false)) + formatRecord("c", 256, "*");
        writeFile("input.sam", HEADER + supplementary + others);
        CommandResult result = tryCommand("filter ~/host.cqf ~/input.sam --matched - --unmatched ~/out.sam");
        assertThat(result.out()).isEqualTo(HEADER + supplementary);
        assertThat(resolveFile("out.sam")).hasContent(HEADER + others);
        assertThat(result.err()).contains("2 secondary or supplementary", "0 reads matched, 1 did not");
    }

    @Test
    void strandedFilterMatchesTheOrientationOfTheRead() throws IOException {
        runCommand("count -k 31 --stranded ~/host.fa -o ~/stranded.cqf");
        String sense = formatRecord("sense", 16, Dna.reverseComplement(getBases(0, true)));
        writeFile("input.sam", HEADER + sense + formatRecord("antisense", 16, getBases(0, true)));
        assertThat(runCommand("filter ~/stranded.cqf ~/input.sam --matched -")).isEqualTo(HEADER + sense);
    }

    @Test
    void alignmentsBecomeReadsInTheirOriginalOrientation() throws IOException {
        writeAlignments("input.bam", HEADER + formatTemplate(0) + formatTemplate(6) + formatTemplate(15));
        runCommand("filter ~/host.cqf ~/input.bam --matched ~/out_1.fq --matched ~/out_2.fq");
        assertThat(resolveFile("out_1.fq"))
                .hasContent(formatFastq("t0/1", getBases(0, true), QUALITIES)
                        + formatFastq("t6/1", getBases(106, false), QUALITIES)
                        + formatFastq("t15/1", getBases(115, false), QUALITIES));
        assertThat(resolveFile("out_2.fq"))
                .hasContent(formatFastq("t0/2", Dna.reverseComplement(getBases(100, false)), "I".repeat(58) + "5#")
                        + formatFastq("t6/2", getBases(6, true), QUALITIES)
                        + formatFastq("t15/2", getBases(15, true), QUALITIES));

        writeAlignments("single.bam", HEADER + formatTemplate(9));
        runCommand("filter ~/host.cqf ~/single.bam --matched ~/out.fa");
        assertThat(resolveFile("out.fa")).hasContent(">t9\n" + getBases(9, true) + "\n");
        assertRejected(3, "filter ~/host.cqf ~/single.bam --matched ~/x.fq --matched ~/y.fq", "t9 has no mate");
    }

    private static String formatFastq(String title, String bases, String qualities) {
        return "@" + title + "\n" + bases + "\n+\n" + qualities + "\n";
    }

    @Test
    void readsBecomeUnalignedRecords() throws IOException {
        writeFile("r_1.fq", formatFastq("p/1 1:N:0\tx", getBases(0, true), QUALITIES));
        writeFile("r_2.fq", "@p/2\r\nacgu\r\nRX\r\n+\r\n@ABC\r\n+D\r\n");
        runCommand("filter ~/host.cqf ~/r_1.fq ~/r_2.fq --matched ~/out.bam");
        assertThat(readRecords("out.bam"))
                .containsExactly(
                        "p\t77\t*\t0\t0\t*\t*\t0\t0\t" + getBases(0, true) + "\t" + QUALITIES + "\tCO:Z:1:N:0 x",
                        "p\t141\t*\t0\t0\t*\t*\t0\t0\tACGTRN\t@ABC+D");
        runCommand("filter ~/host.cqf ~/r_1.fq --matched ~/out.fa");
        assertThat(resolveFile("out.fa")).hasContent(">p/1 1:N:0\tx\n" + getBases(0, true) + "\n");
    }

    @Test
    void readsReplaceAnEarlierOutputButNoOtherAlignments() throws IOException {
        writeAlignments("aligned.bam", HEADER + formatTemplate(0));
        assertRejected(2, "filter ~/host.cqf ~/host.fa --matched ~/aligned.bam", "would replace a sequence file");
        runCommand("filter ~/host.cqf ~/host.fa --unmatched ~/out.bam");
        runCommand("filter ~/host.cqf ~/host.fa --matched ~/out.bam");
        assertThat(readRecords("out.bam")).containsExactly("s0\t4\t*\t0\t0\t*\t*\t0\t0\t" + host + "\t*");
    }

    @Test
    void bytesOutsideAsciiSurviveConversion() throws IOException {
        String sam =
                HEADER + "@CO\tZoë\n" + formatRecord("é", 0, getBases(0, true)).replace("\n", "\tXZ:Z:größe\n");
        writeFile("input.sam", sam);
        runCommand("filter ~/host.cqf ~/input.sam --matched ~/first.bam");
        runCommand("filter ~/host.cqf ~/first.bam --matched ~/second.sam");
        assertThat(Files.readString(resolveFile("second.sam"), ISO_8859_1).split("\\s"))
                .containsExactlyInAnyOrder(
                        Files.readString(resolveFile("input.sam"), ISO_8859_1).split("\\s"));
    }

    @Test
    void cramHeaderStaysUtf8() throws IOException {
        SAMFileHeader header = new SAMFileHeader();
        header.addComment("Zoë 山");
        new SAMFileWriterFactory()
                .makeWriter(header, true, resolveFile("input.cram"), resolveFile("reference.fa"))
                .close();
        runCommand("filter ~/host.cqf ~/input.cram --matched ~/out.sam");
        assertThat(Files.readString(resolveFile("out.sam"))).contains("@CO\tZoë 山\n");
    }

    @Test
    void conversionsThatWouldLoseDataAreRejected() throws IOException {
        String record = formatRecord("a", 0, getBases(0, true));
        writeFile("headerless.sam", record);
        writeFile("tag.sam", HEADER + record.replace("XI:i:", "XI:i:x"));
        writeFile("joined.sam", HEADER + record + HEADER + record);
        writeFile("name.fa", ">" + "n".repeat(255) + "\n" + getBases(0, true) + "\n");
        writeAlignments("input.bam", HEADER + formatTemplate(0));
        String filter = "filter ~/host.cqf ~/";
        assertRejected(3, filter + "headerless.sam --matched ~/out.bam", "no @SQ line for its reference s0");
        assertRejected(3, filter + "tag.sam --matched ~/out.bam", "read a cannot be written as BAM");
        assertRejected(3, filter + "joined.sam --matched ~/out.sam", "line 7", "samtools merge");
        assertRejected(3, filter + "name.fa --matched ~/out.bam", "254 bytes");
        assertRejected(3, filter + "name.fa --matched ~/out.fq", "no qualities");
        assertRejected(3, filter + "input.bam ~/headerless.sam --matched ~/out.fq", "holds both mates");
        writeFile("mate.fq", formatFastq("s0", "A", "I"));
        assertRejected(2, filter + "host.fa ~/mate.fq --matched -", "both FASTA and FASTQ");
        assertRejected(2, filter + "input.bam --matched ~/out.cram", "CRAM cannot be written");
        assertRejected(2, filter + "input.bam --matched ~/out.bam.zst", "its own compression");
        assertRejected(2, filter + "input.bam --matched ~/x.bam --matched ~/y.bam", "holds both mates");
    }
}
