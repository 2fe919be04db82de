package kqf.cli.command;

import kqf.pipelines.Provenance;
import kqf.pipelines.Written;
import kqf.pipelines.text.TextBuffer;

/** Formats the line that describes a written filter. */
final class SummaryFormatter {
    private SummaryFormatter() {}

    /** Returns the size, the thresholds that every k-mer meets, and the accuracy of the filter at {@code fileName}. */
    static String formatSummary(Object fileName, Written written) {
        Provenance provenance = written.provenance();
        StringBuilder summary = new StringBuilder()
                .append(fileName)
                .append(": ")
                .append(AbstractCommand.formatCount(written.distinct()))
                .append(" distinct ")
                .append(provenance.shape().k())
                .append("-mers");
        if (provenance.sampling().isSampled()) {
            summary.append(" at --scaled ").append(provenance.sampling().scaled());
        }
        if (provenance.minCount() > 1) {
            summary.append(" with --min-count ").append(provenance.minCount());
        }
        boolean hasLowerBounds = provenance.losses().contains(Provenance.Loss.LOWER_BOUND_COUNTS);
        boolean hasUnknownCutoff = provenance.losses().contains(Provenance.Loss.UNKNOWN_CUTOFF);
        if (hasLowerBounds) {
            summary.append(", counts are lower bounds");
        }
        if (hasUnknownCutoff) {
            summary.append(", unknown count cutoff");
        }
        if (written.falsePositiveRate() > 0) {
            summary.append(", false-positive rate ").append(TextBuffer.formatRate(written.falsePositiveRate()));
        } else if (!hasLowerBounds && !hasUnknownCutoff) {
            summary.append(provenance.sampling().isSampled() ? ", exact counts" : ", exact");
        }
        return summary.toString();
    }
}
