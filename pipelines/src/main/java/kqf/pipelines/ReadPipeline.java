package kqf.pipelines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import kqf.kmer.shape.KmerShape;
import kqf.pipelines.input.FileTypes;
import kqf.pipelines.input.FilterGroup;
import kqf.pipelines.input.InputValidator;
import kqf.pipelines.input.SampleNameValidator;
import kqf.pipelines.lookup.LookupFilters;
import kqf.pipelines.lookup.MatchCriteria;
import kqf.pipelines.lookup.PartitionJob;
import kqf.pipelines.lookup.batch.Pairing;
import kqf.pipelines.support.Closeables.IoFunction;
import kqf.pipelines.support.Preconditions;
import kqf.pipelines.support.TemporaryDirectory;
import org.jspecify.annotations.Nullable;

/**
 * The options of the pipelines that partition reads by their <em>hits</em>: their distinct k-mers that are in a filter.
 * Reads may be FASTA, FASTQ, SAM, BAM or CRAM. A FASTA file may stand for a filter, and is then counted into the scratch
 * directory first.
 *
 * @param <P> the pipeline's own type, which its setters return
 */
public abstract class ReadPipeline<P extends ReadPipeline<P>> extends Pipeline<P> {
    private static final long DEFAULT_MIN_HITS = 2;

    /** A sampled hit stands for at least two k-mers. */
    private static final long DEFAULT_SAMPLED_MIN_HITS = 1;

    private @Nullable Long minHits;
    private @Nullable Double minFraction;
    private @Nullable Integer k;
    private @Nullable Path reference;
    private CountBounds bounds = CountBounds.ALL;
    private SampleSelection selection = SampleSelection.ALL;
    private Pairing pairing = Pairing.DETECT;
    private boolean checksNames = true;

    ReadPipeline() {}

    /**
     * Replaces all default criteria by a fixed number of hits. The default is 2, or 1 in a sampled filter, and more if
     * false positives alone would give as many to 1 in 10,000 reads.
     */
    public P minHits(long hits) {
        minHits = Preconditions.requirePositive("minHits", hits);
        return self();
    }

    /** Sets the fraction of a read's k-mers that must be hits. */
    public P minFraction(double fraction) {
        minFraction = Preconditions.requireFraction("minFraction", fraction);
        return self();
    }

    /** Treats k-mers with a lower count as absent, as {@link Query#minCount} does. */
    public P minCount(long count) {
        bounds = CountBounds.atLeast(count);
        return self();
    }

    /** Restricts the filters, such as an index, to some of their samples. */
    public P samples(SampleSelection selection) {
        this.selection = selection;
        return self();
    }

    /** Sets k for a FASTA file that stands for a filter. The default is that of the other filters, or else 31. */
    public P k(int k) {
        Preconditions.require(k >= 1 && k <= KmerShape.MAX_K, "{k} must be from 1 to {}, not {}", KmerShape.MAX_K, k);
        this.k = k;
        return self();
    }

    /** Sets the FASTA file against which CRAM reads were compressed. */
    public P reference(Path fasta) {
        reference = fasta;
        return self();
    }

    /** Sets whether mates alternate in a single input. By default, the names of its first records decide. */
    public P interleaved(boolean interleaved) {
        pairing = interleaved ? Pairing.INTERLEAVED : Pairing.SINGLE;
        return self();
    }

    /** Sets whether to pair records by their order alone, without comparing their names. */
    public P noNameCheck(boolean skipsCheck) {
        checksNames = !skipsCheck;
        return self();
    }

    /** Validates the reads, before any FASTA file is counted. */
    final PartitionJob.Input createInput(List<Path> reads, List<Path> filterFiles) throws IOException {
        PartitionJob.Input input = new PartitionJob.Input(reads, pairing, checksNames, reference);
        InputValidator.requireReadable(reads);
        List<Path> streams = new ArrayList<>(reads);
        filterFiles.stream().filter(FileTypes::isStream).forEach(streams::add);
        InputValidator.requireDistinctFiles(streams);
        return input;
    }

    final MatchCriteria createCriteria(LookupFilters filters, double defaultMinFraction, boolean requiresBothMates) {
        long defaultMinHits = filters.getSampling().isSampled() ? DEFAULT_SAMPLED_MIN_HITS : DEFAULT_MIN_HITS;
        return new MatchCriteria(
                Objects.requireNonNullElse(minHits, defaultMinHits),
                minHits == null,
                Objects.requireNonNullElse(minFraction, minHits == null ? defaultMinFraction : 0),
                requiresBothMates);
    }

    /** Opens {@code files} as filters, for the duration of {@code job}. */
    final <R> R runWithFilters(List<Path> files, IoFunction<LookupFilters, R> job) throws IOException {
        InputValidator.requireDistinctFiles(files);
        List<Path> fastaFiles = new ArrayList<>();
        for (Path file : files) {
            if (FileTypes.isFastaFilter(file)) {
                fastaFiles.add(file);
            }
        }
        if (fastaFiles.isEmpty()) {
            return openAndRun(files, job);
        }
        try (TemporaryDirectory directory = new TemporaryDirectory(resources.scratch())) {
            return openAndRun(countFastaFiles(files, fastaFiles, directory.getPath()), job);
        }
    }

    private <R> R openAndRun(List<Path> filterFiles, IoFunction<LookupFilters, R> job) throws IOException {
        try (LookupFilters filters = LookupFilters.open(filterFiles, selection, bounds, progress)) {
            requireK(filterFiles.getFirst(), filters.getShape());
            return job.apply(filters);
        }
    }

    private void requireK(Path filterFile, KmerShape shape) {
        if (k != null && k != shape.k()) {
            throw OptionException.of("{k} is {}, but {} has k = {}", k, filterFile, shape.k());
        }
    }

    /** Returns {@code files} with each of {@code fastaFiles} replaced by a filter in {@code directory}. */
    private List<Path> countFastaFiles(List<Path> files, List<Path> fastaFiles, Path directory) throws IOException {
        Count count = new Count().resources(resources).progress(progress);
        if (k != null) {
            count.k(k);
        }
        List<String> names = new ArrayList<>(fastaFiles.stream()
                .map(file -> SampleNameValidator.getStem(String.valueOf(file.getFileName())))
                .toList());
        List<Path> filterFiles = new ArrayList<>(files);
        filterFiles.removeAll(fastaFiles);
        if (!filterFiles.isEmpty()) {
            try (FilterGroup<KmerFilter> group = FilterGroup.open(filterFiles, KmerFilter::open)) {
                requireK(filterFiles.getFirst(), group.getShape());
                count.k(group.getShape().k()).stranded(!group.getShape().canonical());
                group.getFilters().forEach(filter -> names.addAll(filter.samples()));
            }
        }
        List<Path> replaced = new ArrayList<>(files);
        for (int index = 0; index < fastaFiles.size(); index++) {
            Path fasta = fastaFiles.get(index);
            Path filterFile = directory.resolve(index + ".cqf");
            // A duplicate name would be displayed as the path of the temporary file.
            count.name(Collections.frequency(names, names.get(index)) == 1 ? names.get(index) : fasta.toString())
                    .run(List.of(fasta), filterFile);
            replaced.set(files.indexOf(fasta), filterFile);
        }
        return replaced;
    }
}
