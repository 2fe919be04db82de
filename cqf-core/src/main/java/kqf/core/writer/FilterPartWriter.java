package kqf.core.writer;

import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import kqf.core.Entries;
import kqf.core.FingerprintSource;
import kqf.core.source.SizeEstimator;
import kqf.core.store.FilterSummary;
import kqf.core.store.SectionBuffer;
import kqf.core.support.PrefixRanges;

/**
 * Writes a range of a counting filter's shards as a temporary <em>part</em>, for {@link FilterPartJoiner}. Parts let
 * several machines write one file.
 *
 * <pre>
 * shard*      length (4) | section with its checksums
 * terminator  0 (4)
 * statistics  homes (8) | filled slots (8) | number of spectrum words (4) | the words (8 each)
 * </pre>
 */
public final class FilterPartWriter {
    private FilterPartWriter() {}

    /** Returns the shard prefix length that {@link ParallelShardWriter} selects for the same entries. */
    public static int computeShardBits(SizeEstimator.EntryCounter counter) throws IOException {
        return ShardEncoder.computeShardBits(counter);
    }

    /** Writes the shards that hold the heads from {@code first} to {@code last}, with one reader, in ascending order. */
    public static void writePart(FingerprintSource source, int shardBits, long first, long last, OutputStream stream)
            throws IOException {
        DataOutputStream out = new DataOutputStream(stream);
        PrefixRanges shards = new PrefixRanges(shardBits);
        ShardEncoder.Totals totals = new ShardEncoder.Totals();
        ShardEncoder encoder = new ShardEncoder(source.fingerprintBits(), totals);
        FingerprintSource.Reader reader = source.reader();
        Entries entries = new Entries(source.fingerprintBits());
        SectionBuffer section = new SectionBuffer();
        for (long shard = shards.indexOf(first); shard <= shards.indexOf(last); shard++) {
            entries.clear();
            reader.read(shards.getFirstHead(shard), shards.getLastHead(shard), entries);
            section.clear();
            encoder.encodeShard(entries, shardBits, section);
            ByteBuffer bytes = section.getBytes();
            out.writeInt(bytes.remaining());
            out.write(bytes.array(), bytes.arrayOffset(), bytes.remaining());
        }
        out.writeInt(0);
        encoder.flushStatistics();
        FilterSummary summary = totals.createSummary(source.fingerprintBits(), shardBits);
        out.writeLong(summary.homes());
        out.writeLong(summary.filledSlots());
        long[] pairs = summary.spectrum().pairs();
        out.writeInt(pairs.length);
        for (long word : pairs) {
            out.writeLong(word);
        }
        out.flush();
    }
}
