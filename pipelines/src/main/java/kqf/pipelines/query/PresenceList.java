package kqf.pipelines.query;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import kqf.pipelines.Presence;
import kqf.pipelines.lookup.batch.RecordNames;

/** Passes rows to a consumer as objects. */
public final class PresenceList extends PresenceSink {
    private static final int ROW_BYTES = 80;

    /** Receives rows one at a time, in input order. */
    public interface RowConsumer {
        /** Receives one row. */
        void accept(Presence row) throws IOException;
    }

    private final List<String> sampleNames;
    private final RowConsumer consumer;
    private final List<Presence> rows = new ArrayList<>();
    private String queryName = "";

    /** Creates the first sink of a query. */
    public PresenceList(QueryFilters filters, RowConsumer consumer) {
        super(filters);
        this.consumer = consumer;
        sampleNames = filters.getSampleNames();
    }

    @Override
    PresenceSink createSibling() {
        return new PresenceList(filters, consumer);
    }

    @Override
    void startQuery(byte[] name, long length, long kmerCount) {
        super.startQuery(name, length, kmerCount);
        queryName = RecordNames.decodeName(name);
    }

    @Override
    void addRow(int sample, long hitCount, long coveredBases, double medianCount) {
        rows.add(new Presence(
                queryName,
                sampleNames.get(sample),
                length,
                kmerCount,
                hitCount,
                coveredBases,
                filters.hasCounts(sample) ? medianCount : Double.NaN,
                filters.getFalsePositiveRate(sample),
                computeIdentity(sample, hitCount)));
    }

    @Override
    long getSizeBytes() {
        return (long) rows.size() * ROW_BYTES;
    }

    @Override
    void flushRows() throws IOException {
        for (Presence row : rows) {
            consumer.accept(row);
        }
        rows.clear();
    }
}
