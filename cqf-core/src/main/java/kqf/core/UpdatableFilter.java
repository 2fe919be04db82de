package kqf.core;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import kqf.core.slot.SlotFormatter;
import kqf.core.source.FingerprintWidth;
import kqf.core.source.Sources;
import kqf.core.source.SumSource;
import kqf.core.source.WindowReader;
import kqf.core.support.Bits;

/**
 * A quotient filter on the heap: the base class of {@link QuotientFilter} and {@link CountingQuotientFilter}.
 *
 * <p><b>Keys and fingerprints.</b> A key is a {@code long} or a byte array, and the filter hashes it. A fingerprint is
 * already hashed, and is left-aligned in as many longs as it needs; the methods that take one have "fingerprint" in
 * their name. The key methods throw {@link IllegalStateException} if the filter's fingerprints come from another hash
 * function, as those of k-mers do.
 *
 * <p><b>Duplicates.</b> The filter is a multiset: a fingerprint added twice is present until it is removed twice. So
 * removing a key never removes another with the same fingerprint. Remove only keys that were added; removing a false
 * positive deletes another key's fingerprint.
 *
 * <p><b>Growth.</b> A shard that reaches the load limit doubles, which moves one bit from remainder to quotient, and
 * one that falls below a quarter of the limit shrinks. Fingerprints never change, so neither does any lookup result.
 *
 * <p><b>Threads.</b> Any method may be called from any thread. Each update of one fingerprint is atomic. Batches and
 * iteration are not: other threads may see part of a batch, and iteration may see concurrent updates.
 *
 * <p>The filter holds no resource that needs closing.
 */
public abstract sealed class UpdatableFilter implements FingerprintSource
        permits QuotientFilter, CountingQuotientFilter {
    private static final long[] NO_TAIL = {};
    private static final WeakReference<BatchProcessor> NO_CACHED_PROCESSOR = new WeakReference<>(null);

    private final ShardTable table;
    private final int bits;
    private final boolean acceptsKeys;

    /** The buffers of the last batch, weakly referenced. Allocating them can cost as much as processing the batch. */
    private final AtomicReference<WeakReference<BatchProcessor>> cachedProcessor =
            new AtomicReference<>(NO_CACHED_PROCESSOR);

    /** Receives the keys of a filter. */
    public interface KeyVisitor {
        /** Handles a key that was added {@code count} times more than it was removed. */
        void visit(long key, long count);
    }

    /** Receives the fingerprints of a filter. */
    public interface FingerprintVisitor {
        /** Handles a fingerprint and its count. The array is reused for the next. */
        void visit(long[] fingerprint, long count);
    }

    UpdatableFilter(FilterSpec spec, long capacity) {
        table = new ShardTable(spec, capacity);
        bits = spec.getFingerprintBits();
        acceptsKeys = KeyHash.isKeyHash(spec.attributes());
    }

    /** Reads a file into the empty filter that {@code factory} creates from a spec and a capacity. */
    static <F extends UpdatableFilter> F load(Path file, Resources resources, BiFunction<FilterSpec, Long, F> factory) {
        try (MappedFilter stored = MappedFilter.open(file)) {
            FilterSpec storedSpec = FilterSpec.fromFile(stored);
            // A file that already exceeds its target rate is valid, but that target cannot be enforced.
            long capacity = stored.spectrum().distinct() > storedSpec.computeCapacity()
                    ? Long.MAX_VALUE
                    : storedSpec.computeCapacity();
            F filter = factory.apply(storedSpec, capacity);
            ((UpdatableFilter) filter).rebuildTable(spec -> spec, stored, resources);
            return filter;
        }
    }

    /**
     * Adds a key.
     *
     * @throws FilterFullException if that would exceed the target false-positive rate
     */
    public final void add(long key) {
        addKey(key, 1);
    }

    /** Adds a byte key, as {@link #add(long)} does. */
    public final void add(byte[] key) {
        add(KeyHash.computeDigest(key));
    }

    /**
     * Adds all of the keys, or none; faster than one at a time.
     *
     * @throws FilterFullException if they would exceed the target false-positive rate
     */
    public final void addAll(long[] keys) {
        runBatchAction(processor -> processor.addFingerprints(hashKeys(keys), keys.length));
    }

    /** Returns true for every key in the filter, and for others at the {@link #falsePositiveRate}. */
    public final boolean contains(long key) {
        return countKey(key) > 0;
    }

    /** Returns {@link #contains(long)} of a byte key. */
    public final boolean contains(byte[] key) {
        return contains(KeyHash.computeDigest(key));
    }

    /** Returns {@link #contains(long)} of each key, faster than one at a time. */
    public final boolean[] contains(long[] keys) {
        long[] counts = countKeys(keys);
        boolean[] found = new boolean[keys.length];
        for (int i = 0; i < found.length; i++) {
            found[i] = counts[i] > 0;
        }
        return found;
    }

    /** Undoes one add of a key, or returns false if it is absent. */
    public final boolean remove(long key) {
        return removeKey(key, 1);
    }

    /** Undoes one add of a byte key, or returns false if it is absent. */
    public final boolean remove(byte[] key) {
        return remove(KeyHash.computeDigest(key));
    }

    /**
     * Visits the keys in the order of their fingerprints. A byte key shows as its 64-bit digest.
     *
     * @throws IllegalStateException unless fingerprints have 64 bits, since shorter ones have lost the key
     */
    public final void forEachKey(KeyVisitor visitor) {
        KeyHash.requireKeyHash(attributes());
        if (bits != Long.SIZE) {
            throw new IllegalStateException("only an exact filter can list its keys; this one keeps " + bits + " bits");
        }
        forEachFingerprint((fingerprint, count) -> visitor.visit(KeyHash.invertFingerprint(fingerprint[0]), count));
    }

    /** Returns the fingerprint of a key. */
    public final long fingerprintOf(long key) {
        if (!acceptsKeys) {
            KeyHash.requireKeyHash(attributes());
        }
        return KeyHash.computeFingerprint(key, bits);
    }

    /**
     * Adds a fingerprint.
     *
     * @throws FilterFullException if that would exceed the target false-positive rate, or its cluster is too long
     */
    public final void addFingerprint(long... fingerprint) {
        addWords(fingerprint, 1);
    }

    /** Adds all or none of the first {@code count} fingerprints of an array; faster than one at a time. */
    public final void addFingerprints(long[] fingerprints, int count) {
        checkFingerprints(fingerprints, count);
        runBatchAction(processor -> processor.addFingerprints(fingerprints, count));
    }

    /** Returns whether a fingerprint is in the filter. */
    public final boolean containsFingerprint(long... fingerprint) {
        return countWords(fingerprint) > 0;
    }

    /** Undoes one add of a fingerprint, or returns false if it is absent. */
    public final boolean removeFingerprint(long... fingerprint) {
        return removeWords(fingerprint, 1);
    }

    /** Returns a lookup, for one thread, of the counts of fingerprints. */
    public final BulkLookup bulkLookup() {
        BatchProcessor processor = new BatchProcessor(table);
        return (fingerprints, count, counts) -> {
            checkFingerprints(fingerprints, count);
            processor.lookUp(fingerprints, count, counts);
        };
    }

    /** Visits the fingerprints in ascending, unsigned order. The visitor may change the filter. */
    public final void forEachFingerprint(FingerprintVisitor visitor) {
        long[] fingerprint = new long[Bits.countWords(bits)];
        new WindowReader(table).forEachWindow(0, -1, entries -> {
            for (int i = 0; i < entries.size(); i++) {
                System.arraycopy(entries.fingerprints(), i * fingerprint.length, fingerprint, 0, fingerprint.length);
                visitor.visit(fingerprint, entries.counts()[i]);
            }
        });
    }

    /**
     * Adds all entries of another filter, or throws and adds nothing. Filters of keys must have fingerprints at least
     * as wide as this one's. Filters of another hash must agree in width and in every attribute, since any of them may
     * decide what a fingerprint means; {@link #mergeFingerprints} leaves that to the caller.
     *
     * @throws IllegalArgumentException if the filters do not agree
     * @throws FilterFullException if the result would exceed the target false-positive rate
     */
    public final void merge(UpdatableFilter other) {
        merge(other, other.attributes());
    }

    /** Adds all entries of a file, as {@link #merge(UpdatableFilter)} does. */
    public final void merge(MappedFilter other) {
        merge(other, other.attributes());
    }

    /** Adds all of a source, or nothing. It must have the width of this filter, and come from the same hash. */
    public final void mergeFingerprints(FingerprintSource source, Resources resources) {
        if (source.fingerprintBits() != bits) {
            throw new IllegalArgumentException(
                    "cannot merge fingerprints of " + source.fingerprintBits() + " bits into a filter of " + bits);
        }
        rebuildTable(spec -> spec, new SumSource(List.of(table, source)), resources);
    }

    /**
     * Rebuilds the filter with 2^q home slots, or as many more as its content needs: {@code resize(1)} makes it as
     * small as it can be. It does not shrink below 2^q by itself afterwards.
     */
    public final void resize(int quotientBits) {
        if (quotientBits > bits) {
            throw new IllegalArgumentException(
                    "quotientBits must be at most the fingerprint width, " + bits + ", not " + quotientBits);
        }
        rebuildTable(
                spec -> new FilterSpec(quotientBits, bits - quotientBits, spec.loadLimit(), spec.attributes()),
                table,
                Resources.defaults());
    }

    /** Writes the filter, on every core, as a file that {@link MappedFilter} opens. */
    public final void save(Path file) throws IOException {
        save(file, Resources.defaults());
    }

    /** Writes the filter to a file atomically. Updates block until it is written. */
    public final void save(Path file, Resources resources) throws IOException {
        table.runWhileFrozen(() -> FilterWriter.write(table, attributes(), file, resources));
    }

    /** Returns the attributes that are saved with the filter. */
    public final Map<String, String> attributes() {
        return table.getSpec().attributes();
    }

    /** Returns the number of distinct fingerprints. */
    public final long distinct() {
        return table.work();
    }

    /** Returns how many distinct fingerprints the target rate allows: {@link Long#MAX_VALUE} if there is no target. */
    public final long capacity() {
        return table.getCapacity();
    }

    /**
     * Returns the current probability that a random fingerprint is found. It also applies to keys, except that {@code
     * long} keys never collide in an exact filter.
     */
    public final double falsePositiveRate() {
        return FingerprintWidth.computeFalsePositiveRate(distinct(), bits);
    }

    /** Returns the number of home slots. */
    public final long homes() {
        return table.sumOverShards(shard -> shard.slots.geometry.homeCount);
    }

    /** Returns the number of slots in use for each home slot. */
    public final double load() {
        return (double) table.sumOverShards(shard -> shard.editor.getFilledSlotCount()) / homes();
    }

    /** Returns the memory use of the slots. */
    public final long sizeBytes() {
        return table.sumOverShards(shard -> shard.slots.getSizeBytes());
    }

    /**
     * Checks every invariant, and measures runs and clusters.
     *
     * @throws IllegalStateException if an invariant fails, which would be a bug in this library
     */
    public final FilterDiagnostics verify() {
        return table.listShards().stream()
                .map(shard -> shard.readLocked(_ -> shard.editor.verifyInvariants()))
                .reduce(FilterDiagnostics.EMPTY, FilterDiagnostics::combineWith);
    }

    /** Returns a table of every slot in use, with its flags. It is meant for small filters. */
    public final String slotDump() {
        return table.listShards().stream()
                .map(shard -> shard.readLocked(_ -> SlotFormatter.formatShard(shard.slots, shard.firstHead)))
                .collect(Collectors.joining());
    }

    @Override
    public final int fingerprintBits() {
        return bits;
    }

    @Override
    public final long work() {
        return table.work();
    }

    @Override
    public final Reader reader() {
        return table.reader();
    }

    final void addKey(long key, long amount) {
        table.addCount(fingerprintOf(key), NO_TAIL, 0, amount);
    }

    final boolean removeKey(long key, long amount) {
        return table.removeCount(fingerprintOf(key), NO_TAIL, 0, amount);
    }

    final long countKey(long key) {
        long head = fingerprintOf(key);
        return table.findShard(head).lookUpCount(head, NO_TAIL, 0);
    }

    final long[] countKeys(long[] keys) {
        long[] counts = hashKeys(keys);
        runBatchAction(processor -> processor.lookUp(counts, keys.length, counts));
        return counts;
    }

    final void addWords(long[] fingerprint, long amount) {
        table.addCount(extractValidatedHead(fingerprint), fingerprint, 0, amount);
    }

    final boolean removeWords(long[] fingerprint, long amount) {
        return table.removeCount(extractValidatedHead(fingerprint), fingerprint, 0, amount);
    }

    final long countWords(long[] fingerprint) {
        long head = extractValidatedHead(fingerprint);
        return table.findShard(head).lookUpCount(head, fingerprint, 0);
    }

    private void runBatchAction(Consumer<BatchProcessor> action) {
        BatchProcessor cached = cachedProcessor.getAndSet(NO_CACHED_PROCESSOR).get();
        BatchProcessor processor = cached == null ? new BatchProcessor(table) : cached;
        action.accept(processor);
        cachedProcessor.set(new WeakReference<>(processor));
    }

    private long[] hashKeys(long[] keys) {
        long[] fingerprints = new long[keys.length];
        Arrays.setAll(fingerprints, i -> fingerprintOf(keys[i]));
        return fingerprints;
    }

    private long extractValidatedHead(long[] fingerprint) {
        if (fingerprint.length != Bits.countWords(bits)) {
            throw new IllegalArgumentException("a fingerprint of " + bits + " bits is " + Bits.countWords(bits)
                    + " longs, not " + fingerprint.length);
        }
        checkFingerprints(fingerprint, 1);
        return fingerprint[0];
    }

    private void checkFingerprints(long[] fingerprints, int count) {
        int words = Bits.countWords(bits);
        Objects.checkFromIndexSize(0, (long) count * words, fingerprints.length);
        long lastWords = 0;
        for (int i = 1; i <= count; i++) {
            lastWords |= fingerprints[i * words - 1];
        }
        if ((lastWords & ~Bits.createHighMask(bits - (words - 1) * Long.SIZE)) != 0) {
            throw new IllegalArgumentException(
                    "a fingerprint is left-aligned: only its top " + bits + " bits may be set");
        }
    }

    private void merge(FingerprintSource other, Map<String, String> otherAttributes) {
        boolean bothAcceptKeys = acceptsKeys && KeyHash.isKeyHash(otherAttributes);
        if (!bothAcceptKeys && !otherAttributes.equals(attributes())) {
            throw new IllegalArgumentException(
                    "cannot merge a filter with the attributes " + otherAttributes + " into one with " + attributes());
        }
        boolean needsTruncation = bothAcceptKeys && other.fingerprintBits() > bits;
        mergeFingerprints(needsTruncation ? Sources.truncate(other, bits) : other, Resources.defaults());
    }

    private void rebuildTable(UnaryOperator<FilterSpec> newSpec, FingerprintSource source, Resources resources) {
        try {
            table.rebuildShards(newSpec, source, resources);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
