package kqf.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SampleSheetTest extends CommandTest {
    private static final String COUNT_SHEET = "count --sample-sheet ~/sheet.csv -o ~/out";

    /** The one sequence in each of a.fa to d.fa. */
    private final List<String> sequences = new ArrayList<>();

    @BeforeEach
    void writeInputs() throws IOException {
        Dna dna = new Dna(1);
        for (char name = 'a'; name <= 'd'; name++) {
            sequences.add(dna.generateBases(90));
            writeFile(name + ".fa", Dna.formatFasta(List.of(sequences.getLast())));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sample,fastq_1,fastq_2\nx,a.fa,b.fa\ny,d.fa,\nx,c.fa\n",
                "\uFEFFSample;Fastq_1;Fastq_2;note\r\n\"x\" ; a.fa ;b.fa;\"a;b\"\r\n;;;\r\ny;d.fa;;\r\nx;c.fa;;",
                "Run 7\t\t\r\rfastq_1\tsample\tfastq_2\ra.fa\tx\tb.fa\rd.fa\ty\rc.fa\tx\r",
                "\"\",#SAMPLE,FASTQ 1,fastq.2\n1,x,a.fa,b.fa\n2,y,d.fa,NA\n3,x,c.fa,NA\n",
                "sample,fastq_1,fastq_2\nx,a.fa,b.fa\n\uFEFF\"fastq-1\",sample\nd.fa,y\nc.fa,x\n"
            })
    void readsSheetsAsSpreadsheetsSaveThem(String sheet) throws IOException {
        writeFile("sheet.csv", sheet);
        runCommand(COUNT_SHEET);
        assertSampleContains("x", 0, 3);
        assertSampleContains("y", 3, 4);
    }

    @Test
    void rejectsInvalidSheetsBeforeAnyWork() throws IOException {
        Files.createLink(resolveFile("link.fa"), resolveFile("a.fa"));
        assertSheetRejected(2, "sample,fastq_1\nok,a.fa\n../up,b.fa\n", "row 3: the sample name ../up would leave");
        assertSheetRejected(2, "sample,fastq_1\nx,a.fa\nX,b.fa\n", "row 3: the sample names x and X clash");
        assertSheetRejected(3, "sample,fastq_1\nx,a.fa\ny,link.fa\n", "row 3: link.fa is already in row 2");
        assertSheetRejected(3, "sample,fastq_1\nx,a.fa\n\ny,absent.fa\n", "row 4: absent.fa: no such file");
        assertSheetRejected(3, "sample,fastq_1\n,a.fa\n", "row 2: no sample name");
        assertSheetRejected(3, "sample,fastq_1\nx,NA\n", "row 2: no file for x");
        assertSheetRejected(3, "sample,fastq_1\nx,a.fa,b.fa\n", "row 2: more cells");
        assertSheetRejected(3, "sample,fastq_1,second\nx,a.fa,b.fa\n", "row 2: column second names the read file");
        assertSheetRejected(3, "sample,fastq_1,R2\nx,a.fa,r.FASTQ.gz\n", "row 2: column R2 names the read file");
        assertSheetRejected(3, "x,a.fa\n", "no header");
    }

    @Test
    void rejectsOversizedAndMalformedText() throws IOException {
        String header = "sample,fastq_1\n";
        assertSheetRejected(3, ",".repeat(1 << 20), "no header");
        assertSheetRejected(3, header + ",".repeat(1 << 20), "a table may have at most");
        assertSheetRejected(3, header + "\"" + "x,a.fa\n".repeat(1 << 17), "a table may have at most");
        assertSheetRejected(3, header + "\n".repeat(1 << 20), "row 1048577: a table may have at most");
        assertSheetRejected(3, "sample,fastq_1,note\nx,a.fa,\"open\ny,b.fa,\n", "row 2: malformed CSV");
        Files.writeString(resolveFile("sheet.csv"), header + ",\n".repeat(1 << 18) + "é,a.fa\n", ISO_8859_1);
        assertRejected(3, COUNT_SHEET, "not UTF-8");
    }

    @Test
    void neverOverwritesTheSheet() throws IOException {
        writeFile("x.cqf", "sample,fastq_1\nx,a.fa\n");
        assertRejected(2, "count --sample-sheet ~/x.cqf -o ~/.", "would replace an input");
    }

    @Test
    void warnsOfUnequalMatesEmptyInputsAndEmptiedSamples() throws IOException {
        writeFile("two.fa", Dna.formatFasta(sequences.subList(0, 2)));
        writeFile("empty.fa", "");
        writeFile("sheet.csv", "sample,fastq_1,fastq_2,long\nx,a.fa,two.fa\ny,b.fa,c.fa,l.fq\nz,empty.fa\n");
        CommandResult outcome = tryCommand(COUNT_SHEET + " -q --min-count 2");
        assertThat(outcome.exitCode()).isZero();
        assertThat(outcome.err().lines())
                .hasSize(4)
                .anyMatch(line -> line.matches(".*warning: x: the mates .* 1 in .*a.fa and 2 in .*two.fa"))
                .anyMatch(line -> line.matches(".*warning: y: .* drops 100% .*"))
                .anyMatch(line -> line.matches(".*warning: .*row 3: column long is ignored.*"))
                .anyMatch(line -> line.matches(".*warning: .*empty.fa: the input is empty.*"));
    }

    @Test
    void continuesAfterABadSampleAndResumes() throws IOException {
        writeFile("bad.fq", "@r\nACGT\n+\nIIII\n@r\nAC");
        writeFile("sheet.csv", "sample,fastq_1\nx,a.fa\nbad,bad.fq\ny,d.fa\n");
        CommandResult outcome = tryCommand(COUNT_SHEET + " -t 1");
        assertThat(outcome.exitCode()).isEqualTo(3);
        assertThat(outcome.err()).contains("x.cqf: 60 ", "y.cqf: 60 ", "sample bad: ", "1 of 3 samples failed: bad");
        assertThat(resolveFile("out/bad.cqf")).doesNotExist();
        assertSampleContains("y", 3, 4);

        writeFile("sheet.csv", "sample,fastq_1\nx,a.fa\nbad,c.fa\ny,d.fa\n");
        assertThat(listSkippedSamples("")).containsExactly("x", "y");
        assertSampleContains("bad", 2, 3);
    }

    @Test
    void resumeSkipsOnlyFiltersThatItWouldReproduce() throws IOException {
        writeFile("sheet.csv", "sample,fastq_1\nx,a.fa\ny,d.fa\n");
        runCommand(COUNT_SHEET);
        assertThat(listSkippedSamples("")).containsExactly("x", "y");

        writeFile("sheet.csv", "sample,fastq_1\nx,a.fa\nx,b.fa\ny,d.fa\n");
        assertThat(listSkippedSamples(""))
                .as("an added file that is older than the filter")
                .containsExactly("y");
        assertSampleContains("x", 0, 2);

        writeFile("b.fa", Dna.formatFasta(sequences.subList(1, 3)));
        Files.setLastModifiedTime(resolveFile("b.fa"), FileTime.fromMillis(0));
        assertThat(listSkippedSamples("")).as("a replaced input").containsExactly("y");
        assertSampleContains("x", 0, 3);

        runCommand("count ~/c.fa -o ~/out/y.cqf");
        assertThat(listSkippedSamples("")).as("a replaced filter").containsExactly("x");

        String options = "";
        for (String option : List.of(
                "-k 21", "--stranded", "--min-quality 2", "--phred-offset 64", "--min-count auto", "--fpr 0.1")) {
            options += " " + option;
            assertThat(listSkippedSamples(options)).as(option).isEmpty();
        }
        assertThat(listSkippedSamples(options + " -t 3")).containsExactly("x", "y");
    }

    private List<String> listSkippedSamples(String options) {
        CommandResult outcome = tryCommand(COUNT_SHEET + " --resume" + options);
        assertThat(outcome.exitCode()).as(outcome.err()).isZero();
        return outcome.err()
                .lines()
                .filter(line -> line.endsWith("skipped)"))
                .map(line -> line.replaceAll(".*/(\\w+)\\.cqf.*", "$1"))
                .toList();
    }

    private void assertSheetRejected(int exitCode, String sheet, String message) throws IOException {
        writeFile("sheet.csv", sheet);
        assertRejected(exitCode, COUNT_SHEET, "sheet.csv: " + message);
    }

    private void assertSampleContains(String name, int fromIndex, int toIndex) {
        assertThat(runCommand("dump --sort ~/out/" + name + ".cqf"))
                .isEqualTo(Dna.formatTsv(Dna.countKmers(sequences.subList(fromIndex, toIndex), 31, true)));
    }
}
