package kqf.pipelines.profile;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Arrays;
import kqf.io.BadInputException;
import kqf.io.source.Chunk;
import kqf.io.source.DecompressedInput;
import org.junit.jupiter.api.Test;

class HistogramLineLimitTest {
    @Test
    void rejectsALineWithoutEndBeforeBufferingIt() throws IOException {
        InputStream endlessLine = new InputStream() {
            @Override
            public int read(byte[] bytes, int from, int length) {
                Arrays.fill(bytes, from, from + length, (byte) read());
                return length;
            }

            @Override
            public int read() {
                return '7';
            }
        };
        InputStream rows = new ByteArrayInputStream("1 20\r\n2 10\r\n".getBytes(US_ASCII));
        try (DecompressedInput input =
                DecompressedInput.open(new SequenceInputStream(rows, endlessLine), "input", Chunk.DEFAULT_BYTES)) {
            assertThatThrownBy(new HistogramReader(input)::readSpectrum)
                    .isInstanceOf(BadInputException.class)
                    .hasMessageStartingWith("input: line 3: longer than 4096 characters");
        }
    }
}
