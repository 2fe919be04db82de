package kqf.pipelines.input;

import java.util.ArrayList;
import java.util.List;
import kqf.core.Spectrum;
import kqf.pipelines.CountBounds;
import kqf.pipelines.Progress;

/** Resolves the count bounds of the samples of one run. The automatic cutoffs of many are reported in one line. */
public final class BoundsResolver {
    private static final int MAX_LISTED_SAMPLES = 10;

    private final Progress progress;
    private final boolean listsSamples;
    private final List<Long> cutoffs = new ArrayList<>();

    /** Creates a resolver for up to {@code sampleCount} samples. */
    public BoundsResolver(int sampleCount, Progress progress) {
        this.progress = progress;
        listsSamples = sampleCount <= MAX_LISTED_SAMPLES;
    }

    /** Returns {@link CountBounds#resolve}. */
    public CountBounds resolveBounds(CountBounds bounds, String sampleName, Spectrum spectrum) {
        if (listsSamples || !bounds.isAuto()) {
            return bounds.resolve(sampleName, spectrum, progress);
        }
        CountBounds resolved = bounds.resolve(sampleName, spectrum, new DiagnosticsForwarder(progress, false));
        cutoffs.add(resolved.min());
        return resolved;
    }

    /** Reports the cutoffs that were not reported one by one. Call it after the last sample. */
    public void reportSummary() {
        if (!cutoffs.isEmpty()) {
            cutoffs.sort(null);
            progress.reportInfo("automatic minimum counts of " + cutoffs.size() + " samples: " + cutoffs.getFirst()
                    + " to " + cutoffs.getLast() + ", median " + cutoffs.get(cutoffs.size() / 2) + "; "
                    + (cutoffs.lastIndexOf(1L) + 1) + " have no valley");
        }
    }
}
