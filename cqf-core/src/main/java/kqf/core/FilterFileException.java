package kqf.core;

import java.nio.file.Path;

/**
 * Thrown for a filter file that cannot be used. It is unchecked because checksums are verified on first use, so any
 * lookup may detect corruption.
 */
public final class FilterFileException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The kind of failure. */
    public enum Problem {
        /** The file is missing, or cannot be opened or mapped. */
        UNREADABLE,
        /** The file is not a filter, or is another kind of filter. */
        FOREIGN,
        /** The file is truncated, or was overwritten while it was mapped. */
        CUT,
        /** A checksum or an invariant fails. */
        CORRUPT,
        /** The format version is newer than this release supports. */
        TOO_NEW
    }

    private final String fileName;
    private final Problem problem;
    private final String detail;

    /** Creates an exception for a local file. */
    public FilterFileException(Path file, Problem problem, String detail) {
        this(file.toString(), problem, detail);
    }

    /** Creates an exception for the file whose path or URI is {@code fileName}. */
    public FilterFileException(String fileName, Problem problem, String detail) {
        super(fileName + ": " + detail);
        this.fileName = fileName;
        this.problem = problem;
        this.detail = detail;
    }

    /** Returns the path or URI of the file, as it was passed to {@code open}. */
    public String getFileName() {
        return fileName;
    }

    /** Returns the message without the file name. */
    public String getDetail() {
        return detail;
    }

    /** Returns the kind of failure. */
    public Problem problem() {
        return problem;
    }
}
