package kqf.io.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.tukaani.xz.XZInputStream;

class CompressingChannelTest {
    @ParameterizedTest
    @EnumSource
    void outputIsValidAndIndependentOfThreadsAndWriteSizes(OutputCompression compression) throws IOException {
        for (int size : new int[] {0, compression.spanBytes + 1000}) {
            Random random = new Random(size);
            byte[] data = new byte[size];
            for (int i = 0; i < size; i++) {
                data[i] = (byte) "ACGT".charAt(random.nextInt(4));
            }
            byte[] file = compressData(data, compression, 1, size);
            assertThat(Arrays.mismatch(compressData(data, compression, 3, 70_001), file))
                    .isEqualTo(-1);
            InputStream stored = new ByteArrayInputStream(file);
            try (InputStream decoded = switch (compression) {
                case BGZF -> new GZIPInputStream(stored);
                case ZSTD -> new ZstdInputStream(stored);
                case BZIP2 -> new BZip2CompressorInputStream(stored, true);
                case XZ -> new XZInputStream(stored);
            }) {
                assertThat(Arrays.mismatch(decoded.readAllBytes(), data)).isEqualTo(-1);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"a.fq.GZ, BGZF", "a.bgz, BGZF", "a.zst, ZSTD", "a.bz2, BZIP2", "a.xz, XZ", "gz,", "a.gz/reads,"})
    void theExtensionSelectsTheFormat(String fileName, OutputCompression expected) {
        assertThat(OutputCompression.forFileName(fileName)).isEqualTo(expected);
    }

    private static byte[] compressData(byte[] data, OutputCompression compression, int threadCount, int writeBytes)
            throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (var channel = new CompressingChannel(Channels.newChannel(file), compression, threadCount, 1 << 30)) {
            for (int start = 0; start < data.length; start += writeBytes) {
                channel.write(ByteBuffer.wrap(data, start, Math.min(writeBytes, data.length - start)));
            }
            channel.finish();
        }
        return file.toByteArray();
    }
}
