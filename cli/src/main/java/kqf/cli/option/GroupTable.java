package kqf.cli.option;

import java.text.Normalizer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import kqf.cli.option.Spreadsheet.Row;
import kqf.io.BadInputException;
import kqf.pipelines.input.SampleNameValidator;
import kqf.pipelines.storage.Location;

/** Parses a table that assigns samples to groups. */
public final class GroupTable {
    private static final String SAMPLE_COLUMN = "sample";
    private static final String GROUP_COLUMN = "group";

    /** In a table of two columns, a first cell that marks the first row as a header. */
    private static final Set<String> SAMPLE_COLUMN_ALIASES =
            Set.of(SAMPLE_COLUMN, "samples", "sampleid", "samplename", "id", "name");

    private final Spreadsheet table;
    private final Map<String, String> groupsBySample = new LinkedHashMap<>();
    private final Map<String, String> groupsByCollisionKey = new HashMap<>();
    private int sampleColumn = 0;
    private int groupColumn = 1;
    private int columnCount = 2;
    private boolean isFirstRow = true;

    private GroupTable(Spreadsheet table) {
        this.table = table;
    }

    /**
     * Returns the group of each sample, in the order of the rows. The table has either a header with the columns {@code
     * sample} and {@code group} among any others, or only those two columns.
     */
    public static Map<String, String> readGroups(Location file) throws BadInputException {
        try (Spreadsheet table = new Spreadsheet(file)) {
            GroupTable parser = new GroupTable(table);
            if (table.findFirstRow(GroupTable::isHeader)
                    || table.findFirstRow(row -> !row.getCell(0).isEmpty() && row.hasValueFrom(1))) {
                table.forEachRow(parser::parseRow);
            }
            if (parser.groupsBySample.isEmpty()) {
                throw new BadInputException(
                        file.toString(),
                        "no rows of a sample and its group, separated by a tab, a semicolon or a comma");
            }
            return parser.groupsBySample;
        }
    }

    private void parseRow(Row row) throws BadInputException {
        // Concatenated tables have a header each.
        if (isHeader(row)) {
            parseHeader(row);
        } else if (row.hasValueFrom(0) && !(isFirstRow && isHeaderOfTwoColumns(row))) {
            addRow(row);
        }
        isFirstRow = false;
    }

    private static boolean isHeaderOfTwoColumns(Row row) {
        return !row.hasValueFrom(2)
                && SAMPLE_COLUMN_ALIASES.contains(row.toColumnNames().getFirst());
    }

    private static boolean isHeader(Row row) {
        return row.toColumnNames().containsAll(List.of(SAMPLE_COLUMN, GROUP_COLUMN));
    }

    private void parseHeader(Row row) throws BadInputException {
        List<String> names = row.toColumnNames();
        sampleColumn = names.indexOf(SAMPLE_COLUMN);
        groupColumn = names.indexOf(GROUP_COLUMN);
        columnCount = names.size();
        if (sampleColumn != names.lastIndexOf(SAMPLE_COLUMN) || groupColumn != names.lastIndexOf(GROUP_COLUMN)) {
            throw table.createRowException(row.number(), "the header has more than one sample or group column");
        }
    }

    private void addRow(Row row) throws BadInputException {
        String sample = row.getCell(sampleColumn);
        String group = Normalizer.normalize(row.getCell(groupColumn), Normalizer.Form.NFC);
        if (row.hasValueFrom(columnCount)) {
            throw table.createRowException(
                    row.number(),
                    "more than {} cells; a header must name the columns sample and group, and any others",
                    columnCount);
        }
        if (sample.isEmpty()) {
            throw table.createRowException(row.number(), "no sample name");
        }
        if (group.isEmpty()) {
            throw table.createRowException(row.number(), "no group for {} (NA is a missing value)", sample);
        }
        String similarGroup =
                groupsByCollisionKey.computeIfAbsent(SampleNameValidator.toCollisionKey(group), _ -> group);
        if (!similarGroup.equals(group)) {
            throw table.createRowException(
                    row.number(), "the groups {} and {} differ only in case", similarGroup, group);
        }
        String previousGroup = groupsBySample.putIfAbsent(sample, group);
        if (previousGroup != null && !previousGroup.equals(group)) {
            throw table.createRowException(row.number(), "{} is in both {} and {}", sample, previousGroup, group);
        }
    }
}
