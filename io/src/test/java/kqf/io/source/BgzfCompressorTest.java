package kqf.io.source;

import static org.assertj.core.api.Assertions.assertThat;

import htsjdk.samtools.util.BlockCompressedInputStream;
import htsjdk.samtools.util.BlockCompressedStreamConstants;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Random;
import java.util.zip.GZIPInputStream;
import kqf.io.sequence.Reading;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

public class BgzfCompressorTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 0x1fe00, 0x1fe02, 500_000})
    void otherReadersDecodeTheOutput(int length) throws IOException {
        Random random = new Random(length);
        byte[] randomBytes = new byte[length];
        random.nextBytes(randomBytes);
        for (byte[] data : new byte[][] {randomBytes, Reading.bytes(Reading.randomBases(random, length))}) {
            byte[] file = compress(data);
            assertThat(new GZIPInputStream(new ByteArrayInputStream(file)).readAllBytes())
                    .isEqualTo(data);
            assertThat(new BlockCompressedInputStream(new ByteArrayInputStream(file)).readAllBytes())
                    .isEqualTo(data);
        }
    }

    @Test
    void theEndMarkerIsTheStandardOne() {
        assertThat(BgzfCompressor.getEndMarker()).isEqualTo(BlockCompressedStreamConstants.EMPTY_GZIP_BLOCK);
    }

    /** Returns a file of two separately compressed halves. */
    public static byte[] compress(byte[] data) {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (BgzfCompressor bgzf = new BgzfCompressor()) {
            int half = data.length / 2;
            file.writeBytes(bgzf.compress(data, 0, half));
            file.writeBytes(bgzf.compress(data, half, data.length - half));
        }
        file.writeBytes(BgzfCompressor.getEndMarker());
        return file.toByteArray();
    }
}
