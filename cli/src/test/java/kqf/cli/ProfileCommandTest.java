package kqf.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;

/** The inputs and outputs of {@code kqf profile}. */
class ProfileCommandTest extends CommandTest {
    private static final String HEADER =
            "sample\tk\tploidy\tgenome_size\theterozygosity\trepeat_fraction\tcoverage\terror_rate\tmin_count\tmodel_fit\n";

    private void countDiploid(String options) throws IOException {
        Dna dna = new Dna(11);
        String genome = dna.generateBases(30_000);
        List<String> reads = new ArrayList<>(dna.generateReads(genome, 5000, 150, 0.005));
        reads.addAll(dna.generateReads(dna.mutateBases(genome, 0.015), 5000, 150, 0.005));
        writeFile("reads.fa", Dna.formatFasta(reads));
        runCommand("count -k 31 ~/reads.fa -o ~/reads.cqf" + options);
    }

    @Test
    void agreesWithInfoAndGivesTheHaploidSize() throws IOException {
        countDiploid("");
        String output = runCommand("profile ~/reads.cqf --plot ~/plot.svg");
        Map<String, String> row = parseTable(output).getFirst();
        assertThat(output).startsWith(HEADER + "reads\t31\t2\t");
        assertThat(Long.parseLong(row.get("genome_size"))).isCloseTo(30_000, within(1200L));
        assertThat(readInfo("~/reads.cqf"))
                .containsEntry("genome_size", row.get("genome_size"))
                .containsEntry("suggested_min_count", row.get("min_count"));
        assertThat(runCommand("profile --json ~/reads.cqf"))
                .startsWith("{\"sample\":\"reads\",\"k\":31,\"ploidy\":2,\"genome_size\":" + row.get("genome_size"));
        runCommand("histo ~/reads.cqf --plot ~/histo.svg");
        assertThat(resolveFile("plot.svg")).hasSameTextualContentAs(resolveFile("histo.svg"));
        assertRejected(2, "profile -k 21 ~/reads.cqf", "-k is 21", "k = 31");
    }

    @Test
    void readsHistogramsAsToolsAndUsersSaveThem() throws IOException {
        countDiploid("");
        String expected = runCommand("profile ~/reads.cqf");
        String histogram = runCommand("histo ~/reads.cqf");
        for (String text : List.of(
                histogram,
                histogram.replace(' ', '\t') + "9999\t0\n10000\t0\n",
                "0 0\n" + histogram.replaceAll("(?m)^\\d+ 0\n", ""),
                "\ufeff" + histogram.replace("\n", "\r\n"),
                "# 31-mers\nReads of 2 lanes\n\ncount,kmers\n" + histogram.replace(' ', ',') + ",\n",
                histogram.replaceAll("(\\d+) (\\d+)", "\"$1\";\"$2.0\""),
                String.join("\n", histogram.lines().toList().reversed()))) {
            writeFile("reads.histo", text);
            assertThat(runCommand("profile -k 31 ~/reads.histo")).as(text).isEqualTo(expected);
        }
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(resolveFile("reads.hist.gz")))) {
            out.write(histogram.getBytes(UTF_8));
        }
        assertThat(runCommand("profile -k 31 ~/reads.hist.gz")).isEqualTo(expected);
    }

    @Test
    void rejectsInvalidHistogramsAndOptions() throws IOException {
        Map<String, String> messageByText = Map.of(
                "",
                "has no rows",
                ">a\nACGT\n",
                "count its k-mers first",
                "1 1,234\n",
                "line 1: expected 2 fields without thousands separators",
                "n/a 5\n2 3\n",
                "line 1: expected an integer",
                "1 5\n2 12.000\n",
                "line 2: expected an integer",
                "1 5\n2 -3\n",
                "not -3",
                "1 5\n2\n",
                "line 2",
                "1 5\n2 3\n1 4\n",
                "the count 1 follows 2",
                "1 9223372036854775807\n2 1\n",
                "above 2^63 - 1");
        for (Map.Entry<String, String> entry : messageByText.entrySet()) {
            writeFile("h.txt", entry.getKey());
            assertRejected(3, "profile -k 21 ~/h.txt", "h.txt", entry.getValue());
        }
        writeFile("h.txt", "1 5\n");
        assertRejected(2, "profile ~/h.txt", "-k is required");
        assertRejected(2, "profile -k 21 --ploidy 7 ~/h.txt", "--ploidy");
        assertRejected(2, "profile -k 21 --coverage NaN ~/h.txt", "--coverage");
    }

    @Test
    void printsNaAndTheReasonAndEscapesNames() throws Exception {
        writeFile("<a&b>.histo", "1 90000\n2 400\n");
        CommandResult result = tryCommand("profile -q -k 21 ~/<a&b>.histo --plot ~/plot.svg");
        assertThat(result.out()).isEqualTo(HEADER + "<a&b>\t21\t2" + "\tNA".repeat(7) + "\n");
        assertThat(result.err()).contains("<a&b>: no fit: the spectrum has no coverage peak");
        assertThat(DocumentBuilderFactory.newDefaultInstance()
                        .newDocumentBuilder()
                        .parse(resolveFile("plot.svg").toFile())
                        .getDocumentElement()
                        .getTextContent())
                .contains("<a&b>: 21-mer spectrum", "No fit");
    }

    @Test
    void givesNoSizeForStrandedKmers() throws IOException {
        countDiploid(" --stranded");
        CommandResult result = tryCommand("profile ~/reads.cqf");
        assertThat(parseTable(result.out()).getFirst()).containsEntry("genome_size", "NA");
        assertThat(result.err()).contains("stranded");
        assertThat(readInfo("~/reads.cqf")).containsEntry("genome_size", "NA");
    }
}
