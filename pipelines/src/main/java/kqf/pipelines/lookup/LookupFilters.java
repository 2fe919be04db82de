package kqf.pipelines.lookup;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import kqf.core.BulkLookup;
import kqf.kmer.shape.KmerShape;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.Cohort;
import kqf.pipelines.CountBounds;
import kqf.pipelines.KmerFilter;
import kqf.pipelines.Progress;
import kqf.pipelines.SampleSelection;
import kqf.pipelines.index.RowDecoder;
import kqf.pipelines.input.FilterGroup;
import kqf.pipelines.input.SelectedSamples;
import kqf.pipelines.support.Closeables;

/**
 * The open filters of a lookup and their selected samples, each with the count below which its k-mers are treated as
 * absent. Filter indexes refer to the filters that have a selected sample. Thread-safe.
 */
public final class LookupFilters implements AutoCloseable {
    private final FilterGroup<KmerFilter> group;
    private final SelectedSamples samples;
    private final List<String> sampleNames;

    private LookupFilters(FilterGroup<KmerFilter> group, SelectedSamples samples) {
        this.group = group;
        this.samples = samples;
        sampleNames = samples.getNames();
    }

    /** Opens {@code files}, resolves {@code bounds} for each selected sample, and reports automatic cutoffs. */
    public static LookupFilters open(List<Path> files, SampleSelection selection, CountBounds bounds, Progress progress)
            throws IOException {
        return Closeables.transferOwnership(
                FilterGroup.open(files, KmerFilter::open),
                group -> new LookupFilters(group, SelectedSamples.select(group, selection, bounds, progress)));
    }

    /** Returns k and the strand mode, which all filters have in common. */
    public KmerShape getShape() {
        return group.getShape();
    }

    /** Returns the k-mers that can be looked up in every filter. */
    public Sampling getSampling() {
        return samples.getSampling();
    }

    /** Returns the selected samples, with a decoder of each filter's lookup values. */
    public SelectedSamples getSamples() {
        return samples;
    }

    /** Returns the unique names of the selected samples, in order. */
    public List<String> getSampleNames() {
        return sampleNames;
    }

    /** Returns the number of filters. */
    public int getFilterCount() {
        return samples.getFilters().size();
    }

    KmerFilter getFilter(int index) {
        return samples.getFilters().get(index);
    }

    /** Creates one thread's lookup in a filter: a count, or 0 below the cutoff; for an index, any row's ID. */
    BulkLookup createLookup(int index) {
        BulkLookup lookup = getFilter(index).createLookup();
        long minCount = getColumns(index).getFirst().bounds().min();
        if (minCount == 1 || getFilter(index) instanceof Cohort) {
            return lookup;
        }
        return (fingerprints, count, values) -> {
            lookup.lookUp(fingerprints, count, values);
            for (int i = 0; i < count; i++) {
                values[i] = values[i] < minCount ? 0 : values[i];
            }
        };
    }

    /** Creates one thread's lookup whose value is positive if any selected sample of a filter contains the k-mer. */
    BulkLookup createPresenceLookup(int index) {
        BulkLookup lookup = createLookup(index);
        List<SelectedSamples.Column> columns = getColumns(index);
        if (!(getFilter(index) instanceof Cohort cohort)
                || (columns.size() == cohort.samples().size()
                        && columns.stream().allMatch(column -> column.bounds().equals(CountBounds.ALL)))) {
            return lookup;
        }
        RowDecoder decoder = samples.createDecoder(index);
        return (fingerprints, count, values) -> {
            lookup.lookUp(fingerprints, count, values);
            for (int i = 0; i < count; i++) {
                values[i] = values[i] == 0 ? 0 : decoder.decodeRow(values[i]);
            }
        };
    }

    private List<SelectedSamples.Column> getColumns(int index) {
        return samples.getColumns().subList(samples.getFirstColumn(index), samples.getFirstColumn(index + 1));
    }

    @Override
    public void close() {
        group.close();
    }
}
