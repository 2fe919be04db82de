package kqf.cli.option;

import java.io.BufferedReader;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import kqf.core.support.FileIo;
import kqf.io.BadInputException;
import kqf.io.source.FailureDetail;
import kqf.pipelines.storage.Location;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** A table as spreadsheets and R save it: UTF-8 text, delimited by tabs, semicolons or commas. It is read once. */
final class Spreadsheet implements AutoCloseable {
    /**
     * One record.
     *
     * @param number the position in the file, from 1
     * @param cells stripped, and empty for a missing value
     */
    record Row(long number, List<String> cells) {
        /** Returns a cell, which is empty beyond the end of the row. */
        String getCell(int column) {
            return column < cells.size() ? cells.get(column) : "";
        }

        /** Returns whether any cell from {@code column} on is not empty. */
        boolean hasValueFrom(int column) {
            return cells.stream().skip(column).anyMatch(cell -> !cell.isEmpty());
        }

        /** Returns the cells as column names: only their letters and digits, in lower case. */
        List<String> toColumnNames() {
            return cells.stream().map(Spreadsheet::normalizeColumnName).toList();
        }
    }

    /** Receives the rows of a table. */
    interface RowConsumer {
        void acceptRow(Row row) throws BadInputException;
    }

    /** How R and spreadsheets write a missing value. */
    private static final Set<String> MISSING_VALUES = Set.of("NA", "N/A", "#N/A");

    private static final char BYTE_ORDER_MARK = '\uFEFF';
    private static final int MAX_CHARACTERS = 64 << 20;

    /** The rows of an Excel worksheet. */
    private static final int MAX_ROW_COUNT = 1 << 20;

    /** Bounds the memory of the parser, and the text in which the first row is searched. */
    private static final int MAX_ROW_CHARACTERS = 1 << 18;

    private final Location file;
    private final TextReader text;
    private char delimiter;

    /** The row that {@link #findFirstRow} has found. */
    private long firstRowNumber;

    Spreadsheet(Location file) throws BadInputException {
        this.file = file;
        try {
            text = new TextReader(file.openStream());
        } catch (IOException e) {
            throw translateException(e);
        }
    }

    /**
     * Finds the first row that {@code isFirstRow} accepts, and returns whether there is one. Spreadsheets take their
     * delimiter from the locale; the correct one is the one that yields such a row.
     */
    boolean findFirstRow(Predicate<Row> isFirstRow) throws BadInputException {
        String head;
        try {
            head = text.peekHead();
        } catch (IOException e) {
            throw translateException(e);
        }
        for (char candidate : new char[] {'\t', ';', ','}) {
            try (CSVParser records = CSVParser.parse(head, createFormat(candidate))) {
                for (CSVRecord record : records) {
                    if (isFirstRow.test(toRow(record))) {
                        delimiter = candidate;
                        firstRowNumber = record.getRecordNumber();
                        return true;
                    }
                }
            } catch (IOException | UncheckedIOException _) {
                // The quotes are malformed with this delimiter.
            }
        }
        return false;
    }

    /** Passes the row that {@link #findFirstRow} has found, and each later one, to {@code consumer}. */
    void forEachRow(RowConsumer consumer) throws BadInputException {
        long rowNumber = 1;
        try (CSVParser records = CSVParser.parse(text, createFormat(delimiter))) {
            for (CSVRecord record : records) {
                if (rowNumber > MAX_ROW_COUNT) {
                    throw createRowException(rowNumber, "a table may have at most {} rows", MAX_ROW_COUNT);
                }
                if (rowNumber++ >= firstRowNumber) {
                    consumer.acceptRow(toRow(record));
                }
                text.rowCharacterCount = 0;
            }
        } catch (UncheckedIOException e) {
            throw e.getCause() instanceof CSVException malformed
                    ? createRowException(rowNumber, "malformed CSV: {}", FailureDetail.describeFailure(malformed))
                    : translateException(Objects.requireNonNull(e.getCause()));
        } catch (IOException e) {
            throw translateException(e);
        }
    }

    private static CSVFormat createFormat(char delimiter) {
        return CSVFormat.EXCEL
                .builder()
                .setDelimiter(delimiter)
                .setIgnoreSurroundingSpaces(true)
                // An unclosed quote would otherwise hide all later rows in its cell.
                .setLenientEof(false)
                .get();
    }

    private static Row toRow(CSVRecord record) {
        return new Row(
                record.getRecordNumber(),
                record.stream().map(Spreadsheet::cleanCell).toList());
    }

    private BadInputException translateException(IOException failure) {
        return switch (failure) {
            case BadInputException badInput -> badInput;
            case CharacterCodingException _ ->
                new BadInputException(
                        file.toString(),
                        "not UTF-8 text (perhaps UTF-16, a legacy encoding or a workbook); save the sheet as CSV UTF-8",
                        failure);
            default -> new BadInputException(file.toString(), FileIo.describeFailure(failure), failure);
        };
    }

    @Override
    public void close() throws BadInputException {
        try {
            text.close();
        } catch (IOException e) {
            throw translateException(e);
        }
    }

    /** Returns an exception that names the file and a row. */
    BadInputException createRowException(long rowNumber, String template, Object... arguments) {
        return BadInputException.of(file.toString(), "row " + rowNumber + ": " + template, arguments);
    }

    private static String cleanCell(String cell) {
        String stripped = cell.replace('\u00A0', ' ').strip();
        return MISSING_VALUES.contains(stripped) ? "" : stripped;
    }

    private static String normalizeColumnName(String cell) {
        StringBuilder name = new StringBuilder();
        cell.codePoints().filter(Character::isLetterOrDigit).forEach(name::appendCodePoint);
        return name.toString().toLowerCase(Locale.ROOT);
    }

    /** Enforces the limits, and replaces byte order marks, which concatenated files have too, with spaces. */
    private final class TextReader extends FilterReader {
        private long characterCount;
        private long rowCharacterCount;

        TextReader(InputStream stream) {
            super(new BufferedReader(new InputStreamReader(stream, StandardCharsets.UTF_8.newDecoder())));
        }

        /** Returns the first characters without consuming them. */
        String peekHead() throws IOException {
            char[] head = new char[MAX_ROW_CHARACTERS];
            in.mark(head.length + 1);
            int length = 0;
            for (int count; length < head.length && (count = in.read(head, length, head.length - length)) > 0; ) {
                length += count;
            }
            in.reset();
            return new String(head, 0, length).replace(BYTE_ORDER_MARK, ' ');
        }

        @Override
        public int read(char[] buffer, int offset, int length) throws IOException {
            if (characterCount > MAX_CHARACTERS || rowCharacterCount > MAX_ROW_CHARACTERS) {
                throw BadInputException.of(
                        file.toString(),
                        "a table may have at most {} characters, and {} in one row or quoted cell",
                        MAX_CHARACTERS,
                        MAX_ROW_CHARACTERS);
            }
            int count = in.read(buffer, offset, length);
            for (int i = offset; i < offset + count; i++) {
                buffer[i] = buffer[i] == BYTE_ORDER_MARK ? ' ' : buffer[i];
            }
            characterCount += count;
            rowCharacterCount += count;
            return count;
        }
    }
}
