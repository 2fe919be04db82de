package kqf.pipelines.lookup;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import kqf.core.FingerprintSource;
import kqf.core.Resources;
import kqf.core.source.SizeEstimator;
import kqf.core.source.Sources;
import kqf.core.source.SpectrumScanner;
import kqf.pipelines.Accuracy;
import kqf.pipelines.Progress;
import kqf.pipelines.Sample;
import kqf.pipelines.input.ProgressReportingSource;
import kqf.pipelines.input.SequenceInput;
import kqf.pipelines.merge.KeyedSource;
import kqf.pipelines.profile.CopyNumberSpectrum;
import kqf.pipelines.profile.JointHistogram;
import kqf.pipelines.spill.EntrySorter;
import kqf.pipelines.spill.SpillBudget;

/** Evaluates a group of assemblies against their reads, and keeps their k-mers until it is closed. Not thread-safe. */
public final class AssemblyKmers implements Closeable {
    private final Sample reads;
    private final long minCollectedCount;
    private final Resources assemblyResources;
    private final Progress progress;
    private final List<String> names = new ArrayList<>();
    private final List<EntrySorter> sorters = new ArrayList<>();

    /** The memory that the sorters leave for reading them. */
    private long readingBytes;

    /**
     * Creates an empty group.
     *
     * @param minCollectedCount the lowest count in the reads of a k-mer that is kept; spectra need 0
     * @param assemblyCount the number of assemblies, among which the memory is divided
     */
    public AssemblyKmers(
            Sample reads, long minCollectedCount, int assemblyCount, Resources resources, Progress progress) {
        this.reads = reads;
        this.minCollectedCount = minCollectedCount;
        this.progress = progress;
        assemblyResources = divideMemory(resources, assemblyCount);
    }

    /** Adds an assembly, and returns its accuracy. */
    public Accuracy addAssembly(Path assembly, AccuracyJob.Listener listener) throws IOException {
        // Half of the memory is for lookups, and half for the sorter.
        Resources half = divideMemory(assemblyResources, 2);
        SpillBudget budget = SpillBudget.of(half, 0);
        EntrySorter sorter = EntrySorter.create(
                reads.shape().bits(), SequenceInput.of(assembly).estimateDecompressedBytes(), budget);
        sorters.add(sorter);
        names.add(assembly.toString());
        Accuracy accuracy = new AccuracyJob(
                        reads, minCollectedCount, sorter, listener, half.withThreads(budget.threads()), progress)
                .measureAccuracy(assembly);
        readingBytes += sorter.finishWriting(assemblyResources).memoryBytes();
        return accuracy;
    }

    /** Returns the number of distinct k-mers that were kept of the last assembly. */
    public long countLastKmers() throws IOException {
        return SizeEstimator.countEntries(
                new ProgressReportingSource(sorters.getLast(), progress, "sorting"),
                assemblyResources.withMemory(readingBytes));
    }

    /** Returns the spectrum of the last {@code assemblyCount} assemblies together. It reads all k-mers of the reads. */
    public CopyNumberSpectrum computeSpectrum(int assemblyCount) throws IOException {
        int firstIndex = sorters.size() - assemblyCount;
        List<FingerprintSource> sources = new ArrayList<>(List.of(reads.filter()));
        for (EntrySorter sorter : sorters.subList(firstIndex, sorters.size())) {
            sources.add(Sources.selectPrefix(sorter, reads.sampling().getPrefixBits()));
        }
        FingerprintSource keys =
                new ProgressReportingSource(new KeyedSource(sources, CopyNumberSpectrum::toKey), progress, "comparing");
        return new CopyNumberSpectrum(
                List.copyOf(names.subList(firstIndex, names.size())),
                new JointHistogram(SpectrumScanner.computeSpectrum(keys, assemblyResources.withMemory(readingBytes))));
    }

    private static Resources divideMemory(Resources resources, int divisor) {
        return resources.withMemory(Math.max(Resources.MIN_MEMORY_BYTES, resources.memoryBytes() / divisor));
    }

    @Override
    public void close() throws IOException {
        if (!sorters.isEmpty()) {
            // The recursion closes the other sorters even if this one fails.
            try (EntrySorter _ = sorters.removeLast()) {
                close();
            }
        }
    }
}
