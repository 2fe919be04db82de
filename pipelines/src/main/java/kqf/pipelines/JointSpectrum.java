package kqf.pipelines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import kqf.core.FingerprintSource;
import kqf.core.Spectrum;
import kqf.core.source.SpectrumScanner;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.input.FilterGroup;
import kqf.pipelines.input.ProgressReportingSource;
import kqf.pipelines.merge.KeyedSource;
import kqf.pipelines.plot.HeatMap;
import kqf.pipelines.plot.Plot;
import kqf.pipelines.profile.JointHistogram;
import kqf.pipelines.profile.Spectra;
import kqf.pipelines.profile.SpectrumAnalysis;
import kqf.pipelines.support.Preconditions;

/** Counts the k-mers of two {@link Sample}s by their pair of counts. */
public final class JointSpectrum extends Pipeline<JointSpectrum> {
    /** The highest value of {@link #max}. */
    public static final long MAX_COUNT = 1_000_000_000;

    /** Receives the rows of a joint spectrum. */
    public interface RowConsumer {
        /** Receives a pair of counts, where 0 is absent, and the positive number of k-mers that have it. */
        void acceptRow(long firstCount, long secondCount, long kmerCount) throws IOException;
    }

    /** The joint spectrum of two samples. Immutable. */
    public static final class Result {
        private final JointHistogram histogram;
        private final List<String> names;
        private final List<Spectrum> spectra;
        private final int k;
        private final int scaled;

        private Result(JointHistogram histogram, int scaled, FilterGroup<Sample> samples) {
            this.scaled = scaled;
            this.histogram = histogram;
            names = samples.getDisplayNames();
            spectra = samples.getFilters().stream().map(Sample::spectrum).toList();
            k = samples.getShape().k();
        }

        /** Passes each row to {@code consumer}, in ascending order of the first count and then of the second. */
        public void forEachRow(RowConsumer consumer) throws IOException {
            for (int row = 0; row < histogram.getRowCount(); row++) {
                consumer.acceptRow(
                        histogram.getFirstValue(row), histogram.getSecondValue(row), histogram.getKmerCount(row));
            }
        }

        /** Returns N if the numbers of k-mers are estimates from one in N; 1 if they are exact. */
        public int getScaled() {
            return scaled;
        }

        /** Returns a heat map as SVG. */
        public String renderSvg() {
            return Plot.renderSvg(List.of(new HeatMap(
                    names.getFirst(),
                    SpectrumAnalysis.of(spectra.getFirst()),
                    names.getLast(),
                    SpectrumAnalysis.of(spectra.getLast()),
                    k,
                    scaled,
                    histogram)));
        }
    }

    private long max = MAX_COUNT;

    /** Creates a pipeline that distinguishes all counts up to {@link #MAX_COUNT}. */
    public JointSpectrum() {}

    /** Sets the highest count that has its own rows; all higher ones are reported as {@code count + 1}. */
    public JointSpectrum max(long count) {
        max = Preconditions.requireInRange("max", count, 1, MAX_COUNT);
        return this;
    }

    /** Compares two exact samples, which must agree in k and strand mode. */
    public Result run(Path first, Path second) throws IOException {
        try (FilterGroup<Sample> samples = FilterGroup.open(List.of(first, second), Sample::open)) {
            samples.requireExact("k-mers with colliding fingerprints would count as shared");
            long cap = max + 1;
            Sample firstSample = samples.getFilters().getFirst();
            Sample secondSample = samples.getFilters().getLast();
            Sampling sampling = firstSample.sampling().max(secondSample.sampling());
            FingerprintSource keys = new KeyedSource(
                    List.of(firstSample.resample(sampling), secondSample.resample(sampling)),
                    counts -> JointHistogram.toKey(Math.min(counts[0], cap), Math.min(counts[1], cap)));
            Spectrum sampled = SpectrumScanner.computeSpectrum(
                    new ProgressReportingSource(keys, progress, "comparing"), resources);
            return new Result(
                    new JointHistogram(Spectra.scaleFrequencies(sampled, sampling.scaled())),
                    sampling.scaled(),
                    samples);
        }
    }
}
