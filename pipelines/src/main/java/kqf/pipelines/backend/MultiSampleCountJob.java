package kqf.pipelines.backend;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import kqf.core.FilterFileException;
import kqf.core.MemoryBudgetException;
import kqf.core.Resources;
import kqf.core.support.FileIo;
import kqf.io.BadInputException;
import kqf.pipelines.Progress;
import kqf.pipelines.Written;
import kqf.pipelines.input.DiagnosticsForwarder;
import kqf.pipelines.input.SampleNameValidator;
import kqf.pipelines.storage.InputSet;
import kqf.pipelines.storage.Location;
import kqf.pipelines.support.Preconditions;
import org.jspecify.annotations.Nullable;

/** Counts many samples into one directory, concurrently, and continues after a sample with invalid input. */
public final class MultiSampleCountJob {
    private static final int MAX_LISTED_FAILURES = 10;

    /** Receives the outcome of each sample. Called from many threads. */
    public interface Listener {
        /** Reports a filter that was written, or that {@code isSkipped} because it was up to date. */
        void reportFilter(Location output, Written written, boolean isSkipped);

        /** Reports a sample for which nothing was written. */
        void reportFailure(String sampleName, BadInputException failure);
    }

    private record Task(SampleFiles sample, CountPlan plan, long sizeBytes, ResumeRecord resumeRecord) {}

    private final ExecutionBackend backend;
    private final CountOptions options;
    private final @Nullable Location reference;
    private final OutputPlan directory;
    private final Progress progress;
    private final Listener listener;
    private final Map<String, Written> results = new ConcurrentHashMap<>();
    private final Map<String, BadInputException> failures = new ConcurrentHashMap<>();

    /** Creates a job for one run. {@code directory} is the output directory, with the options of all its filters. */
    public MultiSampleCountJob(
            ExecutionBackend backend,
            CountOptions options,
            @Nullable Location reference,
            OutputPlan directory,
            Progress progress,
            Listener listener) {
        this.backend = backend;
        this.options = options;
        this.reference = reference;
        this.directory = directory;
        this.progress = progress;
        this.listener = listener;
    }

    /**
     * Returns the filters in the order of {@code samples}. Names and paths are validated before anything is written.
     *
     * @param resume whether to skip the samples whose filters were made with the same options from the same inputs
     * @throws BadInputException after all other samples have been written, if the input of any sample is invalid
     */
    public List<Written> countSamples(List<SampleFiles> samples, boolean resume) throws IOException {
        Location recordDirectory = directory.location().resolveChild(ResumeRecord.DIRECTORY_NAME);
        List<Task> allTasks = createTasks(samples, recordDirectory);
        try {
            recordDirectory.createDirectories();
        } catch (IOException e) {
            throw new IOException(
                    directory.location() + ": cannot create the directory: " + FileIo.describeFailure(e), e);
        }
        List<Task> tasks = new ArrayList<>();
        for (Task task : allTasks) {
            if (!resume || !trySkip(task)) {
                tasks.add(task);
            }
        }
        Queue<Task> memoryLimitedTasks = new ConcurrentLinkedQueue<>();
        long[] sizesBytes = tasks.stream().mapToLong(Task::sizeBytes).toArray();
        new SampleScheduler(backend.getResources(), sizesBytes).runSamples((index, resources) -> {
            progress.update("samples", results.size() + failures.size(), samples.size());
            try {
                countSample(tasks.get(index), resources);
            } catch (MemoryBudgetException e) {
                if (resources.equals(backend.getResources())) {
                    throw e;
                }
                memoryLimitedTasks.add(tasks.get(index));
            }
        });
        for (Task task : memoryLimitedTasks) {
            countSample(task, backend.getResources());
        }
        requireNoFailures(samples);
        return samples.stream()
                .map(sample -> Objects.requireNonNull(results.get(sample.name())))
                .toList();
    }

    private List<Task> createTasks(List<SampleFiles> samples, Location recordDirectory) throws IOException {
        Preconditions.require(!samples.isEmpty(), "no input given");
        Map<String, String> namesByKey = new HashMap<>();
        InputSet inputs = new InputSet();
        List<Task> tasks = new ArrayList<>();
        for (SampleFiles sample : samples) {
            SampleNameValidator.requireNoCollision(sample.name(), namesByKey);
            long sizeBytes = 0;
            boolean hasPipe = false;
            for (Location input : sample.listFiles()) {
                Location.Status status = inputs.addUnique(input);
                sizeBytes += status.sizeBytes();
                hasPipe |= !status.isRegularFile();
            }
            OutputPlan output = new OutputPlan(
                    directory.location().resolveChild(sample.getFilterName()),
                    directory.options().withName(sample.name()),
                    List.of());
            CountPlan plan = new CountPlan(sample.listFiles(), options, reference, output, true);
            tasks.add(new Task(
                    sample,
                    plan,
                    hasPipe ? SampleScheduler.UNKNOWN_SIZE : sizeBytes,
                    new ResumeRecord(plan, recordDirectory)));
        }
        List<Location> outputs =
                tasks.stream().map(task -> task.plan.output().location()).toList();
        List<Location> allInputs =
                tasks.stream().flatMap(task -> task.plan.listFiles().stream()).toList();
        backend.getStorage().validateOutputs(outputs, directory.listProtectedFiles(allInputs));
        return tasks;
    }

    private boolean trySkip(Task task) throws IOException {
        if (!task.resumeRecord.isUpToDate()) {
            return false;
        }
        Location output = task.plan.output().location();
        Written written;
        try {
            written = FilterHeader.read(output, null).toWritten();
        } catch (FilterFileException | BadInputException _) {
            return false; // Counting again replaces the damaged filter.
        }
        results.put(task.sample.name(), written);
        listener.reportFilter(output, written, true);
        return true;
    }

    private void countSample(Task task, Resources resources) throws IOException {
        try {
            SampleJob.CountResult result =
                    SampleJob.countSample(backend, task.plan, resources, new DiagnosticsForwarder(progress, true));
            task.resumeRecord.saveRecord();
            warnOfUnequalMates(task.sample, result.recordCounts());
            results.put(task.sample.name(), result.written());
            listener.reportFilter(task.plan.output().location(), result.written(), false);
        } catch (BadInputException e) {
            failures.put(task.sample.name(), e);
            listener.reportFailure(task.sample.name(), e);
        }
    }

    private void warnOfUnequalMates(SampleFiles sample, List<Long> recordCounts) {
        int firstIndex = 0;
        for (List<Location> mates : sample.fileGroups()) {
            long firstCount = recordCounts.get(firstIndex);
            for (int mate = 1; mate < mates.size(); mate++) {
                long mateCount = recordCounts.get(firstIndex + mate);
                if (mateCount != firstCount) {
                    progress.reportWarning(sample.name() + ": the mates have unequal numbers of records: " + firstCount
                            + " in " + mates.getFirst() + " and " + mateCount + " in " + mates.get(mate));
                }
            }
            firstIndex += mates.size();
        }
    }

    private void requireNoFailures(List<SampleFiles> samples) throws BadInputException {
        List<String> failedNames = samples.stream()
                .map(SampleFiles::name)
                .filter(failures::containsKey)
                .toList();
        if (!failedNames.isEmpty()) {
            String listedNames = failedNames.stream().limit(MAX_LISTED_FAILURES).collect(Collectors.joining(", "));
            BadInputException summary = BadInputException.of(
                    directory.location().toString(),
                    "{} of {} samples failed: {}",
                    failedNames.size(),
                    samples.size(),
                    failedNames.size() > MAX_LISTED_FAILURES ? listedNames + ", ..." : listedNames);
            failedNames.forEach(name -> summary.addSuppressed(failures.get(name)));
            throw summary;
        }
    }
}
