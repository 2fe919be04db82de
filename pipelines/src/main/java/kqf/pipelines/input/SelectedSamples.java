package kqf.pipelines.input;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import kqf.core.Spectrum;
import kqf.io.BadInputException;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.Cohort;
import kqf.pipelines.CountBounds;
import kqf.pipelines.KmerFilter;
import kqf.pipelines.Progress;
import kqf.pipelines.Provenance;
import kqf.pipelines.Sample;
import kqf.pipelines.SampleSelection;
import kqf.pipelines.index.RowDecoder;
import kqf.pipelines.support.DisplayNames;

/**
 * The selected samples of any mix of filters, each with its own count bounds: the columns of a k-mer by sample matrix.
 * An index contributes the same columns as the files that it was built from. Immutable.
 */
public final class SelectedSamples {
    /**
     * One selected sample.
     *
     * @param name the display name, which is unique among the columns
     * @param sampleIndex the index in {@link KmerFilter#samples} of {@code filter}
     * @param bounds the resolved bounds that remain to be applied; {@link CountBounds#ALL} if there are no counts
     * @param provenance the provenance after {@code bounds}, at the common sampling
     * @param spectrum the spectrum before {@code bounds}, if the file stores one
     */
    public record Column(
            String name,
            KmerFilter filter,
            int sampleIndex,
            CountBounds bounds,
            Provenance provenance,
            Optional<Spectrum> spectrum) {}

    private final List<KmerFilter> filters = new ArrayList<>();
    private final List<Column> columns = new ArrayList<>();

    /** For each of {@link #filters} its first column, followed by the number of columns. */
    private final List<Integer> firstColumns = new ArrayList<>();

    private final Sampling sampling;

    private SelectedSamples(Sampling sampling) {
        this.sampling = sampling;
    }

    /**
     * Selects samples of {@code group} and resolves {@code bounds} for each. Reports automatic cutoffs, and the common
     * sampling if the filters differ in it.
     */
    public static SelectedSamples select(
            FilterGroup<?> group, SampleSelection selection, CountBounds bounds, Progress progress)
            throws BadInputException {
        return select(group, new SampleNameIndex(group.getFilters()).findSelected(selection), _ -> bounds, 1, progress);
    }

    /**
     * The general form of the selection.
     *
     * @param sampleNumbers the selected samples, as {@link SampleNameIndex} numbers them
     * @param boundsByFilter the bounds for the samples of each filter
     * @param minScaled the smallest {@link Sampling#scaled} of the result
     */
    public static SelectedSamples select(
            FilterGroup<?> group,
            BitSet sampleNumbers,
            Function<KmerFilter, CountBounds> boundsByFilter,
            int minScaled,
            Progress progress)
            throws BadInputException {
        SelectedSamples selected =
                createColumns(group, sampleNumbers, (filter, _) -> boundsByFilter.apply(filter), minScaled, progress);
        for (KmerFilter filter : selected.filters) {
            if (boundsByFilter.apply(filter).isAuto() && !hasCounts(filter)) {
                progress.reportInfo(filter.file() + ": it stores no counts, so the cutoffs that it was built with"
                        + " apply (minimum count " + filter.provenance().minCount() + ")");
            }
        }
        return selected;
    }

    /** Selects samples whose {@code columnBounds} have already been resolved and reported. */
    public static SelectedSamples selectResolved(
            FilterGroup<?> group, BitSet sampleNumbers, List<CountBounds> columnBounds, int minScaled)
            throws BadInputException {
        return createColumns(group, sampleNumbers, (_, column) -> columnBounds.get(column), minScaled, Progress.NONE);
    }

    private static SelectedSamples createColumns(
            FilterGroup<?> group,
            BitSet sampleNumbers,
            BiFunction<KmerFilter, Integer, CountBounds> boundsByColumn,
            int minScaled,
            Progress progress)
            throws BadInputException {
        List<String> names = listDisplayNames(group, sampleNumbers);
        SelectedSamples selected = new SelectedSamples(findSampling(group, sampleNumbers, minScaled, progress));
        BoundsResolver resolver = new BoundsResolver(names.size(), progress);
        int sampleNumber = 0;
        for (KmerFilter filter : group.getFilters()) {
            int firstColumn = selected.columns.size();
            for (int sampleIndex = 0; sampleIndex < filter.samples().size(); sampleIndex++) {
                if (sampleNumbers.get(sampleNumber++)) {
                    int column = selected.columns.size();
                    selected.addColumn(
                            names.get(column), filter, sampleIndex, boundsByColumn.apply(filter, column), resolver);
                }
            }
            if (selected.columns.size() > firstColumn) {
                selected.filters.add(filter);
                selected.firstColumns.add(firstColumn);
            }
        }
        selected.firstColumns.add(selected.columns.size());
        resolver.reportSummary();
        return selected;
    }

    private static Sampling findSampling(FilterGroup<?> group, BitSet sampleNumbers, int minScaled, Progress progress) {
        IntSummaryStatistics scaledValues = new IntSummaryStatistics();
        int firstSample = 0;
        for (KmerFilter filter : group.getFilters()) {
            int endSample = firstSample + filter.samples().size();
            if (!sampleNumbers.get(firstSample, endSample).isEmpty()) {
                scaledValues.accept(filter.sampling().scaled());
            }
            firstSample = endSample;
        }
        int scaled = Math.max(minScaled, scaledValues.getMax());
        if (scaledValues.getMin() < scaledValues.getMax()) {
            progress.reportInfo("the filters have scaled " + scaledValues.getMin() + " to " + scaledValues.getMax()
                    + ", and are combined at scaled " + scaled);
        }
        return new Sampling(scaled);
    }

    private static List<String> listDisplayNames(FilterGroup<?> group, BitSet sampleNumbers) {
        List<String> names = new ArrayList<>();
        List<String> paths = new ArrayList<>();
        int sampleNumber = 0;
        for (KmerFilter filter : group.getFilters()) {
            for (String name : filter.samples()) {
                if (sampleNumbers.get(sampleNumber++)) {
                    names.add(name);
                    paths.add(filter.getSamplePath(name));
                }
            }
        }
        return DisplayNames.replaceDuplicates(names, paths);
    }

    private void addColumn(String name, KmerFilter filter, int sampleIndex, CountBounds bounds, BoundsResolver resolver)
            throws BadInputException {
        Provenance stored = filter.sampleProvenances().get(sampleIndex).withScaled(sampling.scaled());
        Optional<Spectrum> spectrum = getSpectrum(filter, sampleIndex);
        if (hasCounts(filter)) {
            CountBounds resolved = resolver.resolveBounds(bounds, name, spectrum.orElseThrow());
            columns.add(new Column(name, filter, sampleIndex, resolved, stored.withCountBounds(resolved), spectrum));
            return;
        }
        requireApplied(filter.file().toString(), stored, bounds, "minCount");
        columns.add(new Column(name, filter, sampleIndex, CountBounds.ALL, stored, spectrum));
    }

    /**
     * Rejects {@code bounds} for a sample without counts, unless it was built within them. An automatic minimum stands
     * for the one that it was built with.
     *
     * @param minParameter the name of the minimum, for the error message
     */
    public static void requireApplied(String fileName, Provenance sample, CountBounds bounds, String minParameter)
            throws BadInputException {
        if (!bounds.isAuto() && sample.minCount() < bounds.min()) {
            throw BadInputException.of(
                    fileName,
                    "it keeps no counts, and contains k-mers of count {} and above, so {" + minParameter
                            + "} {} cannot apply to {}",
                    sample.minCount(),
                    bounds.min(),
                    sample.name());
        }
        if (sample.maxCount() > bounds.max()) {
            throw BadInputException.of(
                    fileName, "it keeps no counts, so {maxCount} {} cannot apply to {}", bounds.max(), sample.name());
        }
    }

    /** Returns the spectrum of one sample of {@code filter}, if the file stores it. */
    public static Optional<Spectrum> getSpectrum(KmerFilter filter, int sampleIndex) {
        // A pattern switch would generate a class at run time, which delays every command.
        if (filter instanceof Sample sample) {
            return Optional.of(sample.spectrum());
        }
        return filter instanceof Cohort cohort ? cohort.getSampleSpectrum(sampleIndex) : Optional.empty();
    }

    /** Returns whether {@code filter} stores the count of each k-mer. */
    public static boolean hasCounts(KmerFilter filter) {
        return filter instanceof Sample || (filter instanceof Cohort cohort && cohort.hasCounts());
    }

    /** Returns the selected samples, in the order of the filters. */
    public List<Column> getColumns() {
        return columns;
    }

    /** Returns the sampling at which the filters combine: that of the largest {@code scaled}. */
    public Sampling getSampling() {
        return sampling;
    }

    /** Returns the name of each column. */
    public List<String> getNames() {
        return columns.stream().map(Column::name).toList();
    }

    /** Returns the filters that have a selected sample. Their group still owns them. */
    public List<KmerFilter> getFilters() {
        return filters;
    }

    /** Returns the first column of a filter; for {@code getFilters().size()}, the number of columns. */
    public int getFirstColumn(int filterIndex) {
        return firstColumns.get(filterIndex);
    }

    /** Rejects a filter without counts; {@code remedy} is a message template that says what needs none. */
    public void requireCounts(String remedy) throws BadInputException {
        for (KmerFilter filter : filters) {
            requireCounts(filter, remedy);
        }
    }

    /** Does what {@link #requireCounts(String)} does, for one filter. */
    public static void requireCounts(KmerFilter filter, String remedy) throws BadInputException {
        if (!hasCounts(filter)) {
            String rebuild = filter instanceof Cohort ? "build the index with {counts}" : "use its .cqf";
            throw filter.createInputException("it keeps no counts; " + rebuild + ", or " + remedy);
        }
    }

    /**
     * Returns one thread's decoder of the values that a filter's lookup or source gives: counts or row IDs. Its samples
     * are column indexes, and it omits the cells that are not selected or are outside their column's bounds.
     */
    public RowDecoder createDecoder(int filterIndex) {
        int firstColumn = getFirstColumn(filterIndex);
        List<Column> filterColumns = columns.subList(firstColumn, getFirstColumn(filterIndex + 1));
        if (!(filters.get(filterIndex) instanceof Cohort cohort)) {
            return new ColumnDecoder(new CountDecoder(), 1, firstColumn, filterColumns);
        }
        int sampleCount = cohort.samples().size();
        boolean isIdentity = firstColumn == 0
                && filterColumns.size() == sampleCount
                && filterColumns.stream().allMatch(column -> column.bounds().equals(CountBounds.ALL));
        RowDecoder decoder = cohort.createRowDecoder();
        return isIdentity ? decoder : new ColumnDecoder(decoder, sampleCount, firstColumn, filterColumns);
    }
}
