package kqf.io.format;

import java.util.Arrays;
import java.util.stream.IntStream;
import kqf.io.source.Chunk;
import kqf.io.source.LineScanner;
import kqf.io.source.MalformedRecordException;
import kqf.io.source.TextEncoding;
import org.jspecify.annotations.Nullable;

/**
 * FASTA, read line by line through htsjdk. A chunk may end anywhere except inside a header, so that a record of any length on
 * lines of any length streams in bounded memory. Each chunk's {@link ParseState} holds its starting context and its overlap.
 */
public final class FastaFormat implements RecordFormat {
    public static final int MAX_HEADER_BYTES = 8 << 20;

    /** The limit when records are not segmented: twice the longest human chromosome. */
    private static final int MAX_WHOLE_RECORD_BYTES = 512 << 20;

    private final ReadOptions options;

    // The starting context of the next chunk; see ParseState.
    private byte @Nullable [] nextOverlapBases;
    private boolean nextStartsMidLine;

    /** Creates a parser for a complete file. */
    public FastaFormat(ReadOptions options) {
        this.options = options;
    }

    /** Creates a parser for input that starts after a file's first header, but not inside a header. */
    public FastaFormat(ReadOptions options, boolean nextStartsMidLine) {
        this.options = options;
        this.nextOverlapBases = new byte[0];
        this.nextStartsMidLine = nextStartsMidLine;
    }

    @Override
    public FileHeader getHeader() {
        return new FileHeader(SequenceFileType.FASTA);
    }

    @Override
    public int findBoundary(Chunk chunk, ParseState state) {
        state.overlapBases = nextOverlapBases;
        state.startsMidLine = nextStartsMidLine;
        if (chunk.isLast) {
            return chunk.end;
        }
        int line = LineScanner.findLineStart(chunk.bytes, chunk.start, chunk.end);
        if (options.keepText()) {
            while (line > chunk.start && !isHeader(chunk, state, line)) {
                line = LineScanner.findLineStart(chunk.bytes, chunk.start, line - 1);
            }
            return line;
        }
        if (isHeader(chunk, state, line)) {
            nextOverlapBases = null;
            nextStartsMidLine = false;
            return line;
        }
        nextOverlapBases = copyOverlapBases(chunk, state, line);
        nextStartsMidLine = line < chunk.end || (chunk.getSize() == 0 && nextStartsMidLine);
        return chunk.end;
    }

    /** Returns whether a line that starts with {@code symbol} is a header, possibly after a byte order mark. */
    public static boolean isHeaderStart(byte symbol) {
        return symbol == '>' || symbol == TextEncoding.BYTE_ORDER_MARK_START;
    }

    private static boolean isHeader(Chunk chunk, ParseState state, int line) {
        return line < chunk.end && isHeaderStart(chunk.bytes[line]) && (line > chunk.start || !state.startsMidLine);
    }

    /** Returns at most {@code overlap} trailing bases of the chunk's last record; null before the first record. */
    private byte @Nullable [] copyOverlapBases(Chunk chunk, ParseState state, int lastLine) {
        byte[] overlapBases = new byte[options.overlap()];
        int missingCount = overlapBases.length;
        int line = lastLine;
        int i = chunk.end;
        while (!isHeader(chunk, state, line)) {
            for (; i > line && missingCount > 0; i--) {
                if (!LineScanner.isBlank(chunk.bytes[i - 1])) {
                    overlapBases[--missingCount] = chunk.bytes[i - 1];
                }
            }
            if (missingCount == 0 && state.overlapBases != null) {
                break;
            }
            if (line == chunk.start) {
                if (state.overlapBases == null) {
                    return null;
                }
                int inheritedCount = Math.min(missingCount, state.overlapBases.length);
                missingCount -= inheritedCount;
                System.arraycopy(
                        state.overlapBases,
                        state.overlapBases.length - inheritedCount,
                        overlapBases,
                        missingCount,
                        inheritedCount);
                break;
            }
            line = LineScanner.findLineStart(chunk.bytes, chunk.start, line - 1);
        }
        return Arrays.copyOfRange(overlapBases, missingCount, overlapBases.length);
    }

    @Override
    public void checkPartialRecordSize(int bytes) throws MalformedRecordException {
        if (options.keepText()) {
            RecordFormat.checkSize("the record", bytes, MAX_WHOLE_RECORD_BYTES);
        } else {
            RecordFormat.checkSize("the header", bytes, MAX_HEADER_BYTES);
        }
    }

    @Override
    public void parseChunk(Chunk chunk, ParseState state, SequenceBatch batch) throws MalformedRecordException {
        byte[] bases = batch.reserveBases(options.overlap() + chunk.getSize() + 1);
        // An exception leaves the line reader partially consumed, so it is cached only on success.
        FastaLineReader lines = batch.fastaLines == null ? new FastaLineReader() : batch.fastaLines;
        batch.fastaLines = null;
        lines.startChunk(chunk);
        if (!isHeader(chunk, state, chunk.start)) {
            int overlapLength = 0;
            if (state.overlapBases != null) {
                overlapLength = state.overlapBases.length;
                System.arraycopy(state.overlapBases, 0, bases, 0, overlapLength);
                batch.continueRecord(overlapLength);
            }
            parseSegment(chunk, state, chunk.start, lines, batch, overlapLength);
            if (state.overlapBases == null) {
                batch.reset(batch.getBatchIndex()); // Blank lines before the first header are not a record.
            }
        }
        while (lines.hasRemaining()) {
            int header = TextEncoding.skipByteOrderMarks(chunk.bytes, lines.getPosition(), chunk.end);
            if (chunk.bytes[header] != '>') {
                skipTrailingByteOrderMarks(chunk, header, lines, bases, batch.getLength());
                break;
            }
            state.recordCount++;
            int headerEnd = LineScanner.findLineEnd(chunk.bytes, header, chunk.end);
            LineScanner.checkLineEnds(chunk.bytes, header, headerEnd);
            RecordFormat.checkSize("the header", headerEnd - header, MAX_HEADER_BYTES);
            if (options.keepNames()) {
                batch.setNameFromHeader(chunk.bytes, header);
            }
            lines.copyLine(bases, batch.getLength()); // The bases overwrite it.
            parseSegment(chunk, state, header, lines, batch, batch.getLength());
        }
        batch.fastaLines = lines;
    }

    /** Accepts the marks of empty files at the end of the input, and rejects any other line that starts like one. */
    private static void skipTrailingByteOrderMarks(
            Chunk chunk, int marksEnd, FastaLineReader lines, byte[] scratch, int scratchIndex)
            throws MalformedRecordException {
        if (!chunk.isLast || marksEnd != chunk.end - 1 || chunk.bytes[marksEnd] != '\n') {
            throw new MalformedRecordException("a byte order mark or other non-ASCII text is not followed by a header");
        }
        lines.copyLine(scratch, scratchIndex);
        lines.consumeLineTerminator();
    }

    /** Copies the bases up to the next header to {@code bases[outputIndex]} on. */
    private void parseSegment(
            Chunk chunk, ParseState state, int textStart, FastaLineReader lines, SequenceBatch batch, int outputIndex)
            throws MalformedRecordException {
        byte[] bases = batch.getBases();
        int length = outputIndex;
        while (lines.hasRemaining()) {
            length = compactLine(bases, length, lines.copyLine(bases, length));
            if (lines.consumeLineTerminator()) {
                state.lineCount++;
                if (isHeader(chunk, state, lines.getPosition())) {
                    break;
                }
            }
        }
        if (options.keepText()) {
            batch.setText(textStart, lines.getPosition());
        }
        batch.addSegment(length);
    }

    /** Validates a line, removes its whitespace, and returns its new end. */
    private static int compactLine(byte[] bases, int start, int end) throws MalformedRecordException {
        bases[end] = '\n'; // Sentinel for the scan.
        int compactedEnd = SequenceAlphabet.findInvalidSymbol(bases, start);
        for (int whitespaceIndex = compactedEnd; whitespaceIndex < end; ) {
            if (!LineScanner.isBlank(bases[whitespaceIndex])) {
                throw createSymbolException(bases, start, whitespaceIndex, end);
            }
            int next = SequenceAlphabet.findInvalidSymbol(bases, ++whitespaceIndex);
            System.arraycopy(bases, whitespaceIndex, bases, compactedEnd, next - whitespaceIndex);
            compactedEnd += next - whitespaceIndex;
            whitespaceIndex = next;
        }
        return compactedEnd;
    }

    private static MalformedRecordException createSymbolException(byte[] bases, int lineStart, int index, int lineEnd) {
        byte symbol = bases[index];
        // A line in colour space has one letter, and a line of quality scores has none.
        if (Character.isDigit(symbol)
                && IntStream.range(lineStart, lineEnd)
                                .filter(i -> Character.isLetter(bases[i]))
                                .count()
                        > 1) {
            return new MalformedRecordException("'" + (char) symbol
                    + "' is not a base; remove the position numbers (as in GenBank) from the sequence");
        }
        return switch (symbol) {
            case '>', TextEncoding.BYTE_ORDER_MARK_START ->
                new MalformedRecordException("'>' inside a sequence line; were files joined without a line end?");
            case '@' -> new MalformedRecordException("a FASTQ record inside a FASTA file");
            default -> SequenceAlphabet.createSymbolException(symbol);
        };
    }
}
