package kqf.pipelines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kqf.core.BulkLookup;
import kqf.core.FilterDiagnostics;
import kqf.core.FingerprintSource;
import kqf.core.Resources;
import kqf.core.Spectrum;
import kqf.io.BadInputException;
import kqf.pipelines.index.IndexFile;
import kqf.pipelines.index.RowDecoder;
import kqf.pipelines.support.Closeables;
import kqf.pipelines.support.Preconditions;

/**
 * A map from each k-mer to the samples that contain it, and optionally to its count in each: a {@code .kqi} file, as
 * {@link Index} writes it. Its {@link #provenance} has the thresholds that all samples meet. Thread-safe.
 */
public final class Cohort extends KmerFilter {
    /** The attributes that {@code sample.INDEX.KEY} overrides for a sample that differs from the cohort. */
    private static final List<String> OVERRIDABLE_KEYS = List.of("min_count", "max_count", "min_quality", "losses");

    private final IndexFile index;
    private final List<Provenance> sampleProvenances;
    private final List<String> sampleNames;

    private Cohort(Path file, IndexFile index) throws BadInputException {
        super(
                file,
                Provenance.parseAttributes(file.toString(), index.getAttributes()),
                index.getRowIds().fingerprintBits());
        this.index = index;
        Map<String, String> attributes = index.getAttributes();
        Map<String, String> sampleAttributes = new HashMap<>(provenance().attributes());
        List<Provenance> provenances = new ArrayList<>();
        for (int i = 0, sampleCount = IndexFile.countSamples(attributes); i < sampleCount; i++) {
            sampleAttributes.put("name", attributes.getOrDefault(IndexFile.SAMPLE_KEY_PREFIX + i, ""));
            for (String key : OVERRIDABLE_KEYS) {
                sampleAttributes.put(
                        key, attributes.getOrDefault(getOverrideKey(i, key), attributes.getOrDefault(key, "")));
            }
            provenances.add(Provenance.parseAttributes(file.toString(), sampleAttributes));
        }
        sampleProvenances = List.copyOf(provenances);
        sampleNames = provenances.stream().map(Provenance::name).toList();
    }

    /** Maps a file, reading only its summary. */
    public static Cohort open(Path file) throws IOException {
        return Closeables.transferOwnership(IndexFile.open(file), index -> new Cohort(file, index));
    }

    /** Returns the attributes of an index file. */
    static Map<String, String> createAttributes(Provenance cohort, List<Provenance> samples) {
        Map<String, String> attributes = cohort.attributes();
        for (int i = 0; i < samples.size(); i++) {
            attributes.put(IndexFile.SAMPLE_KEY_PREFIX + i, samples.get(i).name());
            Map<String, String> sampleAttributes = samples.get(i).attributes();
            for (String key : OVERRIDABLE_KEYS) {
                String value = sampleAttributes.getOrDefault(key, "");
                if (!value.equals(attributes.getOrDefault(key, ""))) {
                    attributes.put(getOverrideKey(i, key), value);
                }
            }
        }
        return attributes;
    }

    private static String getOverrideKey(int sampleIndex, String key) {
        return IndexFile.SAMPLE_KEY_PREFIX + sampleIndex + "." + key;
    }

    /**
     * Returns the names of the samples that contain one k-mer, in the order of {@link #samples}. For many k-mers, {@link
     * Query} is faster.
     *
     * @throws OptionException if {@code kmer} is not k of A, C, G and T, or fails {@link #isSelected}
     */
    public List<String> findSamples(String kmer) {
        return List.copyOf(readRow(kmer).keySet());
    }

    /**
     * Returns the count of one k-mer in each sample that contains it, by name and in the order of {@link #samples}.
     *
     * @throws OptionException as {@link #findSamples} does, or unless the index {@link #hasCounts}
     */
    public Map<String, Long> findCounts(String kmer) {
        Preconditions.require(hasCounts(), "{}: it keeps no counts; build the index with {counts}", file());
        return readRow(kmer);
    }

    private Map<String, Long> readRow(String kmer) {
        RowDecoder decoder = createRowDecoder();
        Map<String, Long> counts = new LinkedHashMap<>();
        for (int cell = 0, cellCount = decoder.decodeRow(lookUpKmer(kmer)); cell < cellCount; cell++) {
            counts.put(sampleNames.get(decoder.getSamples()[cell]), decoder.getCounts()[cell]);
        }
        return counts;
    }

    @Override
    public List<String> samples() {
        return sampleNames;
    }

    @Override
    public List<Provenance> sampleProvenances() {
        return sampleProvenances;
    }

    /** Returns whether each sample's counts are stored. */
    public boolean hasCounts() {
        return index.hasCounts();
    }

    /** Returns the number of k-mers of the sample at {@code sampleIndex} in {@link #samples}. */
    public long getSampleDistinct(int sampleIndex) {
        return index.getSampleDistinct(sampleIndex);
    }

    /** Returns the stored histogram of a sample's counts, if this index {@link #hasCounts}. */
    public Optional<Spectrum> getSampleSpectrum(int sampleIndex) {
        return index.getSampleSpectrum(sampleIndex);
    }

    /** Returns the number of slots in use for each home slot. Only files of format version 1 have slots. */
    public Optional<Double> getLoad() {
        return index.getLoad();
    }

    /** Returns each k-mer's fingerprint, with the ID of its row in place of a count. */
    public FingerprintSource getRowIds() {
        return index.getRowIds();
    }

    /** Internal. Returns one thread's decoder of the row IDs from {@link #getRowIds} and {@link #createLookup}. */
    @SuppressWarnings("exports")
    public RowDecoder createRowDecoder() {
        return index.createRowDecoder();
    }

    @Override
    public long distinct() {
        return index.getDistinct();
    }

    @Override
    public long sizeBytes() {
        return index.getSizeBytes();
    }

    @Override
    public Optional<FilterDiagnostics> verify(Resources resources) throws IOException {
        return index.verify(resources);
    }

    @Override
    BulkLookup createStoredLookup() {
        return index.createLookup();
    }

    @Override
    public void close() {
        index.close();
    }
}
