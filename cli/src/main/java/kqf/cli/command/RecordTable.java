package kqf.cli.command;

import com.google.gson.GsonBuilder;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kqf.pipelines.text.OutputBuffer;
import kqf.pipelines.text.TextBuffer;
import org.jspecify.annotations.Nullable;

/** Writes records of named fields as TSV or as JSON lines. An empty field is {@code NA} or {@code null}. */
final class RecordTable {
    private RecordTable() {}

    /** Writes one or more records, which have the same fields in column order. */
    static void writeRecords(List<Map<String, Optional<?>>> records, boolean isJson, OutputBuffer rows)
            throws IOException {
        if (!isJson) {
            rows.appendText(String.join("\t", records.getFirst().keySet())).appendNewline();
        }
        for (Map<String, Optional<?>> fields : records) {
            if (isJson) {
                appendJson(fields, rows);
            } else {
                appendCells(fields, rows);
            }
            rows.endRow();
        }
    }

    private static void appendJson(Map<String, Optional<?>> fields, TextBuffer out) {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        fields.forEach((name, value) -> object.put(name, value.orElse(null)));
        out.appendText(new GsonBuilder().serializeNulls().create().toJson(object));
    }

    private static void appendCells(Map<String, Optional<?>> fields, TextBuffer out) {
        List<String> cells = fields.values().stream()
                .map(value -> value.map(String::valueOf).orElse("NA"))
                .toList();
        out.appendCell(cells.getFirst()).appendCells(cells.subList(1, cells.size()));
    }
}
