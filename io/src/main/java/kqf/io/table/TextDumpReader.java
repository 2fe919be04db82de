package kqf.io.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import kqf.io.BadInputException;
import kqf.io.source.Chunk;
import kqf.io.source.DecompressedInput;
import kqf.io.source.LineScanner;
import kqf.io.source.TextEncoding;

/** Text dumps: a k-mer and its count on each line, or, in Jellyfish's format, {@code >count} above each k-mer. */
final class TextDumpReader extends KmerTableReader {
    private static final int MAX_LINE_BYTES = 4096;
    private static final String SYNTAX_MESSAGE = "expected a k-mer of A, C, G and T, and its count";
    private static final int KMC_DEFAULT_COUNTER_LIMIT = 255;
    private static final byte[] CODES = new byte[256];

    static {
        Arrays.fill(CODES, (byte) -1);
        for (int i = 0; i < 8; i++) {
            CODES["ACGTacgt".charAt(i)] = (byte) (i % 4);
        }
    }

    private final long[] firstKmer = new long[countWords(MAX_K)];
    private long firstCount;
    private int k;

    // Indexes in the input's buffer: the current line is [lineStart, end), and is parsed up to position.
    private int lineStart;
    private int position;
    private int end;
    private long lineNumber;

    TextDumpReader(DecompressedInput input) throws IOException {
        super(input);
        if (TextEncoding.isUtf16(input)) {
            throw input.createMalformedException(TextEncoding.UTF16_MESSAGE);
        }
        firstCount = parseEntry(firstKmer, 0);
        if (firstCount < 0) {
            throw input.createMalformedException("holds no k-mers, so k is unknown");
        }
    }

    @Override
    public int getK() {
        return k;
    }

    @Override
    public Optional<Boolean> findCanonical() {
        return Optional.empty();
    }

    @Override
    boolean isCounterLimit(long count) {
        return count == KMC_DEFAULT_COUNTER_LIMIT;
    }

    @Override
    long readEntry(long[] kmers, int wordIndex) throws IOException {
        if (firstCount < 0) {
            return parseEntry(kmers, wordIndex);
        }
        System.arraycopy(firstKmer, 0, kmers, wordIndex, countWords(k));
        long count = firstCount;
        firstCount = -1;
        return count;
    }

    private long parseEntry(long[] kmers, int wordIndex) throws IOException {
        if (!advanceToNextLine()) {
            return -1;
        }
        boolean isCountFirst = input.unread.bytes[position] == '>';
        if (!isCountFirst) {
            parseKmer(kmers, wordIndex);
            return parseCount();
        }
        position++;
        long count = parseCount();
        if (!advanceToNextLine()) {
            throw createException("the last count has no k-mer");
        }
        parseKmer(kmers, wordIndex);
        if (position < end) {
            throw createSyntaxException();
        }
        return count;
    }

    /** Moves to the next line that is not blank, if there is one. */
    private boolean advanceToNextLine() throws IOException {
        Chunk unread = input.unread;
        do {
            input.fillBuffer(MAX_LINE_BYTES + 1);
            if (unread.getSize() == 0) {
                return false;
            }
            lineNumber++;
            position = TextEncoding.skipByteOrderMarks(unread.bytes, unread.start, unread.end);
            lineStart = position;
            int lineEnd = LineScanner.findLineEnd(unread.bytes, position, unread.end);
            if (lineEnd - unread.start > MAX_LINE_BYTES) {
                end = position + MAX_LINE_BYTES / 2;
                throw createSyntaxException();
            }
            unread.start = Math.min(lineEnd + 1, unread.end);
            end = LineScanner.trimEnd(unread.bytes, position, lineEnd);
        } while (position == end);
        return true;
    }

    private void parseKmer(long[] kmers, int wordIndex) throws IOException {
        byte[] bytes = input.unread.bytes;
        int start = position;
        while (position < end && CODES[bytes[position] & 0xff] >= 0) {
            position++;
        }
        int length = position - start;
        if (length == 0 || (position < end && !LineScanner.isBlank(bytes[position]))) {
            throw createSyntaxException();
        }
        if (length > MAX_K) {
            throw createException("k is " + length + ", above the limit of " + MAX_K);
        }
        if (k != 0 && length != k) {
            throw createException("a k-mer of " + length + " bases among those of " + k);
        }
        k = length;
        for (int word = 0; word < countWords(k); word++) {
            int bases = Math.min(32, k - 32 * word);
            long bits = 0;
            for (int i = 0; i < bases; i++) {
                bits = bits << 2 | CODES[bytes[start + 32 * word + i]];
            }
            kmers[wordIndex + word] = bits << (Long.SIZE - 2 * bases);
        }
    }

    /** Parses the rest of the line. */
    private long parseCount() throws IOException {
        byte[] bytes = input.unread.bytes;
        while (position < end && LineScanner.isBlank(bytes[position])) {
            position++;
        }
        if (position == end) {
            throw createSyntaxException();
        }
        long count = 0;
        for (; position < end; position++) {
            int digit = bytes[position] - '0';
            if (digit < 0 || digit > 9) {
                throw createSyntaxException();
            }
            if (count > (Long.MAX_VALUE - digit) / 10) {
                throw createException("the count is above 2^63 - 1");
            }
            count = 10 * count + digit;
        }
        return count;
    }

    /** Diagnoses the current line, which is not a k-mer and its count. */
    private BadInputException createSyntaxException() throws IOException {
        String text = new String(input.unread.bytes, lineStart, end - lineStart, ISO_8859_1);
        if (text.contains("\r")) {
            return createException("lines end in CR alone; convert them to LF");
        }
        if (text.matches("\"?\\w+\"?[,;].*|\".*")) {
            return createException(
                    "the dump is CSV; separate each k-mer from its count by a tab, without quotes or a header");
        }
        if (text.matches("(?i)k-?mers?\\s.*")) {
            return createException("the dump has a header line; remove it");
        }
        return createException((lineNumber == 1 ? "not KFF or a text dump of k-mers; " : "") + SYNTAX_MESSAGE);
    }

    private BadInputException createException(String problem) throws IOException {
        return input.createMalformedException("line " + lineNumber + ": " + problem);
    }
}
