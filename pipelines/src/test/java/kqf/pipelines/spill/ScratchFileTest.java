package kqf.pipelines.spill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScratchFileTest {
    @Test
    void reusesReleasedExtentsBeforeItGrows(@TempDir Path directory) throws IOException {
        try (ScratchFile file = new ScratchFile(directory)) {
            LongArrayList released = file.allocateExtents(24);
            assertThat(file.allocateExtents(8).toLongArray()).containsExactly(24, 8);
            file.releaseExtents(released);
            assertThat(file.allocateExtents(8).toLongArray()).containsExactly(0, 8);
            assertThat(file.allocateExtents(24).toLongArray()).containsExactly(8, 16, 32, 8);
        }
    }

    @Test
    void isTruncatedOnlyWhenEveryExtentIsReleased(@TempDir Path directory) throws IOException {
        try (ScratchFile file = new ScratchFile(directory)) {
            LongArrayList first = file.allocateExtents(16);
            LongArrayList second = file.allocateExtents(8);
            file.writeFully(ByteBuffer.allocate(8).putLong(0, 20), second.getLong(0));

            file.releaseExtents(first);
            file.truncateIfUnused();
            ByteBuffer buffer = ByteBuffer.allocate(8);
            file.readFully(buffer, second.getLong(0));
            assertThat(buffer.getLong(0)).isEqualTo(20);

            file.releaseExtents(second);
            file.truncateIfUnused();
            assertThatIOException()
                    .isThrownBy(() -> file.readFully(buffer.clear(), 0))
                    .withMessageContaining("unexpected end of file");
            assertThat(file.allocateExtents(8).toLongArray()).containsExactly(0, 8);
        }
    }
}
