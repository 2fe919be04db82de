package kqf.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedOutputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Very large and skewed inputs, piped into a process with a small budget and a smaller heap. */
@Tag("slow")
class SkewTest extends CommandTest {
    private final Dna dna = new Dna(8);

    private void countFromStdin(String header, int chunkCount, IntFunction<String> chunkAt) throws Exception {
        Process process = Processes.startShell(directory, "HEAP=-Xmx96m; kqf count -q -t 4 -m 256M --tmp . -o s.cqf -");
        try (OutputStream in = new BufferedOutputStream(process.getOutputStream())) {
            in.write(header.getBytes(US_ASCII));
            for (int i = 0; i < chunkCount; i++) {
                in.write(chunkAt.apply(i).getBytes(US_ASCII));
            }
        }
        assertThat(Processes.awaitResult(process)).isEqualTo(new CommandResult(0, "", ""));
    }

    /**
     * Counts one line of {@code repeatCount} copies of {@code unit}, and asserts the counts computed arithmetically.
     */
    private void assertRepeat(String unit, int repeatCount) throws Exception {
        countFromStdin(">one line\n", repeatCount, _ -> unit);
        Map<String, Long> counts = Dna.countKmers(List.of(unit + unit.substring(0, 30)), 31, true);
        counts.replaceAll((_, count) -> count * (repeatCount - 1));
        Dna.countKmers(List.of(unit), 31, true).forEach((kmer, count) -> counts.merge(kmer, count, Long::sum));
        assertThat(runCommand("dump --sort ~/s.cqf")).isEqualTo(Dna.formatTsv(counts));
    }

    @Test
    void polyAPastTwoToThe32() throws Exception {
        assertRepeat("A".repeat(100_000), 43_000);
    }

    @Test
    void aShortTandemRepeat() throws Exception {
        assertRepeat("TTAGGG".repeat(10_000), 17_000);
    }

    @Test
    void threeGigabasesOnOneLine() throws Exception {
        assertRepeat(dna.generateBases(100_000), 30_000);
    }

    @Test
    void oneAmpliconTenMillionTimes() throws Exception {
        String amplicon = dna.generateBases(250);
        String record = "@r\n" + amplicon + "\n+\n" + "I".repeat(250) + "\n";
        countFromStdin("", 10_000_000, _ -> record);
        Map<String, Long> counts = Dna.countKmers(List.of(amplicon), 31, true);
        counts.replaceAll((_, count) -> count * 10_000_000);
        assertThat(runCommand("dump --sort ~/s.cqf")).isEqualTo(Dna.formatTsv(counts));
    }

    @Test
    void aFilterAboveTwoGibibytes() throws Exception {
        countFromStdin(">r\n", 430, i -> new Dna(i).generateBases(1_000_000));
        assertThat(Files.size(resolveFile("s.cqf"))).isGreaterThan(1L << 31);
        assertThat(readInfo("--verify ~/s.cqf")).containsEntry("total", "429999970");
        writeFile("q.fa", Dna.formatFasta(List.of(new Dna(7).generateBases(100_000))));
        assertThat(parseTable(runCommand("query ~/s.cqf -s ~/q.fa")).getFirst()).containsEntry("hits", "99970");
    }
}
