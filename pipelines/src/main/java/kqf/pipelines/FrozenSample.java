package kqf.pipelines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import kqf.core.BulkLookup;
import kqf.core.FilterDiagnostics;
import kqf.core.Resources;
import kqf.core.XorFilter;
import kqf.io.BadInputException;
import kqf.kmer.MinimizerScheme;
import kqf.pipelines.support.Closeables;

/** The k-mers of one sample without their counts, as an xor filter: a {@code .xor} file. Thread-safe. */
public final class FrozenSample extends KmerFilter {
    /** The attribute that holds the window of the prefilter's {@link MinimizerScheme}. */
    static final String PREFILTER_ATTRIBUTE = "minimizer_window";

    private final XorFilter filter;
    private final int prefilterWindow;

    private FrozenSample(Path file, XorFilter filter) throws BadInputException {
        super(file, Provenance.parseAttributes(file.toString(), filter.attributes()), filter.fingerprintBits());
        this.filter = filter;
        prefilterWindow = filter.createPrefilterLookup().isPresent() ? parsePrefilterWindow() : 0;
    }

    private int parsePrefilterWindow() throws BadInputException {
        String window = filter.attributes().getOrDefault(PREFILTER_ATTRIBUTE, "");
        try {
            return new MinimizerScheme(shape().k(), Integer.parseInt(window)).window();
        } catch (IllegalArgumentException _) {
            throw createInputException("its prefilter has the invalid window '{}'", window);
        }
    }

    /** Returns the number of m-mers from which the prefilter's minimizers are chosen, or 0 if there is no prefilter. */
    public int getPrefilterWindow() {
        return prefilterWindow;
    }

    /** Maps a file, reading only its summary. */
    public static FrozenSample open(Path file) throws IOException {
        return Closeables.transferOwnership(XorFilter.open(file), filter -> new FrozenSample(file, filter));
    }

    /**
     * Returns whether one k-mer is present, or is a false positive; for many, {@code Query} is faster.
     *
     * @throws OptionException if {@code kmer} is invalid or not {@linkplain #isSelected selected}
     */
    public boolean contains(String kmer) {
        return lookUpKmer(kmer) != 0;
    }

    /** Returns the filter of fingerprints, which is closed with the sample. */
    public XorFilter filter() {
        return filter;
    }

    /** Returns the rate of the xor filter, combined with that of the sample if it was approximate. */
    @Override
    public double falsePositiveRate() {
        return computeFrozenRate(provenance(), fingerprintBits(), distinct(), filter.bits());
    }

    @Override
    public boolean isExact() {
        return false;
    }

    static double computeFrozenRate(Provenance provenance, int fingerprintBits, long keyCount, int slotBits) {
        double fingerprintRate = computeFalsePositiveRate(provenance, fingerprintBits, keyCount);
        double slotRate = keyCount == 0 ? 0 : Math.scalb(1.0, -slotBits);
        return fingerprintRate + slotRate - fingerprintRate * slotRate;
    }

    @Override
    public long distinct() {
        return filter.size();
    }

    @Override
    public long sizeBytes() {
        return filter.sizeBytes();
    }

    @Override
    public Optional<FilterDiagnostics> verify(Resources resources) throws IOException {
        filter.verify(resources);
        return Optional.empty();
    }

    @Override
    BulkLookup createStoredLookup() {
        return filter.bulkLookup();
    }

    @Override
    public void close() {
        filter.close();
    }
}
