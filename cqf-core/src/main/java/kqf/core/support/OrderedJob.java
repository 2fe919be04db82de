package kqf.core.support;

import java.io.IOException;

/**
 * A sequence of tasks that {@link Workers#runOrdered} processes in parallel and commits in order. Each task occupies one
 * buffer from its claim to its commit; the buffer is then reused as it is.
 *
 * @param <B> the type of a buffer, which holds one task's input and result
 */
public interface OrderedJob<B> {
    /** Processes the tasks of one thread. */
    interface Processor<B> {
        /** Computes the result of a task, in parallel with other threads. */
        void process(long index, B buffer) throws IOException;

        /** Follows this thread's last task, unless the job has failed. Other threads may still be committing. */
        default void finish() throws IOException {}
    }

    /** Lets a task whose result outgrows its buffer write a part early. */
    interface Barrier {
        /** Waits until all earlier tasks are committed. No commit then runs until task {@code index} is processed. */
        void awaitPredecessors(long index) throws IOException;
    }

    /** Creates a buffer. Called on any thread, and only when all existing buffers are in use. */
    B createBuffer();

    /** Assigns the input of task {@code index} to a buffer, or returns false at the end. Serial, in index order. */
    boolean claimInput(long index, B buffer) throws IOException;

    /** Creates the processor of the calling thread. */
    Processor<B> createProcessor(Barrier barrier);

    /** Consumes the result of task {@code index}. Serial, in index order, on any thread, and with no lock held. */
    void commitResult(long index, B buffer) throws IOException;
}
