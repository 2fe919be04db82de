package kqf.pipelines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import kqf.core.Resources;
import kqf.pipelines.text.OutputBuffer;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class OutputTest {
    private static final int PAIR_COUNT = 150_000;

    @TempDir
    Path directory;

    /** The second mates exceed the queue several times, and the reader opens their pipe first. */
    @ParameterizedTest
    @CsvSource({"fq, 1, 1000", "fq, 8, 100000", "gz, 1, 1000", "gz, 64, 20000"})
    void writesMatesOfUnequalLengthToOneReader(String extension, int threadCount, int batchSize) throws Exception {
        Path firstPipe = createPipe("1." + extension);
        Path secondPipe = createPipe("2." + extension);
        Resources resources = Resources.defaults().withThreads(threadCount).withMemory(Resources.MIN_MEMORY_BYTES);
        FutureTask<Integer> reader = new FutureTask<>(() -> countLinePairs(secondPipe, firstPipe));
        Thread.ofPlatform().daemon().start(reader);
        SplittableRandom random = new SplittableRandom(1);
        try (Output first = Output.to(firstPipe, List.of(), resources);
                Output second = Output.to(secondPipe, List.of(), resources)) {
            OutputBuffer shortMates = new OutputBuffer(first);
            OutputBuffer longMates = new OutputBuffer(second);
            for (int pair = 1; pair <= PAIR_COUNT; pair++) {
                shortMates
                        .appendNumber(pair)
                        .appendNumbers(random.nextLong(Long.MAX_VALUE))
                        .appendNewline();
                longMates
                        .appendNumber(pair)
                        .appendNumbers(random.longs(6, 0, Long.MAX_VALUE).toArray())
                        .appendNewline();
                if (pair % batchSize == 0 || pair == PAIR_COUNT) {
                    longMates.flush();
                    shortMates.flush();
                }
            }
            Output.commitAll(List.of(first, second));
        }
        assertThat(reader.get()).isEqualTo(PAIR_COUNT);
    }

    private Path createPipe(String name) throws IOException, InterruptedException {
        Path pipe = directory.resolve(name);
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        return pipe;
    }

    /** Reads two pipes alternately, as {@code paste} does. */
    private static int countLinePairs(Path left, Path right) throws IOException {
        try (BufferedReader first = openPipe(left);
                BufferedReader second = openPipe(right)) {
            int pairCount = 0;
            for (String line = first.readLine(); line != null; line = first.readLine()) {
                String prefix = ++pairCount + "\t";
                assertThat(line.startsWith(prefix) && second.readLine().startsWith(prefix))
                        .isTrue();
            }
            assertThat(second.readLine()).isNull();
            return pairCount;
        }
    }

    private static BufferedReader openPipe(Path pipe) throws IOException {
        InputStream stream = new FileInputStream(pipe.toFile());
        if (pipe.toString().endsWith(".gz")) {
            stream = GzipCompressorInputStream.builder()
                    .setInputStream(stream)
                    .setDecompressConcatenated(true)
                    .get();
        }
        return new BufferedReader(new InputStreamReader(stream, UTF_8));
    }

    @Test
    void replacesSequenceFileOnlyWithSequences() throws IOException {
        Path file = Files.writeString(directory.resolve("reads"), ">old\nACGT\n");
        try (Output output = Output.to(file, List.of())) {
            assertThatThrownBy(() -> output.write(ByteBuffer.wrap("ACGT\t1\n".getBytes(UTF_8))))
                    .isInstanceOf(OptionException.class);
        }
        assertThat(file).hasContent(">old\nACGT\n");
        try (Output output = Output.to(file, List.of())) {
            output.write(ByteBuffer.wrap(">new\nTT\n".getBytes(UTF_8)));
            output.commit();
        }
        assertThat(file).hasContent(">new\nTT\n");
    }
}
