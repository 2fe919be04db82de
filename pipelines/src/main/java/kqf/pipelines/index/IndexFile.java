package kqf.pipelines.index;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import kqf.core.BulkLookup;
import kqf.core.FilterDiagnostics;
import kqf.core.FingerprintSource;
import kqf.core.Resources;
import kqf.core.Spectrum;
import kqf.core.store.FileKind;
import kqf.core.store.SectionFile;

/** A mapped index of any format version: a map from fingerprints to the IDs of their rows. Thread-safe. */
public sealed interface IndexFile extends AutoCloseable permits IndexFileV1, IndexFileV2 {
    /** The format version of new files. */
    int VERSION = 2;

    /** Followed by a sample's index, the attribute key of its name. */
    String SAMPLE_KEY_PREFIX = "sample.";

    /**
     * Maps a file, reading only its header and summary.
     *
     * @throws kqf.core.FilterFileException if the file is missing, foreign, truncated, corrupt or too new
     */
    static IndexFile open(Path file) {
        return SectionFile.open(
                file,
                FileKind.INDEX,
                sections -> sections.getVersion() == 1 ? new IndexFileV1(sections) : new IndexFileV2(sections));
    }

    /** Returns the number of samples that {@code attributes} name. */
    static int countSamples(Map<String, String> attributes) {
        int sampleCount = 0;
        while (attributes.containsKey(SAMPLE_KEY_PREFIX + sampleCount)) {
            sampleCount++;
        }
        return sampleCount;
    }

    Map<String, String> getAttributes();

    boolean hasCounts();

    long getSizeBytes();

    /** Returns the number of slots in use for each home slot, if the format has slots. */
    Optional<Double> getLoad();

    /** Returns the number of fingerprints. */
    long getDistinct();

    /** Returns the number of fingerprints of one sample. */
    long getSampleDistinct(int sample);

    /** Returns the histogram of one sample's counts, if they are stored. */
    Optional<Spectrum> getSampleSpectrum(int sample);

    /** Returns the fingerprints, with row IDs in place of counts. */
    FingerprintSource getRowIds();

    /** Returns one thread's lookup of row IDs. In place of the ID in {@link #getRowIds} it may give that of an equal row. */
    BulkLookup createLookup();

    /** Returns one thread's decoder of row IDs. */
    RowDecoder createRowDecoder();

    /** Checks every checksum and invariant, and returns the slot statistics if the format has slots. */
    Optional<FilterDiagnostics> verify(Resources resources) throws IOException;

    @Override
    void close();
}
