package kqf.pipelines.dump;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import kqf.core.Entries;
import kqf.io.table.CountLimits;
import kqf.io.table.KffEncoder;
import kqf.pipelines.Provenance;
import kqf.pipelines.merge.CellSource;
import kqf.pipelines.text.TextBuffer;

/** The output format of a dump. {@link #appendEntries} is called from many threads. */
public interface DumpFormat {
    /** Appends entries whose keys are k-mers. */
    void appendEntries(Entries kmers, TextBuffer out);

    /** Returns an estimate of the output bytes per k-mer. */
    long estimateRowBytes();

    default void appendHeader(TextBuffer out) {}

    /** Returns whether each task's entries must be appended at once, and {@link #recordSectionSize} called for each. */
    default boolean hasSections() {
        return false;
    }

    /** Records a section's uncompressed size. Calls are in file order. */
    default void recordSectionSize(int sectionBytes) {}

    default void appendFooter(TextBuffer out) {}

    /** {@code KMER<TAB>count}, or {@code >count} and the k-mer on a line of its own, as Jellyfish writes it. */
    record Text(int k, boolean fasta) implements DumpFormat {
        @Override
        public void appendEntries(Entries kmers, TextBuffer out) {
            if (!fasta) {
                out.appendKmerRows(kmers, k);
                return;
            }
            for (int i = 0; i < kmers.size(); i++) {
                out.appendAscii('>').appendNumber(kmers.counts()[i]).appendNewline();
                out.appendKmer(kmers.fingerprints(), i * kmers.words(), k).appendNewline();
            }
        }

        @Override
        public long estimateRowBytes() {
            return k + 8L;
        }
    }

    /** A row for each k-mer and a column for each sample or group, from the cells of a {@link CellSource}. */
    record Matrix(int k, List<String> columnNames, boolean presence) implements DumpFormat {
        private static final int MAX_ZERO_RUN = 256;
        private static final byte[] ZERO_CELLS = "\t0".repeat(MAX_ZERO_RUN).getBytes(StandardCharsets.US_ASCII);

        @Override
        public void appendHeader(TextBuffer out) {
            out.appendText("kmer").appendCells(columnNames).appendNewline();
        }

        @Override
        public void appendEntries(Entries cells, TextBuffer out) {
            for (int cell = 0; cell < cells.size(); ) {
                cell = appendRow(cells, cell, out);
            }
        }

        /** Appends the row that starts at {@code firstCell}, and returns the first cell of the next. */
        private int appendRow(Entries cells, int firstCell, TextBuffer out) {
            long[] keys = cells.fingerprints();
            int stride = cells.words();
            out.appendKmer(keys, firstCell * stride, k);
            int column = 0;
            int cell = firstCell;
            do {
                int cellColumn = CellSource.getColumnIndex(keys[(cell + 1) * stride - 1]);
                appendZeros(cellColumn - column, out);
                out.appendTab().appendNumber(presence ? 1 : cells.counts()[cell]);
                column = cellColumn + 1;
            } while (++cell < cells.size() && hasEqualKmer(keys, firstCell * stride, cell * stride, stride - 1));
            appendZeros(columnNames.size() - column, out);
            out.appendNewline();
            return cell;
        }

        private static boolean hasEqualKmer(long[] keys, int offset, int otherOffset, int wordCount) {
            return keys[offset] == keys[otherOffset]
                    && (wordCount == 1
                            || Arrays.equals(
                                    keys, offset, offset + wordCount, keys, otherOffset, otherOffset + wordCount));
        }

        private static void appendZeros(int count, TextBuffer out) {
            for (int remaining = count; remaining > 0; remaining -= MAX_ZERO_RUN) {
                out.appendBytes(ZERO_CELLS, 0, 2 * Math.min(remaining, MAX_ZERO_RUN));
            }
        }

        @Override
        public long estimateRowBytes() {
            return k + 8 + 2L * columnNames.size();
        }
    }

    /** KFF, from sorted k-mers. Its readers open every section at once, so the number of sections is kept small. */
    final class Kff implements DumpFormat {
        private final KffEncoder encoder;
        private final int k;
        private final LongArrayList sectionSizes = new LongArrayList();

        /** Creates the format for k-mers with {@code provenance} and no count above {@code largestCount}. */
        public Kff(Provenance provenance, long largestCount) {
            k = provenance.shape().k();
            CountLimits limits =
                    new CountLimits(provenance.minCount(), provenance.maxCount(), provenance.getLossFlags());
            encoder = new KffEncoder(k, provenance.shape().canonical(), largestCount, limits);
        }

        @Override
        public void appendHeader(TextBuffer out) {
            out.appendBytes(encoder.encodeHeader());
        }

        @Override
        public void appendEntries(Entries kmers, TextBuffer out) {
            out.appendBytes(encoder.encodeSection(kmers.fingerprints(), kmers.counts(), kmers.size()));
        }

        @Override
        public long estimateRowBytes() {
            return k / 4 + 9L;
        }

        @Override
        public boolean hasSections() {
            return true;
        }

        @Override
        public void recordSectionSize(int sectionBytes) {
            sectionSizes.add(sectionBytes);
        }

        @Override
        public void appendFooter(TextBuffer out) {
            out.appendBytes(encoder.encodeFooter(sectionSizes.toLongArray()));
        }
    }
}
