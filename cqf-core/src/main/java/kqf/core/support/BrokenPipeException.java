package kqf.core.support;

import java.io.IOException;

/** Thrown when the reader of an output pipe has closed it. */
public final class BrokenPipeException extends IOException {
    private static final long serialVersionUID = 1;

    BrokenPipeException(String message, IOException cause) {
        super(message, cause);
    }
}
