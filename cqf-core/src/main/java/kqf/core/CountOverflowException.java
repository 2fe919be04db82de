package kqf.core;

/** Thrown when a count would exceed {@link Long#MAX_VALUE}. */
public final class CountOverflowException extends ArithmeticException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CountOverflowException() {
        super("a count would exceed the limit of 2^63 - 1");
    }
}
