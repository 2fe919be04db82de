package kqf.pipelines.backend;

import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import kqf.core.Spectrum;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.CountBounds;

/** Counts and the open output that will store them. Closing discards an output that was not committed. */
public interface PendingFilter extends Closeable {
    /** The fingerprint width and the spectrum of a written filter. */
    record WriteResult(int fingerprintBits, Spectrum spectrum) {}

    /** Computes the exact spectrum in an additional pass, which must precede {@link #writeOutput}. */
    Spectrum computeSpectrum() throws IOException;

    /**
     * Writes the entries within {@code bounds}, which must be resolved. Call it once.
     *
     * @param falsePositiveRate 0 for an exact filter
     * @param sampling that of the entries
     */
    WriteResult writeOutput(
            CountBounds bounds, double falsePositiveRate, Sampling sampling, Map<String, String> attributes)
            throws IOException;

    /** Moves the written output to its final location. */
    void commitOutput() throws IOException;
}
