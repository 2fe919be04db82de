package kqf.pipelines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import kqf.pipelines.input.InputValidator;
import kqf.pipelines.lookup.LookupFilters;
import kqf.pipelines.query.BestQueryJob;
import kqf.pipelines.query.HitThreshold;
import kqf.pipelines.query.PerKmerJob;
import kqf.pipelines.query.PresenceJob;
import kqf.pipelines.query.PresenceList;
import kqf.pipelines.query.PresenceMatrix;
import kqf.pipelines.query.PresenceSink;
import kqf.pipelines.query.PresenceTable;
import kqf.pipelines.query.QueryFilters;
import kqf.pipelines.support.Preconditions;

/**
 * Reports which samples contain some sequences, what fraction of them and at what depth. The filters may be any mix of
 * {@link KmerFilter}s with equal k and strand mode; they are read in place. An index stands for its samples. With
 * sampled filters, only the k-mers that all of them select are looked up.
 */
public final class Query extends Pipeline<Query> {
    /** Receives the rows of a query one at a time and in order, but on any thread. */
    public interface Listener {
        /** Receives one row. */
        void accept(Presence row) throws IOException;
    }

    private SampleSelection selection = SampleSelection.ALL;
    private CountBounds bounds = CountBounds.ALL;
    private double minFraction;
    private double minIdentity;
    private boolean best;

    /** Creates a query that reports every sequence and sample. */
    public Query() {}

    /** Reports only some samples, also of an index. */
    public Query samples(SampleSelection selection) {
        this.selection = selection;
        return this;
    }

    /**
     * Treats k-mers with a lower count as absent. A filter without counts must have been built with at least this
     * cutoff. {@link CountBounds#AUTO} chooses a cutoff for each sample that has counts, and reports it to the progress.
     */
    public Query minCount(long count) {
        bounds = CountBounds.atLeast(count);
        return this;
    }

    /** Omits the rows in which a lower fraction of the sequence's k-mers are hits. */
    public Query minFraction(double fraction) {
        minFraction = Preconditions.requireFraction("minFraction", fraction);
        return this;
    }

    /** Omits the rows with a lower {@link Presence#identity}, which is from 0 to 1. */
    public Query minIdentity(double identity) {
        minIdentity = Preconditions.requireFraction("minIdentity", identity);
        return this;
    }

    /**
     * Keeps, for each sample, only the best of the sequences that have hits in common, such as the alleles of a gene.
     * Rows with hits are ranked by fraction, then by hits, then by input order, and one is omitted if more than half of
     * its hits are k-mers of better rows that are kept. All sequences are then held in memory.
     */
    public Query best(boolean best) {
        this.best = best;
        return this;
    }

    /** Reports a row for each sequence, even one shorter than k, and each sample, unless an option omits it. */
    public void run(List<Path> filterFiles, List<Path> sequences, Listener listener) throws IOException {
        querySequences(filterFiles, sequences, filters -> new PresenceList(filters, listener::accept));
    }

    /** Writes the rows of {@link #run} as a table, formatted on all threads. The caller commits {@code output}. */
    public void writeTable(List<Path> filterFiles, List<Path> sequences, Output output) throws IOException {
        querySequences(filterFiles, sequences, filters -> PresenceTable.createSink(filters, output));
    }

    /**
     * Writes one column of {@link #writeTable}, with a line for each sequence that has a row and a cell for each sample.
     * The cell of an omitted row has the value of a row without hits. The caller commits {@code output}.
     */
    public void writeMatrix(List<Path> filterFiles, List<Path> sequences, Presence.Column column, Output output)
            throws IOException {
        querySequences(filterFiles, sequences, filters -> PresenceMatrix.createSink(filters, output, column));
    }

    /**
     * Writes a table of {@code query}, {@code position} (from 1), {@code kmer} and a column for each sample: the count,
     * 1 or 0 if the filter stores no counts, or {@code NA} if the k-mer is not selected. The caller commits {@code output}.
     */
    public void writePerKmerTable(List<Path> filterFiles, List<Path> sequences, Output output) throws IOException {
        try (LookupFilters opened = openFilters(filterFiles, sequences)) {
            new PerKmerJob(new QueryFilters(opened.getSamples()), output, resources, progress)
                    .writeSequenceRows(sequences);
        }
    }

    /** Writes a row for each of {@code kmers}, with the same columns for samples. The caller commits {@code output}. */
    public void writeKmerTable(List<Path> filterFiles, List<String> kmers, Output output) throws IOException {
        try (LookupFilters opened = LookupFilters.open(filterFiles, selection, bounds, progress)) {
            new PerKmerJob(new QueryFilters(opened.getSamples()), output, resources, progress).writeKmerRows(kmers);
        }
    }

    private void querySequences(
            List<Path> filterFiles, List<Path> sequences, Function<QueryFilters, PresenceSink> sinkFactory)
            throws IOException {
        try (LookupFilters opened = openFilters(filterFiles, sequences)) {
            QueryFilters filters = new QueryFilters(opened.getSamples());
            HitThreshold threshold = new HitThreshold(filters, minFraction, minIdentity);
            PresenceSink sink = sinkFactory.apply(filters);
            if (best) {
                new BestQueryJob(filters, threshold, sink, resources, progress).querySequences(sequences);
            } else {
                new PresenceJob(filters, threshold, sink, resources, progress).querySequences(sequences);
            }
        }
    }

    private LookupFilters openFilters(List<Path> filterFiles, List<Path> sequences) throws IOException {
        InputValidator.requireReadable(sequences);
        return LookupFilters.open(filterFiles, selection, bounds, progress);
    }
}
