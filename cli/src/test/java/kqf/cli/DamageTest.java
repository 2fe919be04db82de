package kqf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A corrupt filter gives the expected output or exit code 3. The core's tests cover every byte; these, every command. */
class DamageTest extends CommandTest {
    @BeforeEach
    void createFilters() throws IOException {
        countSample("s", 21, List.of(new Dna(6).generateBases(60)));
        runCommand("freeze --min-count 1 ~/s.cqf -o ~/s.xor");
        runCommand("index ~/s.cqf -o ~/s.kqi");
    }

    @ParameterizedTest
    @CsvSource({
        "cqf, info --verify ~/f",
        "cqf, histo ~/f",
        "cqf, dump ~/f",
        "cqf, compare ~/f ~/s.cqf",
        "cqf, merge ~/f -o ~/out",
        "cqf, freeze --min-count 1 ~/f -o ~/out",
        "cqf, index ~/f -o ~/out",
        "cqf, qv --min-count 1 ~/f ~/s.fa",
        "cqf, query ~/f -s ~/s.fa",
        "xor, query ~/f -s ~/s.fa",
        "kqi, query ~/f -s ~/s.fa",
        "kqi, index ~/f -o ~/out",
        "xor, filter ~/f ~/s.fa --matched -"
    })
    void corruptionGivesExpectedOutputOrError(String kind, String commandLine) throws IOException {
        byte[] intact = Files.readAllBytes(resolveFile("s." + kind));
        Files.write(resolveFile("f"), intact);
        String expected = runCommand(commandLine) + readAndDeleteOutput();
        int errorCount = 0;
        for (int offset = commandLine.length() % 13; offset < intact.length; offset += 13) {
            byte[] flipped = intact.clone();
            flipped[offset] ^= (byte) (1 << (offset % 8));
            for (byte[] damaged : List.of(flipped, Arrays.copyOf(intact, offset))) {
                Files.write(resolveFile("f"), damaged);
                CommandResult outcome = tryCommand(commandLine);
                if (outcome.exitCode() == 0) {
                    assertThat(outcome.out() + readAndDeleteOutput()).isEqualTo(expected);
                } else {
                    assertThat(outcome.exitCode()).as(outcome.err()).isEqualTo(3);
                    assertThat(readAndDeleteOutput()).isEmpty();
                    errorCount++;
                }
            }
        }
        assertThat(errorCount).isGreaterThan(intact.length / 13);
    }

    private String readAndDeleteOutput() throws IOException {
        String bytes = Files.exists(resolveFile("out")) ? Arrays.toString(Files.readAllBytes(resolveFile("out"))) : "";
        Files.deleteIfExists(resolveFile("out"));
        return bytes;
    }

    @Test
    void eachKindOfCorruptionHasItsOwnMessage() throws IOException {
        byte[] bytes = Files.readAllBytes(resolveFile("s.cqf"));
        assertRejected(3, "dump ~/s.fa", "s.fa: not a kqf filter");
        assertRejected(3, "dump ~/absent", "absent: no such file");
        Files.write(resolveFile("truncated"), Arrays.copyOf(bytes, 100));
        assertRejected(3, "dump ~/truncated", "cut short");
        bytes[50]++;
        Files.write(resolveFile("flipped"), bytes);
        assertRejected(3, "dump ~/flipped", "corrupt");
    }
}
