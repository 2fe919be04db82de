package kqf.pipelines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import kqf.pipelines.input.InputValidator;
import kqf.pipelines.lookup.AccuracyJob;
import kqf.pipelines.lookup.AccuracyTable;
import kqf.pipelines.lookup.AssemblyKmers;
import kqf.pipelines.lookup.CopyNumberTable;
import kqf.pipelines.lookup.batch.RecordNames;
import kqf.pipelines.plot.Plot;
import kqf.pipelines.plot.StackedSpectrumPlot;
import kqf.pipelines.profile.CopyNumberSpectrum;
import kqf.pipelines.profile.SpectrumAnalysis;
import kqf.pipelines.support.Preconditions;
import kqf.pipelines.text.TextBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Measures an assembly's accuracy and completeness against the k-mers of its reads, as Merqury does. The reads must be
 * an exact, canonical {@link Sample} from which no k-mer was dropped.
 */
public final class Qv extends Pipeline<Qv> {
    /**
     * The result for one assembly.
     *
     * @param accuracy the accuracy over all its sequences
     * @param solidFound the number of the reads' distinct solid k-mers that it contains
     * @param solidTotal the number of the reads' distinct solid k-mers
     * @param minCount the lowest count at which a k-mer of the reads is solid; 0 if there is no cutoff, and
     *     thus no solid k-mer
     */
    public record Result(Accuracy accuracy, long solidFound, long solidTotal, long minCount) {
        /** Returns the percentage of solid k-mers found; NaN if there are none. */
        public double completeness() {
            return 100.0 * solidFound / solidTotal;
        }
    }

    /**
     * Receives details one at a time and in the assembly's order, but on any thread. In a name, a byte that is not UTF-8
     * appears as {@code \xHH}.
     */
    public interface Listener {
        /** Receives an interval, from 0 and with an exclusive end, that is covered by k-mers which the reads lack. */
        default void acceptUnsupportedInterval(String sequenceName, long start, long end) throws IOException {}

        /** Receives the accuracy of one sequence. */
        default void acceptSequence(String sequenceName, Accuracy accuracy) throws IOException {}
    }

    /**
     * The outputs of {@link #writeTable}, which the caller commits. Those that are null are not computed.
     *
     * @param table receives the table of {@code kqf qv}
     * @param bed receives the unsupported intervals
     * @param spectraCn receives the copy-number spectra as TSV
     * @param plot receives the copy-number spectra as SVG
     */
    public record Outputs(
            Output table,
            @Nullable Output bed,
            @Nullable Output spectraCn,
            @Nullable Output plot) {}

    private static final long NO_CUTOFF = 0;

    private CountBounds solidCounts = CountBounds.atLeast(CountBounds.AUTO);
    private boolean perSequence;
    private boolean combined;

    /** Creates a pipeline for which k-mers are solid from the valley of the reads' spectrum. */
    public Qv() {}

    /** Sets the lowest count of a solid k-mer, or {@link CountBounds#AUTO}. It affects only completeness. */
    public Qv minCount(long count) {
        solidCounts = CountBounds.atLeast(count);
        return this;
    }

    /** Sets whether {@link #writeTable} adds a row for each sequence. */
    public Qv perSequence(boolean perSequence) {
        this.perSequence = perSequence;
        return this;
    }

    /** Sets whether {@link #writeTable} also evaluates all assemblies together, such as two haplotypes. */
    public Qv combined(boolean combined) {
        this.combined = combined;
        return this;
    }

    /** Evaluates one assembly. */
    public Result run(Path readsFile, Path assembly, Listener listener) throws IOException {
        try (Sample reads = Sample.open(readsFile)) {
            requireComplete(reads);
            return evaluateAssembly(reads, resolveMinCount(reads), assembly, new DecodingListener(listener));
        }
    }

    /** Evaluates each of {@code assemblies}. */
    public void writeTable(Path readsFile, List<Path> assemblies, Outputs outputs) throws IOException {
        Preconditions.require(!combined || assemblies.size() > 1, "{combined} needs at least two assemblies");
        InputValidator.requireReadable(assemblies);
        try (Sample reads = Sample.open(readsFile)) {
            requireComplete(reads);
            if (reads.sampling().isSampled()) {
                progress.reportInfo(
                        reads.file() + ": only 1 in " + reads.sampling().scaled()
                                + " k-mers is looked up and counted, so qv and completeness are estimates");
            }
            long minCount = resolveMinCount(reads);
            AccuracyTable table = new AccuracyTable(outputs.table, outputs.bed, perSequence, assemblies.size() > 1);
            List<CopyNumberSpectrum> spectra = new ArrayList<>();
            if (combined) {
                spectra.addAll(evaluateGroup(reads, minCount, assemblies, table));
            } else {
                for (Path assembly : assemblies) {
                    if (outputs.spectraCn != null || outputs.plot != null) {
                        spectra.addAll(evaluateGroup(reads, minCount, List.of(assembly), table));
                    } else {
                        table.startAssembly(assembly.toString());
                        addRow(table, evaluateAssembly(reads, minCount, assembly, table));
                    }
                }
            }
            table.flush();
            if (outputs.spectraCn != null) {
                CopyNumberTable.writeSpectra(spectra, outputs.spectraCn);
            }
            if (outputs.plot != null) {
                new TextBuffer().appendText(renderSvg(reads, spectra)).flushTo(outputs.plot);
            }
        }
    }

    private long resolveMinCount(Sample reads) {
        long minCount = solidCounts.isAuto()
                ? CoverageModel.findCutoff(reads.spectrum()).orElse(NO_CUTOFF)
                : solidCounts.min();
        if (minCount == NO_CUTOFF) {
            progress.reportWarning(reads.file() + ": the spectrum has no clear valley between errors and genome,"
                    + " so the completeness is NA unless a minimum count is given");
        }
        return minCount;
    }

    /** Keeps only the assembly's solid k-mers, and does not scan those of the reads. */
    private Result evaluateAssembly(Sample reads, long minCount, Path assembly, AccuracyJob.Listener listener)
            throws IOException {
        long minCollectedCount = minCount == NO_CUTOFF ? Long.MAX_VALUE : minCount;
        try (AssemblyKmers kmers = new AssemblyKmers(reads, minCollectedCount, 1, resources, progress)) {
            Accuracy accuracy = kmers.addAssembly(assembly, listener);
            return createResult(reads, minCount, accuracy, kmers.countLastKmers());
        }
    }

    /** Adds a row for each assembly and, if there are several, for all together. Returns the rows' spectra. */
    private List<CopyNumberSpectrum> evaluateGroup(
            Sample reads, long minCount, List<Path> assemblies, AccuracyTable table) throws IOException {
        List<CopyNumberSpectrum> spectra = new ArrayList<>();
        try (AssemblyKmers kmers = new AssemblyKmers(reads, 0, assemblies.size(), resources, progress)) {
            Accuracy sum = new Accuracy(reads.shape().k(), 0, 0);
            for (Path assembly : assemblies) {
                table.startAssembly(assembly.toString());
                Accuracy accuracy = kmers.addAssembly(assembly, table);
                sum = new Accuracy(
                        sum.k(), sum.assemblyOnly() + accuracy.assemblyOnly(), sum.total() + accuracy.total());
                spectra.add(kmers.computeSpectrum(1));
                addRow(
                        table,
                        createResult(
                                reads, minCount, accuracy, spectra.getLast().countAssemblyKmers(minCount)));
            }
            if (assemblies.size() > 1) {
                table.startAssembly(CopyNumberSpectrum.COMBINED_NAME);
                spectra.add(kmers.computeSpectrum(assemblies.size()));
                addRow(
                        table,
                        createResult(reads, minCount, sum, spectra.getLast().countAssemblyKmers(minCount)));
            }
        }
        return spectra;
    }

    private static Result createResult(Sample reads, long minCount, Accuracy accuracy, long solidFound) {
        return minCount == NO_CUTOFF
                ? new Result(accuracy, 0, 0, NO_CUTOFF)
                : new Result(accuracy, solidFound, reads.spectrum().distinct(minCount, Long.MAX_VALUE), minCount);
    }

    private static void addRow(AccuracyTable table, Result result) throws IOException {
        if (result.minCount == NO_CUTOFF) {
            table.finishAssembly(result.accuracy);
        } else {
            table.finishAssembly(
                    result.accuracy, result.solidFound, result.solidTotal, result.completeness(), result.minCount);
        }
    }

    private String renderSvg(Sample reads, List<CopyNumberSpectrum> spectra) {
        SpectrumAnalysis analysis = SpectrumAnalysis.of(reads.spectrum());
        List<Plot> plots = new ArrayList<>();
        if (combined) {
            plots.add(StackedSpectrumPlot.createByAssembly(spectra.getLast(), analysis));
        }
        spectra.forEach(spectrum -> plots.add(StackedSpectrumPlot.createByCopies(spectrum, analysis)));
        return Plot.renderSvg(plots);
    }

    private static void requireComplete(Sample reads) throws IOException {
        reads.requireExact("it would hide some of the assembly's errors");
        if (!reads.shape().canonical()) {
            throw reads.createInputException(
                    "it is stranded, but an assembly may be on either strand; count without {stranded}");
        }
        Provenance provenance = reads.provenance();
        if (!provenance.isComplete()) {
            String cause = provenance.losses().isEmpty()
                    ? "by {minCount} or {maxCount}"
                    : switch (provenance.losses().iterator().next()) {
                        case UNKNOWN_CUTOFF -> "at an unknown count threshold";
                        case SET_OPERATION -> "by an intersection or a subtraction";
                        case LOWER_BOUND_COUNTS -> "before its inputs were merged";
                    };
            throw reads.createInputException("k-mers were dropped from it " + cause
                    + ", and would be reported as assembly errors; count the reads again and keep every k-mer");
        }
    }

    private record DecodingListener(Listener target) implements AccuracyJob.Listener {
        @Override
        public void acceptInterval(byte[] sequenceName, long start, long end) throws IOException {
            target.acceptUnsupportedInterval(RecordNames.decodeName(sequenceName), start, end);
        }

        @Override
        public void acceptSequence(byte[] sequenceName, Accuracy accuracy) throws IOException {
            target.acceptSequence(RecordNames.decodeName(sequenceName), accuracy);
        }
    }
}
