package kqf.core;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import kqf.core.slot.CapacityLimiter;
import kqf.core.slot.ShardEditor;
import kqf.core.slot.ShardEditor.Outcome;
import kqf.core.slot.ShardGeometry;
import kqf.core.slot.ShardReader;
import kqf.core.support.Bits;
import kqf.core.support.PrefixRanges;
import kqf.core.support.Workers;

/**
 * The shards of an updatable filter, addressed by extendible hashing: the top bits of a fingerprint index a directory,
 * in which a shard with a shorter prefix has several entries. Thread-safe.
 *
 * <p>A writer holds the lock of one shard. To grow, shrink or split that shard it builds the successors, publishes them
 * in the directory, and leaves the old shard permanently frozen: readers that still reference it see a consistent
 * snapshot, and writers retry. A table-wide operation freezes every shard while it runs, which blocks writers but not
 * readers.
 */
final class ShardTable implements FingerprintSource {
    /** An operation during which the table does not change. */
    interface ExclusiveAction<E extends Exception> {
        void run() throws E;
    }

    /** The working memory for building a shard, per word of its entries. */
    private static final long BUILD_BYTES_PER_WORD = 32;

    private static final long MIN_SHRINKING_HOMES = 64;

    private final int fingerprintBits;
    private final CapacityLimiter limiter;

    /** Held for the duration of a table-wide operation. */
    private final ReentrantLock tableLock = new ReentrantLock();

    private volatile FilterSpec spec;

    /** Copy-on-write. */
    private volatile ConcurrentShard[] directory;

    ShardTable(FilterSpec spec, long capacity) {
        this.spec = spec;
        fingerprintBits = spec.getFingerprintBits();
        limiter = new CapacityLimiter(capacity);
        limiter.resetUsage(0);
        PrefixRanges ranges = new PrefixRanges(ShardFactory.computePrefixBits(spec, spec.quotientBits()));
        ShardFactory factory = new ShardFactory(spec, limiter);
        ConcurrentShard[] shards = new ConcurrentShard[(int) ranges.getCount()];
        Arrays.setAll(
                shards,
                i -> factory.buildShard(
                        (_, _, _) -> {}, ranges.getFirstHead(i), ranges.bits(), ShardFactory.SPARE_SLOTS));
        directory = shards;
    }

    long getCapacity() {
        return limiter.getCapacity();
    }

    FilterSpec getSpec() {
        return spec;
    }

    @Override
    public int fingerprintBits() {
        return fingerprintBits;
    }

    @Override
    public long work() {
        return sumOverShards(shard -> shard.editor.getDistinctCount());
    }

    @Override
    public Reader reader() {
        return (first, last, destination) -> {
            for (long from = first; ; ) {
                ConcurrentShard shard = findShard(from);
                long stamp = shard.acquireReadLock();
                try {
                    ShardReader.readEntries(
                            shard.slots, from, shard.containsHead(last) ? last : shard.lastHead, destination);
                } finally {
                    shard.releaseReadLock(stamp);
                }
                if (shard.containsHead(last)) {
                    return;
                }
                from = shard.lastHead + 1;
            }
        };
    }

    ConcurrentShard findShard(long head) {
        ConcurrentShard[] shards = directory;
        return shards[(int) (((head >>> 32) * shards.length) >>> 32)];
    }

    /** Returns the prefix length of a shard picked at random. Growth keeps them all within about a bit of it. */
    int samplePrefixBits() {
        return findShard(ThreadLocalRandom.current().nextLong()).slots.geometry.prefixBits;
    }

    /** Returns the shards in order. */
    synchronized List<ConcurrentShard> listShards() {
        List<ConcurrentShard> shards = new ArrayList<>();
        long head = 0;
        do {
            shards.add(findShard(head));
            head = shards.getLast().lastHead + 1;
        } while (head != 0);
        return shards;
    }

    long sumOverShards(Function<ConcurrentShard, Long> metric) {
        return listShards().stream()
                .mapToLong(shard -> shard.readLocked(metric))
                .sum();
    }

    /** Adds a positive amount to a count, growing the shard as needed. */
    void addCount(long head, long[] fingerprints, int offset, long amount) {
        if (amount != 1 || fingerprintBits > Long.SIZE || !findShard(head).tryEnqueueAdd(head)) {
            addOrReject(() -> addUnqueued(head, fingerprints, offset, amount));
        }
    }

    /**
     * Runs an add that has no effect if it is rejected. Reservations of queued adds may cause a rejection, so it is
     * then retried with queueing disabled.
     */
    void addOrReject(Runnable add) {
        boolean mayHaveQueues = limiter.areReservationsEnabled();
        try {
            add.run();
        } catch (FilterFullException e) {
            if (!mayHaveQueues) {
                throw e;
            }
            runWhileFrozen(limiter::disableReservations);
            add.run();
        }
    }

    private void addUnqueued(long head, long[] fingerprints, int offset, long amount) {
        boolean done;
        do {
            ConcurrentShard shard = lockShard(head);
            try {
                done = addOrGrowShard(shard, head, fingerprints, offset, amount);
            } finally {
                shard.releaseWriteLock();
            }
        } while (!done);
    }

    /** Adds to a locked shard, or replaces the shard with larger successors and returns false. */
    boolean addOrGrowShard(ConcurrentShard shard, long head, long[] fingerprints, int offset, long amount) {
        Outcome outcome = shard.editor.addCount(head, fingerprints, offset, amount);
        if (outcome != Outcome.DONE) {
            growShard(shard, outcome);
        }
        return outcome == Outcome.DONE;
    }

    /** Subtracts a positive amount from a count, or returns false if the count is less. */
    boolean removeCount(long head, long[] fingerprints, int offset, long amount) {
        ConcurrentShard shard = lockShard(head);
        try {
            boolean removed = shard.editor.removeCount(head, fingerprints, offset, amount);
            if (removed && shard.editor.isSparse() && canShrink(shard.slots.geometry)) {
                replaceShard(shard, false, ShardFactory.SPARE_SLOTS);
            }
            return removed;
        } finally {
            shard.releaseWriteLock();
        }
    }

    /** Returns the shard of a head, locked for writing and not frozen. */
    ConcurrentShard lockShard(long head) {
        while (true) {
            ConcurrentShard shard = findShard(head);
            shard.slots.prefetchHome(shard.slots.geometry.computeHome(head));
            shard.acquireWriteLock();
            if (!shard.frozen) {
                return shard;
            }
            shard.releaseWriteLock();
            awaitTableLock();
        }
    }

    @SuppressWarnings("LockNotBeforeTry") // It is taken only to wait for its holder.
    private void awaitTableLock() {
        tableLock.lock();
        tableLock.unlock();
    }

    /** Runs {@code action} while writers are blocked. */
    <E extends Exception> void runWhileFrozen(ExclusiveAction<E> action) throws E {
        tableLock.lock();
        try {
            setFrozen(true);
            action.run();
        } finally {
            setFrozen(false);
            tableLock.unlock();
        }
    }

    /** Replaces the content with a source, which may read this table, or throws and changes nothing. */
    void rebuildShards(UnaryOperator<FilterSpec> newSpec, FingerprintSource source, Resources resources)
            throws IOException {
        runWhileFrozen(() -> {
            FilterSpec updatedSpec = newSpec.apply(spec);
            ConcurrentShard[] shards = buildShards(updatedSpec, source, resources);
            limiter.resetUsage(Arrays.stream(shards)
                    .mapToLong(shard -> shard.editor.getDistinctCount())
                    .sum());
            spec = updatedSpec;
            synchronized (this) {
                directory = shards;
            }
        });
    }

    private ConcurrentShard[] buildShards(FilterSpec spec, FingerprintSource source, Resources resources)
            throws IOException {
        long entryCount = source.work();
        PrefixRanges ranges = new PrefixRanges(
                ShardFactory.computePrefixBits(spec, Math.max(spec.quotientBits(), Bits.getBitLength(entryCount))));
        ConcurrentShard[] shards = new ConcurrentShard[(int) ranges.getCount()];
        long workerBytes =
                (entryCount >> ranges.bits()) * (Bits.countWords(spec.getFingerprintBits()) + 1) * BUILD_BYTES_PER_WORD;
        Workers.runTasks(resources.computeWorkerCount(source.readerBytes() + workerBytes), shards.length, () -> {
            ShardFactory factory = new ShardFactory(spec, limiter);
            Reader reader = source.reader();
            return i -> shards[(int) i] =
                    factory.buildShard(reader, ranges.getFirstHead(i), ranges.bits(), ShardFactory.SPARE_SLOTS);
        });
        return shards;
    }

    private void setFrozen(boolean frozen) {
        long head = 0;
        for (boolean done = false; !done; ) {
            ConcurrentShard shard = findShard(head);
            shard.acquireWriteLock();
            // Otherwise it was replaced while this thread waited, and its successors are next.
            if (shard == findShard(head)) {
                shard.frozen = frozen;
                head = shard.lastHead + 1;
                done = head == 0;
            }
            shard.releaseWriteLock();
        }
    }

    private boolean canShrink(ShardGeometry geometry) {
        return geometry.homeCount > MIN_SHRINKING_HOMES
                && ShardFactory.computeQuotientBits(geometry) > spec.quotientBits();
    }

    private void growShard(ConcurrentShard shard, Outcome reason) {
        ShardGeometry geometry = shard.slots.geometry;
        int prefixBits = geometry.prefixBits;
        if (reason == Outcome.PROBE_LIMIT_EXCEEDED && prefixBits >= ShardFactory.getMaxPrefixBits(spec)) {
            throw new FilterFullException(
                    "about " + ShardEditor.MAX_PROBE_DISTANCE + " fingerprints are in one cluster:"
                            + " their top bits must be uniform, so hash them or add them as keys");
        }
        boolean split = reason == Outcome.PROBE_LIMIT_EXCEEDED
                || ShardFactory.computePrefixBits(spec, ShardFactory.computeQuotientBits(geometry) + 1) > prefixBits;
        long tail = reason == Outcome.TAIL_FULL ? shard.slots.slotCount - geometry.homeCount : 0;
        replaceShard(shard, split, Math.clamp(tail, ShardFactory.SPARE_SLOTS, ShardEditor.MAX_PROBE_DISTANCE));
    }

    /** Replaces a locked shard with one, or two halves, sized for its entries. */
    private void replaceShard(ConcurrentShard oldShard, boolean split, int spareSlots) {
        ShardFactory factory = new ShardFactory(spec, limiter);
        Reader entries =
                (first, last, destination) -> ShardReader.readEntries(oldShard.slots, first, last, destination);
        PrefixRanges ranges = new PrefixRanges(oldShard.slots.geometry.prefixBits + (split ? 1 : 0));
        List<ConcurrentShard> successors = new ArrayList<>();
        ranges.forEachSubrange(
                oldShard.firstHead,
                oldShard.lastHead,
                (first, _) -> successors.add(factory.buildShard(entries, first, ranges.bits(), spareSlots)));
        publishShards(successors, ranges.bits());
        oldShard.frozen = true;
    }

    private synchronized void publishShards(List<ConcurrentShard> successors, int prefixBits) {
        int depth = Integer.numberOfTrailingZeros(directory.length);
        PrefixRanges directoryRanges = new PrefixRanges(Math.max(depth, prefixBits));
        ConcurrentShard[] shards = new ConcurrentShard[(int) directoryRanges.getCount()];
        Arrays.setAll(shards, i -> findShard(directoryRanges.getFirstHead(i)));
        for (ConcurrentShard shard : successors) {
            Arrays.fill(
                    shards,
                    (int) directoryRanges.indexOf(shard.firstHead),
                    (int) directoryRanges.indexOf(shard.lastHead) + 1,
                    shard);
        }
        directory = shards;
    }
}
