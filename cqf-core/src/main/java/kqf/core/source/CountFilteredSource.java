package kqf.core.source;

import kqf.core.FingerprintSource;
import kqf.core.support.PrefixRanges;

/** The entries of a source whose counts are within bounds. */
final class CountFilteredSource extends ForwardingSource {
    private final long minCount;
    private final long maxCount;

    CountFilteredSource(FingerprintSource source, long minCount, long maxCount) {
        super(source);
        this.minCount = Math.max(1, minCount);
        this.maxCount = Math.max(0, maxCount);
    }

    @Override
    public Reader reader() {
        Reader reader = source.reader();
        // Most of a range may be discarded, so it is read in windows to bound memory.
        PrefixRanges windows = PrefixRanges.createWindows(work());
        return (first, last, destination) -> windows.forEachSubrange(first, last, (from, to) -> {
            int start = destination.size();
            reader.read(from, to, destination);
            destination.retainCounts(start, minCount, maxCount);
        });
    }
}
