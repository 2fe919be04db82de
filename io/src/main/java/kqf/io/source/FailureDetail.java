package kqf.io.source;

/** Summarizes the exceptions of other libraries for error messages. */
public final class FailureDetail {
    private static final int MAX_LENGTH = 160;

    private FailureDetail() {}

    /** Returns the first line of the message, truncated because some libraries quote the whole invalid record. */
    public static String describeFailure(Throwable failure) {
        String message = failure.getMessage();
        if (message == null) {
            return failure.getClass().getSimpleName();
        }
        String line = message.lines().findFirst().orElse("");
        return line.length() > MAX_LENGTH ? line.substring(0, MAX_LENGTH) + "..." : line;
    }
}
