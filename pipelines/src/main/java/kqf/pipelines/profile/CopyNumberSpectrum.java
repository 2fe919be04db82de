package kqf.pipelines.profile;

import java.util.List;

/**
 * The spectrum of reads, divided by the copies of each k-mer in one or more assemblies, and by which of them contain
 * it. K-mers that only the assemblies contain have the count 0. Immutable.
 *
 * @param assemblyNames the assemblies, whose copies are summed
 * @param histogram the histogram of {@link #toKey}
 */
public record CopyNumberSpectrum(List<String> assemblyNames, JointHistogram histogram) {
    /** The number of copies that stands for all higher ones too. */
    public static final int MAX_COPIES = 5;

    /** The name of several assemblies together. */
    public static final String COMBINED_NAME = "combined";

    /** Receives the rows of a spectrum, in ascending order of count. */
    public interface RowVisitor {
        /**
         * Receives a number of distinct k-mers.
         *
         * @param membership 0 if no assembly contains them, {@code i + 1} if only assembly {@code i} does, and 1 more
         *     than the number of assemblies if several do
         */
        void visitRow(long count, int copies, int membership, long kmerCount);
    }

    /** Returns the key of a k-mer from its count in the reads, followed by those in the assemblies. */
    public static long toKey(long[] counts) {
        long copies = 0;
        int membership = 0;
        for (int index = 1; index < counts.length; index++) {
            if (counts[index] > 0) {
                copies = Math.min(MAX_COPIES, copies + counts[index]);
                membership = membership == 0 ? index : counts.length;
            }
        }
        return JointHistogram.toKey(counts[0], membership * (MAX_COPIES + 1L) + copies);
    }

    /** Returns the label of a number of copies. */
    public static String formatCopies(int copies) {
        return copies < MAX_COPIES ? Integer.toString(copies) : ">" + (MAX_COPIES - 1);
    }

    /** Returns the name of the assembly, or {@link #COMBINED_NAME}. */
    public String getName() {
        return assemblyNames.size() == 1 ? assemblyNames.getFirst() : COMBINED_NAME;
    }

    /** Passes each row to {@code visitor}. */
    public void forEachRow(RowVisitor visitor) {
        for (int row = 0; row < histogram.getRowCount(); row++) {
            int value = (int) histogram.getSecondValue(row);
            visitor.visitRow(
                    histogram.getFirstValue(row),
                    value % (MAX_COPIES + 1),
                    value / (MAX_COPIES + 1),
                    histogram.getKmerCount(row));
        }
    }

    /** Returns the number of the assemblies' distinct k-mers with at least {@code minCount} in the reads. */
    public long countAssemblyKmers(long minCount) {
        long kmerCount = 0;
        for (int row = 0; row < histogram.getRowCount(); row++) {
            if (histogram.getFirstValue(row) >= minCount && histogram.getSecondValue(row) > 0) {
                kmerCount += histogram.getKmerCount(row);
            }
        }
        return kmerCount;
    }
}
