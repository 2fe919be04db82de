package kqf.pipelines.input;

import kqf.core.FingerprintSource;
import kqf.core.source.ForwardingSource;
import kqf.core.support.Bits;
import kqf.pipelines.Progress;

/** A source that reports the position of its readers in the fingerprint space as the progress of a stage. */
public final class ProgressReportingSource extends ForwardingSource {
    private static final int STEP_BITS = 16;

    private final Progress progress;
    private final String stage;

    public ProgressReportingSource(FingerprintSource source, Progress progress, String stage) {
        super(source);
        this.progress = progress;
        this.stage = stage;
    }

    @Override
    public Reader reader() {
        Reader reader = source.reader();
        return (first, last, entries) -> {
            reader.read(first, last, entries);
            progress.update(stage, Bits.extractPrefix(last, STEP_BITS) + 1, 1 << STEP_BITS);
        };
    }
}
