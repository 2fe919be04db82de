package kqf.pipelines.input;

import kqf.pipelines.Progress;

/**
 * Forwards the diagnostics of one of many samples, but not its stages, which would interleave with those of the others.
 *
 * @param forwardsInfo whether more than warnings is forwarded
 */
public record DiagnosticsForwarder(Progress target, boolean forwardsInfo) implements Progress {
    @Override
    public void update(String stage, long done, long total) {}

    @Override
    public void reportInfo(String message) {
        if (forwardsInfo) {
            target.reportInfo(message);
        }
    }

    @Override
    public void reportWarning(String message) {
        target.reportWarning(message);
    }
}
