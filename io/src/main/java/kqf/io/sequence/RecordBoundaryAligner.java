package kqf.io.sequence;

import kqf.io.format.BufferBudget;
import kqf.io.format.ParseState;
import kqf.io.format.RecordFormat;
import kqf.io.source.Chunk;
import kqf.io.source.MalformedRecordException;

/** Moves the partial record at the end of each chunk to the start of the next, in file order. Not thread-safe. */
final class RecordBoundaryAligner {
    private static final int LONG_RECORD_BYTES = BufferBudget.LARGE_BUFFER_BYTES / 2;

    private final RecordFormat format;
    private final BufferBudget budget;

    private final Chunk partialRecord = new Chunk();
    private int accountedBytes;

    /** A long record is scanned for its end only each time it has grown by half, which keeps the work linear. */
    private long rescanThresholdBytes;

    RecordBoundaryAligner(RecordFormat format, BufferBudget budget) {
        this.format = format;
        this.budget = budget;
    }

    /** Adjusts the next {@code chunk} of the file so that it can be parsed independently. */
    void alignChunk(Chunk chunk, ParseState state) throws MalformedRecordException {
        if (chunk.isLast || partialRecord.getSize() + chunk.getSize() > rescanThresholdBytes) {
            splitAtBoundary(chunk, state);
        } else {
            moveToPartialRecord(chunk, chunk.start);
        }
        chargeBudget(chunk.isLast);
    }

    private void splitAtBoundary(Chunk chunk, ParseState state) throws MalformedRecordException {
        // A long record changes owner instead of being copied, or every thread's chunk would grow to its size.
        boolean isLongRecord = partialRecord.getSize() > LONG_RECORD_BYTES;
        if (isLongRecord) {
            moveToPartialRecord(chunk, chunk.start);
            swapBuffers(chunk);
        } else {
            chunk.prepend(partialRecord);
            partialRecord.end = partialRecord.start;
        }
        if (chunk.isLast && format.isText()) {
            chunk.terminateLastLine();
        }
        int boundary = format.findBoundary(chunk, state);
        rescanThresholdBytes = Math.min((chunk.end - boundary) / 2 * 3L, budget.getMaxRecordBytes());
        if (boundary == chunk.start) {
            checkPartialRecordSize(chunk.getSize(), state);
        }
        if (boundary == chunk.start && isLongRecord) {
            swapBuffers(chunk);
        } else {
            moveToPartialRecord(chunk, boundary);
        }
    }

    private void checkPartialRecordSize(int sizeBytes, ParseState state) throws MalformedRecordException {
        state.recordCount = 1; // An error refers to the first record of the chunk.
        format.checkPartialRecordSize(sizeBytes);
        if (sizeBytes > budget.getMaxRecordBytes()) {
            throw new MalformedRecordException("the record is longer than the " + (budget.getMaxRecordBytes() >> 20)
                    + " MiB that the memory limit allows; increase the memory limit");
        }
        state.recordCount = 0;
    }

    private void moveToPartialRecord(Chunk chunk, int fromIndex) {
        int requiredBytes = partialRecord.computeRequiredBytes(chunk.end - fromIndex);
        if (requiredBytes > Math.max(partialRecord.bytes.length, BufferBudget.LARGE_BUFFER_BYTES)) {
            byte[] larger = budget.acquireBuffer(requiredBytes, true);
            System.arraycopy(partialRecord.bytes, 0, larger, 0, partialRecord.end);
            partialRecord.bytes = larger;
        }
        partialRecord.append(chunk.bytes, fromIndex, chunk.end);
        chunk.end = fromIndex;
    }

    private void swapBuffers(Chunk chunk) {
        byte[] bytes = chunk.bytes;
        int start = chunk.start;
        int end = chunk.end;
        chunk.bytes = partialRecord.bytes;
        chunk.start = partialRecord.start;
        chunk.end = partialRecord.end;
        partialRecord.bytes = bytes;
        partialRecord.start = start;
        partialRecord.end = end;
    }

    private void chargeBudget(boolean isLastChunk) {
        boolean isLarge = BufferBudget.isLarge(partialRecord.bytes);
        boolean isUnderused = partialRecord.getSize() < LONG_RECORD_BYTES;
        if (isLarge && isUnderused && (isLastChunk || !budget.canRetainBuffers())) {
            Chunk compacted = new Chunk();
            compacted.append(partialRecord.bytes, partialRecord.start, partialRecord.end);
            swapBuffers(compacted);
            budget.recycleBuffer(compacted.bytes);
        }
        int chargedBytes = BufferBudget.isLarge(partialRecord.bytes) ? partialRecord.bytes.length : 0;
        if (chargedBytes != accountedBytes) {
            budget.setPartialRecordBytes(this, chargedBytes);
            accountedBytes = chargedBytes;
        }
    }
}
