package kqf.core.support;

/**
 * Transposes between records and columns, one array per word. The compiler vectorises a loop only if all its arrays
 * have the same index, so records of any width are processed a column at a time.
 */
public final class ColumnTransposer {
    private ColumnTransposer() {}

    /** Fills the start of a column with {@code count} words, which are {@code stride} apart from {@code offset} on. */
    public static void gatherColumn(long[] records, int offset, int stride, long[] column, int count) {
        if (stride == 1) {
            System.arraycopy(records, offset, column, 0, count);
            return;
        }
        for (int i = 0, index = offset; i < count; i++, index += stride) {
            column[i] = records[index];
        }
    }

    /** Fills a column for each word of {@code count} records, starting at record index {@code first}. */
    public static void gatherColumns(long[] records, int first, long[][] columns, int count) {
        for (int word = 0; word < columns.length; word++) {
            gatherColumn(records, first * columns.length + word, columns.length, columns[word], count);
        }
    }

    /** Is the inverse of {@link #gatherColumn}. */
    public static void scatterColumn(long[] column, long[] records, int offset, int stride, int count) {
        if (stride == 1) {
            System.arraycopy(column, 0, records, offset, count);
            return;
        }
        for (int i = 0, index = offset; i < count; i++, index += stride) {
            records[index] = column[i];
        }
    }
}
