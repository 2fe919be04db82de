package kqf.pipelines.count;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import kqf.core.Entries;
import kqf.core.FingerprintSource;
import kqf.core.Resources;
import kqf.core.source.ArraySource;
import kqf.core.support.ColumnTransposer;
import kqf.io.format.ReadOptions;
import kqf.io.format.SequenceBatch;
import kqf.kmer.KmerSampler;
import kqf.kmer.UnorderedKmerScanner;
import kqf.kmer.shape.KmerShape;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.input.SequenceInput;

/**
 * Counts a sample with few selected k-mers on the calling thread, by sorting them in one array. Where a run has many
 * such samples, the pages, partitions and temporary files of a {@link KmerCounter} would cost more than the counting.
 */
public final class SmallSampleCounter {
    /**
     * The result of counting.
     *
     * @param recordCounts the number of records in each input
     * @param totalOccurrences the sum of the counts
     */
    public record Result(FingerprintSource counts, List<Long> recordCounts, long totalOccurrences) {}

    /** Larger arrays would exceed the cache, and survive garbage collections. */
    private static final int MAX_EXPECTED_WORDS = 1 << 16;

    /** A sample may have this many times its expected k-mers, since compression ratios and repeats vary. */
    private static final int MAX_TO_EXPECTED_RATIO = 2;

    /** A larger input is read faster by all threads of the sample. */
    private static final long MAX_BYTES_FOR_ONE_THREAD = 1 << 20;

    private final KmerShape shape;
    private final Sampling sampling;
    private final Entries occurrences;
    private final int maxOccurrenceCount;

    private boolean hasOverflowed;

    private SmallSampleCounter(KmerShape shape, Sampling sampling) {
        this.shape = shape;
        this.sampling = sampling;
        occurrences = new Entries(sampling.getStoredBits(shape));
        maxOccurrenceCount = MAX_TO_EXPECTED_RATIO * MAX_EXPECTED_WORDS / shape.words();
    }

    /** Counts {@code inputs}, or returns nothing if they are not small. It reads no pipe, so they can be read again. */
    public static Optional<Result> tryCountKmers(
            List<SequenceInput> inputs, KmerShape shape, Sampling sampling, ReadOptions options, Resources resources)
            throws IOException {
        long storedBytes = SequenceInput.sizeOf(inputs);
        if (storedBytes == SequenceInput.UNKNOWN) {
            return Optional.empty();
        }
        long textBytes = inputs.stream()
                .mapToLong(SequenceInput::estimateDecompressedBytes)
                .sum();
        if (textBytes / sampling.scaled() > MAX_EXPECTED_WORDS / shape.words()
                || (resources.threads() > 1 && textBytes > MAX_BYTES_FOR_ONE_THREAD)) {
            return Optional.empty();
        }
        CountBudget budget = new CountBudget(inputs, textBytes != storedBytes, resources.withThreads(1));
        return new SmallSampleCounter(shape, sampling)
                .countKmers(inputs, budget.limitMemory(options.withOverlap(shape.k() - 1)));
    }

    private Optional<Result> countKmers(List<SequenceInput> inputs, ReadOptions options) throws IOException {
        KmerSampler sampler =
                new KmerSampler(shape, sampling, (fingerprints, _, count) -> addOccurrences(fingerprints, count));
        UnorderedKmerScanner scanner = new UnorderedKmerScanner(shape, sampler);
        SequenceBatch batch = new SequenceBatch();
        try (InputQueue queue = new InputQueue(inputs, options)) {
            for (InputQueue.Cursor cursor = queue.createCursor(); !hasOverflowed && cursor.readBatch(batch); ) {
                scanner.scanText(batch.getBases(), 0, batch.getLength());
            }
            sampler.flush();
            if (hasOverflowed) {
                batch.release();
                return Optional.empty();
            }
            FingerprintSource counts = new ArraySource(sampling.getStoredBits(shape), occurrences);
            return Optional.of(new Result(counts, queue.getRecordCounts(), occurrences.size()));
        }
    }

    private void addOccurrences(long[][] fingerprints, int count) {
        hasOverflowed |= occurrences.size() + count > maxOccurrenceCount;
        if (hasOverflowed) {
            return;
        }
        int start = occurrences.size();
        int wordCount = occurrences.words();
        occurrences.reserve(count);
        for (int word = 0; word < wordCount; word++) {
            ColumnTransposer.scatterColumn(
                    fingerprints[word], occurrences.fingerprints(), start * wordCount + word, wordCount, count);
        }
        Arrays.fill(occurrences.counts(), start, start + count, 1);
        occurrences.setSize(start + count);
    }
}
