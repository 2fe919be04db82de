package kqf.pipelines.lookup;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import kqf.pipelines.Output;
import kqf.pipelines.profile.CopyNumberSpectrum;
import kqf.pipelines.text.OutputBuffer;

/** Formats copy-number spectra as TSV. */
public final class CopyNumberTable {
    private CopyNumberTable() {}

    /** Writes the rows that have k-mers, ordered by assembly, copies and count. */
    public static void writeSpectra(List<CopyNumberSpectrum> spectra, Output output) throws IOException {
        OutputBuffer rows = new OutputBuffer(output);
        rows.appendText("assembly\tcopies\tcount\tkmers\n");
        for (CopyNumberSpectrum spectrum : spectra) {
            List<Map<Long, Long>> histogramByCopies = new ArrayList<>();
            for (int copies = 0; copies <= CopyNumberSpectrum.MAX_COPIES; copies++) {
                histogramByCopies.add(new TreeMap<>());
            }
            spectrum.forEachRow((count, copies, _, kmerCount) ->
                    histogramByCopies.get(copies).merge(count, kmerCount, Long::sum));
            for (int copies = 0; copies < histogramByCopies.size(); copies++) {
                for (Map.Entry<Long, Long> row : histogramByCopies.get(copies).entrySet()) {
                    rows.appendCell(spectrum.getName()).appendTab().appendText(CopyNumberSpectrum.formatCopies(copies));
                    rows.appendNumbers(row.getKey(), row.getValue());
                    rows.endRow();
                }
            }
        }
        rows.flush();
    }
}
