package kqf.spark;

import java.io.IOException;
import java.util.Map;
import kqf.core.Spectrum;
import kqf.core.source.FingerprintWidth;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.CountBounds;
import kqf.pipelines.backend.PendingFilter;
import kqf.spark.shuffle.DistributedSource;

/** A {@link PendingFilter} whose counts are distributed over reducers. */
record SparkPendingFilter(DistributedSource source, SparkOutputCommitter committer) implements PendingFilter {
    @Override
    public Spectrum computeSpectrum() throws IOException {
        return source.computeSpectrum();
    }

    @Override
    public WriteResult writeOutput(
            CountBounds bounds, double falsePositiveRate, Sampling sampling, Map<String, String> attributes)
            throws IOException {
        DistributedSource retained = source.filterByCount(bounds);
        if (falsePositiveRate > 0) {
            retained = retained.truncateFingerprints(FingerprintWidth.selectWidth(
                    retained.getFingerprintBits(), sampling.getHeadBits(), retained::countUpTo, falsePositiveRate));
        }
        return new WriteResult(retained.getFingerprintBits(), committer.writeFilter(retained, attributes));
    }

    @Override
    public void commitOutput() throws IOException {
        committer.commitOutput();
    }

    @Override
    public void close() throws IOException {
        try (committer) {
            source.deleteShuffleFiles();
        }
    }
}
