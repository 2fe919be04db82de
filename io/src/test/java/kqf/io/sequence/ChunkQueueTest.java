package kqf.io.sequence;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import kqf.io.format.BufferBudget;
import kqf.io.format.FastaFormat;
import kqf.io.format.ReadOptions;
import kqf.io.source.Chunk;
import kqf.io.source.ChunkSource;
import kqf.io.source.DecompressedInput;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ChunkQueueTest {
    private static final int CHUNK_COUNT = 20;
    private static final int READ_AHEAD_COUNT = 5;

    /** Chunk i is the line i. The first load blocks until {@link #resumeSignal} completes. */
    private static final class DelayedSource implements ChunkSource {
        final CompletableFuture<Boolean> delaySignal = new CompletableFuture<>();
        final CompletableFuture<Boolean> resumeSignal = new CompletableFuture<>();
        final AtomicInteger claimedCount = new AtomicInteger();

        @Override
        public void claimChunk(Chunk chunk, int bytes) {
            byte[] line = (">" + claimedCount.incrementAndGet() + "\n").getBytes(US_ASCII);
            chunk.clear(line.length);
            chunk.append(line, 0, line.length);
            chunk.isLast = claimedCount.get() == CHUNK_COUNT;
        }

        @Override
        public void loadChunk(Chunk chunk) {
            if (delaySignal.complete(true)) {
                resumeSignal.join();
            }
        }

        @Override
        public long getBytesRead() {
            return 0;
        }

        @Override
        public void close() {}
    }

    @Test
    @Timeout(60)
    void loadsUpToTheReadAheadLimitPastADelayedChunkAndKeepsTheOrder() throws Exception {
        DelayedSource source = new DelayedSource();
        ChunkQueue queue = new ChunkQueue(
                new DecompressedInput("input", source, 16),
                new RecordBoundaryAligner(new FastaFormat(ReadOptions.DEFAULT), BufferBudget.UNLIMITED),
                16);
        queue.setReadAheadCount(READ_AHEAD_COUNT);
        assertThat(takeText(queue)).as("the bytes buffered by format detection").isEmpty();
        CompletableFuture<Thread> secondThread = new CompletableFuture<>();
        try (ExecutorService executor = Executors.newCachedThreadPool()) {
            Future<String> first = executor.submit(() -> takeText(queue));
            source.delaySignal.join();
            Future<String> second = executor.submit(() -> {
                secondThread.complete(Thread.currentThread());
                return takeText(queue);
            });
            while (secondThread.join().getState() != Thread.State.WAITING) {
                Thread.sleep(1);
            }
            int claimedCount = source.claimedCount.get();
            source.resumeSignal.complete(true);
            assertThat(claimedCount).isEqualTo(2 + READ_AHEAD_COUNT);
            assertThat(new String[] {first.get(), second.get()}).containsExactlyInAnyOrder(">1\n", ">2\n");
        }
        for (int line = 3; line <= CHUNK_COUNT; line++) {
            assertThat(takeText(queue)).isEqualTo(">" + line + "\n");
        }
        assertThat(queue.takeEntry(new Chunk())).isNull();
    }

    private static String takeText(ChunkQueue queue) throws IOException {
        ChunkQueue.Entry entry = queue.takeEntry(new Chunk());
        assertThat(entry).isNotNull();
        return new String(entry.chunk.bytes, entry.chunk.start, entry.chunk.getSize(), US_ASCII);
    }
}
