package kqf.pipelines.query;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * All query sequences, in memory. Distinct k-mers get consecutive IDs in order of first occurrence, so that a query is a
 * few ranges of IDs: one for a new gene, and about two more for each variant of an allele. Not thread-safe while it is
 * being filled.
 */
final class QuerySet {
    private static final int QUERY_BYTES = 200;

    /** The hash table while it grows. */
    private static final int TABLE_BYTES_PER_KMER = 48;

    /** One query sequence. */
    static final class Sequence {
        final byte[] name;
        long length;

        /** The start and exclusive end of each range of k-mer IDs, in the order of the sequence. */
        final IntArrayList ranges = new IntArrayList(2);

        /** The index of its first k-mer among those of all queries. */
        final int firstOccurrence;

        int kmerCount;

        private Sequence(byte[] name, int firstOccurrence) {
            this.name = name;
            this.firstOccurrence = firstOccurrence;
        }
    }

    private final int wordCount;
    private final List<Sequence> sequences = new ArrayList<>();
    private final LongArrayList recordOffsets = new LongArrayList();
    private final LongArrayList fingerprints = new LongArrayList();

    /** Keyed by the first word of the fingerprint, which is incremented while another k-mer has that key. */
    private final Long2IntOpenHashMap idsByHead = new Long2IntOpenHashMap();

    private long sequenceBytes;

    QuerySet(int wordCount) {
        this.wordCount = wordCount;
    }

    void startSequence(byte[] name) {
        sequences.add(new Sequence(name, recordOffsets.size()));
        sequenceBytes += QUERY_BYTES + name.length;
    }

    /** Appends the k-mer at index {@code kmer} of {@code source} to the last sequence. */
    void addKmer(long[] source, int kmer, long recordOffset) {
        Sequence sequence = sequences.getLast();
        IntArrayList ranges = sequence.ranges;
        int offset = kmer * wordCount;
        if (!ranges.isEmpty() && ranges.topInt() < getDistinctCount() && isEqual(ranges.topInt(), source, offset)) {
            ranges.set(ranges.size() - 1, ranges.topInt() + 1);
        } else {
            int id = internKmer(source, offset);
            if (ranges.isEmpty() || ranges.topInt() != id) {
                ranges.add(id);
                ranges.add(id);
                sequenceBytes += 3 * Integer.BYTES;
            }
            ranges.set(ranges.size() - 1, id + 1);
        }
        sequence.kmerCount++;
        recordOffsets.add(recordOffset);
    }

    private int internKmer(long[] source, int offset) {
        int newId = getDistinctCount();
        for (long key = source[offset]; ; key++) {
            int id = idsByHead.computeIfAbsent(key, (long _) -> newId);
            if (id == newId) {
                fingerprints.addElements(fingerprints.size(), source, offset, wordCount);
                return id;
            }
            if (isEqual(id, source, offset)) {
                return id;
            }
        }
    }

    private boolean isEqual(int id, long[] source, int offset) {
        return Arrays.equals(
                fingerprints.elements(), id * wordCount, (id + 1) * wordCount, source, offset, offset + wordCount);
    }

    List<Sequence> getSequences() {
        return sequences;
    }

    int getDistinctCount() {
        return idsByHead.size();
    }

    int getOccurrenceCount() {
        return recordOffsets.size();
    }

    /** Returns the fingerprint of each k-mer ID. */
    long[] getFingerprints() {
        return fingerprints.elements();
    }

    long getRecordOffset(int occurrence) {
        return recordOffsets.getLong(occurrence);
    }

    /** Returns the memory in use, with headroom for growing the arrays. */
    long estimateSizeBytes() {
        return sequenceBytes
                + 2L * Long.BYTES * ((long) recordOffsets.size() + fingerprints.size())
                + (long) TABLE_BYTES_PER_KMER * getDistinctCount();
    }
}
