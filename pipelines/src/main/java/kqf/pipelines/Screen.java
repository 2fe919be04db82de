package kqf.pipelines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import kqf.pipelines.lookup.MatchCriteria;
import kqf.pipelines.lookup.PartitionJob;
import kqf.pipelines.lookup.ReadMatcher;
import kqf.pipelines.lookup.batch.LookupBudget;
import kqf.pipelines.support.Preconditions;

/**
 * Partitions reads by whether they match a {@link KmerFilter}: the command {@code kqf filter}. Records
 * stay unchanged and in order, and mates stay together.
 *
 * <p>A <em>hit</em> is a distinct k-mer of a read that is in the filter. By default a read matches if it has 2 hits, if
 * they are 1% of its k-mers, and if false positives alone would give as many to under 1 in 10,000 reads of its length.
 */
public final class Screen extends ReadPipeline<Screen> {
    private static final double DEFAULT_MIN_FRACTION = 0.01;

    /** The rule by which a pair matches. */
    public enum Pair {
        /** At least one mate matches. */
        EITHER,
        /** Both mates match. */
        BOTH
    }

    /**
     * The number of records in each class. Each mate counts as a record.
     *
     * @param matched the records that match, or whose pair does
     * @param unmatched the other records
     * @param isPaired whether the records were pairs, in two files or interleaved
     */
    public record Result(long matched, long unmatched, boolean isPaired) {}

    private Pair pair = Pair.EITHER;

    /** Creates a screen with the default criteria. */
    public Screen() {}

    /** Sets the rule by which a pair matches. The default is {@link Pair#EITHER}. */
    public Screen pair(Pair pair) {
        this.pair = pair;
        return this;
    }

    /**
     * Screens one file, or two of mates. Each list has no output, one for all its records with mates interleaved, or one
     * for each mate; the caller commits them.
     */
    public Result run(Path filterFile, List<Path> reads, List<Output> matched, List<Output> unmatched)
            throws IOException {
        Preconditions.require(
                matched.size() <= 2 && unmatched.size() <= 2,
                "give {matched} and {unmatched} at most twice: once for all reads, or once for each mate");
        PartitionJob.Input input = createInput(reads, List.of(filterFile));
        return runWithFilters(List.of(filterFile), filters -> {
            MatchCriteria criteria = createCriteria(filters, DEFAULT_MIN_FRACTION, pair == Pair.BOTH);
            LookupBudget budget =
                    LookupBudget.of(resources, filters.getShape(), 1, PartitionJob.RESULT_BYTES_PER_BASE, 1);
            PartitionJob job = new PartitionJob(
                    input,
                    List.of(matched, unmatched),
                    null,
                    () -> new ReadMatcher(filters, criteria, budget),
                    filters,
                    budget,
                    progress);
            boolean isPaired = job.partitionReads(criteria.minHits());
            return new Result(
                    job.getTotals(ReadMatcher.MATCHED).getReadCount(),
                    job.getTotals(ReadMatcher.UNMATCHED).getReadCount(),
                    isPaired);
        });
    }
}
