package kqf.pipelines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.ObjLongConsumer;
import kqf.core.BulkLookup;
import kqf.core.FilterDiagnostics;
import kqf.core.FingerprintSource;
import kqf.core.MappedFilter;
import kqf.core.Resources;
import kqf.core.Spectrum;
import kqf.core.source.WindowReader;
import kqf.core.store.FileKind;
import kqf.io.BadInputException;
import kqf.kmer.KmerFormatter;
import kqf.kmer.KmerHash;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.support.Closeables;
import kqf.pipelines.support.OutputValidator;

/** The counted k-mers of one sample: a {@code .cqf} file. Thread-safe. */
public final class Sample extends KmerFilter {
    /** Why an approximate sample is rejected where its k-mers are needed. */
    static final String CANNOT_LIST = "its truncated fingerprints cannot be decoded to list its k-mers";

    private final MappedFilter filter;

    private Sample(Path file, MappedFilter filter) throws BadInputException {
        super(
                file,
                Provenance.parseAttributes(file.toString(), filter.attributes())
                        .reconcileWithCounts(filter.spectrum(), filter.fingerprintBits()),
                filter.fingerprintBits());
        this.filter = filter;
    }

    /** Maps a file, reading only its summary. */
    public static Sample open(Path file) throws IOException {
        return Closeables.transferOwnership(MappedFilter.open(file), filter -> new Sample(file, filter));
    }

    /** Rejects an {@code output} that is a sample, for a pipeline that writes a filter without counts. */
    static void requireNoSampleAt(Path output) {
        OutputValidator.requireNoFilter(output, FileKind.COUNTING);
    }

    /**
     * Returns the count of one k-mer; for many, {@code Query} is faster. An approximate count is never too low.
     *
     * @throws OptionException if {@code kmer} is invalid or not {@linkplain #isSelected selected}
     */
    public long count(String kmer) {
        return filter.countOfFingerprint(computeStoredFingerprint(kmer));
    }

    /** Returns the stored fingerprints that {@code target} selects, as {@link Provenance#resample} does. */
    public FingerprintSource resample(Sampling target) throws BadInputException {
        return provenance().resample(file().toString(), filter, target);
    }

    /** Passes each k-mer and its count to an action, in the order of their hashes. The sample must be exact. */
    public void forEach(ObjLongConsumer<String> action) throws IOException {
        requireExact(CANNOT_LIST);
        KmerHash hash = new KmerHash(shape().k());
        new WindowReader(filter).forEachWindow(0, -1, entries -> {
            sampling().restoreHashes(entries.fingerprints(), entries.size(), entries.words());
            hash.unhash(entries.fingerprints(), entries.size());
            for (int i = 0; i < entries.size(); i++) {
                action.accept(
                        KmerFormatter.toString(entries.fingerprints(), i * entries.words(), shape().k()),
                        entries.counts()[i]);
            }
        });
    }

    /** Returns the histogram of counts, which the file stores. */
    public Spectrum spectrum() {
        return filter.spectrum();
    }

    /** Returns the filter of fingerprints, which is closed with the sample. */
    public MappedFilter filter() {
        return filter;
    }

    @Override
    public long distinct() {
        return filter.spectrum().distinct();
    }

    @Override
    public long sizeBytes() {
        return filter.sizeBytes();
    }

    @Override
    public Optional<FilterDiagnostics> verify(Resources resources) throws IOException {
        return Optional.of(filter.verify(resources));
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
