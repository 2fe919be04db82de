package kqf.pipelines.query;

import it.unimi.dsi.fastutil.HashCommon;
import java.util.Locale;
import kqf.pipelines.Output;
import kqf.pipelines.Presence;
import kqf.pipelines.text.TextBuffer;

/** Writes a line for each query and sample. Related samples mostly have equal values, whose text is cached. */
public final class PresenceTable extends PresenceTextSink {
    private static final Presence.Column[] COLUMNS = Presence.Column.values();
    private static final int CACHE_SIZE = 256;

    /** The text of a line after the sample's name, and all that it depends on. */
    private static final class CacheEntry {
        private final TextBuffer text = new TextBuffer();
        private long length = -1;
        private long kmerCount;
        private long hitCount;
        private long coveredBases;
        private double medianCount;
        private double falsePositiveRate;
    }

    private final byte[][] sampleCells;
    private final TextBuffer nameCell = new TextBuffer();

    /** Direct-mapped. */
    private final CacheEntry[] cache = new CacheEntry[CACHE_SIZE];

    private PresenceTable(QueryFilters filters, Output output, byte[][] sampleCells) {
        super(filters, output);
        this.sampleCells = sampleCells;
        for (int slot = 0; slot < cache.length; slot++) {
            cache[slot] = new CacheEntry();
        }
    }

    /** Creates the first sink of a query. A query that fails before this is flushed prints no header. */
    public static PresenceSink createSink(QueryFilters filters, Output output) {
        byte[][] sampleCells = filters.getSampleNames().stream()
                .map(name -> new TextBuffer().appendTab().appendCell(name).toByteArray())
                .toArray(byte[][]::new);
        PresenceTable table = new PresenceTable(filters, output, sampleCells);
        table.rows.appendText("query\tsample");
        for (Presence.Column column : COLUMNS) {
            table.rows.appendTab().appendText(column.name().toLowerCase(Locale.ROOT));
        }
        table.rows.appendNewline();
        return table;
    }

    @Override
    PresenceSink createSibling() {
        return new PresenceTable(filters, output, sampleCells);
    }

    @Override
    void startQuery(byte[] name, long length, long kmerCount) {
        super.startQuery(name, length, kmerCount);
        nameCell.clear();
        nameCell.appendCell(name, 0, name.length);
    }

    @Override
    void addRow(int sample, long hitCount, long coveredBases, double medianCount) {
        TextBuffer values = formatValues(sample, hitCount, coveredBases, medianCount);
        rows.appendBuffer(nameCell).appendBytes(sampleCells[sample]).appendBuffer(values);
    }

    private TextBuffer formatValues(int sample, long hitCount, long coveredBases, double medianCount) {
        double medianKey = filters.hasCounts(sample) ? medianCount : -1;
        double rate = filters.getFalsePositiveRate(sample);
        long key = (hitCount << 20) + (coveredBases << 10) + (long) (2 * medianKey);
        CacheEntry entry = cache[(int) (HashCommon.mix(key) & (CACHE_SIZE - 1))];
        if (entry.hitCount != hitCount
                || entry.coveredBases != coveredBases
                || entry.medianCount != medianKey
                || entry.length != length
                || entry.kmerCount != kmerCount
                || entry.falsePositiveRate != rate) {
            entry.hitCount = hitCount;
            entry.coveredBases = coveredBases;
            entry.medianCount = medianKey;
            entry.length = length;
            entry.kmerCount = kmerCount;
            entry.falsePositiveRate = rate;
            entry.text.clear();
            for (Presence.Column column : COLUMNS) {
                appendValue(entry.text, column, sample, hitCount, coveredBases, medianCount);
            }
            entry.text.appendNewline();
        }
        return entry.text;
    }
}
