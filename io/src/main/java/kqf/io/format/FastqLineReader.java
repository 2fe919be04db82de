package kqf.io.format;

import java.io.BufferedReader;
import java.io.Reader;
import kqf.io.source.LineScanner;
import kqf.io.source.TextEncoding;
import org.jspecify.annotations.Nullable;

/**
 * Presents one FASTQ record at a time to htsjdk as the four lines it expects: without blank lines before, trailing whitespace or
 * wrapping. A line of which only the marker or length is checked is replaced by an equivalent existing string.
 */
final class FastqLineReader extends BufferedReader {
    /** The line of a record that was requested last. */
    enum LineType {
        NONE,
        HEADER,
        SEQUENCE,
        PLUS,
        QUALITY
    }

    /** For each length, a line that replaces any other of which only the length is checked. Filled on demand. */
    private static final @Nullable String[] PLACEHOLDERS = new String[1 << 10];

    private final byte[] bytes;
    private final int end;
    private final boolean keepsQualities;
    private int position;
    private int lineCount;
    private LineType lineType = LineType.NONE;
    private String sequence = "";

    /** The index of the sequence in {@link #bytes}, or -1 if {@link #sequence} has the bases and not only the length. */
    private int sequenceStart;

    private boolean hasValidBases;
    private boolean isInputExhausted;

    /** Reads {@code bytes[start, end)}, which ends in a line feed. */
    FastqLineReader(byte[] bytes, int start, int end, boolean keepsQualities) {
        super(Reader.nullReader(), 1);
        this.bytes = bytes;
        this.position = start;
        this.end = end;
        this.keepsQualities = keepsQualities;
    }

    /** Skips blank lines and byte order marks to the next record, and returns whether there is one. */
    boolean advanceToRecord() {
        lineType = LineType.NONE;
        while (position < end && bytes[position] != '@') {
            position = TextEncoding.skipByteOrderMarks(bytes, position, end);
            int lineEnd = LineScanner.findLineEnd(bytes, position, end);
            if (LineScanner.trimEnd(bytes, position, lineEnd) > position) {
                break;
            }
            position = lineEnd + 1;
            lineCount++;
        }
        return position < end;
    }

    @Override
    public @Nullable String readLine() {
        if (lineType == LineType.QUALITY) {
            return null;
        }
        if (lineType == LineType.PLUS) {
            lineType = LineType.QUALITY;
            return readQuality();
        }
        if (lineType == LineType.HEADER) {
            lineType = LineType.SEQUENCE;
            return readSequence();
        }
        lineType = lineType == LineType.NONE ? LineType.HEADER : LineType.PLUS;
        return readMarkerLine();
    }

    int getPosition() {
        return position;
    }

    int getLineCount() {
        return lineCount;
    }

    LineType getLineType() {
        return lineType;
    }

    /** Whether the record needed more lines than there are. */
    boolean isInputExhausted() {
        return isInputExhausted;
    }

    /** Whether the search for the end of the last sequence has already validated it. */
    boolean hasValidBases() {
        return hasValidBases;
    }

    /** Copies the bases of the last record to {@code target}, from {@code offset} on. */
    @SuppressWarnings("deprecation") // The one method that copies Latin-1 into an existing array.
    void copySequence(byte[] target, int offset) {
        if (sequenceStart >= 0) {
            System.arraycopy(bytes, sequenceStart, target, offset, sequence.length());
        } else {
            sequence.getBytes(0, sequence.length(), target, offset);
        }
    }

    private String readSequence() {
        sequenceStart = position;
        int basesEnd = position < end ? SequenceAlphabet.findInvalidSymbol(bytes, position) : position;
        int length = skipLine(basesEnd);
        sequence = hasSequenceContinuation() ? joinSequenceLines(length) : getPlaceholder(length);
        hasValidBases = basesEnd - sequenceStart == length && sequenceStart >= 0;
        return sequence;
    }

    private String joinSequenceLines(int firstLineLength) {
        StringBuilder joined = new StringBuilder(decodeText(sequenceStart, firstLineLength));
        while (hasSequenceContinuation()) {
            joined.append(consumeLine());
        }
        sequenceStart = -1;
        return joined.toString();
    }

    /** Strings are immutable, so a race between threads only creates one twice. */
    private static String getPlaceholder(int length) {
        String placeholder = length < PLACEHOLDERS.length ? PLACEHOLDERS[length] : null;
        if (placeholder == null) {
            placeholder = "N".repeat(length);
            if (length < PLACEHOLDERS.length) {
                PLACEHOLDERS[length] = placeholder;
            }
        }
        return placeholder;
    }

    private boolean hasSequenceContinuation() {
        return position < end && bytes[position] != '+' && bytes[position] != '@';
    }

    /**
     * Wrapped qualities can begin with any character, so only their length determines where they end. Their lines must be of
     * one width, except a shorter last one; otherwise they could consume, or be mistaken for, complete records.
     */
    private String readQuality() {
        int sequenceLength = sequence.length();
        int start = position;
        int length = skipLine();
        if (length == sequenceLength && !keepsQualities) {
            return sequence;
        }
        String quality = decodeText(start, length);
        while (quality.isEmpty() && sequenceLength > 0 && !isInputExhausted) {
            quality = consumeLine();
        }
        if (quality.length() >= sequenceLength || isInputExhausted) {
            return quality;
        }
        StringBuilder joined = new StringBuilder(quality);
        while (joined.length() < sequenceLength) {
            String continuation = consumeLine();
            if (continuation.length() != Math.min(quality.length(), sequenceLength - joined.length())) {
                break;
            }
            joined.append(continuation);
        }
        return joined.toString();
    }

    /** Consumes a header or plus line. Names are read directly from the bytes. */
    private String readMarkerLine() {
        int start = position;
        int length = skipLine();
        return length > 0 && bytes[start] == '@'
                ? "@"
                : length > 0 && bytes[start] == '+' ? "+" : decodeText(start, length);
    }

    private String consumeLine() {
        int start = position;
        return decodeText(start, skipLine());
    }

    /** Consumes a line, and returns its length without trailing whitespace. */
    private int skipLine() {
        return skipLine(position);
    }

    /** The same, for a line that does not end before {@code searchStart}. */
    private int skipLine(int searchStart) {
        int start = position;
        if (start == end) {
            isInputExhausted = true;
            return 0;
        }
        lineCount++;
        int lineEnd = LineScanner.findLineEnd(bytes, searchStart, end);
        position = lineEnd + 1;
        return LineScanner.trimEnd(bytes, start, lineEnd) - start;
    }

    @SuppressWarnings("deprecation") // The one constructor that copies bytes as Latin-1 without a charset.
    private String decodeText(int start, int length) {
        return new String(bytes, 0, start, length);
    }
}
