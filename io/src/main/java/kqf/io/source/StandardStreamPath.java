package kqf.io.source;

/** The convention that the path {@code -} means stdin for an input and stdout for an output. */
public final class StandardStreamPath {
    private StandardStreamPath() {}

    /** Returns whether {@code location}, a path, a URI or a string, names the standard stream. */
    public static boolean isStandardStream(Object location) {
        return location.toString().equals("-");
    }
}
