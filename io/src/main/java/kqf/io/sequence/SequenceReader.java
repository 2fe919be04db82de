package kqf.io.sequence;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import kqf.io.BadInputException;
import kqf.io.format.BamFormat;
import kqf.io.format.BufferBudget;
import kqf.io.format.CramSource;
import kqf.io.format.FastaFormat;
import kqf.io.format.FastqFormat;
import kqf.io.format.FileHeader;
import kqf.io.format.ReadOptions;
import kqf.io.format.RecordFormat;
import kqf.io.format.SamFormat;
import kqf.io.format.SequenceBatch;
import kqf.io.format.SequenceFileType;
import kqf.io.source.Chunk;
import kqf.io.source.DecoderBudget;
import kqf.io.source.DecompressedInput;
import kqf.io.source.MalformedRecordException;
import kqf.io.source.SplittableFile;
import kqf.io.source.TextEncoding;
import org.jspecify.annotations.Nullable;

/**
 * Supplies any number of threads with the sequences of one FASTA, FASTQ, SAM, BAM or CRAM input, plain or compressed.
 *
 * {@snippet :
 * SequenceBatch batch = new SequenceBatch(); // one for each thread
 * while (reader.read(batch)) {
 *     count(batch.getBases(), batch.getLength());
 * }
 * }
 *
 * <p>The reader starts no threads. Its callers take each chunk of the input through four steps:
 *
 * <pre>
 * claim   serial     a range of a plain file, some BGZF blocks, or the next bytes of a stream
 * load    parallel   read the range, or inflate the blocks
 * align   ordered    prepend the previous chunk's partial record, and remove this one's
 * parse   parallel   validate the records and copy their bases
 * </pre>
 *
 * <p>Whichever thread detects it, the error reported is the first in the input, and every later call reports it again.
 * Other threads may get batches from beyond it in the meantime, so a result is valid only if no call threw.
 */
public final class SequenceReader implements Closeable {
    private final DecompressedInput input;
    private final RecordFormat format;
    /** States in errors the origin from which records and lines are counted, if not from the start of the file. */
    private final String positionSuffix;

    private final BufferBudget budget;
    private final RecordBoundaryAligner aligner;
    private final RecordPositionTracker positionTracker = new RecordPositionTracker();

    private final ChunkQueue chunks;
    private @Nullable IOException firstException;

    SequenceReader(
            DecompressedInput input, RecordFormat format, BufferBudget budget, int chunkBytes, String positionSuffix) {
        this.positionSuffix = positionSuffix;
        this.input = input;
        this.format = format;
        this.budget = budget;
        this.aligner = new RecordBoundaryAligner(format, budget);
        chunks = new ChunkQueue(input, aligner, chunkBytes);
    }

    /**
     * Opens a file, a named pipe, or stdin for {@code -}, and reads enough to detect its format.
     *
     * @throws BadInputException if it cannot be read or holds no sequence data
     */
    public static SequenceReader open(Path file, ReadOptions options) throws IOException {
        return open(
                DecompressedInput.open(file, Chunk.DEFAULT_BYTES, options.decoderBudget()),
                options,
                Chunk.DEFAULT_BYTES);
    }

    /** Opens a stream, which the reader then owns. Error messages refer to it as {@code name}. */
    public static SequenceReader open(InputStream in, String name, ReadOptions options) throws IOException {
        return open(
                DecompressedInput.open(in, name, Chunk.DEFAULT_BYTES, options.decoderBudget()),
                options,
                Chunk.DEFAULT_BYTES);
    }

    /**
     * Returns whether {@code file} is a regular file whose content, after any decompression, starts as FASTA, FASTQ,
     * SAM, BAM or CRAM. To protect against overwriting, it is also true of a file whose start cannot be decoded.
     */
    public static boolean isSequenceFile(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (DecompressedInput input = DecompressedInput.open(file.toAbsolutePath(), Chunk.DEFAULT_BYTES)) {
            SequenceFileType type = SequenceFileType.of(input);
            return type != SequenceFileType.OTHER && type != SequenceFileType.EMPTY;
        } catch (BadInputException _) {
            return true;
        }
    }

    /**
     * Returns whether byte ranges of the file can be read independently: true for plain or BGZF files of FASTA, or of FASTQ that is not
     * wrapped. Moves the channel and leaves it open. A file too corrupt to classify is not splittable.
     */
    public static boolean isSplittable(SeekableByteChannel channel) throws IOException {
        try {
            return InputSplit.detectSplittableType(new SplittableFile(channel, "input", DecoderBudget.UNLIMITED))
                    != SequenceFileType.OTHER;
        } catch (BadInputException e) {
            return false; // Reading it will report this under the file's name.
        }
    }

    /**
     * Opens the part of a file that belongs to its stored bytes {@code [from, to)}. Over any partition of the file into
     * ranges, each record starts once and each run of overlap + 1 bases is in one segment. A part's first segment may
     * continue a record without repeating anything. If the file is not {@link #isSplittable}, the first range gets all of
     * it. The reader owns the channel, and cannot keep text.
     */
    public static SequenceReader open(SeekableByteChannel channel, String name, long from, long to, ReadOptions options)
            throws IOException {
        try {
            return InputSplit.open(new SplittableFile(channel, name, options.decoderBudget()), from, to, options);
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    static SequenceReader open(DecompressedInput input, ReadOptions options, int chunkBytes) throws IOException {
        try {
            SequenceFileType fileType = SequenceFileType.of(input);
            DecompressedInput records = input;
            RecordFormat format = switch (fileType) {
                case FASTA, EMPTY -> new FastaFormat(options);
                case FASTQ -> new FastqFormat(options);
                case SAM -> new SamFormat(SamFormat.readHeader(input, options), options);
                case BAM -> new BamFormat(BamFormat.readHeader(input, options), options);
                case CRAM -> {
                    CramSource cram = new CramSource(input, options);
                    records = new DecompressedInput(input.name, cram, chunkBytes);
                    yield new BamFormat(cram.getHeader(), options);
                }
                case UTF16_TEXT -> throw input.createMalformedException(TextEncoding.UTF16_MESSAGE);
                case OTHER ->
                    throw input.createMalformedException("not FASTA, FASTQ, SAM, BAM or CRAM (no > or @ header line)");
            };
            return new SequenceReader(records, format, options.budget(), chunkBytes, "");
        } catch (IOException | RuntimeException e) {
            input.close();
            throw e;
        }
    }

    /**
     * Fills the batch with the next sequences. Threads may call this at once, each with its own batch.
     *
     * @return false at the end of the input
     * @throws BadInputException if the input is unreadable, truncated, corrupt, malformed or over a limit
     */
    public boolean read(SequenceBatch batch) throws IOException {
        awaitBufferCapacity(batch);
        ChunkQueue.Entry entry = chunks.takeEntry(batch.chunk);
        if (entry != null && parseEntry(entry, batch)) {
            return true;
        }
        batch.release();
        if (!chunks.isAborted()) {
            return false;
        }
        // A copy for each caller, because an exception cannot be added to itself as suppressed.
        IOException first = awaitFirstException();
        throw first instanceof BadInputException badInput
                ? new BadInputException(badInput)
                : new IOException(first.getMessage(), first);
    }

    private void awaitBufferCapacity(SequenceBatch batch) throws IOException {
        batch.release();
        if (budget.isExceeded()) {
            budget.awaitCapacity(aligner);
        }
    }

    /** Returns false, and aborts the queue, if the entry has or causes a failure. */
    private boolean parseEntry(ChunkQueue.Entry entry, SequenceBatch batch) throws IOException {
        batch.chunk.bytes = entry.chunk.bytes;
        batch.reset(entry.index);
        batch.chargeBudget(budget);
        try {
            if (entry.failure == null && entry.chunk.getSize() > 0) {
                format.parseChunk(entry.chunk, entry.state, batch);
                batch.chargeBudget(budget);
            }
        } catch (MalformedRecordException e) {
            entry.failure = e;
        } catch (RuntimeException | Error e) {
            entry.failure = chunks.wrapUnchecked(e);
            throw e;
        } finally {
            positionTracker.submitResult(entry.index, entry.state, entry.failure);
            if (entry.failure != null) {
                chunks.abort();
            }
        }
        return entry.failure == null;
    }

    /** Lets up to {@code chunkCount} further chunks be loaded while an earlier one is delayed. The default is 0. */
    public void setReadAhead(int chunkCount) {
        chunks.setReadAheadCount(chunkCount);
    }

    private IOException awaitFirstException() {
        RecordPositionTracker.Failure failure = positionTracker.awaitFirstFailure();
        chunks.abort();
        synchronized (this) {
            if (firstException == null) {
                firstException = failure.cause() instanceof IOException cause ? cause : addErrorPosition(failure);
            }
            return firstException;
        }
    }

    private IOException addErrorPosition(RecordPositionTracker.Failure failure) {
        String line = "line " + failure.lineNumber();
        String position = failure.recordNumber() == 0
                ? line
                : "record " + failure.recordNumber() + (format.isText() ? " (" + line + ")" : "");
        try {
            return input.createMalformedException(
                    position + positionSuffix + ": " + failure.cause().getMessage());
        } catch (IOException corruption) {
            return corruption;
        }
    }

    /** Returns the type of the records and, with {@link ReadOptions#keepText}, the header before them. */
    public FileHeader getHeader() {
        return format.getHeader();
    }

    /** Returns the number of records read so far, including skipped alignments. It is final once no read is running. */
    public long getRecordCount() {
        return positionTracker.getRecordCount();
    }

    /** The bytes consumed so far of the input as it is stored, for showing progress. */
    public long getBytesRead() {
        return input.source.getBytesRead();
    }

    @Override
    public void close() throws IOException {
        budget.setPartialRecordBytes(aligner, 0);
        input.close();
    }
}
