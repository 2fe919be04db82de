package kqf.io.format;

import htsjdk.samtools.SAMException;
import htsjdk.samtools.fastq.FastqReader;
import htsjdk.samtools.fastq.FastqRecord;
import kqf.io.source.Chunk;
import kqf.io.source.LineScanner;
import kqf.io.source.MalformedRecordException;

/**
 * FASTQ, parsed by htsjdk.
 *
 * <p>A quality line can begin with {@code @}, so boundaries are found by a four-line pattern. A false match is detected:
 * each chunk is parsed from a true record start, and must end at a record end.
 */
public final class FastqFormat implements RecordFormat {
    /** The lines of two records, plus some blank lines. */
    private static final int MAX_CANDIDATE_LINES = 12;

    private final ReadOptions options;

    public FastqFormat(ReadOptions options) {
        this.options = options;
    }

    @Override
    public FileHeader getHeader() {
        return new FileHeader(SequenceFileType.FASTQ);
    }

    @Override
    public int findBoundary(Chunk chunk, ParseState state) {
        if (chunk.isLast) {
            return chunk.end;
        }
        int linesEnd = LineScanner.findLineStart(chunk.bytes, chunk.start, chunk.end);
        int line = linesEnd;
        for (int candidateCount = 1; candidateCount <= MAX_CANDIDATE_LINES && line > chunk.start; candidateCount++) {
            line = LineScanner.findLineStart(chunk.bytes, chunk.start, line - 1);
            int recordEnd = candidateCount < 4 ? -1 : findUnwrappedRecordEnd(chunk.bytes, line, linesEnd);
            if (recordEnd >= 0) {
                return recordEnd;
            }
        }
        return findBoundaryByParsing(chunk, linesEnd);
    }

    /** The index after the unwrapped record that unambiguously starts at the line {@code header}, or -1. */
    public static int findUnwrappedRecordEnd(byte[] bytes, int header, int end) {
        if (bytes[header] != '@') {
            return -1;
        }
        int sequence = LineScanner.findLineEnd(bytes, header, end) + 1;
        int plus = LineScanner.findLineEnd(bytes, sequence, end) + 1;
        int quality = LineScanner.findLineEnd(bytes, plus, end) + 1;
        int next = LineScanner.findLineEnd(bytes, quality, end) + 1;
        if (next > end || bytes[plus] != '+' || bytes[sequence] == '@' || bytes[sequence] == '+') {
            return -1;
        }
        int bases = measureLineLength(bytes, sequence, plus);
        // Wrapped qualities can match this pattern too, but in lines of one width, or up to the next header.
        boolean mayBeQualities = measureLineLength(bytes, header, sequence) == bases
                && (measureLineLength(bytes, plus, quality) == bases || bytes[quality] == '@');
        return measureLineLength(bytes, quality, next) == bases && !mayBeQualities ? next : -1;
    }

    private static int measureLineLength(byte[] bytes, int line, int nextLine) {
        return LineScanner.trimEnd(bytes, line, nextLine) - line;
    }

    /** For wrapped records, whose ends can only be found by parsing forward. */
    private static int findBoundaryByParsing(Chunk chunk, int linesEnd) {
        FastqLineReader lines = new FastqLineReader(chunk.bytes, chunk.start, linesEnd, false);
        while (lines.advanceToRecord()) {
            int start = lines.getPosition();
            try {
                parseRecord(lines);
            } catch (MalformedRecordException e) {
                // The parser reports this error with its position.
                return lines.isInputExhausted() ? start : linesEnd;
            }
            if (lines.isInputExhausted()) {
                return start;
            }
        }
        return linesEnd;
    }

    @Override
    public void parseChunk(Chunk chunk, ParseState state, SequenceBatch batch) throws MalformedRecordException {
        FastqLineReader lines = new FastqLineReader(chunk.bytes, chunk.start, chunk.end, options.minQuality() > 0);
        while (lines.advanceToRecord()) {
            state.recordCount++;
            state.lineCount = lines.getLineCount();
            int start = lines.getPosition();
            FastqRecord record;
            try {
                record = parseRecord(lines);
            } catch (MalformedRecordException e) {
                LineScanner.checkLineEnds(chunk.bytes, start, LineScanner.findLineEnd(chunk.bytes, start, chunk.end));
                throw e;
            }
            if (options.keepNames()) {
                batch.setNameFromHeader(chunk.bytes, start);
            }
            if (options.keepText()) {
                batch.setText(start, lines.getPosition());
            }
            addRecord(record, lines, batch);
        }
        state.lineCount = lines.getLineCount();
    }

    private static FastqRecord parseRecord(FastqLineReader lines) throws MalformedRecordException {
        try {
            return new SingleRecordReader(lines).next();
        } catch (SAMException e) {
            if (lines.isInputExhausted()) {
                throw new MalformedRecordException("the record is incomplete");
            }
            throw new MalformedRecordException(
                    switch (lines.getLineType()) {
                        case NONE, HEADER -> "a FASTQ record should start here, with @";
                        case SEQUENCE, PLUS -> "the record has no + line";
                        case QUALITY -> "sequence and quality lengths differ";
                    });
        }
    }

    private void addRecord(FastqRecord record, FastqLineReader lines, SequenceBatch batch)
            throws MalformedRecordException {
        int start = batch.getLength();
        int end = start + record.getReadLength();
        byte[] bases = batch.reserveBases(end - start + 1);
        lines.copySequence(bases, start);
        if (!lines.hasValidBases()) {
            SequenceAlphabet.validateBases(bases, start, end);
        }
        if (options.minQuality() > 0) {
            maskLowQualityBases(bases, start, record.getBaseQualityString());
        }
        batch.addSegment(end);
    }

    private void maskLowQualityBases(byte[] bases, int start, String qualities) throws MalformedRecordException {
        int offset = options.phredOffset();
        int minQuality = options.minQuality();
        for (int i = 0; i < qualities.length(); i++) {
            int quality = qualities.charAt(i) - offset;
            if (quality < 0) {
                throw new MalformedRecordException(
                        "quality '" + qualities.charAt(i) + "' is below the Phred offset " + offset);
            }
            bases[start + i] = quality < minQuality ? (byte) 'N' : bases[start + i];
        }
    }

    /** htsjdk reads a record ahead; given only one, it throws at the malformed record. */
    private static final class SingleRecordReader extends FastqReader {
        SingleRecordReader(FastqLineReader lines) {
            super(lines);
        }

        @Override
        protected void checkLine(String line, LineType kind) {
            // Reads that were trimmed to nothing leave empty lines, which htsjdk would refuse.
        }
    }
}
