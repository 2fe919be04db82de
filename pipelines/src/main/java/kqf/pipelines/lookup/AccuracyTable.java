package kqf.pipelines.lookup;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import kqf.pipelines.Accuracy;
import kqf.pipelines.Output;
import kqf.pipelines.text.OutputBuffer;
import kqf.pipelines.text.TextBuffer;
import org.jspecify.annotations.Nullable;

/** Formats the accuracy of assemblies as TSV, and their unsupported intervals as BED. Not thread-safe. */
public final class AccuracyTable implements AccuracyJob.Listener {
    private static final MathContext ERROR_PRECISION = new MathContext(6);
    private static final String NO_COMPLETENESS = "\tNA\tNA\tNA\tNA";

    private final OutputBuffer rows;
    private final @Nullable OutputBuffer bedRows;
    private final boolean hasSequenceRows;
    private final boolean hasSeveralAssemblies;
    private String assemblyName = "";

    /**
     * Starts a table.
     *
     * @param hasSequenceRows whether each sequence gets a row, and all rows a last column with its name
     * @param hasSeveralAssemblies whether BED rows name their assembly in a fourth column
     */
    public AccuracyTable(Output table, @Nullable Output bed, boolean hasSequenceRows, boolean hasSeveralAssemblies) {
        this.hasSequenceRows = hasSequenceRows;
        this.hasSeveralAssemblies = hasSeveralAssemblies;
        rows = new OutputBuffer(table);
        bedRows = bed == null ? null : new OutputBuffer(bed);
        rows.appendText("assembly\tasm_only\ttotal\tqv\terror\tsolid_found\tsolid_total\tcompleteness\tmin_count");
        rows.appendText(hasSequenceRows ? "\tsequence\n" : "\n");
    }

    /** Sets the assembly that the following rows belong to. */
    public void startAssembly(String name) {
        assemblyName = name;
    }

    @Override
    public void acceptInterval(byte[] sequenceName, long start, long end) throws IOException {
        if (bedRows != null) {
            // A name has no white space, and must stay unescaped for other tools to find its sequence.
            bedRows.appendBytes(sequenceName).appendNumbers(start, end);
            if (hasSeveralAssemblies) {
                bedRows.appendTab().appendCell(assemblyName);
            }
            bedRows.endRow();
        }
    }

    @Override
    public void acceptSequence(byte[] sequenceName, Accuracy accuracy) throws IOException {
        if (hasSequenceRows) {
            appendAccuracy(accuracy)
                    .appendText(NO_COMPLETENESS)
                    .appendTab()
                    .appendCell(sequenceName, 0, sequenceName.length);
            rows.endRow();
        }
    }

    /** Adds the row of the whole assembly. */
    public void finishAssembly(Accuracy accuracy, long solidFound, long solidTotal, double completeness, long minCount)
            throws IOException {
        appendAccuracy(accuracy).appendNumbers(solidFound, solidTotal);
        rows.appendTab().appendDecimal(completeness).appendNumbers(minCount).appendText(hasSequenceRows ? "\t*" : "");
        rows.endRow();
    }

    /** Adds the row of a whole assembly whose reads have no solid k-mer threshold. */
    public void finishAssembly(Accuracy accuracy) throws IOException {
        appendAccuracy(accuracy).appendText(NO_COMPLETENESS).appendText(hasSequenceRows ? "\t*" : "");
        rows.endRow();
    }

    /** Writes the buffered rows. */
    public void flush() throws IOException {
        if (bedRows != null) {
            bedRows.flush();
        }
        rows.flush();
    }

    private TextBuffer appendAccuracy(Accuracy accuracy) {
        double error = accuracy.error();
        String errorText = Double.isNaN(error)
                ? "NA"
                : new BigDecimal(error, ERROR_PRECISION).stripTrailingZeros().toPlainString();
        rows.appendCell(assemblyName).appendNumbers(accuracy.assemblyOnly(), accuracy.total());
        return rows.appendTab().appendDecimal(accuracy.qv()).appendTab().appendText(errorText);
    }
}
