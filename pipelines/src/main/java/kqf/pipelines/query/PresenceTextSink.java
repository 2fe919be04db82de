package kqf.pipelines.query;

import java.io.IOException;
import kqf.pipelines.Output;
import kqf.pipelines.Presence;
import kqf.pipelines.text.OutputBuffer;
import kqf.pipelines.text.TextBuffer;

/** A sink that writes TSV. It defines the text of each column. */
abstract class PresenceTextSink extends PresenceSink {
    final Output output;
    final OutputBuffer rows;

    /** For each sample. Equal rates of adjacent samples are the same array. */
    final byte[][] rateCells;

    PresenceTextSink(QueryFilters filters, Output output) {
        super(filters);
        this.output = output;
        rows = new OutputBuffer(output);
        rateCells = new byte[filters.getSampleCount()][];
        for (int sample = 0; sample < rateCells.length; sample++) {
            double rate = filters.getFalsePositiveRate(sample);
            rateCells[sample] = sample > 0 && rate == filters.getFalsePositiveRate(sample - 1)
                    ? rateCells[sample - 1]
                    : new TextBuffer().appendText(TextBuffer.formatRate(rate)).toByteArray();
        }
    }

    /** Appends a tab and one value of a row of the current query. */
    final void appendValue(
            TextBuffer text, Presence.Column column, int sample, long hitCount, long coveredBases, double medianCount) {
        text.appendTab();
        switch (column) {
            case LENGTH -> text.appendNumber(length);
            case KMERS -> text.appendNumber(kmerCount);
            case HITS -> text.appendNumber(hitCount);
            case FRACTION -> text.appendDecimal((double) hitCount / kmerCount);
            case COVERED_BASES -> text.appendNumber(coveredBases);
            case MEDIAN_COUNT -> appendMedian(text, sample, medianCount);
            case FPR -> text.appendBytes(rateCells[sample]);
            case IDENTITY -> text.appendDecimal(computeIdentity(sample, hitCount));
        }
    }

    private void appendMedian(TextBuffer text, int sample, double medianCount) {
        if (!filters.hasCounts(sample)) {
            text.appendAscii('N').appendAscii('A');
            return;
        }
        long integerPart = (long) medianCount;
        text.appendNumber(integerPart);
        if (medianCount > (double) integerPart) {
            text.appendAscii('.').appendAscii('5');
        }
    }

    @Override
    final long getSizeBytes() {
        return rows.size();
    }

    @Override
    final void flushRows() throws IOException {
        rows.flush();
    }
}
