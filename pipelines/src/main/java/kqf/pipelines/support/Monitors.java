package kqf.pipelines.support;

import java.io.InterruptedIOException;

/** Waits on intrinsic locks in code that reports failures as I/O exceptions. */
public final class Monitors {
    private Monitors() {}

    /** Calls {@code monitor.wait()}. The caller holds the lock and checks its condition in a loop. */
    @SuppressWarnings("WaitNotInLoop")
    public static void await(Object monitor) throws InterruptedIOException {
        try {
            monitor.wait();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        }
    }
}
