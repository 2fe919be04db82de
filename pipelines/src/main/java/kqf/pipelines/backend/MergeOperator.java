package kqf.pipelines.backend;

import java.io.Serializable;
import java.util.BitSet;
import java.util.List;
import kqf.core.FingerprintSource;
import kqf.core.source.Sources;
import kqf.pipelines.CountBounds;
import kqf.pipelines.MergeRule;
import kqf.pipelines.merge.CombinedSource;
import kqf.pipelines.merge.SampleBounds;
import kqf.pipelines.merge.SampleMatrix;

/**
 * The stream operators of a merge, with its thresholds and fingerprint width resolved. A column is a selected sample;
 * unless there is an index, that is one file.
 *
 * @param selectedSamples which samples of the files, numbered consecutively, are the columns
 * @param columnBounds the counts to retain of each column
 * @param filterPrefixBits for each column, the further hash bits that the common sampling tests
 * @param scaled the common sampling
 */
public record MergeOperator(
        BitSet selectedSamples,
        BitSet subtractedColumns,
        int subtractMinSamples,
        SampleBounds sampleBounds,
        MergeRule rule,
        List<CountBounds> columnBounds,
        List<Integer> filterPrefixBits,
        int scaled,
        int fingerprintBits)
        implements Serializable {
    /** Resamples the filter of one {@code column}, applies its bounds, and truncates it to the common width. */
    public FingerprintSource prepareSource(int column, FingerprintSource filter) {
        FingerprintSource selected = Sources.selectPrefix(filter, filterPrefixBits.get(column));
        return Sources.truncate(columnBounds.get(column).applyTo(selected), fingerprintBits);
    }

    /** Merges the results of {@link #prepareSource}. */
    public FingerprintSource combineSources(List<FingerprintSource> sources) {
        return combineColumns(SampleMatrix.ofSources(sources));
    }

    /** Merges the columns of a matrix that has already been resampled and bounded. */
    FingerprintSource combineColumns(SampleMatrix matrix) {
        return new CombinedSource(matrix, sampleBounds, rule, subtractedColumns, subtractMinSamples);
    }
}
