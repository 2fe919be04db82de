package kqf.io.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.FutureTask;
import kqf.io.BadInputException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZOutputStream;

@Timeout(60)
class DecoderBudgetTest {
    private static final int MIB = 1 << 20;

    @Test
    void anXzDictionaryMustFit() throws IOException {
        byte[] file = createXzFile();
        assertThat(countBytes(file, DecoderBudget.createForIndependentInputs(5 * MIB, 8)))
                .isEqualTo(100);
        assertRejected(file, DecoderBudget.createForSimultaneousInputs(6 * MIB, 2), "xz window exceeds the 3 MiB");
    }

    @Test
    void aLongZstdWindowCountsOnlyAsFarAsTheOutputFillsIt() throws IOException {
        DecoderBudget budget = DecoderBudget.createForIndependentInputs(4 * MIB, 1);
        assertThat(countBytes(createZstdFile(24, 3 * MIB), budget)).isEqualTo(3 * MIB);
        assertRejected(createZstdFile(24, 5 * MIB), budget, "zstd window exceeds the 4 MiB");
        assertThat(countBytes(createZstdFile(21, 20 * MIB), budget)).isEqualTo(20 * MIB);
    }

    @Test
    void aLaterZstdFrameCannotExceedTheBudget() throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.writeBytes(createZstdFile(20, 100));
        file.writeBytes(createZstdFile(24, 5 * MIB));
        assertRejected(file.toByteArray(), DecoderBudget.createForIndependentInputs(4 * MIB, 1), "zstd window");
    }

    @Test
    void anInputWaitsUntilAnotherReleasesItsWindow() throws Exception {
        byte[] file = createXzFile();
        DecoderBudget budget = DecoderBudget.createForIndependentInputs(6 * MIB, 2);
        FutureTask<Long> second = new FutureTask<>(() -> countBytes(file, budget));
        try (DecompressedInput first = openInput(file, budget)) {
            assertThat(first.read()).isZero();
            Thread thread = Thread.ofPlatform().start(second);
            while (thread.isAlive() && thread.getState() != Thread.State.WAITING) {
                Thread.sleep(1);
            }
            assertThat(second).isNotDone();
        }
        assertThat(second.get()).isEqualTo(100);
    }

    private static void assertRejected(byte[] file, DecoderBudget budget, String expectedText) {
        assertThatThrownBy(() -> countBytes(file, budget))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(expectedText);
    }

    private static byte[] createXzFile() throws IOException {
        LZMA2Options options = new LZMA2Options(0);
        options.setDictSize(4 * MIB);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (OutputStream xz = new XZOutputStream(file, options)) {
            xz.write(new byte[100]);
        }
        return file.toByteArray();
    }

    private static byte[] createZstdFile(int windowLog, int size) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (OutputStream zstd = new ZstdOutputStream(file).setLong(windowLog)) {
            zstd.write(new byte[size]);
        }
        return file.toByteArray();
    }

    private static DecompressedInput openInput(byte[] file, DecoderBudget budget) throws IOException {
        return DecompressedInput.open(new ByteArrayInputStream(file), "input", Chunk.DEFAULT_BYTES, budget);
    }

    private static long countBytes(byte[] file, DecoderBudget budget) throws IOException {
        try (DecompressedInput input = openInput(file, budget)) {
            return input.transferTo(OutputStream.nullOutputStream());
        }
    }
}
