package kqf.io.sequence;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import kqf.io.format.ReadOptions;
import kqf.io.format.SequenceBatch;
import kqf.io.source.Chunk;
import org.junit.jupiter.api.Test;

class BufferRecyclingTest {
    private static final int RECORD_COUNT = 20;

    @Test
    void longRecordsReuseAFewBuffers() throws IOException {
        String bases = "ACGT".repeat(300_000);
        byte[] file = Reading.bytes(("@r\n" + bases + "\n+\n" + bases + "\n").repeat(RECORD_COUNT));
        Set<byte[]> buffers = Collections.newSetFromMap(new IdentityHashMap<>());
        int recordCount = 0;
        try (SequenceReader reader =
                Reading.open(file, ReadOptions.DEFAULT.withMemoryBytes(64 << 20), Chunk.DEFAULT_BYTES)) {
            SequenceBatch batch = new SequenceBatch();
            while (reader.read(batch)) {
                if (batch.getSegmentCount() > 0) {
                    recordCount += batch.getSegmentCount();
                    buffers.add(batch.getText());
                    buffers.add(batch.getBases());
                }
            }
        }
        assertThat(recordCount).isEqualTo(RECORD_COUNT);
        assertThat(buffers).hasSizeLessThanOrEqualTo(6);
    }
}
