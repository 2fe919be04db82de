package kqf.pipelines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import kqf.core.BulkLookup;
import kqf.core.Entries;
import kqf.core.FilterDiagnostics;
import kqf.core.Resources;
import kqf.core.source.FingerprintWidth;
import kqf.core.store.FileKind;
import kqf.core.support.Bits;
import kqf.io.BadInputException;
import kqf.kmer.Fingerprinter;
import kqf.kmer.shape.KmerShape;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.support.Preconditions;

/**
 * A file of k-mers, memory-mapped: a {@link Sample}, a {@link FrozenSample} or a {@link Cohort}.
 * Thread-safe.
 */
public abstract sealed class KmerFilter implements AutoCloseable permits Sample, FrozenSample, Cohort {
    private final Path file;
    private final Provenance provenance;
    private final int fingerprintBits;

    KmerFilter(Path file, Provenance provenance, int fingerprintBits) throws BadInputException {
        this.file = file;
        this.fingerprintBits = fingerprintBits;
        this.provenance = provenance;
        if (!storesCompleteKmers()
                && fingerprintBits
                        > Math.min(Long.SIZE, shape().bits()) - sampling().getPrefixBits()) {
            throw createInputException(
                    "its fingerprint width of {} bits is invalid for k = {}", fingerprintBits, shape().k());
        }
    }

    /** Opens a file of any of the three kinds, detected by content. */
    public static KmerFilter open(Path file) throws IOException {
        return switch (FileKind.detectKind(file)) {
            case COUNTING -> Sample.open(file);
            case XOR -> FrozenSample.open(file);
            case INDEX -> Cohort.open(file);
        };
    }

    /** Returns the file. */
    public Path file() {
        return file;
    }

    /** Returns the name, k, thresholds and losses. */
    public Provenance provenance() {
        return provenance;
    }

    /** Returns k and the strand mode. */
    public KmerShape shape() {
        return provenance.shape();
    }

    /** Returns which k-mers the filter is restricted to. It records nothing about the others. */
    public Sampling sampling() {
        return provenance.sampling();
    }

    /** Returns whether {@link #sampling} selects a k-mer, so that it can be looked up. */
    public final boolean isSelected(String kmer) {
        return sampling().isSelected(computeHash(kmer)[0]);
    }

    private long[] computeHash(String kmer) {
        long[] hash = Fingerprinter.computeFingerprint(kmer, shape());
        if (hash == null) {
            throw OptionException.of("{} is not a k-mer of this filter: expected {} of A, C, G, T", kmer, shape().k());
        }
        return hash;
    }

    /** Returns the stored fingerprint of a k-mer, or throws an {@link OptionException} if it is invalid or not selected. */
    final long[] computeStoredFingerprint(String kmer) {
        long[] fingerprint = computeHash(kmer);
        Preconditions.require(
                sampling().isSelected(fingerprint[0]),
                "{} is not selected at {scaled} {}, so its presence is unknown; test it with isSelected",
                kmer,
                sampling().scaled());
        fingerprint[0] = sampling().toStoredHead(fingerprint[0]);
        return storesCompleteKmers() ? fingerprint : new long[] {fingerprint[0] & Bits.createHighMask(fingerprintBits)};
    }

    /** Returns the value of {@link #createLookup} for one k-mer, or throws as {@link #computeStoredFingerprint} does. */
    final long lookUpKmer(String kmer) {
        long[] value = new long[1];
        createStoredLookup().lookUp(computeStoredFingerprint(kmer), 1, value);
        return value[0];
    }

    /** Returns the names of the samples in the file. */
    public List<String> samples() {
        return List.of(provenance.name());
    }

    /** Returns the thresholds and losses of each sample, in the order of {@link #samples}. */
    public List<Provenance> sampleProvenances() {
        return List.of(provenance);
    }

    /** Returns the path that identifies a sample in output: the file's, followed by {@code :NAME} for an index. */
    public final String getSamplePath(String sampleName) {
        return this instanceof Cohort ? file + ":" + sampleName : file.toString();
    }

    /** Returns the number of k-mers; for an approximate filter, of truncated fingerprints. */
    public abstract long distinct();

    /** Returns the size of the file. */
    public abstract long sizeBytes();

    /** Returns the probability that an absent k-mer is reported as present; 0 if the file is exact. */
    public double falsePositiveRate() {
        return computeFalsePositiveRate(provenance, fingerprintBits, distinct());
    }

    /** Returns whether the filter has no false positives. */
    public boolean isExact() {
        return storesCompleteKmers();
    }

    /**
     * Checks every checksum and invariant, and returns the slot statistics, unless this is an xor filter.
     *
     * @throws kqf.core.FilterFileException if a check fails
     */
    public abstract Optional<FilterDiagnostics> verify(Resources resources) throws IOException;

    /** Unmaps the file. */
    @Override
    public abstract void close();

    /** Returns the false-positive rate of {@code distinct} fingerprints; 0 if they store complete k-mers. */
    public static double computeFalsePositiveRate(Provenance provenance, int fingerprintBits, long distinct) {
        return fingerprintBits == provenance.getExactBits()
                ? 0
                : FingerprintWidth.computeFalsePositiveRate(distinct, fingerprintBits);
    }

    private boolean storesCompleteKmers() {
        return fingerprintBits == provenance.getExactBits();
    }

    /** Returns the width of the stored fingerprints: {@link Provenance#getExactBits}, or fewer in an approximate filter. */
    public final int fingerprintBits() {
        return fingerprintBits;
    }

    /** Returns a lookup of fingerprints of the stored width. */
    abstract BulkLookup createStoredLookup();

    /** Returns a lookup, for one thread, of the full-width hashes of k-mers that {@link #sampling} selects. Its value is 0 for an absent k-mer; otherwise the count, 1 for a frozen sample, or the sample set ID for a cohort. */
    public final BulkLookup createLookup() {
        BulkLookup storedLookup = createStoredLookup();
        if (storesCompleteKmers() && !sampling().isSampled()) {
            return storedLookup;
        }
        int wordCount = shape().words();
        int prefixBits = sampling().getPrefixBits();
        long mask = Bits.createHighMask(Math.min(Long.SIZE, fingerprintBits));
        Entries buffer = new Entries(fingerprintBits);
        int storedWordCount = buffer.words();
        return (hashes, count, values) -> {
            buffer.reserve(count);
            long[] stored = buffer.fingerprints();
            if (storedWordCount > 1) {
                System.arraycopy(hashes, 0, stored, 0, count * wordCount);
            }
            for (int i = 0; i < count; i++) {
                stored[i * storedWordCount] = hashes[i * wordCount] << prefixBits & mask;
            }
            storedLookup.lookUp(stored, count, values);
        };
    }

    /**
     * Rejects an approximate filter.
     *
     * @param consequence what would go wrong, as a template for {@link #createInputException}
     */
    public final void requireExact(String consequence) throws BadInputException {
        requireExact(file.toString(), provenance, fingerprintBits, consequence);
    }

    /** Does what {@link #requireExact(String)} does, for a file of which only the summary was read. */
    public static void requireExact(String fileName, Provenance provenance, int fingerprintBits, String consequence)
            throws BadInputException {
        if (fingerprintBits != provenance.getExactBits()) {
            throw BadInputException.of(
                    fileName, "it is approximate (made with {falsePositiveRate}), so " + consequence);
        }
    }

    /** Returns an exception that names this file. In {@code template}, {@code {minCount}} is a parameter and {@code {}} an argument. */
    public final BadInputException createInputException(String template, Object... arguments) {
        return BadInputException.of(file.toString(), template, arguments);
    }
}
