package kqf.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkloadTest {
    @TempDir
    Path data;

    @Test
    void keepsTheBytesThatPublishedFiguresWereMeasuredOn() throws IOException {
        Workload.TINY.ensureFiles(data, 1);

        assertThat(data.resolve("tiny_1.fq"))
                .hasDigest("SHA-256", "d8e165b1a549bb5115af676b42f46eb51736a497a5da2af1a40af14bf2a15a78");
        assertThat(data.resolve("tiny_2.fq"))
                .hasDigest("SHA-256", "47eb4b6071a170b7dd73fac855a75aa95f5b167ea27f4a41807c23423d1740b7");
        assertThat(data.toFile().list()).containsExactlyInAnyOrder("tiny_1.fq", "tiny_2.fq");
    }

    @Test
    void reusesExistingFiles() throws IOException {
        Path file = Files.writeString(data.resolve("assembly.fa"), ">mine");

        Workload.ASSEMBLY.ensureFiles(data, 1);

        assertThat(file).hasContent(">mine");
    }

    @Test
    void refusesTheFilesOfAnotherSeed() throws IOException {
        Workload.checkSeed(data, 1);

        assertThatIOException().isThrownBy(() -> Workload.checkSeed(data, 2)).withMessageContaining("seed 2");
    }
}
