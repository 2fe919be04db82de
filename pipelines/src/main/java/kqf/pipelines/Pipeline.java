package kqf.pipelines;

import kqf.core.Resources;

/**
 * The options common to all pipelines. Set the options, then run; an instance may be run again, but is not thread-safe.
 *
 * @param <P> the pipeline's own type, which its setters return
 */
public abstract class Pipeline<P extends Pipeline<P>> {
    Resources resources = Resources.defaults();
    Progress progress = Progress.NONE;

    Pipeline() {}

    /** Sets the threads, memory and scratch directory. The default is {@link Resources#defaults()}. */
    public P resources(Resources resources) {
        this.resources = resources;
        return self();
    }

    /** Sets the receiver of progress and diagnostics. */
    public P progress(Progress progress) {
        this.progress = progress;
        return self();
    }

    @SuppressWarnings("unchecked") // Every subclass is in this package, and names itself.
    final P self() {
        return (P) this;
    }
}
