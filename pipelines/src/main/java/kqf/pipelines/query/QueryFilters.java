package kqf.pipelines.query;

import java.util.List;
import kqf.kmer.shape.KmerShape;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.KmerFilter;
import kqf.pipelines.index.RowDecoder;
import kqf.pipelines.input.SelectedSamples;

/** The selected samples of a query, numbered consecutively in the order of their filters. Thread-safe. */
public final class QueryFilters {
    private final SelectedSamples samples;
    private final KmerShape shape;
    private final Sampling sampling;

    // For each sample.
    private final double[] falsePositiveRates;
    private final boolean[] hasCounts;

    /** Wraps {@code samples}, whose filters must stay open. */
    public QueryFilters(SelectedSamples samples) {
        this.samples = samples;
        shape = getFilter(0).shape();
        sampling = samples.getSampling();
        falsePositiveRates = new double[samples.getColumns().size()];
        hasCounts = new boolean[falsePositiveRates.length];
        for (int sample = 0; sample < hasCounts.length; sample++) {
            KmerFilter filter = samples.getColumns().get(sample).filter();
            falsePositiveRates[sample] = filter.falsePositiveRate();
            hasCounts[sample] = SelectedSamples.hasCounts(filter);
        }
    }

    SelectedSamples getSamples() {
        return samples;
    }

    KmerShape getShape() {
        return shape;
    }

    /** Returns the sampling that selects only k-mers about which every filter has information. */
    Sampling getSampling() {
        return sampling;
    }

    /** Returns the number of filters that have a selected sample. */
    int getFilterCount() {
        return samples.getFilters().size();
    }

    KmerFilter getFilter(int filterIndex) {
        return samples.getFilters().get(filterIndex);
    }

    /** Returns a filter's first sample; for {@link #getFilterCount}, the number of samples. */
    int getFirstSample(int filterIndex) {
        return samples.getFirstColumn(filterIndex);
    }

    /** Returns one thread's decoder from a filter's lookup values to the samples that meet their cutoffs. */
    RowDecoder createDecoder(int filterIndex) {
        return samples.createDecoder(filterIndex);
    }

    int getSampleCount() {
        return hasCounts.length;
    }

    List<String> getSampleNames() {
        return samples.getNames();
    }

    long getMinCount(int sample) {
        return samples.getColumns().get(sample).bounds().min();
    }

    boolean hasCounts(int sample) {
        return hasCounts[sample];
    }

    double getFalsePositiveRate(int sample) {
        return falsePositiveRates[sample];
    }
}
