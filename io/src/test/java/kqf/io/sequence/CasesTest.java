package kqf.io.sequence;

import static java.util.Map.entry;
import static kqf.io.sequence.Reading.CASES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import kqf.io.BadInputException;
import kqf.io.format.ReadOptions;
import kqf.io.source.Chunk;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every input of test-data/cases gives its expected counts, or an error that names the cause. */
public class CasesTest {
    private static final String NOT_SEQUENCES = "not FASTA, FASTQ, SAM, BAM or CRAM";
    private static final String NO_MEMBER = "damaged gzip data .*neither a whole header nor the end";

    /** Accepted by some parsers, but rare enough that a clear error suffices. */
    private static final Map<String, String> REJECTED = Map.of(
            "cr-only.fa",
            "lines end in CR alone",
            "semicolon-comment.fa",
            "record 1 \\(line 2\\): ';' is not a base",
            "gzip-zero-padded.fq.gz",
            NO_MEMBER,
            "gzip-twice.fq.gz.gz",
            NOT_SEQUENCES);

    /** Our wording for each cause in the manifest that we word differently. */
    private static final Map<String, String> MESSAGE_PATTERNS = Map.ofEntries(
            entry("truncated gzip", "truncated gzip|" + NO_MEMBER),
            entry("gzip checksum mismatch", "damaged (gzip|BGZF) data .*(trailer|checksum)"),
            entry("gzip length mismatch", "damaged gzip data .*trailer"),
            entry("data after the gzip stream", NO_MEMBER),
            entry("truncated (no BGZF end marker, or record 6 incomplete)", "no end marker"),
            entry("no BGZF end marker", "no end marker"),
            entry("zstd checksum mismatch", "damaged zstd data .*checksum"),
            entry("truncated BAM", "truncated BGZF"),
            entry("record 6 (line 21) is incomplete", "record 6 \\(line 21\\): the record is incomplete"),
            entry("last SAM line has too few fields", "record 12 \\(line 14\\): .*Not enough fields"),
            entry("malformed record 6 or 7 (lines 21 to 26)", "record 7 \\(line 26\\): .*should start here"),
            entry("malformed record 6 or 7 (lines 21 to 27)", "record 6 \\(line 21\\): .*lengths differ"),
            entry("record 6 (line 21) has no + line", "record 6 \\(line 21\\): the record has no \\+ line"),
            entry("line 21 does not start with @", "\\(line 21\\): a FASTQ record should start here, with @"),
            entry("FASTQ record inside a FASTA file, and its line", "line 45\\): a FASTQ record inside a FASTA"),
            entry("> inside sequence line 10", "line 10\\): '>' inside a sequence line"),
            entry("NUL bytes at line 21", "\\(line 21\\): a FASTQ record should start here"),
            entry("NUL bytes at line 11", "\\(line 11\\): .*NUL bytes"),
            entry("not FASTA, FASTQ, SAM or BAM", NOT_SEQUENCES),
            entry("not FASTA, FASTQ, SAM or BAM (looks like HTML)", NOT_SEQUENCES),
            entry("UTF-16 text", "encoded as UTF-16"),
            entry("tar archive", NOT_SEQUENCES),
            entry("zip archive", NOT_SEQUENCES),
            entry("protein, not DNA or RNA", "protein or text, not DNA or RNA"),
            entry("digits in place of bases (colour space)", "digits suggest colour space"),
            entry("digits in place of bases", "digits suggest .* quality scores"),
            entry("truncated gzip (the second input only)", "truncated gzip"));

    private record Setting(int threads, int chunkBytes) {}

    static Stream<Arguments> cases() throws IOException {
        return Files.readAllLines(CASES.resolve("cases.tsv")).stream()
                .skip(1)
                .map(row -> row.split("\t", -1))
                .map(row -> Arguments.of(row[0], Integer.parseInt(row[1]), row[2].equals("ok"), row[3], row[4]));
    }

    @ParameterizedTest(name = "{0} k={1}")
    @MethodSource("cases")
    void matchesManifest(String files, int k, boolean valid, String detail, String kind) throws IOException {
        List<String> names = List.of(files.split("\\|", -1));
        boolean large = kind.matches("large-counts|long-records|buffer-edges");
        List<Setting> settings = large
                ? List.of(new Setting(1, Chunk.DEFAULT_BYTES), new Setting(4, 4096))
                : List.of(
                        new Setting(1, Chunk.DEFAULT_BYTES),
                        new Setting(1, 7),
                        new Setting(4, 61),
                        new Setting(3, 500));
        for (Setting setting : settings) {
            if (valid && !REJECTED.containsKey(files)) {
                assertThat(count(names, k, setting)).as("%s %s", files, setting).isEqualTo(expected(detail));
            } else {
                String literal = detail.replace("(", "\\(").replace(")", "\\)");
                assertThatThrownBy(() -> count(names, k, setting), "%s %s", files, setting)
                        .isInstanceOf(BadInputException.class)
                        .hasMessageStartingWith(CASES.resolve(names.getLast()) + ": ")
                        .hasMessageFindingMatch(
                                REJECTED.getOrDefault(files, MESSAGE_PATTERNS.getOrDefault(detail, literal)));
            }
        }
    }

    private static Map<String, Long> count(List<String> names, int k, Setting setting) throws IOException {
        ReadOptions options = ReadOptions.DEFAULT.withOverlap(k - 1);
        List<String> sequences = new ArrayList<>();
        for (String name : names) {
            SequenceReader reader = Reading.open(CASES.resolve(name), options, setting.chunkBytes);
            sequences.addAll(Reading.extractBases(Reading.readSegments(reader, options, setting.threads)));
        }
        return Reading.countKmers(sequences, k);
    }

    public static Map<String, Long> expected(String file) throws IOException {
        Map<String, Long> counts = new TreeMap<>();
        for (String line : Files.readAllLines(CASES.resolve(file))) {
            int tab = line.indexOf('\t');
            counts.put(line.substring(0, tab), Long.parseLong(line.substring(tab + 1)));
        }
        return counts;
    }
}
