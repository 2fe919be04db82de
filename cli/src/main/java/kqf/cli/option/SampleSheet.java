package kqf.cli.option;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import kqf.cli.option.Spreadsheet.Row;
import kqf.core.support.FileIo;
import kqf.io.BadInputException;
import kqf.io.source.StandardStreamPath;
import kqf.pipelines.OptionException;
import kqf.pipelines.Progress;
import kqf.pipelines.backend.SampleFiles;
import kqf.pipelines.input.SampleNameValidator;
import kqf.pipelines.storage.Location;

/** Parses a table that lists the input files of each sample. */
public final class SampleSheet {
    // Column names as Row.toColumnNames returns them.
    private static final String SAMPLE_COLUMN = "sample";
    private static final String FIRST_MATE_COLUMN = "fastq1";
    private static final String SECOND_MATE_COLUMN = "fastq2";

    private static final Set<String> READ_EXTENSIONS = Set.of(".fq", ".fastq", ".sam", ".bam", ".ubam", ".cram");

    private final Location sheet;
    private final Spreadsheet table;
    private final Progress progress;
    private final Map<String, SampleFiles> samplesByName = new LinkedHashMap<>();
    private final Map<String, String> namesByCollisionKey = new HashMap<>();
    private final Map<Object, Long> rowsByFileIdentity = new HashMap<>();
    private final Set<Integer> reportedColumns = new HashSet<>();
    private List<String> header = List.of();
    private List<String> columnNames = List.of();
    private long rowNumber;

    private SampleSheet(Location sheet, Spreadsheet table, Progress progress) {
        this.sheet = sheet;
        this.table = table;
        this.progress = progress;
    }

    /**
     * Reads a table with the columns {@code sample}, {@code fastq_1} and optionally {@code fastq_2}. A sample may have
     * several rows; paths are relative to the sheet; other columns and the rows above the header are ignored.
     */
    public static List<SampleFiles> readSamples(Location sheet, Progress progress) throws BadInputException {
        try (Spreadsheet table = new Spreadsheet(sheet)) {
            return new SampleSheet(sheet, table, progress).parseSamples();
        }
    }

    private List<SampleFiles> parseSamples() throws BadInputException {
        if (!table.findFirstRow(SampleSheet::isHeader)) {
            throw new BadInputException(sheet.toString(), "no header with the columns sample and fastq_1");
        }
        table.forEachRow(this::parseRow);
        if (samplesByName.isEmpty()) {
            throw new BadInputException(sheet.toString(), "no samples below the header");
        }
        return List.copyOf(samplesByName.values());
    }

    private void parseRow(Row row) throws BadInputException {
        rowNumber = row.number();
        // Concatenated sheets have a header each.
        if (isHeader(row)) {
            parseHeader(row);
        } else {
            addRow(row);
        }
    }

    private static boolean isHeader(Row row) {
        return row.toColumnNames().containsAll(List.of(SAMPLE_COLUMN, FIRST_MATE_COLUMN));
    }

    private void parseHeader(Row row) throws BadInputException {
        header = row.cells();
        columnNames = row.toColumnNames();
        if (columnNames.indexOf(SAMPLE_COLUMN) != columnNames.lastIndexOf(SAMPLE_COLUMN)) {
            throw createRowException("the header has more than one sample column");
        }
    }

    private void addRow(Row row) throws BadInputException {
        if (row.hasValueFrom(header.size())) {
            throw createRowException("more cells than the {} columns of the header", header.size());
        }
        String name = row.getCell(columnNames.indexOf(SAMPLE_COLUMN));
        List<Location> mates = new ArrayList<>();
        for (int column = 0; column < header.size(); column++) {
            String cell = row.getCell(column);
            if (!cell.isEmpty()) {
                switch (columnNames.get(column)) {
                    case SAMPLE_COLUMN -> {}
                    case FIRST_MATE_COLUMN, SECOND_MATE_COLUMN -> mates.add(resolveFile(cell));
                    default -> checkIgnoredCell(row, column);
                }
            }
        }
        if (name.isEmpty() != mates.isEmpty()) {
            throw name.isEmpty() ? createRowException("no sample name") : createRowException("no file for {}", name);
        }
        if (!name.isEmpty()) {
            samplesByName.computeIfAbsent(name, this::createSample).fileGroups().add(mates);
        }
    }

    private SampleFiles createSample(String name) {
        try {
            SampleNameValidator.requireNoCollision(name, namesByCollisionKey);
            return new SampleFiles(name, new ArrayList<>());
        } catch (OptionException e) {
            throw OptionException.of("{}: row {}: {}", sheet, rowNumber, String.valueOf(e.getMessage()));
        }
    }

    /** Reads in an unrecognized column would otherwise be dropped silently. */
    private void checkIgnoredCell(Row row, int column) throws BadInputException {
        String cell = row.getCell(column);
        String extension = getExtension(cell);
        String firstMate = row.getCell(columnNames.indexOf(FIRST_MATE_COLUMN));
        if (!READ_EXTENSIONS.contains(extension)
                && (extension.isEmpty() || !extension.equals(getExtension(firstMate)))) {
            return;
        }
        String label = header.get(column).isEmpty() ? "number " + (column + 1) : header.get(column);
        if (!columnNames.contains(SECOND_MATE_COLUMN)) {
            throw createRowException(
                    "column {} names the read file {}, which would be ignored;"
                            + " rename the column to fastq_2, or else remove it or add an empty column fastq_2",
                    label,
                    cell);
        }
        if (reportedColumns.add(column)) {
            progress.reportWarning(
                    sheet + ": row " + rowNumber + ": column " + label + " is ignored, although it names " + cell);
        }
    }

    private Location resolveFile(String cell) throws BadInputException {
        Location file;
        Object identity;
        try {
            // An explicit directory keeps "-" from meaning stdin.
            file = sheet.resolveSibling(StandardStreamPath.isStandardStream(cell) ? "./" + cell : cell);
            identity = file.readStatus().identity();
        } catch (IllegalArgumentException e) {
            throw createRowException("invalid path: {}", String.valueOf(e.getMessage()));
        } catch (IOException e) {
            throw createRowException("{}: {}", cell, FileIo.describeFailure(e));
        }
        Long previousRow = rowsByFileIdentity.put(identity, rowNumber);
        if (previousRow != null) {
            throw createRowException("{} is already in row {}", cell, previousRow);
        }
        return file;
    }

    /** Returns the extension in lower case, with its dot and without compression extensions, or an empty string. */
    private static String getExtension(String path) {
        String fileName = path.substring(path.lastIndexOf('/') + 1).toLowerCase(Locale.ROOT);
        String extensions =
                fileName.substring(SampleNameValidator.getStem(fileName).length());
        int secondDotIndex = extensions.indexOf('.', 1);
        return secondDotIndex < 0 ? extensions : extensions.substring(0, secondDotIndex);
    }

    private BadInputException createRowException(String template, Object... arguments) {
        return table.createRowException(rowNumber, template, arguments);
    }
}
