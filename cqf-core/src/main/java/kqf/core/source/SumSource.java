package kqf.core.source;

import java.util.List;
import kqf.core.FingerprintSource;

/** Merges sources of one width, summing the counts of each fingerprint. */
public final class SumSource extends MergedSource {
    public SumSource(List<FingerprintSource> sources) {
        super(sources);
    }

    @Override
    protected RowMapper createRowMapper() {
        return KWayMerge::copySums;
    }
}
