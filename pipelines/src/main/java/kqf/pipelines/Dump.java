package kqf.pipelines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import kqf.core.Entries;
import kqf.core.FingerprintSource;
import kqf.core.Resources;
import kqf.core.source.ParallelScan;
import kqf.kmer.KmerHash;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.dump.DumpFormat;
import kqf.pipelines.dump.DumpWriter;
import kqf.pipelines.dump.DumpWriter.Dimensions;
import kqf.pipelines.dump.SampleGroups;
import kqf.pipelines.input.FilterGroup;
import kqf.pipelines.input.ProgressReportingSource;
import kqf.pipelines.input.SampleNameIndex;
import kqf.pipelines.input.SelectedSamples;
import kqf.pipelines.merge.CellSource;
import kqf.pipelines.merge.SampleBounds;
import kqf.pipelines.merge.SampleMatrix;
import kqf.pipelines.spill.EntrySorter;
import kqf.pipelines.spill.SpillBudget;
import kqf.pipelines.support.Preconditions;
import org.jspecify.annotations.Nullable;

/**
 * Lists the k-mers and counts of one sample, or the k-mer by sample matrix of several. The inputs are exact {@link
 * Sample}s and {@link Cohort}s; a cohort without counts supports only {@link #presence} and {@link #groups}.
 */
public final class Dump extends Pipeline<Dump> {
    /** The formats for one sample. A matrix is always TSV. */
    public enum Format {
        /** {@code KMER<TAB>count}. */
        TSV,
        /** {@code >count}, then the k-mer. */
        FASTA,
        /** The binary k-mer file format, which {@code kmc_tools} reads. It is always sorted, and never sampled. */
        KFF
    }

    private Format format = Format.TSV;
    private boolean sorted;
    private boolean presence;
    private CountBounds bounds = CountBounds.ALL;
    private SampleSelection selection = SampleSelection.ALL;
    private @Nullable Map<String, String> groupsBySample;
    private int minSamples = 1;
    private int maxSamples = Integer.MAX_VALUE;

    /** Creates a pipeline that lists every k-mer as TSV, in the order of the k-mers' hashes. */
    public Dump() {}

    /** Sets the format. */
    public Dump format(Format format) {
        this.format = format;
        return this;
    }

    /** Sets whether k-mers are listed in lexicographic order, which requires a sort within the memory budget. */
    public Dump sorted(boolean sorted) {
        this.sorted = sorted;
        return this;
    }

    /** Sets the bounds on the counts of each sample; {@link CountBounds#AUTO} is resolved per sample. */
    public Dump counts(CountBounds bounds) {
        this.bounds = bounds;
        return this;
    }

    /** Sets whether the matrix has 1 instead of each count. If so, even one sample is written as a matrix. */
    public Dump presence(boolean presence) {
        this.presence = presence;
        return this;
    }

    /** Sets which samples of the inputs are listed. */
    public Dump samples(SampleSelection selection) {
        this.selection = selection;
        return this;
    }

    /**
     * Writes one column for each group, with the number of its samples that contain the k-mer. {@code groupsBySample}
     * must name every selected sample, and its iteration order gives the order of the columns.
     */
    public Dump groups(Map<String, String> groupsBySample) {
        this.groupsBySample = new LinkedHashMap<>(groupsBySample);
        return this;
    }

    /** Keeps only the k-mers that occur in at least {@code sampleCount} samples, which may be {@link Merge#ALL}. */
    public Dump minSamples(int sampleCount) {
        minSamples = sampleCount;
        return this;
    }

    /** Keeps only the k-mers that occur in at most {@code sampleCount} samples. */
    public Dump maxSamples(int sampleCount) {
        maxSamples = sampleCount;
        return this;
    }

    /** Writes to an output, which the caller then commits. */
    public void run(List<Path> inputs, Output out) throws IOException {
        try (FilterGroup<KmerFilter> filters = FilterGroup.open(inputs, KmerFilter::open)) {
            SampleMatrix.requireListable(filters, Sample.CANNOT_LIST);
            SampleNameIndex nameIndex = new SampleNameIndex(filters.getFilters());
            BitSet selected = nameIndex.findSelected(selection);
            SampleBounds sampleBounds = SampleBounds.of(minSamples, maxSamples, selected.cardinality());
            SampleGroups groups = groupsBySample == null ? null : new SampleGroups(groupsBySample, nameIndex, selected);
            boolean isMatrix = selected.cardinality() > 1 || presence || groups != null;
            Preconditions.require(
                    !isMatrix || format == Format.TSV,
                    "{format} must be tsv for a matrix, not {}",
                    format.name().toLowerCase(Locale.ROOT));
            SelectedSamples samples = SelectedSamples.select(filters, selected, _ -> bounds, 1, progress);
            if (!presence && groups == null) {
                samples.requireCounts("use {presence} or {groups}");
            }
            reportSampling(samples.getSampling());
            if (isMatrix) {
                writeMatrix(samples, sampleBounds, groups, out);
            } else {
                writeSample(samples, out);
            }
        }
    }

    private void reportSampling(Sampling sampling) {
        if (sampling.isSampled()) {
            Preconditions.require(
                    format != Format.KFF,
                    "{format} kff cannot hold a filter with {scaled} {}: its readers would take the sampled k-mers"
                            + " for all k-mers; use tsv",
                    sampling.scaled());
            progress.reportInfo("only the 1 in " + sampling.scaled() + " k-mers that are sampled are listed");
        }
    }

    private void writeMatrix(
            SelectedSamples samples, SampleBounds sampleBounds, @Nullable SampleGroups groups, Output out)
            throws IOException {
        SampleMatrix matrix = SampleMatrix.of(samples);
        Provenance provenance = samples.getColumns().getFirst().provenance();
        if (groups != null) {
            progress.reportInfo(groups.formatSizes());
        }
        List<String> columnNames = groups == null ? samples.getNames() : groups.getGroupNames();
        writeEntries(
                new CellSource(matrix, sampleBounds, groups == null ? null : groups.getGroupIndexes()),
                new Dimensions(matrix.estimateRowCount(), matrix.getSampleCount()),
                provenance,
                new DumpFormat.Matrix(provenance.shape().k(), columnNames, presence),
                out);
    }

    private void writeSample(SelectedSamples samples, Output out) throws IOException {
        SelectedSamples.Column column = samples.getColumns().getFirst();
        DumpFormat dumpFormat = format == Format.KFF
                ? new DumpFormat.Kff(
                        column.provenance(), column.spectrum().orElseThrow().maxCount())
                : new DumpFormat.Text(column.provenance().shape().k(), format == Format.FASTA);
        SampleMatrix matrix = SampleMatrix.of(samples);
        writeEntries(
                matrix.getOnlyColumn(),
                new Dimensions(column.spectrum().orElseThrow().distinct(), 1),
                column.provenance(),
                dumpFormat,
                out);
    }

    private void writeEntries(
            FingerprintSource source, Dimensions dimensions, Provenance provenance, DumpFormat dumpFormat, Output out)
            throws IOException {
        Consumer<Entries> unhasher = createUnhasher(provenance);
        if (sorted || format == Format.KFF) {
            // The sort keys are whole k-mers, which are wider than sampled fingerprints.
            int keyBits = Math.max(source.fingerprintBits(), provenance.shape().bits());
            writeSorted(source, keyBits, dimensions, unhasher, dumpFormat, out);
        } else {
            new DumpWriter(
                            new ProgressReportingSource(source, progress, "writing"),
                            dimensions,
                            unhasher,
                            dumpFormat,
                            out)
                    .writeAll(resources);
        }
    }

    private void writeSorted(
            FingerprintSource source,
            int keyBits,
            Dimensions dimensions,
            Consumer<Entries> unhasher,
            DumpFormat dumpFormat,
            Output out)
            throws IOException {
        SpillBudget spillBudget = SpillBudget.of(resources, source.readerBytes());
        try (EntrySorter sorter = EntrySorter.create(keyBits, source.work(), spillBudget)) {
            Resources scanResources = resources.withThreads(spillBudget.threads());
            ParallelScan.forEach(
                    new ProgressReportingSource(source, progress, "sorting"),
                    scanResources,
                    () -> new ParallelScan.Visitor() {
                        private final EntrySorter.Writer writer = sorter.createWriter();

                        @Override
                        public void visitBatch(Entries entries) {
                            unhasher.accept(entries);
                            writer.add(entries.fingerprints(), entries.counts(), entries.size());
                        }

                        @Override
                        public void finish() {
                            writer.flush();
                        }
                    });
            new DumpWriter(
                            new ProgressReportingSource(sorter, progress, "writing"),
                            new Dimensions(Math.min(dimensions.rowCount(), sorter.work()), 1),
                            _ -> {},
                            dumpFormat,
                            out)
                    .writeAll(sorter.finishWriting(resources));
        }
    }

    /** Returns a function that decodes a batch's fingerprints to k-mers, and preserves a matrix's column indexes. */
    private static Consumer<Entries> createUnhasher(Provenance provenance) {
        KmerHash hash = new KmerHash(provenance.shape().k());
        return entries -> {
            provenance.sampling().restoreHashes(entries.fingerprints(), entries.size(), entries.words());
            hash.unhash(entries.fingerprints(), entries.size(), entries.words());
        };
    }
}
