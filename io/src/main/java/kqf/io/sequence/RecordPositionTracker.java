package kqf.io.sequence;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import kqf.core.support.ReorderBuffer;
import kqf.io.format.ParseState;
import org.jspecify.annotations.Nullable;

/**
 * Sums the records and lines of chunks, which complete in any order, and determines the first failure in file order
 * with its position. Thread-safe.
 */
final class RecordPositionTracker {
    /** An error in the record {@code recordNumber} (0 before the first) and the line {@code lineNumber}, from 1. */
    record Failure(Exception cause, long recordNumber, long lineNumber) {}

    private record ChunkResult(
            int recordCount, int lineCount, @Nullable Exception failure) {}

    private final ReorderBuffer<ChunkResult> results = new ReorderBuffer<>((_, result) -> commitResult(result));
    private final CompletableFuture<Failure> firstFailure = new CompletableFuture<>();
    private volatile long recordCount;
    private long lineCount;

    /** Submits the outcome of one chunk without waiting; {@code failure} is null on success. */
    void submitResult(long chunkIndex, ParseState state, @Nullable Exception failure) throws IOException {
        results.submitResult(chunkIndex, new ChunkResult(state.recordCount, state.lineCount, failure));
    }

    private void commitResult(ChunkResult result) {
        long totalRecordCount = recordCount + result.recordCount;
        recordCount = totalRecordCount;
        lineCount += result.lineCount;
        if (result.failure != null) {
            firstFailure.complete(new Failure(result.failure, totalRecordCount, lineCount + 1));
        }
    }

    /** Returns the number of records before the first incomplete chunk. */
    long getRecordCount() {
        return recordCount;
    }

    /** Returns the first failure, once some chunk is known to have failed. Waits only for chunks already claimed. */
    Failure awaitFirstFailure() {
        return firstFailure.join();
    }
}
