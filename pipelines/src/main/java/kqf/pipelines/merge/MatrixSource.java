package kqf.pipelines.merge;

import kqf.core.Entries;
import kqf.core.FingerprintSource;

/** A source whose entries are a function of the rows of a {@link SampleMatrix}. */
public abstract class MatrixSource implements FingerprintSource {
    /** Maps the rows of a window to entries, on one thread. */
    public interface RowMapper {
        /** Appends the entries for the current window of {@code rows}. */
        void mapRows(SampleMatrix.Rows rows, Entries destination);
    }

    /** The matrix. */
    protected final SampleMatrix matrix;

    private final long work;

    /** Creates a source over {@code matrix}. */
    protected MatrixSource(SampleMatrix matrix) {
        this.matrix = matrix;
        work = matrix.estimateCellCount();
    }

    /** Returns the mapper of one thread. */
    protected abstract RowMapper createRowMapper();

    @Override
    public int fingerprintBits() {
        return matrix.getFingerprintBits();
    }

    @Override
    public long work() {
        return work;
    }

    @Override
    public long readerBytes() {
        return matrix.estimateReaderBytes();
    }

    @Override
    public final Reader reader() {
        SampleMatrix.Rows rows = matrix.createReader();
        RowMapper mapper = createRowMapper();
        return (first, last, destination) -> rows.forEachWindow(first, last, () -> mapper.mapRows(rows, destination));
    }
}
