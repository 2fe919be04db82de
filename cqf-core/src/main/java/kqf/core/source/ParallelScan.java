package kqf.core.source;

import java.io.IOException;
import java.util.function.Supplier;
import kqf.core.Entries;
import kqf.core.FingerprintSource;
import kqf.core.Resources;
import kqf.core.support.PrefixRanges;
import kqf.core.support.Workers;

/** Scans a source in parallel, in no particular order, in batches that fit in cache. */
public final class ParallelScan {
    private static final long WORKER_BYTES = 1 << 20;

    /** Receives one thread's batches. */
    public interface Visitor {
        /** Handles a batch, and may overwrite it. */
        void visitBatch(Entries entries);

        /** Called after the thread's last batch. */
        default void finish() {}
    }

    private ParallelScan() {}

    /** Passes every entry of {@code source} to the visitor of one thread. */
    public static void forEach(FingerprintSource source, Resources resources, Supplier<? extends Visitor> visitors)
            throws IOException {
        forEachUpTo(source, -1L, resources, visitors);
    }

    /** Like {@link #forEach}, for the entries with heads up to {@code last}, inclusive and unsigned. */
    static void forEachUpTo(
            FingerprintSource source, long last, Resources resources, Supplier<? extends Visitor> visitors)
            throws IOException {
        PrefixRanges tasks = Sources.createTaskRanges(source);
        long lastTask = tasks.indexOf(last);
        int threadCount = resources.computeWorkerCount(source.readerBytes() + WORKER_BYTES);
        Workers.runTasks(threadCount, lastTask + 1, () -> new Workers.Task() {
            private final WindowReader reader = new WindowReader(source);
            private final Visitor visitor = visitors.get();

            @Override
            public void run(long task) {
                reader.forEachWindow(
                        tasks.getFirstHead(task),
                        task == lastTask ? last : tasks.getLastHead(task),
                        visitor::visitBatch);
            }

            @Override
            public void finish() {
                visitor.finish();
            }
        });
    }
}
