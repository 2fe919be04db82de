package kqf.pipelines.indexing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kqf.core.Resources;
import kqf.io.BadInputException;
import kqf.pipelines.Progress;
import kqf.pipelines.Written;
import kqf.pipelines.backend.CountOptions;
import kqf.pipelines.backend.FilterOptions;
import kqf.pipelines.backend.LocalBackend;
import kqf.pipelines.backend.MultiSampleCountJob;
import kqf.pipelines.backend.OutputPlan;
import kqf.pipelines.backend.SampleFiles;
import kqf.pipelines.input.SampleNameValidator;
import kqf.pipelines.storage.InputSet;
import kqf.pipelines.storage.LocalFile;
import kqf.pipelines.storage.Location;
import org.jspecify.annotations.Nullable;

/**
 * Counts n samples into temporary files for an index, about sqrt(n) at a time. The filters of each batch but the last
 * are replaced by a partial index, which is far smaller for related samples. No count is merged more than twice, and
 * the final merge has only about 2 sqrt(n) inputs.
 */
public final class BatchedCounter {
    /** A batch grows to the number of threads, so that small samples can use them all, but not above this fraction. */
    private static final int MIN_BATCH_COUNT = 4;

    /** Writes the index of some filters. */
    public interface PartialIndexWriter {
        void writeIndex(List<Path> filters, Path output) throws IOException;
    }

    private final CountOptions countOptions;
    private final FilterOptions filterOptions;
    private final @Nullable Location reference;
    private final Resources resources;
    private final Progress progress;

    public BatchedCounter(
            CountOptions countOptions,
            FilterOptions filterOptions,
            @Nullable Location reference,
            Resources resources,
            Progress progress) {
        this.countOptions = countOptions;
        this.filterOptions = filterOptions;
        this.reference = reference;
        this.resources = resources;
        this.progress = progress;
    }

    /** Rejects missing or repeated files and colliding names in any batch, and returns all files. */
    public static List<Location> validateSamples(List<SampleFiles> samples) throws BadInputException {
        Map<String, String> namesByKey = new HashMap<>();
        InputSet inputs = new InputSet();
        List<Location> files = new ArrayList<>();
        for (SampleFiles sample : samples) {
            SampleNameValidator.requireNoCollision(sample.name(), namesByKey);
            sample.fileGroups().forEach(files::addAll);
        }
        for (Location file : files) {
            inputs.addUnique(file);
        }
        return files;
    }

    /** Returns the partial indexes and filters in {@code directory} that together hold {@code samples}, in order. */
    public List<Path> countSamples(List<SampleFiles> samples, Path directory, PartialIndexWriter writer)
            throws IOException {
        int batchSize = Math.max(
                (int) Math.sqrt(samples.size()), Math.min(resources.threads(), samples.size() / MIN_BATCH_COUNT));
        List<Path> files = new ArrayList<>();
        for (int first = 0; first < samples.size(); first += batchSize) {
            int end = Math.min(samples.size(), first + batchSize);
            Progress batchProgress = new BatchProgress(first, samples.size());
            List<Path> filters = countBatch(samples.subList(first, end), directory, batchProgress);
            if (end == samples.size()) {
                files.addAll(filters);
            } else {
                files.add(directory.resolve(files.size() + ".kqi"));
                writer.writeIndex(filters, files.getLast());
                for (Path filter : filters) {
                    Files.delete(filter);
                }
            }
        }
        return files;
    }

    private List<Path> countBatch(List<SampleFiles> batch, Path directory, Progress batchProgress) throws IOException {
        MultiSampleCountJob.Listener listener = new MultiSampleCountJob.Listener() {
            @Override
            public void reportFilter(Location output, Written written, boolean isSkipped) {}

            @Override
            public void reportFailure(String sampleName, BadInputException failure) {}
        };
        OutputPlan output = new OutputPlan(new LocalFile(directory), filterOptions, List.of());
        var job = new MultiSampleCountJob(
                new LocalBackend(resources), countOptions, reference, output, batchProgress, listener);
        try {
            return job.countSamples(batch, false).stream().map(Written::file).toList();
        } catch (BadInputException summary) {
            // The summary names the temporary directory, and the failure of a sample names its input.
            throw summary.getSuppressed().length > 0 && summary.getSuppressed()[0] instanceof BadInputException failure
                    ? failure
                    : summary;
        }
    }

    /** Reports the samples of a batch as a part of all samples. */
    private final class BatchProgress implements Progress {
        private final int firstSample;
        private final int sampleCount;

        BatchProgress(int firstSample, int sampleCount) {
            this.firstSample = firstSample;
            this.sampleCount = sampleCount;
        }

        @Override
        public void update(String stage, long done, long total) {
            progress.update(stage, firstSample + done, sampleCount);
        }

        @Override
        public void reportInfo(String message) {
            progress.reportInfo(message);
        }

        @Override
        public void reportWarning(String message) {
            progress.reportWarning(message);
        }
    }
}
