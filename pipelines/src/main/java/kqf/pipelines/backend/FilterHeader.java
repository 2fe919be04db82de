package kqf.pipelines.backend;

import java.io.IOException;
import kqf.core.MappedFilter;
import kqf.core.Spectrum;
import kqf.io.BadInputException;
import kqf.pipelines.Provenance;
import kqf.pipelines.Written;
import kqf.pipelines.storage.Location;
import org.jspecify.annotations.Nullable;

/** The summary of a counting filter, read without mapping the file. */
record FilterHeader(Location file, Provenance provenance, int fingerprintBits, Spectrum spectrum) {
    /** Reads {@code file}. An error about a foreign hash also names {@code firstFile}, with which it cannot be merged. */
    static FilterHeader read(Location file, @Nullable Location firstFile) throws IOException {
        if (!file.requireReadable().isRegularFile()) {
            throw new BadInputException(file.toString(), "not a regular file, which a filter must be");
        }
        try (MappedFilter filter = MappedFilter.open(file.openChannel(), file.toString())) {
            Provenance provenance = Provenance.parseAttributes(file.toString(), filter.attributes())
                    .reconcileWithCounts(filter.spectrum(), filter.fingerprintBits());
            return new FilterHeader(file, provenance, filter.fingerprintBits(), filter.spectrum());
        } catch (BadInputException e) {
            throw firstFile == null
                    ? e
                    : new BadInputException(firstFile.toString(), "cannot be used with " + e.getMessage(), e);
        }
    }

    Written toWritten() {
        return SampleJob.createWritten(file, provenance, fingerprintBits, spectrum);
    }
}
