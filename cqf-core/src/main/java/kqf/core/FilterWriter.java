package kqf.core;

import java.io.IOException;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.util.Map;
import kqf.core.store.FileKind;
import kqf.core.store.FilterSummary;
import kqf.core.store.SectionFormat;
import kqf.core.store.SectionWriter;
import kqf.core.support.AtomicFile;
import kqf.core.writer.ParallelShardWriter;

/**
 * Writes any {@link FingerprintSource}, in parallel, as a file that {@link MappedFilter} opens.
 *
 * <p>The bytes depend only on the entries and attributes. The number of shards is derived from the number of entries in
 * the first 1/1024 of the fingerprint space, and each shard's geometry from its own entries.
 */
public final class FilterWriter {
    private FilterWriter() {}

    /**
     * Writes a file atomically: it is complete, or the path is unchanged.
     *
     * @param attributes arbitrary text to store with the filter; keys that start with {@code kqf_} are reserved
     * @return the spectrum of what was written
     */
    public static Spectrum write(
            FingerprintSource source, Map<String, String> attributes, Path file, Resources resources)
            throws IOException {
        try (AtomicFile out = new AtomicFile(file)) {
            Spectrum spectrum = write(source, attributes, out, resources);
            out.commit();
            return spectrum;
        }
    }

    /** Writes the bytes of a file to a channel, and returns the spectrum of what was written. */
    public static Spectrum write(
            FingerprintSource source, Map<String, String> attributes, WritableByteChannel out, Resources resources)
            throws IOException {
        SectionWriter sections =
                new SectionWriter(out, FileKind.COUNTING, SectionFormat.getRequiredVersion(attributes));
        FilterSummary summary = ParallelShardWriter.writeShards(source, sections, resources);
        sections.finishFile(summary.encodeSummary(attributes));
        return summary.spectrum();
    }
}
