package kqf.pipelines.backend;

import java.io.IOException;
import kqf.core.Resources;
import kqf.pipelines.Progress;
import kqf.pipelines.storage.Storage;

/** Processes the k-mers of validated plans, in this process or on a cluster. Thread-safe. */
public interface ExecutionBackend {
    /** Starts a backend. */
    interface Factory {
        /** Returns a backend in which each task has {@code taskResources}. */
        ExecutionBackend startBackend(Resources taskResources) throws IOException;
    }

    /** Returns the file systems in which this backend resolves locations. */
    Storage getStorage();

    /** Returns the resources that concurrent plans divide among themselves. */
    Resources getResources();

    /** Opens the plan's output and counts its inputs, with a subset of {@link #getResources}. */
    PendingCount countKmers(CountPlan plan, Resources resources, Progress progress) throws IOException;

    /** Opens the plan's output and applies {@code operator} to its filters. */
    PendingFilter mergeFilters(MergePlan plan, MergeOperator operator, Progress progress) throws IOException;
}
