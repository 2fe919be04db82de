package kqf.pipelines.backend;

import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import kqf.core.FilterWriter;
import kqf.core.FingerprintSource;
import kqf.core.Resources;
import kqf.core.Spectrum;
import kqf.core.source.FingerprintWidth;
import kqf.core.source.SpectrumScanner;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.CountBounds;
import kqf.pipelines.Output;
import kqf.pipelines.Progress;
import kqf.pipelines.input.ProgressReportingSource;

/** A {@link PendingFilter} whose counts are in this process. */
public final class LocalPendingFilter implements PendingFilter {
    private final FingerprintSource source;
    private final Closeable sourceOwner;
    private final Output output;
    private final Resources resources;
    private final Progress progress;
    private final String stage;

    /** Takes ownership of {@code sourceOwner} and {@code output}; {@code stage} names the writing in the progress. */
    public LocalPendingFilter(
            FingerprintSource source,
            Closeable sourceOwner,
            Output output,
            Resources resources,
            Progress progress,
            String stage) {
        this.source = source;
        this.sourceOwner = sourceOwner;
        this.output = output;
        this.resources = resources;
        this.progress = progress;
        this.stage = stage;
    }

    @Override
    public Spectrum computeSpectrum() throws IOException {
        return SpectrumScanner.computeSpectrum(new ProgressReportingSource(source, progress, "spectrum"), resources);
    }

    @Override
    public WriteResult writeOutput(
            CountBounds bounds, double falsePositiveRate, Sampling sampling, Map<String, String> attributes)
            throws IOException {
        FingerprintSource retained = bounds.applyTo(new ProgressReportingSource(source, progress, stage));
        if (falsePositiveRate > 0) {
            retained = FingerprintWidth.truncateToRate(retained, sampling.getHeadBits(), falsePositiveRate, resources);
        }
        return new WriteResult(retained.fingerprintBits(), FilterWriter.write(retained, attributes, output, resources));
    }

    @Override
    public void commitOutput() throws IOException {
        output.commit();
    }

    @Override
    public void close() throws IOException {
        try (output) {
            sourceOwner.close();
        }
    }
}
