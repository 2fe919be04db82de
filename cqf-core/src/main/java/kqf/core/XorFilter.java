package kqf.core;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import kqf.core.store.FileKind;
import kqf.core.store.SectionBuffer;
import kqf.core.store.SectionFile;
import kqf.core.store.SectionFormat;
import kqf.core.store.SectionWriter;
import kqf.core.store.SummarySection;
import kqf.core.support.AtomicFile;
import kqf.core.support.Bits;
import kqf.core.support.PrefixRanges;
import kqf.core.support.Workers;
import kqf.core.xor.Prefilter;
import kqf.core.xor.XorBuilder;
import kqf.core.xor.XorGeometry;
import kqf.core.xor.XorLayout;
import kqf.core.xor.XorLookup;
import kqf.core.xor.XorShard;
import kqf.core.xor.XorSummary;
import kqf.core.xor.XorWriter;
import org.jspecify.annotations.Nullable;

/**
 * An immutable set with no false negatives and a false-positive rate of 2^-bits. Thread-safe.
 *
 * <p>A key has three slots of 8, 16 or 32 bits, which xor to a hash of it. The top bits of its fingerprint select a
 * shard, and each shard is an independent filter, small enough to be built in cache.
 *
 * <p>The checksum blocks of a file are verified on first use, so any lookup in a file may throw {@link
 * FilterFileException}, and none returns a wrong result from a corrupt or truncated file.
 */
public final class XorFilter implements AutoCloseable {
    /** The positions of a key's three slots. */
    public enum Layout {
        /** A binary fuse filter: in three adjacent segments of many. About 1.14 slots per key in a large filter. */
        FUSE,
        /** The original xor filter: one in each of three equal blocks. 1.23 slots per key. */
        XOR
    }

    /** The maximum number of keys that a bulk lookup partitions at once. */
    private static final int MAX_BATCH_SIZE = 1 << 20;

    private final XorSummary summary;
    private final Map<String, String> attributes;
    private final XorShard[] shards;
    private final PrefixRanges ranges;
    private final long size;
    private final @Nullable SectionFile file;
    private final @Nullable Prefilter prefilter;

    /** Selects the bits of a key's hash that the fingerprints keep; 0 if they are not hashes of keys. */
    private final long keyMask;

    private XorFilter(
            XorSummary summary, XorShard[] shards, Map<String, String> attributes, @Nullable SectionFile file) {
        this.summary = summary;
        this.shards = shards;
        this.attributes = attributes;
        this.file = file;
        ranges = new PrefixRanges(Integer.numberOfTrailingZeros(shards.length));
        size = summary.size();
        prefilter = file != null && summary.prefilterWords() > 0
                ? new Prefilter(file, shards.length, summary.prefilterWords())
                : null;
        boolean acceptsKeys = summary.fingerprintBits() <= Long.SIZE
                && KeyHash.HASH_NAME.equals(attributes.getOrDefault(KeyHash.HASH_ATTRIBUTE, KeyHash.HASH_NAME));
        keyMask = acceptsKeys ? Bits.createHighMask(summary.fingerprintBits()) : 0;
    }

    /** Builds a binary fuse filter of 16 bits per slot in memory, on every core. */
    public static XorFilter of(long[] keys) {
        return of(keys, 16, Layout.FUSE, Resources.defaults());
    }

    /**
     * Builds a filter in memory. The keys may be any longs, in any order, and may contain duplicates; the array is not changed.
     *
     * @param bits the width of a slot: 8, 16 or 32
     * @param resources its memory budget covers the work, not the keys or the result
     */
    public static XorFilter of(long[] keys, int bits, Layout layout, Resources resources) {
        XorBuilder.Result result = XorBuilder.buildShards(keys, bits, XorLayout.valueOf(layout.name()), resources);
        return new XorFilter(result.summary(), result.shards().toArray(XorShard[]::new), Map.of(), null);
    }

    /**
     * Writes the filter of a source's fingerprints to a channel. The bytes depend on the fingerprints, width, layout
     * and attributes alone.
     *
     * @param source fingerprints of 1 to 1024 bits, whose top bits are uniform
     * @param bits the width of a slot: 8, 16 or 32
     * @param attributes arbitrary text to store with the filter
     * @return the number of keys
     */
    public static long write(
            FingerprintSource source,
            int bits,
            Layout layout,
            Map<String, String> attributes,
            WritableByteChannel out,
            Resources resources)
            throws IOException {
        return XorWriter.writeFilter(source, bits, XorLayout.valueOf(layout.name()), attributes, null, out, resources);
    }

    /** Writes the filter of a source as a file, atomically, and returns the number of keys. */
    public static long write(
            FingerprintSource source,
            int bits,
            Layout layout,
            Map<String, String> attributes,
            Path file,
            Resources resources)
            throws IOException {
        try (AtomicFile out = new AtomicFile(file)) {
            long size = write(source, bits, layout, attributes, out, resources);
            out.commit();
            return size;
        }
    }

    /**
     * Maps a file, reading only its header and summary.
     *
     * @throws FilterFileException if the file is missing, foreign, truncated, corrupt or too new
     */
    public static XorFilter open(Path file) {
        return SectionFile.open(file, FileKind.XOR, sections -> {
            SummarySection summarySection = sections.readSummary();
            XorSummary summary = XorSummary.decodeSummary(sections, summarySection.fields);
            XorShard[] shards = new XorShard[summary.shards().size()];
            Arrays.setAll(
                    shards,
                    i -> new XorShard(
                            summary.shards().get(i), summary.bits(), sections.readUnverifiedSection(i), sections, i));
            return new XorFilter(summary, shards, summarySection.attributes, sections);
        });
    }

    /** Writes this filter as a file, atomically. */
    public void save(Path target) throws IOException {
        try (AtomicFile out = new AtomicFile(target)) {
            SectionWriter sections = new SectionWriter(out, FileKind.XOR, SectionFormat.getRequiredVersion(attributes));
            SectionBuffer section = new SectionBuffer();
            for (int index = 0; index < getSectionCount(); index++) {
                int sectionIndex = index;
                runGuarded(() -> section.addSection(getVerifiedSection(sectionIndex)));
                sections.appendSections(section);
            }
            sections.finishFile(summary.encodeSummary(attributes));
            out.commit();
        }
    }

    /**
     * Returns whether a key may have been passed to {@link #of}, or added to the quotient filter that was written.
     *
     * @throws IllegalStateException if the fingerprints have more than 64 bits, or the attributes name another hash
     */
    public boolean contains(long key) {
        requireKeyHash();
        long fingerprint = XorGeometry.mixBits(key) & keyMask;
        XorShard shard = shards[(int) ranges.indexOf(fingerprint)];
        return file == null
                ? shard.contains(fingerprint)
                : file.computeGuarded(() -> shard.contains(fingerprint) ? 1 : 0) != 0;
    }

    /** Returns {@link #contains(long)} of a key that was added to a quotient filter as bytes. */
    public boolean contains(byte[] key) {
        return contains(KeyHash.computeDigest(key));
    }

    /** Returns {@link #contains(long)} of each key, faster than one at a time. */
    public boolean[] contains(long[] keys) {
        requireKeyHash();
        boolean[] found = new boolean[keys.length];
        long[] batch = new long[Math.min(MAX_BATCH_SIZE, keys.length)];
        BulkLookup lookup = bulkLookup();
        for (int from = 0, count; from < keys.length; from += count) {
            count = Math.min(MAX_BATCH_SIZE, keys.length - from);
            for (int i = 0; i < count; i++) {
                batch[i] = XorGeometry.mixBits(keys[from + i]) & keyMask;
            }
            lookup.lookUp(batch, count, batch);
            for (int i = 0; i < count; i++) {
                found[from + i] = batch[i] != 0;
            }
        }
        return found;
    }

    /** Returns a lookup, for one thread, of the source's fingerprints. It gives 1 for those present, else 0. */
    public BulkLookup bulkLookup() {
        BulkLookup lookup = new XorLookup(shards, ranges, fingerprintBits());
        return (fingerprints, count, values) -> runGuarded(() -> lookup.lookUp(fingerprints, count, values));
    }

    /**
     * Returns a lookup, for one thread, in the file's prefilter, if it has one: a Bloom filter of keys that each stand for
     * many fingerprints. The attributes name the keys. It gives 0 for an absent key, and otherwise 1.
     */
    public Optional<BulkLookup> createPrefilterLookup() {
        return Optional.ofNullable(prefilter).map(Prefilter::createLookup);
    }

    private int getSectionCount() {
        return file == null ? shards.length : file.getSectionCount();
    }

    private MemorySegment getVerifiedSection(int index) {
        return file == null || index < shards.length ? shards[index].getVerifiedTable() : file.readSection(index);
    }

    private void requireKeyHash() {
        if (keyMask == 0) {
            throw KeyHash.createForeignHashException(attributes);
        }
    }

    private void runGuarded(Runnable read) {
        if (file == null) {
            read.run();
        } else {
            file.runGuarded(read);
        }
    }

    /**
     * Verifies every checksum.
     *
     * @throws FilterFileException if one fails
     */
    public void verify(Resources resources) {
        try {
            Workers.runTasks(
                    resources.threads(),
                    getSectionCount(),
                    () -> section -> runGuarded(() -> getVerifiedSection((int) section)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the width of the source's fingerprints; 64 for a filter of keys. */
    public int fingerprintBits() {
        return summary.fingerprintBits();
    }

    /** Returns the width of a slot: 8, 16 or 32. */
    public int bits() {
        return summary.bits();
    }

    /** Returns the slot layout. */
    public Layout layout() {
        return Layout.valueOf(summary.layout().name());
    }

    /** Returns the number of distinct keys. */
    public long size() {
        return size;
    }

    /** Returns the size of the file, or of the tables of a filter built in memory. */
    public long sizeBytes() {
        return file != null
                ? file.getSizeBytes()
                : Arrays.stream(shards)
                        .mapToLong(shard -> shard.getVerifiedTable().byteSize())
                        .sum();
    }

    /**
     * Returns the probability that an absent fingerprint is reported as present: 2^-bits, or 0 if the filter is empty. For
     * keys, the rate of the quotient filter that was written adds to it.
     */
    public double falsePositiveRate() {
        return size == 0 ? 0 : Math.scalb(1.0, -bits());
    }

    /** Returns the attributes stored with the filter. */
    public Map<String, String> attributes() {
        return attributes;
    }

    /** Unmaps the file, if there is one. */
    @Override
    public void close() {
        if (file != null) {
            file.close();
        }
    }
}
