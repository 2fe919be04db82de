package kqf.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import kqf.benchmarks.BashRunner.Usage;
import kqf.benchmarks.InterleavedTimer.Outcome;
import kqf.benchmarks.InterleavedTimer.Result;
import kqf.benchmarks.Job.Input;
import kqf.benchmarks.Job.Tool;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class InterleavedTimerTest {
    @TempDir
    Path directory;

    @Test
    void alternatesAndStartsEachRunInAnEmptyDirectory() throws IOException {
        List<Result> results = timeScripts(
                0, "echo a >>../order; cat \"$@\" >>out", "echo b >>../order; ls >>../order; echo 1000 >out");

        assertThat(Files.readAllLines(directory.resolve("order"))).containsExactly("a", "b", "a", "b");
        assertThat(results)
                .extracting(Result::outcome)
                .containsExactly(new Outcome(5, 5, "1000"), new Outcome(5, 5, "1000"));
        assertThat(results.getFirst().usage().peakRssMegabytes()).isPositive();
    }

    @Test
    void refusesAnswersThatDifferByMoreThanTheTolerance() throws IOException {
        assertThat(timeScripts(0.01, "echo 1000 >out", "echo 1005 >out")).hasSize(2);
        assertThatIOException()
                .isThrownBy(() -> timeScripts(0.01, "echo 1000 >out", "echo 1020 >out"))
                .withMessageContaining("'1020'");
        assertThatIOException()
                .isThrownBy(() -> timeScripts(0, "echo 1000 >out", "echo 1001 >out"))
                .withMessageContaining("'1001'");
    }

    @Test
    void reportsAToolThatFailsInsteadOfTimingIt() {
        assertThatIOException()
                .isThrownBy(() -> timeScripts(0, "cat absent | cat; echo 1 >out"))
                .withMessageContaining("No such file");
    }

    @Test
    void takesTheMedianOfEachMeasure() {
        assertThat(InterleavedTimer.computeMedians(new Usage(9, 1, 5), new Usage(1, 2, 6), new Usage(2, 9, 4)))
                .isEqualTo(new Usage(2, 2, 5));
        assertThat(InterleavedTimer.computeMedians(new Usage(1, 2, 3), new Usage(3, 4, 5)))
                .isEqualTo(new Usage(2, 3, 4));
    }

    private List<Result> timeScripts(double tolerance, String... scripts) throws IOException {
        var runner = new BashRunner(directory, Map.of());
        assumeTrue(runner.hasProgram("time"), "needs GNU time");
        Files.writeString(directory.resolve("input"), "1000\n");
        var input = new Input("../input", "", List.of());
        return InterleavedTimer.timeTools(
                runner,
                Stream.of(scripts)
                        .map(script -> new Tool("tool", input, script, "cat out", tolerance))
                        .toList(),
                2,
                BashRunner::timeScript);
    }
}
