package kqf.core.source;

import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import kqf.core.FingerprintSource;
import kqf.core.Resources;
import kqf.core.Spectrum;
import kqf.core.support.CountHistogram;

/** Computes the {@link Spectrum} of a source by reading it. */
public final class SpectrumScanner {
    private SpectrumScanner() {}

    /** Returns the spectrum of all entries, from a parallel pass. */
    public static Spectrum computeSpectrum(FingerprintSource source, Resources resources) throws IOException {
        Queue<CountHistogram> histograms = new ConcurrentLinkedQueue<>();
        ParallelScan.forEach(source, resources, () -> {
            CountHistogram histogram = new CountHistogram();
            histograms.add(histogram);
            return entries -> histogram.addAll(entries.counts(), entries.size());
        });
        CountHistogram total = new CountHistogram();
        histograms.forEach(total::addAll);
        return new Spectrum(total.toPairs());
    }

    /** Reads, on the calling thread, the entries with heads from {@code first} to {@code last}, inclusive and unsigned. */
    public static Spectrum computeSpectrum(FingerprintSource source, long first, long last) {
        CountHistogram histogram = new CountHistogram();
        new WindowReader(source)
                .forEachWindow(first, last, entries -> histogram.addAll(entries.counts(), entries.size()));
        return new Spectrum(histogram.toPairs());
    }
}
