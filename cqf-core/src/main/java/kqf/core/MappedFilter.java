package kqf.core;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import kqf.core.slot.Shard;
import kqf.core.slot.ShardReader;
import kqf.core.slot.ShardVerifier;
import kqf.core.slot.SlotArray;
import kqf.core.store.FileKind;
import kqf.core.store.FilterSummary;
import kqf.core.store.SectionFile;
import kqf.core.store.SummarySection;
import kqf.core.support.Bits;
import kqf.core.support.CountHistogram;
import kqf.core.support.PrefixRanges;
import kqf.core.support.Workers;

/**
 * A read-only counting quotient filter in a memory-mapped file. Thread-safe.
 *
 * <p>Each shard's checksums are verified on first use, so any method may throw {@link FilterFileException}, and none
 * returns a wrong result from a corrupt or truncated file.
 */
public final class MappedFilter implements FingerprintSource, AutoCloseable {
    private static final int VERIFIER_BYTES = 1 << 19;

    private final SectionFile file;
    private final FilterSummary summary;
    private final Map<String, String> attributes;
    private final PrefixRanges shards;
    private final long distinctCount;

    /** Internal. Reads the filter in the leading sections of {@code file}, for a format that extends this one. */
    @SuppressWarnings("exports")
    public MappedFilter(SectionFile file) {
        this.file = file;
        SummarySection summarySection = file.readSummary();
        summary = FilterSummary.decodeSummary(file, summarySection);
        attributes = summarySection.attributes;
        shards = new PrefixRanges(summary.shardBits());
        distinctCount = summary.spectrum().distinct();
    }

    /**
     * Maps a file, reading only its header and summary.
     *
     * @throws FilterFileException if the file is missing, foreign, truncated, corrupt or too new
     */
    public static MappedFilter open(Path file) {
        return SectionFile.open(file, FileKind.COUNTING, MappedFilter::new);
    }

    /**
     * Opens a file that cannot be mapped, reading only its header and summary. Shards are then read on demand, one at a
     * time, which suits sequential scans; a read failure throws {@link UncheckedIOException}.
     *
     * @param channel closed with the filter, or at once if this method throws
     * @param fileName the path or URI to show in error messages
     * @throws FilterFileException if the file is foreign, truncated, corrupt or too new
     */
    public static MappedFilter open(SeekableByteChannel channel, String fileName) throws IOException {
        return SectionFile.open(channel, fileName, FileKind.COUNTING, MappedFilter::new);
    }

    /** Returns the attributes stored with the filter. */
    public Map<String, String> attributes() {
        return attributes;
    }

    /** Returns the stored histogram of counts. */
    public Spectrum spectrum() {
        return summary.spectrum();
    }

    /** Returns the size of the file. */
    public long sizeBytes() {
        return file.getSizeBytes();
    }

    /** Returns the number of slots in use for each home slot. */
    public double load() {
        return (double) summary.filledSlots() / summary.homes();
    }

    @Override
    public int fingerprintBits() {
        return summary.fingerprintBits();
    }

    @Override
    public long work() {
        return distinctCount;
    }

    /**
     * Returns the count of a key in a saved {@link UpdatableFilter}, or 0.
     *
     * @throws IllegalStateException if the file's fingerprints came from another hash
     */
    public long count(long key) {
        KeyHash.requireKeyHash(attributes);
        return countOfFingerprint(KeyHash.computeFingerprint(key, fingerprintBits()));
    }

    /** Returns {@link #count(long)} of a byte key. */
    public long count(byte[] key) {
        return count(KeyHash.computeDigest(key));
    }

    /** Returns the count of one left-aligned fingerprint, or 0. Bits past the filter's width must be zero. */
    public long countOfFingerprint(long... fingerprint) {
        return file.computeGuarded(() -> Shard.lookUpCount(readShard(shards.indexOf(fingerprint[0])), fingerprint, 0));
    }

    /** Returns a lookup of counts for one thread. */
    public BulkLookup bulkLookup() {
        BulkLookup lookup = new MappedLookup(this, shards);
        return (fingerprints, count, counts) -> file.runGuarded(() -> lookup.lookUp(fingerprints, count, counts));
    }

    @Override
    public Reader reader() {
        return (first, last, destination) -> file.runGuarded(() -> shards.forEachSubrange(
                first,
                last,
                (from, to) -> ShardReader.readEntries(readShard(shards.indexOf(from)), from, to, destination)));
    }

    /**
     * Reads the whole file in parallel, and checks every checksum, every invariant and the stored spectrum.
     *
     * @throws FilterFileException if any of them fails
     * @throws UncheckedIOException if the thread is interrupted
     */
    public FilterDiagnostics verify(Resources resources) {
        Queue<FilterDiagnostics> workerDiagnostics = new ConcurrentLinkedQueue<>();
        CountHistogram spectrum = new CountHistogram();
        try {
            Workers.runTasks(
                    resources.computeWorkerCount((long) VERIFIER_BYTES * Bits.countWords(fingerprintBits())),
                    file.getSectionCount(),
                    () -> new Verifier(workerDiagnostics, spectrum));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        FilterDiagnostics diagnostics =
                workerDiagnostics.stream().reduce(FilterDiagnostics.EMPTY, FilterDiagnostics::combineWith);
        file.requireValid(
                diagnostics.homes() == summary.homes() && diagnostics.filledSlots() == summary.filledSlots(),
                "the load");
        file.requireValid(new Spectrum(spectrum.toPairs()).equals(spectrum()), "the spectrum");
        return diagnostics;
    }

    /** Returns the number of shards, which are the first sections of the file. */
    public int getShardCount() {
        return (int) shards.getCount();
    }

    private SlotArray readShard(long index) {
        return decodeShard(readShardBytes(index));
    }

    ByteBuffer readShardBytes(long index) {
        MemorySegment section = file.readSection((int) index);
        file.requireValid(
                section.byteSize() > SlotArray.HEADER_WORDS * Long.BYTES
                        && section.byteSize() < Integer.MAX_VALUE - Long.BYTES,
                "a shard's size");
        return section.asByteBuffer();
    }

    SlotArray decodeShard(ByteBuffer bytes) {
        SlotArray slots = new SlotArray(bytes, fingerprintBits(), shards.bits());
        file.requireValid(slots.isWellFormed(), "a shard's header");
        return slots;
    }

    /** Unmaps the file. */
    @Override
    public void close() {
        file.close();
    }

    private final class Verifier implements Workers.Task {
        private final Queue<FilterDiagnostics> workerDiagnostics;
        private final CountHistogram spectrum;

        private final Entries entries = new Entries(fingerprintBits());
        private final CountHistogram counts = new CountHistogram();
        private FilterDiagnostics diagnostics = FilterDiagnostics.EMPTY;

        Verifier(Queue<FilterDiagnostics> workerDiagnostics, CountHistogram spectrum) {
            this.workerDiagnostics = workerDiagnostics;
            this.spectrum = spectrum;
        }

        @Override
        public void run(long index) {
            file.runGuarded(() -> verifySection(index));
        }

        private void verifySection(long index) {
            if (index >= shards.getCount()) {
                file.readSection((int) index);
                return;
            }
            SlotArray slots = readShard(index);
            diagnostics = diagnostics.combineWith(ShardVerifier.verifyShard(
                    slots, fault -> file.createCorruptException("in shard " + index + ", " + fault)));
            entries.clear();
            ShardReader.readEntries(slots, shards.getFirstHead(index), shards.getLastHead(index), entries);
            counts.addAll(entries.counts(), entries.size());
        }

        @Override
        public void finish() {
            workerDiagnostics.add(diagnostics);
            synchronized (spectrum) {
                spectrum.addAll(counts);
            }
        }
    }
}
