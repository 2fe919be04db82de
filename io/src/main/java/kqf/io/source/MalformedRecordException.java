package kqf.io.source;

import kqf.io.BadInputException;

/** An error in a record whose position in the file is not yet known. It is rethrown as a {@link BadInputException}. */
public final class MalformedRecordException extends Exception {
    private static final long serialVersionUID = 1L;

    public MalformedRecordException(String problem) {
        super(problem);
    }
}
