package kqf.pipelines.profile;

/** Signals that a spectrum does not determine an estimate. */
final class NoEstimateException extends Exception {
    private static final long serialVersionUID = 1;

    private final String reason;

    NoEstimateException(String reason) {
        super(reason, null, false, false);
        this.reason = reason;
    }

    /** Returns the reason, as a clause for users. */
    String getReason() {
        return reason;
    }
}
