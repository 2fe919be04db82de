package kqf.pipelines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kqf.core.FingerprintSource;
import kqf.core.XorFilter;
import kqf.core.source.SizeEstimator;
import kqf.core.store.SectionFormat;
import kqf.core.xor.PrefilterWriter;
import kqf.core.xor.XorLayout;
import kqf.core.xor.XorWriter;
import kqf.kmer.MinimizerKeyMapper;
import kqf.kmer.MinimizerScheme;
import kqf.pipelines.input.ProgressReportingSource;
import kqf.pipelines.support.Preconditions;

/** Freezes the solid k-mers of a {@link Sample} into a {@link FrozenSample}: a small, static xor filter. */
public final class Freeze extends Pipeline<Freeze> {
    /** For {@link #minCount}: the valley of the spectrum, as {@link CoverageModel} finds it. */
    public static final long AUTO = CountBounds.AUTO;

    /** A smaller filter stays in the fastest caches, where lookups cost little more than minimizers. */
    private static final long MIN_PREFILTER_KMERS = 1 << 17;

    private long minPrefilterKmers = MIN_PREFILTER_KMERS;
    private long minCount = AUTO;
    private long maxCount = Long.MAX_VALUE;
    private int bits = 16;
    private int scaled = 1;
    private XorFilter.Layout layout = XorFilter.Layout.FUSE;

    /** Creates a pipeline with the automatic cutoff and a 16-bit binary fuse filter. */
    public Freeze() {}

    /** Sets the minimum count to keep. With {@link #AUTO}, a spectrum without a clear valley is rejected. */
    public Freeze minCount(long count) {
        minCount = count == AUTO ? AUTO : Preconditions.requirePositive("minCount", count);
        return this;
    }

    /** Sets the maximum count to keep. */
    public Freeze maxCount(long count) {
        maxCount = Preconditions.requirePositive("maxCount", count);
        return this;
    }

    /** Sets the bits per slot, 8, 16 or 32, for a false-positive rate of 2^-bits. */
    public Freeze bits(int bits) {
        Preconditions.require(bits == 8 || bits == 16 || bits == 32, "{bits} must be 8, 16 or 32, not {}", bits);
        this.bits = bits;
        return this;
    }

    /** Keeps only the one in {@code scaled} k-mers that their hash selects, or fewer if the sample already does. */
    public Freeze scaled(int scaled) {
        this.scaled = Provenance.requireScaled(scaled);
        return this;
    }

    /** Sets the layout. */
    public Freeze layout(XorFilter.Layout layout) {
        this.layout = layout;
        return this;
    }

    /**
     * Sets whether to store a minimizer prefilter, which makes screening foreign reads about twice as fast, and requires format
     * version 2. By default, filters of over about 130,000 k-mers get one. There is none for a sampled or approximate
     * filter, or if k is too small for the number of k-mers.
     */
    public Freeze prefilter(boolean prefilter) {
        minPrefilterKmers = prefilter ? 0 : Long.MAX_VALUE;
        return this;
    }

    /** Freezes a sample. The result's provenance records the cutoff. */
    public Written run(Path input, Path output) throws IOException {
        try (Sample sample = Sample.open(input);
                Output out = Output.toFilter(output, List.of(input))) {
            Sample.requireNoSampleAt(output);
            if (maxCount != Long.MAX_VALUE) {
                sample.requireExact("{maxCount} would drop k-mers whose counts are inflated by collisions");
            }
            CountBounds bounds = new CountBounds(minCount == AUTO ? CoverageModel.cutoffOf(sample) : minCount, maxCount)
                    .resolve(sample.provenance().name(), sample.spectrum(), progress);
            Provenance provenance = sample.provenance().withCountBounds(bounds).withScaled(scaled);
            FingerprintSource selected = sample.resample(provenance.sampling());
            long keyCount = writeFilter(bounds.applyTo(selected), provenance, out);
            out.commit();
            double rate = FrozenSample.computeFrozenRate(provenance, selected.fingerprintBits(), keyCount, bits);
            return new Written(output, provenance, keyCount, rate);
        }
    }

    private long writeFilter(FingerprintSource kmers, Provenance provenance, Output out) throws IOException {
        Map<String, String> attributes = new HashMap<>(provenance.attributes());
        PrefilterWriter prefilter = null;
        // Minimizers need the bases of each k-mer. A sampled filter already skips most lookups.
        if (kmers.fingerprintBits() == provenance.getExactBits()
                && !provenance.sampling().isSampled()) {
            long kmerCount = SizeEstimator.estimateSize(SizeEstimator.createCounter(kmers, resources));
            MinimizerScheme scheme =
                    MinimizerScheme.choose(provenance.shape().k(), kmerCount).orElse(null);
            if (scheme != null && kmerCount >= minPrefilterKmers) {
                attributes.put(SectionFormat.VERSION_ATTRIBUTE, "2");
                attributes.put(FrozenSample.PREFILTER_ATTRIBUTE, Integer.toString(scheme.window()));
                prefilter = new PrefilterWriter(
                        new ProgressReportingSource(kmers, progress, "prefilter"),
                        scheme.estimateKeyCount(kmerCount),
                        sink -> new MinimizerKeyMapper(scheme, sink)::emitKeys,
                        resources);
            }
        }
        FingerprintSource source = new ProgressReportingSource(kmers, progress, "freezing");
        return XorWriter.writeFilter(
                source, bits, XorLayout.valueOf(layout.name()), attributes, prefilter, out, resources);
    }
}
