package kqf.core.store;

import java.io.IOException;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import kqf.core.support.OrderedJob;
import kqf.core.support.Workers;

/** Encodes the sections of numbered tasks in parallel, and appends them to a file in the order of the tasks. */
public final class SectionJob implements OrderedJob<SectionBuffer> {
    /** The number of buffers for each worker, which the caller charges to its memory budget. */
    public static final int BUFFERS_PER_WORKER = 2;

    private final SectionWriter out;
    private final long taskCount;
    private final Supplier<? extends Processor<SectionBuffer>> processorFactory;
    private final LongConsumer progressListener;

    private SectionJob(
            SectionWriter out,
            long taskCount,
            Supplier<? extends Processor<SectionBuffer>> processorFactory,
            LongConsumer progressListener) {
        this.out = out;
        this.taskCount = taskCount;
        this.processorFactory = processorFactory;
        this.progressListener = progressListener;
    }

    /**
     * Runs the tasks 0 (inclusive) to {@code taskCount} (exclusive) on up to {@code maxWorkerCount} threads.
     *
     * @param processorFactory creates one thread's processor, which adds a task's sections to an empty buffer
     * @param progressListener receives the number of tasks written so far, serially
     */
    public static void writeSections(
            SectionWriter out,
            long taskCount,
            int maxWorkerCount,
            Supplier<? extends Processor<SectionBuffer>> processorFactory,
            LongConsumer progressListener)
            throws IOException {
        int workerCount = (int) Math.min(maxWorkerCount, taskCount);
        Workers.runOrdered(
                workerCount,
                BUFFERS_PER_WORKER * workerCount,
                new SectionJob(out, taskCount, processorFactory, progressListener));
    }

    @Override
    public SectionBuffer createBuffer() {
        return new SectionBuffer();
    }

    @Override
    public boolean claimInput(long task, SectionBuffer buffer) {
        return task < taskCount;
    }

    @Override
    public Processor<SectionBuffer> createProcessor(Barrier barrier) {
        return processorFactory.get();
    }

    @Override
    public void commitResult(long task, SectionBuffer buffer) throws IOException {
        out.appendSections(buffer);
        progressListener.accept(task + 1);
    }
}
