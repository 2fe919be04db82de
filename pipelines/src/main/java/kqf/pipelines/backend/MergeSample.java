package kqf.pipelines.backend;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import kqf.core.FilterFileException;
import kqf.core.Spectrum;
import kqf.core.store.FileKind;
import kqf.io.BadInputException;
import kqf.pipelines.Cohort;
import kqf.pipelines.Provenance;
import kqf.pipelines.input.FilterGroup;
import kqf.pipelines.storage.Location;
import org.jspecify.annotations.Nullable;

/**
 * The summary of one sample in the files of a merge.
 *
 * @param path the file's name, followed by {@code :NAME} for an index
 * @param spectrum empty if the file is an index without counts
 */
record MergeSample(
        Location file, String path, Provenance provenance, int fingerprintBits, Optional<Spectrum> spectrum) {
    /** Reads the samples of {@code files}, which must agree in k and strand mode. */
    static List<MergeSample> readSamples(List<Location> files, boolean supportsIndexes) throws IOException {
        List<MergeSample> samples = new ArrayList<>();
        for (Location file : files) {
            samples.addAll(readFile(file, samples.isEmpty() ? null : files.getFirst(), supportsIndexes));
            FilterGroup.requireSameShape(
                    file.toString(),
                    samples.getLast().provenance.shape(),
                    files.getFirst().toString(),
                    samples.getFirst().provenance.shape());
        }
        return samples;
    }

    private static List<MergeSample> readFile(Location file, @Nullable Location firstFile, boolean supportsIndexes)
            throws IOException {
        try {
            FilterHeader header = FilterHeader.read(file, firstFile);
            return List.of(new MergeSample(
                    file,
                    file.toString(),
                    header.provenance(),
                    header.fingerprintBits(),
                    Optional.of(header.spectrum())));
        } catch (FilterFileException e) {
            // The kind is detected only now, so that each of thousands of counting filters is opened once.
            Optional<Path> path = file.getLocalPath();
            if (e.problem() != FilterFileException.Problem.FOREIGN
                    || path.isEmpty()
                    || FileKind.detectKind(path.get()) != FileKind.INDEX) {
                throw e;
            }
            if (!supportsIndexes) {
                throw new BadInputException(
                        file.toString(), "a cluster cannot merge an index; merge it locally, or use its .cqf files", e);
            }
            return readIndex(file, path.get());
        }
    }

    private static List<MergeSample> readIndex(Location file, Path path) throws IOException {
        List<MergeSample> samples = new ArrayList<>();
        try (Cohort cohort = Cohort.open(path)) {
            for (Provenance provenance : cohort.sampleProvenances()) {
                samples.add(new MergeSample(
                        file,
                        cohort.getSamplePath(provenance.name()),
                        provenance,
                        cohort.fingerprintBits(),
                        cohort.hasCounts() ? cohort.getSampleSpectrum(samples.size()) : Optional.empty()));
            }
        }
        return samples;
    }

    int getScaled() {
        return provenance.sampling().scaled();
    }
}
