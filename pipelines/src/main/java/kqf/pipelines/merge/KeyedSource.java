package kqf.pipelines.merge;

import java.util.Arrays;
import java.util.List;
import kqf.core.FingerprintSource;
import kqf.core.source.MergedSource;

/** The union of sources, with a key in place of each k-mer's count. Its spectrum is the histogram of the keys. */
public final class KeyedSource extends MergedSource {
    /** Maps a k-mer's counts to a key. */
    public interface KeyFunction {
        /** Returns a positive key. {@code counts} has one element per source, which is 0 where the k-mer is absent. */
        long computeKey(long[] counts);
    }

    private final List<? extends FingerprintSource> sources;
    private final KeyFunction function;

    /** Merges {@code sources}, which have one width. */
    public KeyedSource(List<? extends FingerprintSource> sources, KeyFunction function) {
        super(sources);
        this.sources = sources;
        this.function = function;
    }

    @Override
    protected RowMapper createRowMapper() {
        long[] counts = new long[sources.size()];
        return (window, destination) -> {
            for (int row = 0; row < window.getRowCount(); row++) {
                Arrays.fill(counts, 0);
                for (int cell = window.getFirstCell(row); cell < window.getFirstCell(row + 1); cell++) {
                    counts[window.getSourceIndex(cell)] = window.getCount(cell);
                }
                window.copyRow(row, function.computeKey(counts), destination);
            }
        };
    }

    @Override
    public int grainBits() {
        return sources.stream().mapToInt(FingerprintSource::grainBits).min().orElseThrow();
    }
}
