package kqf.pipelines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import kqf.io.BadInputException;
import kqf.kmer.shape.KmerShape;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.backend.CountOptions;
import kqf.pipelines.backend.FilterOptions;
import kqf.pipelines.backend.SampleFiles;
import kqf.pipelines.indexing.BatchedCounter;
import kqf.pipelines.indexing.IndexInputs;
import kqf.pipelines.indexing.IndexWriter;
import kqf.pipelines.input.FilterGroup;
import kqf.pipelines.input.SampleNameValidator;
import kqf.pipelines.input.SelectedSamples;
import kqf.pipelines.merge.SampleMatrix;
import kqf.pipelines.storage.LocalFile;
import kqf.pipelines.support.Preconditions;
import kqf.pipelines.support.TemporaryDirectory;
import org.jspecify.annotations.Nullable;

/**
 * Builds a {@link Cohort} from exact samples, other cohorts and sequence files, so samples can be added or removed
 * without the original inputs. The bytes depend only on the samples and their order, not on how they were combined.
 */
public final class Index extends Pipeline<Index> {
    private boolean keepsCounts;
    private CountBounds bounds = CountBounds.ALL;
    private SampleSelection selection = SampleSelection.ALL;
    private Sampling sampling = Sampling.ALL;

    private @Nullable Integer k;
    private @Nullable Boolean stranded;
    private int minQuality = CountOptions.DEFAULT.minQuality();
    private int phredOffset = CountOptions.DEFAULT.phredOffset();
    private @Nullable LocalFile reference;

    /** Creates a pipeline that indexes every k-mer, without counts. */
    public Index() {}

    /** Sets whether the index stores each sample's exact counts. Every input must then have them. */
    public Index counts(boolean keepsCounts) {
        this.keepsCounts = keepsCounts;
        return this;
    }

    /** Sets the minimum count, or {@link CountBounds#AUTO}, of each sample. A cohort without counts is taken whole. */
    public Index minCount(long count) {
        bounds = CountBounds.atLeast(count);
        return this;
    }

    /** Indexes only the selected samples of the inputs. */
    public Index samples(SampleSelection selection) {
        this.selection = selection;
        return this;
    }

    /** Keeps one in {@code scaled} k-mers, a power of two; or fewer if an input is sampled more sparsely. */
    public Index scaled(int scaled) {
        sampling = new Sampling(Provenance.requireScaled(scaled));
        return this;
    }

    /** Sets k for sequence files. The default is that of the other inputs, or 31 if there are none. */
    public Index k(int k) {
        this.k = k;
        return this;
    }

    /** Sets {@link Count#stranded} for sequence files. The default is that of the other inputs, or false. */
    public Index stranded(boolean stranded) {
        this.stranded = stranded;
        return this;
    }

    /** Sets {@link Count#minQuality} for sequence files. */
    public Index minQuality(int minQuality) {
        this.minQuality = minQuality;
        return this;
    }

    /** Sets {@link Count#phredOffset} for sequence files. */
    public Index phredOffset(int phredOffset) {
        this.phredOffset = phredOffset;
        return this;
    }

    /** Sets the FASTA file against which CRAM inputs were compressed. */
    public Index reference(Path fasta) {
        reference = new LocalFile(fasta);
        return this;
    }

    /**
     * Indexes {@code inputs}: first the samples and cohorts, which must agree in k and strand mode, and then each
     * sequence file as a sample named after its stem. Counted samples with the same name are stored under their paths;
     * any other repeated name is rejected.
     */
    public Written run(List<Path> inputs, Path output) throws IOException {
        return run(inputs, Map.of(), output);
    }

    /** Indexes {@code inputs} as {@link #run(List, Path)} does, followed by the sequence files of each named sample. */
    public Written run(List<Path> inputs, Map<String, List<Path>> samples, Path output) throws IOException {
        List<SampleFiles> sampleFiles = new ArrayList<>();
        samples.forEach((name, files) -> sampleFiles.add(new SampleFiles(
                name, LocalFile.ofPaths(files).stream().map(List::of).toList())));
        return runSamples(inputs, sampleFiles, List.of(), output);
    }

    /** Internal. The form of {@link #run(List, Map, Path)} for sample sheets, which {@code output} must not replace. */
    @SuppressWarnings("exports")
    public Written runSamples(List<Path> inputs, List<SampleFiles> samples, List<Path> sheets, Path output)
            throws IOException {
        Preconditions.require(!inputs.isEmpty() || !samples.isEmpty(), "no input given");
        String name =
                SampleNameValidator.validateName(SampleNameValidator.getStem(String.valueOf(output.getFileName())));
        List<Path> filterFiles = new ArrayList<>();
        List<Path> sequenceFiles = new ArrayList<>();
        inputs.forEach(file -> (IndexInputs.isFilter(file) ? filterFiles : sequenceFiles).add(file));
        List<SampleFiles> sequences = concatenate(SampleFiles.ofFiles(LocalFile.ofPaths(sequenceFiles)), samples);
        Preconditions.require(minQuality == 0 || !sequences.isEmpty(), "{minQuality} applies only to sequence files");
        List<Path> protectedFiles = concatenate(filterFiles, sheets);
        protectedFiles.addAll(LocalFile.listLocalPaths(BatchedCounter.validateSamples(sequences)));
        if (reference != null) {
            protectedFiles.add(reference.path());
        }
        try (FilterGroup<KmerFilter> group =
                        filterFiles.isEmpty() ? null : FilterGroup.open(filterFiles, KmerFilter::open);
                Output out = Output.toFilter(output, protectedFiles)) {
            Sample.requireNoSampleAt(output);
            List<KmerFilter> filters = group == null ? List.of() : group.getFilters();
            validateFilters(filters);
            CountOptions countOptions = resolveCountOptions(filters);
            IndexInputs selected = IndexInputs.select(filters, sequences, selection);
            Destination destination = new Destination(name, output, out, progress);
            return group != null && selected.sequenceSamples().isEmpty()
                    ? writeIndex(
                            group, selected.storedSamples(), group.getFilters().size(), destination)
                    : countAndWriteIndex(filters, selected, countOptions, destination);
        }
    }

    /** An open output, with the name of its index and the listener of its construction. */
    private record Destination(String name, Path file, Output out, Progress progress) {}

    private void validateFilters(List<KmerFilter> filters) throws BadInputException {
        for (KmerFilter filter : filters) {
            if (filter instanceof FrozenSample) {
                throw filter.createInputException("an xor filter cannot list its k-mers; index its .cqf");
            }
            filter.requireExact("an index of it would claim to be exact");
            if (keepsCounts && !SelectedSamples.hasCounts(filter)) {
                throw filter.createInputException(
                        "it keeps no counts; index its samples' .cqf or sequence files instead, or omit {counts}");
            }
            if (!keepsCounts && filter instanceof Cohort cohort && cohort.hasCounts()) {
                progress.reportWarning(filter.file() + " has counts, but the new index is built without them");
            }
        }
    }

    /** Returns the options for sequence files, whose k and strand mode must be those of {@code filters}. */
    private CountOptions resolveCountOptions(List<KmerFilter> filters) throws BadInputException {
        KmerShape shape = filters.isEmpty()
                ? CountOptions.DEFAULT.toShape()
                : filters.getFirst().shape();
        CountOptions options = new CountOptions(
                Objects.requireNonNullElse(k, shape.k()),
                Objects.requireNonNullElse(stranded, !shape.canonical()),
                minQuality,
                phredOffset);
        if (!filters.isEmpty()) {
            FilterGroup.requireSameShape(
                    filters.getFirst().file().toString(), shape, "the new index", options.toShape());
        }
        return options;
    }

    private Written countAndWriteIndex(
            List<KmerFilter> filters, IndexInputs selected, CountOptions countOptions, Destination destination)
            throws IOException {
        FilterOptions filterOptions = new FilterOptions(null, bounds, null, sampling);
        BatchedCounter counter = new BatchedCounter(countOptions, filterOptions, reference, resources, progress);
        try (TemporaryDirectory directory = new TemporaryDirectory(resources.scratch())) {
            List<Path> countedFiles =
                    counter.countSamples(selected.sequenceSamples(), directory.getPath(), this::writePartialIndex);
            List<Path> files =
                    concatenate(filters.stream().map(KmerFilter::file).toList(), countedFiles);
            int storedCount =
                    filters.stream().mapToInt(filter -> filter.samples().size()).sum();
            BitSet sampleNumbers = (BitSet) selected.storedSamples().clone();
            sampleNumbers.set(
                    storedCount, storedCount + selected.sequenceSamples().size());
            try (FilterGroup<KmerFilter> group = FilterGroup.open(files, KmerFilter::open)) {
                return writeIndex(group, sampleNumbers, filters.size(), destination);
            }
        }
    }

    private void writePartialIndex(List<Path> files, Path output) throws IOException {
        BitSet sampleNumbers = new BitSet();
        sampleNumbers.set(0, files.size());
        try (FilterGroup<KmerFilter> group = FilterGroup.open(files, KmerFilter::open);
                Output out = Output.toFilter(output, List.of())) {
            writeIndex(group, sampleNumbers, 0, new Destination("partial", output, out, Progress.NONE));
        }
    }

    /** Only the first {@code inputCount} filters get the count bounds: the others were counted with them. */
    private Written writeIndex(
            FilterGroup<KmerFilter> group, BitSet sampleNumbers, int inputCount, Destination destination)
            throws IOException {
        Set<KmerFilter> inputs = Set.copyOf(group.getFilters().subList(0, inputCount));
        SelectedSamples samples = SelectedSamples.select(
                group,
                sampleNumbers,
                filter -> inputs.contains(filter) && SelectedSamples.hasCounts(filter) ? bounds : CountBounds.ALL,
                sampling.scaled(),
                progress);
        List<Provenance> provenances = samples.getColumns().stream()
                .map(column -> column.provenance().withName(column.name()))
                .toList();
        Provenance provenance = Provenance.ofUnion(destination.name, provenances);
        long distinct = IndexWriter.writeIndex(
                SampleMatrix.of(samples),
                keepsCounts,
                Cohort.createAttributes(provenance, provenances),
                destination.out,
                resources,
                destination.progress);
        destination.out.commit();
        return new Written(destination.file, provenance, distinct, 0);
    }

    private static <T> List<T> concatenate(List<T> first, List<T> second) {
        List<T> elements = new ArrayList<>(first);
        elements.addAll(second);
        return elements;
    }
}
