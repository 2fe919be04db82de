package kqf.pipelines.count;

import java.io.IOException;
import kqf.core.support.Workers;
import kqf.io.format.BufferBudget;
import kqf.io.format.SequenceBatch;
import kqf.pipelines.Progress;

/**
 * One thread that reads batches from an {@link InputQueue}. Where there are more pipes than threads to count on, several
 * tasks share one consumer, and lock it only while it processes a batch.
 */
final class InputReaderTask implements Workers.Loop {
    /** Receives the batches. Need not be thread-safe. */
    interface Consumer {
        /** Processes a batch. {@code fractionRead} refers to all inputs, and is 0 if their size is unknown. */
        void accept(SequenceBatch batch, double fractionRead);

        /** Emits all buffered data. More batches may follow. */
        void flush();
    }

    private final InputQueue queue;
    private final InputQueue.Cursor cursor;
    private final Consumer consumer;
    private final Progress progress;
    private final long inputBytes;
    private final Runnable onLongRecord;
    private final SequenceBatch batch = new SequenceBatch();

    InputReaderTask(InputQueue queue, Consumer consumer, Progress progress, long inputBytes, Runnable onLongRecord) {
        this.onLongRecord = onLongRecord;
        this.queue = queue;
        this.consumer = consumer;
        this.progress = progress;
        this.inputBytes = inputBytes;
        cursor = queue.createCursor();
    }

    @Override
    public boolean runStep() throws IOException {
        if (!cursor.readBatch(batch)) {
            return false;
        }
        if (batch.getLength() > BufferBudget.LARGE_BUFFER_BYTES / 2) {
            onLongRecord.run();
        }
        long bytesRead = queue.getBytesRead();
        synchronized (consumer) {
            consumer.accept(batch, inputBytes > 0 ? (double) bytesRead / inputBytes : 0);
        }
        progress.update("reading", bytesRead, inputBytes);
        return true;
    }

    @Override
    public void finish() {
        synchronized (consumer) {
            consumer.flush();
        }
    }
}
