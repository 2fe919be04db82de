package kqf.pipelines;

/** Receives a pipeline's progress and diagnostics. Calls come often and from many threads: be fast and thread-safe. */
public interface Progress {
    /** Ignores every call. */
    Progress NONE = (_, _, _) -> {};

    /** Reports that {@code done} of {@code total} units of a stage are finished; the total is negative if unknown. */
    void update(String stage, long done, long total);

    /** Reports a decision or an intermediate result, such as an automatic cutoff. */
    default void reportInfo(String message) {}

    /** Reports input that is valid but probably not what the caller intended, such as an empty file. */
    default void reportWarning(String message) {}
}
