package kqf.pipelines.dump;

import java.io.IOException;
import java.nio.channels.WritableByteChannel;
import java.util.Arrays;
import java.util.List;
import kqf.core.Resources;
import kqf.pipelines.Comparison;
import kqf.pipelines.OptionException;
import kqf.pipelines.Progress;
import kqf.pipelines.text.OutputBuffer;
import kqf.pipelines.text.TextBuffer;

/** Writes a comparison as text. The output grows with the square of the samples, so it is formatted in parallel. */
public final class ComparisonWriter {
    /** A figure of a pair of samples, in column order. */
    public enum Metric {
        SHARED,
        JACCARD,
        A_IN_B,
        B_IN_A,
        MASH_DISTANCE
    }

    private interface SampleFormatter {
        /** Appends all lines of the sample with index {@code a}. */
        void appendSample(int a, TextBuffer out);
    }

    private static final Metric[] METRICS = Metric.values();
    private static final int PAIRS_PER_TASK = 1 << 12;

    /** An upper bound on the bytes of one pair, without the names. */
    private static final int PAIR_BYTES = 100;

    private final Comparison comparison;
    private final WritableByteChannel output;
    private final Resources resources;
    private final byte[][] nameCells;

    /** Creates a writer of {@code comparison} to {@code output}. */
    public ComparisonWriter(Comparison comparison, WritableByteChannel output, Resources resources) {
        this.comparison = comparison;
        this.output = output;
        this.resources = resources;
        nameCells = comparison.samples().stream()
                .map(name -> new TextBuffer().appendCell(name).toByteArray())
                .toArray(byte[][]::new);
    }

    /** Writes one line with every metric for each pair. */
    public void writePairs() throws IOException {
        new TextBuffer()
                .appendText("a\tb\tdistinct_a\tdistinct_b\tshared\tjaccard\ta_in_b\tb_in_a\tmash_distance\n")
                .flushTo(output);
        writeSamples((a, out) -> {
            for (int b = a + 1; b < nameCells.length; b++) {
                out.appendBytes(nameCells[a]).appendTab().appendBytes(nameCells[b]);
                out.appendTab().appendNumber(comparison.distinct(a));
                out.appendTab().appendNumber(comparison.distinct(b));
                for (Metric metric : METRICS) {
                    appendMetric(metric, a, b, out.appendTab());
                }
                out.appendNewline();
            }
        });
    }

    /** Writes a square table of one metric, with a by row and b by column. */
    public void writeSquare(Metric metric) throws IOException {
        new TextBuffer()
                .appendText("sample")
                .appendCells(comparison.samples())
                .appendNewline()
                .flushTo(output);
        writeSamples((a, out) -> appendSquareRow(metric, a, '\t', out.appendBytes(nameCells[a])));
    }

    /** Writes the Mash distances as a square matrix in relaxed PHYLIP format, and reports each name that it changes. */
    public void writePhylip(Progress progress) throws IOException {
        List<String> names = comparison.samples();
        List<String> labels = PhylipLabels.createLabels(names);
        for (int sample = 0; sample < names.size(); sample++) {
            if (comparison.distinct(sample) == 0) {
                throw OptionException.of(
                        "{} has no k-mers, so its distances are undefined; omit it with {excludeSamples}",
                        names.get(sample));
            }
            if (!labels.get(sample).equals(names.get(sample))) {
                progress.reportInfo(names.get(sample) + " is written as " + labels.get(sample));
            }
        }
        new TextBuffer().appendNumber(names.size()).appendNewline().flushTo(output);
        writeSamples((a, out) ->
                appendSquareRow(Metric.MASH_DISTANCE, a, ' ', out.appendText(PhylipLabels.padLabel(labels.get(a)))));
    }

    private void appendSquareRow(Metric metric, int a, char separator, TextBuffer out) {
        for (int b = 0; b < nameCells.length; b++) {
            appendMetric(metric, a, b, out.appendAscii(separator));
        }
        out.appendNewline();
    }

    private void appendMetric(Metric metric, int a, int b, TextBuffer out) {
        switch (metric) {
            case SHARED -> out.appendNumber(comparison.shared(a, b));
            case JACCARD -> out.appendDecimal(comparison.jaccard(a, b));
            case A_IN_B -> out.appendDecimal(comparison.containment(a, b));
            case B_IN_A -> out.appendDecimal(comparison.containment(b, a));
            case MASH_DISTANCE -> out.appendDecimal(comparison.mashDistance(a, b));
        }
    }

    private void writeSamples(SampleFormatter formatter) throws IOException {
        int sampleCount = nameCells.length;
        int samplesPerTask = Math.ceilDiv(PAIRS_PER_TASK, sampleCount);
        int maxNameBytes =
                Arrays.stream(nameCells).mapToInt(cell -> cell.length).max().orElseThrow();
        long taskBytes = (long) samplesPerTask * sampleCount * (PAIR_BYTES + 2L * maxNameBytes);
        // The counts stay in memory meanwhile, so the buffers get only a quarter of it.
        int threadCount = Math.clamp(
                resources.memoryBytes() / 4 / (TextJob.BUFFERS_PER_THREAD * taskBytes), 1, resources.threads());
        TextJob job = new TextJob(output, Math.ceilDiv(sampleCount, samplesPerTask)) {
            @Override
            public Processor<OutputBuffer> createProcessor(Barrier barrier) {
                return (index, buffer) -> {
                    int first = (int) index * samplesPerTask;
                    for (int a = first; a < Math.min(sampleCount, first + samplesPerTask); a++) {
                        formatter.appendSample(a, buffer);
                    }
                };
            }
        };
        job.writeTasks(threadCount);
    }
}
