package kqf.io.sequence;

import static kqf.io.sequence.Reading.bytes;
import static kqf.io.sequence.Reading.extractBases;
import static kqf.io.sequence.Reading.readSegments;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import kqf.io.format.ReadOptions;
import kqf.io.format.SequenceBatch;
import kqf.io.source.Chunk;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Records of megabytes under a memory budget. */
class LongRecordTest {
    private static final ReadOptions OPTIONS = ReadOptions.DEFAULT.withKeepText(true);

    @ParameterizedTest
    @ValueSource(strings = {">r\n%s\n", "@r\n%1$s\n+\n%1$s\n"})
    void budgetDoesNotChangeTheRecordsAndIsFullyReleased(String template) throws IOException {
        Random random = new Random(1);
        List<String> expected = new ArrayList<>();
        StringBuilder file = new StringBuilder();
        for (int i = 0; i < 12; i++) {
            expected.add(Reading.randomBases(random, 1009).repeat(i % 3 == 0 ? 1 : random.nextInt(2000)));
            file.append(template.formatted(expected.getLast()));
        }
        for (long memoryBytes : new long[] {1, 8 << 20, Long.MAX_VALUE}) {
            ReadOptions options = OPTIONS.withMemoryBytes(memoryBytes);
            SequenceReader reader = Reading.open(bytes(file.toString()), options, Chunk.DEFAULT_BYTES);
            assertThat(extractBases(readSegments(reader, options, 8)).equals(expected))
                    .isTrue();
            assertThat(options.budget().canRetainBuffers()).isTrue();
        }
    }

    @Test
    void readWaitsUntilALongRecordIsReleased() throws Exception {
        ReadOptions options = OPTIONS.withMemoryBytes(1 << 20);
        byte[] file = bytes((">r\n" + "A".repeat(2 << 20) + "\n").repeat(3));
        try (SequenceReader reader = Reading.open(file, options, Chunk.DEFAULT_BYTES)) {
            SequenceBatch batch = new SequenceBatch();
            while (batch.getSegmentCount() == 0) {
                assertThat(reader.read(batch)).isTrue();
            }
            FutureTask<Boolean> nextRead = new FutureTask<>(() -> reader.read(new SequenceBatch()));
            Thread thread = Thread.ofPlatform().start(nextRead);
            while (thread.getState() != Thread.State.TIMED_WAITING) {
                assertThat(thread.isAlive()).as("the second read must block").isTrue();
                Thread.sleep(1);
            }
            batch.release();
            assertThat(nextRead.get()).isTrue();
        }
    }

    @Test
    void oversizedRecordIsRejectedBeforeItIsFullyRead() throws IOException {
        ReadOptions options = OPTIONS.withMemoryBytes(64 << 20);
        SequenceReader reader =
                Reading.open(bytes(">a\nAC\n>b\n" + "A".repeat(24 << 20)), options, Chunk.DEFAULT_BYTES);
        assertThatThrownBy(() -> readSegments(reader, options, 1))
                .hasMessageStartingWith(
                        "input: record 2 (line 3): the record is longer than the 16 MiB that the memory");
        assertThat(reader.getBytesRead()).isLessThan(18 << 20);
    }
}
