package kqf.pipelines.lookup.batch;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import kqf.io.BadInputException;
import kqf.io.format.FileHeader;
import kqf.io.format.ReadOptions;
import kqf.io.source.DecoderBudget;
import kqf.pipelines.Progress;
import kqf.pipelines.input.SequenceInput;
import org.jspecify.annotations.Nullable;

/**
 * Divides the records of one file, or of two files of mates, into batches. Lookups are cheaper in large batches, but a
 * small input should still use every thread, so batches start at a fraction of the file size and grow with the input.
 * One thread at a time may fill a batch.
 */
public final class SegmentBatchReader implements Closeable {
    private static final int MIN_BATCH_BASES = 1 << 14;

    /** Lookups in a large filter cost about a third more in batches of this size than in full ones. */
    private static final int EFFICIENT_BATCH_BASES = 1 << 18;

    /** A few large steps discard fewer arrays than doubling. */
    private static final int GROWTH_FACTOR = 4;

    /** Bounds the chunks of a batch whose records are mostly headers. */
    private static final int MIN_BASES_PER_CHUNK = 1 << 15;

    /** A smaller file is not worth another parser thread. */
    private static final int MIN_BYTES_PER_PARSER = 1 << 18;

    private final List<RecordCursor> cursors = new ArrayList<>();
    private final Progress progress;
    private final long sizeBytes;
    private final int threadCount;
    private final int maxBatchBases;
    private final int maxBatchSegments;

    /** One permit for each base of the batches that whole records have made oversized. */
    private final Semaphore oversizePermits;

    private final int maxOversizeBases;
    private Pairing pairing;
    private long batchBases;
    private long dispatchedBaseCount;

    /** Set if the flags of the records pair them, instead of {@link #pairing}. */
    private @Nullable AlignmentPairing alignmentPairing;

    /** Thrown after the complete pairs before it, since a name mismatch among those locates the error better. */
    private @Nullable BadInputException missingMate;

    /** Starts reading. Pairs require {@code options} that keep the text, and so whole records. */
    public SegmentBatchReader(
            List<Path> files, ReadOptions options, Pairing pairing, LookupBudget budget, Progress progress) {
        this.pairing = files.size() == 2 ? Pairing.INTERLEAVED : pairing;
        this.progress = progress;
        maxBatchBases = Math.max(budget.batchBases(), 2 * options.overlap() + 1);
        threadCount = budget.threadCount();
        maxBatchSegments = budget.batchSegments();
        maxOversizeBases = Math.clamp(budget.inputBytes() / RecordCursor.BYTES_PER_RECORD_BYTE, 1, Integer.MAX_VALUE);
        oversizePermits = new Semaphore(maxOversizeBases);
        List<SequenceInput> inputs = files.stream().map(SequenceInput::of).toList();
        sizeBytes = inputs.getFirst().sizeBytes();
        batchBases = computeBatchBases(sizeBytes);

        // Parsers are idle whenever their window is full, so they run only as much as the workers consume.
        int parserCount = Math.max(1, (threadCount - 1) / files.size());
        if (sizeBytes != SequenceInput.UNKNOWN) {
            parserCount = Math.clamp(sizeBytes / MIN_BYTES_PER_PARSER, 1, parserCount);
        }
        ReadOptions fileOptions = options.withKeepNames(true)
                .withSplitMates(pairing == Pairing.SINGLE)
                .withDecoderBudget(DecoderBudget.createForSimultaneousInputs(budget.inputBytes() / 4, files.size()));
        for (SequenceInput input : inputs) {
            cursors.add(new RecordCursor(
                    input, fileOptions, parserCount, budget.inputBytes() / files.size(), maxBatchBases));
        }
        if (inputs.size() == 2 && inputs.stream().allMatch(input -> input.sizeBytes() == SequenceInput.UNKNOWN)) {
            cursors.getFirst().drainWhileStalled(cursors.getLast());
            cursors.getLast().drainWhileStalled(cursors.getFirst());
        }
    }

    /** Returns the header of each file. With options that keep the text, it must precede {@link #fillBatch}. */
    public List<FileHeader> readHeaders() throws IOException {
        List<FileHeader> headers = new ArrayList<>();
        for (RecordCursor cursor : cursors) {
            FileHeader header = cursor.readHeader();
            headers.add(header);
            if (header.type().isAlignment()) {
                if (cursors.size() == 2) {
                    throw new BadInputException(
                            cursor.getName(), "SAM, BAM or CRAM holds both mates; give it as the only file of reads");
                }
                alignmentPairing = new AlignmentPairing(cursor.getName(), header);
                pairing = Pairing.SINGLE;
            }
        }
        return headers;
    }

    /** Fills the batch of task {@code index}, or returns false at the end of the input. */
    public boolean fillBatch(long index, SegmentBatch batch) throws IOException {
        RecordCursor first = cursors.getFirst();
        if (pairing == Pairing.DETECT) {
            pairing = first.isInterleaved() ? Pairing.INTERLEAVED : Pairing.SINGLE;
            if (isPaired()) {
                progress.reportInfo(first.getName() + ": the first records are mates; reading it as interleaved pairs");
            }
        }
        if (computeBatchBases(dispatchedBaseCount) >= GROWTH_FACTOR * batchBases) {
            batchBases *= GROWTH_FACTOR;
        }
        int mateCount = alignmentPairing != null ? SegmentBatch.VARIABLE_MATE_COUNT : isPaired() ? 2 : 1;
        batch.reset(index, getRecordCount(), mateCount);
        while (missingMate == null && !isFull(batch) && first.hasNext()) {
            first.appendNext(batch);
            if (alignmentPairing != null ? alignmentPairing.addTemplate(batch) : mateCount == 2) {
                appendMate(batch);
            }
        }
        if (batch.getSegmentCount() == 0) {
            requireEqualLengths();
            if (alignmentPairing != null) {
                alignmentPairing.reportDetachedRecords(progress);
            }
            return false;
        }
        first.finishBatch(batch);
        dispatchedBaseCount += batch.getBaseCount();
        progress.update("reading", first.getBytesRead(), sizeBytes);
        if (batch.getBaseCount() > 2L * maxBatchBases) {
            reserveOversizedBatch(batch);
        }
        return true;
    }

    /**
     * Returns the batch size for an input of {@code inputBases}. The collector moves the arrays of all workers serially,
     * while the gain of larger batches is divided among them, so the best size falls with the square of their number.
     */
    private long computeBatchBases(long inputBases) {
        long balancedBases = Math.clamp(inputBases / (8L * threadCount), MIN_BATCH_BASES, EFFICIENT_BATCH_BASES);
        return Math.max(balancedBases, inputBases / (4L * threadCount * threadCount));
    }

    private boolean isFull(SegmentBatch batch) {
        return batch.getBaseCount() >= Math.min(maxBatchBases, batchBases)
                || batch.getSegmentCount() >= maxBatchSegments
                || batch.getReleaseActionCount() > maxBatchBases / MIN_BASES_PER_CHUNK;
    }

    private void appendMate(SegmentBatch batch) throws IOException {
        RecordCursor second = cursors.getLast();
        if (second.hasNext()) {
            second.appendNext(batch);
            return;
        }
        missingMate = BadInputException.of(
                second.getName(),
                "mates are out of sync: it ends after {} records, with no mate for {}"
                        + (cursors.size() == 1 ? "; for unpaired reads use {interleaved}=false" : ""),
                second.getRecordCount(),
                RecordNames.decodeName(batch.copyName(batch.getSegmentCount() - 1)));
        batch.removeLastRecord();
    }

    private void requireEqualLengths() throws IOException {
        if (missingMate != null) {
            throw missingMate;
        }
        if (cursors.getLast().hasNext()) {
            throw BadInputException.of(
                    cursors.getFirst().getName(),
                    "mates are out of sync: it ends after {} records, before {}",
                    cursors.getFirst().getRecordCount(),
                    cursors.getLast().getName());
        }
    }

    /** Waits until earlier oversized batches are committed, so that long records do not multiply with the threads. */
    private void reserveOversizedBatch(SegmentBatch batch) throws InterruptedIOException {
        int permitCount = Math.min(batch.getBaseCount(), maxOversizeBases);
        try {
            oversizePermits.acquire(permitCount);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for memory for a long record");
        }
        batch.addReleaseAction(() -> oversizePermits.release(permitCount));
    }

    /** Returns whether all reads so far are pairs. */
    public boolean isPaired() {
        return alignmentPairing != null ? alignmentPairing.hasOnlyPairs() : pairing == Pairing.INTERLEAVED;
    }

    /** Returns the number of records, in all files, that batches have started. */
    public long getRecordCount() {
        return cursors.stream().mapToLong(RecordCursor::getRecordCount).sum();
    }

    @Override
    public void close() throws IOException {
        try (RecordCursor _ = cursors.getFirst()) {
            if (cursors.size() == 2) {
                cursors.getLast().close();
            }
        }
    }
}
