package kqf.pipelines.lookup.batch;

import java.io.Closeable;
import java.io.IOException;
import kqf.core.MemoryBudgetException;
import kqf.io.format.FileHeader;
import kqf.io.format.ReadOptions;
import kqf.io.format.SequenceBatch;
import kqf.pipelines.input.SequenceInput;
import org.jspecify.annotations.Nullable;

/** A position in the records of one input, from which it appends them to batches. Not thread-safe. */
final class RecordCursor implements Closeable {
    /** The peak memory per byte of a whole record: in the parser, the prefetch window, batches and output buffers. */
    static final int BYTES_PER_RECORD_BYTE = 24;

    private static final SequenceBatch NO_CHUNK = new SequenceBatch();

    private final SequenceInput input;
    private final ReadOptions options;
    private final PrefetchingReader reader;
    private final long memoryBytes;
    private final int maxRangeBases;
    private @Nullable Runnable stallHandler;

    private SequenceBatch chunk = NO_CHUNK;
    private int chunkSegment;
    private long recordCount;
    private boolean isExhausted;

    /** The offset in the chunk segment at which its next range starts; 0 unless it has been split. */
    private int resumeOffset;

    /** The number of bases of the current record that are in batches. */
    private long recordLength;

    private byte[] unfinishedName = {};

    /**
     * Starts reading {@code input}.
     *
     * @param maxRangeBases the length at which records are split, unless {@code options} keep their text
     */
    RecordCursor(SequenceInput input, ReadOptions options, int threadCount, long memoryBytes, int maxRangeBases) {
        this.input = input;
        this.options = options;
        this.memoryBytes = memoryBytes;
        this.maxRangeBases = options.keepText() ? Integer.MAX_VALUE : maxRangeBases;
        // The reader's budget covers about a sixth of the copies of a record.
        reader = new PrefetchingReader(input, options.withMemoryBytes(memoryBytes / 6), threadCount);
    }

    /**
     * Drains the pipe of {@code mate} whenever this input stalls. One process may write both pipes in large blocks, and
     * be blocked on the one that is ahead.
     */
    void drainWhileStalled(RecordCursor mate) {
        stallHandler = () -> mate.reader.extendWindow(mate.memoryBytes / 2);
    }

    /** Returns whether any record, or part of one, remains. Blocks until that is known. */
    boolean hasNext() throws IOException {
        if (chunk.getSegmentCount() == 0 && !isExhausted) {
            SequenceBatch next = reader.takeChunk(stallHandler);
            isExhausted = next == null;
            chunk = next == null ? NO_CHUNK : next;
        }
        return !isExhausted;
    }

    /** Returns the header of the input. Blocks until its first records have arrived. */
    FileHeader readHeader() throws IOException {
        hasNext();
        return reader.getHeader();
    }

    /** Returns whether the input starts with pairs. Call it before the first {@link #appendNext}. */
    boolean isInterleaved() throws IOException {
        return hasNext() && MateNames.isInterleaved(chunk);
    }

    /** Appends the next record, or the next range of a long one. {@link #hasNext} must have returned true. */
    void appendNext(SegmentBatch batch) {
        int start = chunk.getStart(chunkSegment) + resumeOffset;
        int end = start + Math.min(chunk.getEnd(chunkSegment) - start, maxRangeBases);
        if (isAtRecordStart()) {
            requireMemory();
            recordCount++;
            recordLength = (long) end - start;
            batch.startSegment();
            batch.addRange(chunk, chunkSegment, start, end);
        } else {
            int overlap = resumeOffset == 0 ? chunk.getOverlapLength(chunkSegment) : options.overlap();
            if (batch.getSegmentCount() == 0) {
                batch.continueRecord(unfinishedName, recordLength - overlap);
                batch.addRange(chunk, chunkSegment, start, end);
            } else {
                batch.addRange(chunk, chunkSegment, start + overlap, end);
            }
            recordLength += (long) end - start - overlap;
        }
        resumeOffset = end < chunk.getEnd(chunkSegment) ? end - options.overlap() - chunk.getStart(chunkSegment) : 0;
        if (resumeOffset == 0 && ++chunkSegment == chunk.getSegmentCount()) {
            SequenceBatch consumed = chunk;
            batch.addReleaseAction(() -> reader.recycleChunk(consumed));
            chunk = NO_CHUNK;
            chunkSegment = 0;
        }
    }

    /** Marks the last segment of a full batch if its record continues. */
    void finishBatch(SegmentBatch batch) throws IOException {
        if (!options.keepText() && hasNext() && !isAtRecordStart()) {
            batch.markLastRecordUnfinished();
            unfinishedName = batch.copyName(batch.getSegmentCount() - 1);
        }
    }

    private boolean isAtRecordStart() {
        return resumeOffset == 0 && chunk.startsRecord(chunkSegment);
    }

    private void requireMemory() {
        if (options.keepText()) {
            long requiredBytes =
                    (long) (chunk.textEnd(chunkSegment) - chunk.textStart(chunkSegment)) * BYTES_PER_RECORD_BYTE;
            if (requiredBytes > memoryBytes) {
                throw new MemoryBudgetException(requiredBytes - memoryBytes);
            }
        }
    }

    String getName() {
        return input.getName();
    }

    long getRecordCount() {
        return recordCount;
    }

    long getBytesRead() {
        return reader.getBytesRead();
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }
}
