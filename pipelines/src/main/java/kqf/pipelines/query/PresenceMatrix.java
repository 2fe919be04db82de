package kqf.pipelines.query;

import kqf.pipelines.Output;
import kqf.pipelines.Presence;

/** Writes a line for each query that has a row, with one value for each sample. An omitted row has that of no hits. */
public final class PresenceMatrix extends PresenceTextSink {
    private final Presence.Column column;

    /** The number of values in the current line. */
    private int valueCount;

    private PresenceMatrix(QueryFilters filters, Output output, Presence.Column column) {
        super(filters, output);
        this.column = column;
    }

    /** Creates the first sink of a query. A query that fails before this is flushed prints no header. */
    public static PresenceSink createSink(QueryFilters filters, Output output, Presence.Column column) {
        PresenceMatrix matrix = new PresenceMatrix(filters, output, column);
        matrix.rows.appendText("query").appendCells(filters.getSampleNames()).appendNewline();
        return matrix;
    }

    @Override
    PresenceSink createSibling() {
        return new PresenceMatrix(filters, output, column);
    }

    @Override
    void addRow(int sample, long hitCount, long coveredBases, double medianCount) {
        if (valueCount == 0) {
            rows.appendCell(name, 0, name.length);
        }
        appendOmittedRows(sample);
        appendValue(rows, column, valueCount++, hitCount, coveredBases, medianCount);
    }

    @Override
    void endQuery() {
        if (valueCount > 0) {
            appendOmittedRows(filters.getSampleCount());
            rows.appendNewline();
            valueCount = 0;
        }
    }

    private void appendOmittedRows(int endSample) {
        while (valueCount < endSample) {
            appendValue(rows, column, valueCount++, 0, 0, 0);
        }
    }
}
