package kqf.pipelines.merge;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import kqf.core.Entries;
import kqf.core.FingerprintSource;
import kqf.core.source.KWayMerge;
import kqf.core.source.Sources;
import kqf.core.support.Bits;
import kqf.core.support.PrefixRanges;
import kqf.io.BadInputException;
import kqf.pipelines.Cohort;
import kqf.pipelines.CountBounds;
import kqf.pipelines.FrozenSample;
import kqf.pipelines.KmerFilter;
import kqf.pipelines.Sample;
import kqf.pipelines.index.RowDecoder;
import kqf.pipelines.input.FilterGroup;
import kqf.pipelines.input.SelectedSamples;
import org.jspecify.annotations.Nullable;

/**
 * The k-mer by sample matrix of any mix of samples and indexes, read by fingerprint range. A row has a fingerprint, and
 * a cell with a count for each sample that contains it.
 *
 * <p>The files are merged with one entry for each k-mer of an index, whose row ID is expanded only when its row is
 * loaded. Memory is therefore independent of the number of cells in a window. Immutable.
 */
public final class SampleMatrix {
    /** One file. Without a decoder, its values are the counts of {@code firstColumn}; otherwise they are row IDs. */
    private record Input(
            FingerprintSource source,
            int firstColumn,
            @Nullable Supplier<RowDecoder> decoderFactory,
            long cellCount) {}

    /** The number of cells from which the number of rows is extrapolated. */
    private static final int PROBE_CELLS = 1 << 16;

    private final List<Input> inputs;
    private final List<FingerprintSource> sources;
    private final int sampleCount;

    private SampleMatrix(List<Input> inputs, int sampleCount) {
        this.inputs = inputs;
        this.sampleCount = sampleCount;
        sources = inputs.stream().map(Input::source).toList();
    }

    /** Returns the matrix with one column for each of {@code sources}, which must have the same width. */
    public static SampleMatrix ofSources(List<? extends FingerprintSource> sources) {
        List<Input> inputs = new ArrayList<>();
        for (FingerprintSource source : sources) {
            inputs.add(new Input(source, inputs.size(), null, source.work()));
        }
        return new SampleMatrix(inputs, inputs.size());
    }

    /**
     * Returns the matrix of the columns of {@code samples}, at their common sampling. If any filter is approximate, all
     * fingerprints are truncated to the smallest width, which an index does not support.
     */
    public static SampleMatrix of(SelectedSamples samples) throws BadInputException {
        List<Input> inputs = new ArrayList<>();
        for (int filterIndex = 0; filterIndex < samples.getFilters().size(); filterIndex++) {
            inputs.add(createInput(samples, filterIndex));
        }
        int bits = inputs.stream()
                .mapToInt(input -> input.source().fingerprintBits())
                .min()
                .orElseThrow();
        for (int i = 0; i < inputs.size(); i++) {
            Input input = inputs.get(i);
            if (input.source().fingerprintBits() == bits) {
                continue;
            }
            if (input.decoderFactory() != null) {
                throw samples.getFilters()
                        .get(i)
                        .createInputException("an index cannot be combined with an approximate filter");
            }
            inputs.set(
                    i, new Input(Sources.truncate(input.source(), bits), input.firstColumn(), null, input.cellCount()));
        }
        return new SampleMatrix(inputs, samples.getColumns().size());
    }

    /** Rejects xor filters, and approximate ones as {@link KmerFilter#requireExact(String)} does. */
    public static void requireListable(FilterGroup<?> group, String consequence) throws IOException {
        for (KmerFilter filter : group.getFilters()) {
            if (filter instanceof FrozenSample) {
                throw createXorException(filter);
            }
        }
        group.requireExact(consequence);
    }

    private static BadInputException createXorException(KmerFilter filter) {
        return filter.createInputException("is an xor filter, which cannot list its k-mers; use its .cqf");
    }

    private static Input createInput(SelectedSamples samples, int filterIndex) throws BadInputException {
        KmerFilter filter = samples.getFilters().get(filterIndex);
        int firstColumn = samples.getFirstColumn(filterIndex);
        // A pattern switch would generate a class at run time, which delays the command.
        if (filter instanceof Sample sample) {
            CountBounds bounds = samples.getColumns().get(firstColumn).bounds();
            FingerprintSource source = bounds.applyTo(sample.resample(samples.getSampling()));
            return new Input(source, firstColumn, null, source.work());
        }
        if (!(filter instanceof Cohort cohort)) {
            throw createXorException(filter);
        }
        FingerprintSource rowIds =
                cohort.provenance().resample(cohort.file().toString(), cohort.getRowIds(), samples.getSampling());
        // The cells of samples that are not selected are decoded too.
        long cellCount = IntStream.range(0, cohort.samples().size())
                        .mapToLong(cohort::getSampleDistinct)
                        .sum()
                / (samples.getSampling().scaled() / cohort.sampling().scaled());
        return new Input(rowIds, firstColumn, () -> samples.createDecoder(filterIndex), cellCount);
    }

    /** Returns the number of columns. */
    public int getSampleCount() {
        return sampleCount;
    }

    /** Returns the width of the fingerprints. */
    public int getFingerprintBits() {
        return sources.getFirst().fingerprintBits();
    }

    /** Returns whether any row must be decoded from an index. */
    public boolean hasIndex() {
        return inputs.stream().anyMatch(input -> input.decoderFactory() != null);
    }

    /** Returns the approximate number of cells that a full pass processes. */
    public long estimateCellCount() {
        return inputs.stream().mapToLong(Input::cellCount).sum();
    }

    /** Returns the approximate number of rows, from a small range of the matrix. */
    public long estimateRowCount() {
        PrefixRanges ranges = new PrefixRanges(Bits.computeSplitBits(estimateCellCount(), PROBE_CELLS));
        Rows rows = createReader();
        long[] rowCount = {0};
        rows.forEachWindow(0, ranges.getLastHead(0), () -> rowCount[0] += rows.getRowCount());
        return Math.max(1, rowCount[0]) * ranges.getCount();
    }

    /** Returns the source of a matrix that has one column, with the counts of that column. */
    public FingerprintSource getOnlyColumn() {
        return hasIndex() ? CombinedSource.sumColumns(this) : sources.getFirst();
    }

    /** Returns the approximate memory use of one {@link Rows}. */
    public long estimateReaderBytes() {
        return KWayMerge.estimateMemoryBytes(sources) + 6L * Long.BYTES * sampleCount;
    }

    /** Returns a reader for one thread. */
    public Rows createReader() {
        return new Rows(this);
    }

    /** Reads the rows of a matrix, one window of fingerprints at a time. Not thread-safe. */
    public static final class Rows {
        private final KWayMerge merge;
        private final int[] firstColumns;
        private final @Nullable RowDecoder[] decoders;
        private final boolean hasIndex;
        private final int[] samples;
        private final long[] counts;

        // The open row is either in the arrays above, or in the merge from this entry on.
        private boolean isRowLoaded;
        private int firstEntry;

        private Rows(SampleMatrix matrix) {
            merge = new KWayMerge(matrix.sources);
            firstColumns = new int[matrix.inputs.size()];
            decoders = new RowDecoder[firstColumns.length];
            for (int i = 0; i < firstColumns.length; i++) {
                Input input = matrix.inputs.get(i);
                Supplier<RowDecoder> factory = input.decoderFactory();
                firstColumns[i] = input.firstColumn();
                decoders[i] = factory == null ? null : factory.get();
            }
            hasIndex = matrix.hasIndex();
            samples = new int[matrix.sampleCount];
            counts = new long[matrix.sampleCount];
        }

        /** Runs {@code action} for each window of the heads {@code first} to {@code last}, inclusive and unsigned. */
        public void forEachWindow(long first, long last, Runnable action) {
            merge.forEachWindow(first, last, action);
        }

        /** Returns the number of rows in the window, which ascend by fingerprint. Call it before accessing a row. */
        public int getRowCount() {
            return merge.getRowCount();
        }

        /**
         * Returns what {@link #loadRow} does, for access through {@link #getSample} and {@link #getCount}. The cells of
         * separate files are not copied.
         */
        int openRow(int row) {
            isRowLoaded = hasIndex;
            if (hasIndex) {
                return loadRow(row);
            }
            firstEntry = merge.getFirstCell(row);
            return merge.getFirstCell(row + 1) - firstEntry;
        }

        /** Removes the cells of some columns from the open row, and returns the number that remain. */
        int removeCells(int row, int cellCount, boolean[] isRemoved) {
            if (!isRowLoaded) {
                loadRow(row);
                isRowLoaded = true;
            }
            int remainingCount = 0;
            for (int cell = 0; cell < cellCount; cell++) {
                samples[remainingCount] = samples[cell];
                counts[remainingCount] = counts[cell];
                remainingCount += isRemoved[samples[cell]] ? 0 : 1;
            }
            return remainingCount;
        }

        /** Returns the column of a cell of the open row. */
        int getSample(int cell) {
            return isRowLoaded ? samples[cell] : merge.getSourceIndex(firstEntry + cell);
        }

        /** Returns the count of a cell of the open row. */
        long getCount(int cell) {
            return isRowLoaded ? counts[cell] : merge.getCount(firstEntry + cell);
        }

        /**
         * Loads a row into {@link #getSamples} and {@link #getCounts}, and returns its number of cells. That is 0 if the
         * selection or the count bounds removed all cells of a row of an index; callers skip such a row. Callers may overwrite both arrays.
         */
        public int loadRow(int row) {
            int cellCount = 0;
            for (int entry = merge.getFirstCell(row), end = merge.getFirstCell(row + 1); entry < end; entry++) {
                int input = merge.getSourceIndex(entry);
                RowDecoder decoder = decoders[input];
                if (decoder == null) {
                    samples[cellCount] = firstColumns[input];
                    counts[cellCount++] = merge.getCount(entry);
                } else {
                    cellCount += appendCells(decoder, merge.getCount(entry), cellCount);
                }
            }
            return cellCount;
        }

        private int appendCells(RowDecoder decoder, long rowId, int firstCell) {
            int cellCount = decoder.decodeRow(rowId);
            System.arraycopy(decoder.getSamples(), 0, samples, firstCell, cellCount);
            System.arraycopy(decoder.getCounts(), 0, counts, firstCell, cellCount);
            return cellCount;
        }

        /** Returns the column of each cell of the loaded row, ascending. The array is the same for every row. */
        public int[] getSamples() {
            return samples;
        }

        /** Returns the count of each cell; 1 in an index without counts. The array is the same for every row. */
        public long[] getCounts() {
            return counts;
        }

        /** Returns one word of a row's fingerprint. */
        long getWord(int row, int word) {
            return merge.getWord(row, word);
        }

        /** Appends the fingerprint of a row, with {@code value} as its count. */
        public void copyRow(int row, long value, Entries destination) {
            merge.copyRow(row, value, destination);
        }

        /** Appends every row of the window with the sum of its counts. The matrix must have no index. */
        void copySums(Entries destination) {
            merge.copySums(destination);
        }
    }
}
