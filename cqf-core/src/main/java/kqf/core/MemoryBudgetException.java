package kqf.core;

/** Thrown when a job cannot run within {@link Resources#memoryBytes()}, even on one thread. */
public final class MemoryBudgetException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Reports that the budget is short by at least {@code missingBytes}. */
    public MemoryBudgetException(long missingBytes) {
        super("this job needs at least " + Math.ceilDiv(missingBytes, 1 << 20) + " MB more memory than its budget");
    }
}
