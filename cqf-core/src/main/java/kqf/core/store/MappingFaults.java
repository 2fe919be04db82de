package kqf.core.store;

import kqf.core.FilterFileException;
import org.jspecify.annotations.Nullable;

/**
 * Attributes a page fault to the filter file that caused it. The JVM reports a read of a truncated mapping as an
 * asynchronous {@link InternalError} that names no file. {@link SectionFile#runGuarded} translates those that arise
 * inside a filter's methods; this class covers the rest, such as reads of a view that a filter has returned.
 */
public final class MappingFaults {
    private static volatile @Nullable String modifiedFileName;

    private MappingFaults() {}

    /** Records that a file was found modified when it was closed. */
    static void recordModification(String fileName) {
        modifiedFileName = fileName;
    }

    /**
     * Returns the exception for the modified file if {@code failure} is a page fault, or else {@code failure}. Call it
     * after the filters are closed.
     */
    public static Throwable translateFault(Throwable failure) {
        String fileName = modifiedFileName;
        return failure instanceof InternalError && fileName != null ? createModificationException(fileName) : failure;
    }

    static FilterFileException createModificationException(String fileName) {
        return new FilterFileException(
                fileName,
                FilterFileException.Problem.CUT,
                "the filter file was truncated or overwritten while it was being read");
    }
}
