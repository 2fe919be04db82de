package kqf.core.source;

import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import kqf.core.Entries;
import kqf.core.FingerprintSource;
import kqf.core.support.PrefixRanges;

/** Reads ranges of any size from a source, in batches that stay in cache. Not thread-safe. */
public final class WindowReader {
    private final FingerprintSource.Reader reader;
    private final PrefixRanges windows;
    private final Entries entries;

    /** Creates a new reader of {@code source}. */
    public WindowReader(FingerprintSource source) {
        this(source, source.reader());
    }

    /** Uses an existing reader of {@code source}, with whatever it has cached. */
    public WindowReader(FingerprintSource source, FingerprintSource.Reader reader) {
        this.reader = reader;
        windows = PrefixRanges.createWindows(source.work());
        entries = new Entries(source.fingerprintBits());
    }

    /**
     * Passes the entries with heads from {@code first} to {@code last} to {@code action}, in order. It may overwrite
     * them.
     */
    public void forEachWindow(long first, long last, Consumer<Entries> action) {
        windows.forEachSubrange(first, last, (from, to) -> {
            entries.clear();
            reader.read(from, to, entries);
            action.accept(entries);
        });
    }

    /** Returns the number of entries with heads from {@code first} to {@code last}, inclusive and unsigned. */
    public long countEntries(long first, long last) {
        LongAdder size = new LongAdder();
        forEachWindow(first, last, window -> size.add(window.size()));
        return size.sum();
    }
}
