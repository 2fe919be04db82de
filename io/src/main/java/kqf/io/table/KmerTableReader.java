package kqf.io.table;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;
import kqf.io.source.Chunk;
import kqf.io.source.DecoderBudget;
import kqf.io.source.DecompressedInput;
import kqf.io.source.LineScanner;

/**
 * Reads counted k-mers from KFF, or from a text dump of KMC or Jellyfish, plain or compressed. For one thread at a
 * time.
 *
 * <p>A k-mer is {@code (k + 31) / 32} longs at 2 bits a base, A = 0, C = 1, G = 2, T = 3, with the first base in the
 * top bits of the first word and zeros after the last. K-mers are returned as stored: on either strand, even from a
 * canonical file, and perhaps more than once.
 */
public abstract sealed class KmerTableReader implements Closeable permits KffReader, TextDumpReader {
    static final int MAX_K = 256;

    final DecompressedInput input;

    private boolean hasSingleton;
    private long largestCount;

    KmerTableReader(DecompressedInput input) {
        this.input = input;
    }

    /**
     * Opens a file, a named pipe, or stdin for {@code -}, and reads enough to determine k.
     *
     * @throws kqf.io.BadInputException if it cannot be read or is not a table of k-mers
     */
    public static KmerTableReader open(Path file) throws IOException {
        return open(file, DecoderBudget.UNLIMITED);
    }

    /** Opens a file as {@link #open(Path)} does, and decompresses it within {@code budget}. */
    public static KmerTableReader open(Path file, DecoderBudget budget) throws IOException {
        return open(DecompressedInput.open(file, Chunk.DEFAULT_BYTES, budget));
    }

    /** Opens a stream, which the reader then owns. Error messages refer to it as {@code name}. */
    public static KmerTableReader open(InputStream in, String name) throws IOException {
        return open(DecompressedInput.open(in, name, Chunk.DEFAULT_BYTES));
    }

    private static KmerTableReader open(DecompressedInput input) throws IOException {
        try {
            return LineScanner.startsWith(input.peek(3), KffEncoder.SIGNATURE)
                    ? new KffReader(input)
                    : new TextDumpReader(input);
        } catch (IOException | RuntimeException e) {
            input.close();
            throw e;
        }
    }

    /** The length of every k-mer, from 1 to 256. */
    public abstract int getK();

    /** Whether the file declares that a k-mer represents its reverse complement too; empty for text, which declares nothing. */
    public abstract Optional<Boolean> findCanonical();

    /**
     * Fills the arrays with as many k-mers and counts as both hold. Counts are positive: k-mers with a count of 0 are
     * skipped, and those of a KFF file without counts get 1.
     *
     * @return the number of k-mers, 0 only at the end
     * @throws kqf.io.BadInputException if the input is unreadable, truncated, corrupt or malformed
     */
    public final int read(long[] kmers, long[] counts) throws IOException {
        int words = countWords(getK());
        int capacity = Math.min(counts.length, kmers.length / words);
        if (capacity == 0) {
            throw new IllegalArgumentException("kmers and counts must have capacity for at least one k-mer");
        }
        int kmerCount = 0;
        for (long count; kmerCount < capacity && (count = readEntry(kmers, kmerCount * words)) >= 0; ) {
            counts[kmerCount] = count;
            kmerCount += count > 0 ? 1 : 0;
            hasSingleton |= count == 1;
            largestCount = Math.max(largestCount, count);
        }
        return kmerCount;
    }

    /**
     * Returns the thresholds that the writer applied, once {@link #read} has returned 0. They are unknown, and the result
     * is empty, if the table neither declares them nor contains a count of 1.
     */
    public Optional<CountLimits> getCountLimits() {
        return hasSingleton ? Optional.of(CountLimits.NONE) : Optional.empty();
    }

    /**
     * Returns the count at which the writer's counters appear to have saturated, once {@link #read} has returned 0.
     * Entries with this count are lower bounds. No format records it, so it is inferred from the largest count.
     */
    public final OptionalLong getSaturationCount() {
        return largestCount > 0 && isCounterLimit(largestCount) ? OptionalLong.of(largestCount) : OptionalLong.empty();
    }

    /** Returns whether {@code count}, the largest in the table, is also the largest that its writer could store. */
    abstract boolean isCounterLimit(long count);

    /** Stores the next k-mer at {@code kmers[wordIndex]} and returns its count, or -1 at the end. */
    abstract long readEntry(long[] kmers, int wordIndex) throws IOException;

    static int countWords(int k) {
        return (k + 31) / 32;
    }

    /** The bytes consumed so far of the input as it is stored, for showing progress. */
    public final long getBytesRead() {
        return input.source.getBytesRead();
    }

    @Override
    public final void close() throws IOException {
        input.close();
    }
}
