package kqf.io.gzip;

import java.io.IOException;

/** A gzip stream that is truncated or damaged. */
public final class GzipException extends IOException {
    private static final long serialVersionUID = 1L;

    private final long offset;
    private final boolean isTruncation;

    private GzipException(long offset, String detail, boolean isTruncation) {
        super(detail);
        this.offset = offset;
        this.isTruncation = isTruncation;
    }

    static GzipException createTruncation(long offset) {
        return new GzipException(offset, "unexpected end of input", true);
    }

    static GzipException createDamage(long offset, String detail) {
        return new GzipException(offset, detail, false);
    }

    /** Returns the offset in the compressed input at which the error was detected. */
    public long getOffset() {
        return offset;
    }

    /** Returns whether the input ended inside a member. */
    public boolean isTruncation() {
        return isTruncation;
    }
}
