package kqf.pipelines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import kqf.pipelines.input.FilterGroup;
import kqf.pipelines.input.SampleNameIndex;
import kqf.pipelines.input.SelectedSamples;
import kqf.pipelines.merge.PairCounter;
import kqf.pipelines.merge.SampleMatrix;

/** Counts the shared k-mers of all pairs of samples in one pass, from any mix of {@link Sample}s and {@link Cohort}s. */
public final class Compare extends Pipeline<Compare> {
    /** With fewer sampled k-mers, the standard error of a sample's size exceeds 10%. */
    private static final int MIN_SAMPLED_KMERS = 100;

    private CountBounds bounds = CountBounds.atLeast(CountBounds.AUTO);
    private SampleSelection selection = SampleSelection.ALL;
    private int scaled = 1;

    /** Creates a pipeline that ignores each sample's error k-mers, as {@link CountBounds#AUTO} defines them. */
    public Compare() {}

    /** Sets the minimum count at which a sample contains a k-mer, or {@link CountBounds#AUTO}. */
    public Compare minCount(long count) {
        bounds = CountBounds.atLeast(count);
        return this;
    }

    /** Sets which samples of the inputs are compared. */
    public Compare samples(SampleSelection selection) {
        this.selection = selection;
        return this;
    }

    /** Estimates from one in {@code scaled} k-mers, a power of two, or from fewer if an input has a larger value. */
    public Compare scaled(int scaled) {
        this.scaled = Provenance.requireScaled(scaled);
        return this;
    }

    /** Compares the samples of exact filters, which must agree in k and strand mode. */
    public Comparison run(List<Path> inputs) throws IOException {
        try (FilterGroup<KmerFilter> filters = FilterGroup.open(inputs, KmerFilter::open)) {
            SampleMatrix.requireListable(filters, "k-mers with colliding fingerprints would count as shared");
            SelectedSamples samples = SelectedSamples.select(
                    filters,
                    new SampleNameIndex(filters.getFilters()).findSelected(selection),
                    _ -> bounds,
                    scaled,
                    progress);
            long[] minCounts = samples.getColumns().stream()
                    .mapToLong(column -> column.provenance().minCount())
                    .toArray();
            Comparison comparison = new Comparison(
                    samples.getNames(),
                    filters.getShape().k(),
                    samples.getSampling().scaled(),
                    minCounts,
                    PairCounter.countPairs(SampleMatrix.of(samples), resources, progress));
            if (comparison.scaled() > 1) {
                reportEstimates(comparison);
            }
            return comparison;
        }
    }

    private void reportEstimates(Comparison comparison) {
        progress.reportInfo("all figures are estimates from 1 in " + comparison.scaled() + " k-mers");
        List<String> smallSamples = IntStream.range(0, comparison.samples().size())
                .filter(sample -> comparison.distinct(sample) / comparison.scaled() < MIN_SAMPLED_KMERS)
                .mapToObj(comparison.samples()::get)
                .toList();
        if (!smallSamples.isEmpty()) {
            progress.reportWarning("the estimates for " + SampleNameIndex.abbreviateNames(smallSamples)
                    + " are imprecise: fewer than " + MIN_SAMPLED_KMERS + " k-mers are sampled at scaled "
                    + comparison.scaled());
        }
    }
}
