package kqf.pipelines.profile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStreamReader;
import java.io.LineNumberReader;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.StringTokenizer;
import kqf.core.Spectrum;
import kqf.core.support.CountHistogram;
import kqf.io.BadInputException;
import kqf.io.source.DecompressedInput;
import kqf.io.source.TextEncoding;
import org.jspecify.annotations.Nullable;

/** Reads a text histogram: rows of a count and its number of k-mers, in ascending or descending order. Single-use. */
public final class HistogramReader {
    private static final String DELIMITERS = " \t,;\"\u00a0\ufeff";
    private static final String EXPECTED_FORMAT = "an input is a .cqf file, or rows of a count and its number of k-mers"
            + " as from kqf histo, kmc_tools, jellyfish histo or Histex -G";
    private static final int MAX_LINE_LENGTH = 4096;
    private static final int MAX_HEADER_LINES = 10;
    private static final int MAX_FIELD_LENGTH = 24;

    /** The first line ends within this many bytes, unless the file is something else. */
    private static final int PEEK_BYTES = 4096;

    private final DecompressedInput input;
    private final CountHistogram histogram = new CountHistogram();
    private long lineNumber;
    private long rowCount;
    private long previousCount;
    private boolean isDescending;
    private long kmerCount;

    /** Creates a reader of {@code input}, which the caller closes. */
    public HistogramReader(DecompressedInput input) {
        this.input = input;
    }

    /** Reads all rows. Skips a header, comments that start with {@code #}, empty lines, and a row for the count 0. */
    public Spectrum readSpectrum() throws IOException {
        requireText();
        LineNumberReader lines = new LineNumberReader(new InputStreamReader(input, UTF_8));
        int headerLineCount = 0;
        for (String line; (line = readLine(lines)) != null; ) {
            List<String> fields = splitFields(line);
            if (fields.isEmpty() || fields.getFirst().startsWith("#")) {
                continue;
            }
            if (rowCount == 0 && isHeader(fields) && ++headerLineCount <= MAX_HEADER_LINES) {
                continue;
            }
            if (fields.size() != 2) {
                throw createException("expected 2 fields without thousands separators, not " + fields.size() + "; "
                        + EXPECTED_FORMAT);
            }
            addRow(parseInteger(fields.getFirst()), parseInteger(fields.getLast()));
        }
        if (rowCount == 0) {
            throw input.createMalformedException("has no rows; " + EXPECTED_FORMAT);
        }
        return new Spectrum(histogram.toPairs());
    }

    private static List<String> splitFields(String line) {
        List<String> fields = new ArrayList<>();
        for (StringTokenizer tokens = new StringTokenizer(line, DELIMITERS); tokens.hasMoreTokens(); ) {
            fields.add(tokens.nextToken());
        }
        return fields;
    }

    /** Returns whether a line is text, as opposed to a first row, even one with an invalid count. */
    private static boolean isHeader(List<String> fields) {
        int size = fields.size();
        boolean endsLikeRow =
                size >= 2 && isNumeric(fields.getLast()) && (size == 2 || isNumeric(fields.get(size - 2)));
        return !endsLikeRow && !isNumeric(fields.getFirst());
    }

    private static boolean isNumeric(String field) {
        return field.matches("[-+]?\\d[-+.\\deE]*");
    }

    /** Returns the next line, or null at the end. {@link LineNumberReader#readLine} would buffer one of any length. */
    private @Nullable String readLine(LineNumberReader lines) throws IOException {
        lineNumber++;
        StringBuilder line = new StringBuilder();
        for (int symbol; (symbol = lines.read()) != '\n'; line.append((char) symbol)) {
            if (symbol < 0) {
                return line.isEmpty() ? null : line.toString();
            }
            if (line.length() == MAX_LINE_LENGTH) {
                throw createException("longer than " + MAX_LINE_LENGTH + " characters; " + EXPECTED_FORMAT);
            }
        }
        return line.toString();
    }

    private void requireText() throws IOException {
        if (TextEncoding.isUtf16(input)) {
            throw input.createMalformedException(TextEncoding.UTF16_MESSAGE);
        }
        byte[] head = input.peek(PEEK_BYTES);
        String text = new String(head, UTF_8);
        if (text.startsWith(">") || text.startsWith("@")) {
            throw input.createMalformedException("is a sequence file; count its k-mers first");
        }
        if (text.contains("\0") || (head.length == PEEK_BYTES && text.lines().count() == 1)) {
            throw input.createMalformedException("is not a text histogram; " + EXPECTED_FORMAT);
        }
    }

    private void addRow(long count, long frequency) throws IOException {
        if (rowCount == 1) {
            isDescending = count < previousCount;
        }
        if (rowCount > 0 && (count == previousCount || (count < previousCount) != isDescending)) {
            throw createException("the count " + count + " follows " + previousCount
                    + "; the first column must hold distinct counts, in order");
        }
        if (frequency > Long.MAX_VALUE - kmerCount) {
            throw createException("the number of k-mers is above 2^63 - 1");
        }
        rowCount++;
        previousCount = count;
        kmerCount += frequency;
        histogram.add(count, count == 0 ? 0 : frequency);
    }

    private long parseInteger(String field) throws IOException {
        try {
            // R and spreadsheets write 1e+06 and 12.0, but the point in 12.000 may be a thousands separator.
            if (field.length() <= MAX_FIELD_LENGTH && !field.endsWith(".000")) {
                long value = new BigDecimal(field).longValueExact();
                if (value >= 0) {
                    return value;
                }
            }
        } catch (NumberFormatException | ArithmeticException _) {
            // Reported below, like any other invalid field.
        }
        throw createException("expected an integer from 0 to 2^63 - 1 without separators, not "
                + field.substring(0, Math.min(field.length(), MAX_FIELD_LENGTH)));
    }

    private BadInputException createException(String problem) throws IOException {
        return input.createMalformedException("line " + lineNumber + ": " + problem);
    }
}
