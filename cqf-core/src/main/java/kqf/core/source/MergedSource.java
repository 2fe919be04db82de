package kqf.core.source;

import java.util.List;
import kqf.core.Entries;
import kqf.core.FingerprintSource;

/** A source made from the rows of a merge. */
public abstract class MergedSource implements FingerprintSource {
    /** Maps the rows of a merge's window to entries, on one thread. */
    public interface RowMapper {
        /** Appends the entries for the rows of {@code window}. */
        void mapRows(KWayMerge window, Entries destination);
    }

    private final List<? extends FingerprintSource> sources;
    private final long work;

    /** Merges sources of one width. */
    protected MergedSource(List<? extends FingerprintSource> sources) {
        this.sources = sources;
        work = KWayMerge.sumWork(sources);
    }

    /** Returns the mapper of one thread. */
    protected abstract RowMapper createRowMapper();

    @Override
    public int fingerprintBits() {
        return sources.getFirst().fingerprintBits();
    }

    @Override
    public final long work() {
        return work;
    }

    @Override
    public final long readerBytes() {
        return KWayMerge.estimateMemoryBytes(sources);
    }

    @Override
    public final Reader reader() {
        KWayMerge merge = new KWayMerge(sources);
        RowMapper mapper = createRowMapper();
        return (first, last, destination) -> merge.forEachWindow(first, last, () -> mapper.mapRows(merge, destination));
    }
}
