package kqf.pipelines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import kqf.pipelines.lookup.LookupFilters;
import kqf.pipelines.lookup.MatchCriteria;
import kqf.pipelines.lookup.PartitionJob;
import kqf.pipelines.lookup.SampleClassifier;
import kqf.pipelines.lookup.batch.LookupBudget;
import kqf.pipelines.support.Preconditions;
import kqf.pipelines.text.TextBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Assigns each read or pair to the sample in which it has the most hits: the command {@code kqf classify}. The mates of
 * a pair count as one sequence. It is {@link #AMBIGUOUS} if another sample has as many, and {@link #UNMATCHED} if no
 * sample has enough. An index stands for its samples.
 */
public final class Classify extends ReadPipeline<Classify> {
    /** The class of reads without a single best sample. */
    public static final String AMBIGUOUS = "ambiguous";

    /** The class of reads that match no sample. */
    public static final String UNMATCHED = "unmatched";

    /** The size of a cell of the per-read table, in the units of {@link LookupBudget#of}: rows of about this many cells. */
    private static final int CELLS_PER_ROW = 32;

    /**
     * The totals of one class.
     *
     * @param name the name of a sample, {@link #AMBIGUOUS} or {@link #UNMATCHED}
     * @param readCount the number of reads, counting each mate
     * @param baseCount the sum of their lengths
     */
    public record ClassTotals(String name, long readCount, long baseCount) {}

    /** Opens the outputs for the reads, once the classes are known. */
    @FunctionalInterface
    public interface OutputOpener {
        /** Opens no output. */
        OutputOpener NONE = classNames -> Collections.nCopies(classNames.size(), List.of());

        /** Returns, for each class, no output, one for all its reads, or one for each mate. The caller commits them. */
        List<List<Output>> openOutputs(List<String> classNames) throws IOException;
    }

    private double minRatio = 1;

    /** Creates a pipeline with the default criteria, which require no fraction of a read's k-mers. */
    public Classify() {}

    /** Makes a read ambiguous unless its best sample has at least {@code ratio} times the hits of the next. */
    public Classify minRatio(double ratio) {
        Preconditions.require(ratio >= 1 && Double.isFinite(ratio), "{minRatio} must be at least 1, not {}", ratio);
        minRatio = ratio;
        return this;
    }

    /** Classifies one file, or two of mates, and returns the totals of each sample, then of the two other classes. */
    public List<ClassTotals> run(List<Path> filterFiles, List<Path> reads) throws IOException {
        return run(filterFiles, reads, OutputOpener.NONE, null);
    }

    /**
     * Does what {@link #run(List, List)} does, and copies the records of each class, unchanged and in order.
     *
     * @param perRead receives a table with the class of each read or pair and its hits in each sample; the caller commits it
     */
    public List<ClassTotals> run(
            List<Path> filterFiles, List<Path> reads, OutputOpener opener, @Nullable Output perRead)
            throws IOException {
        PartitionJob.Input input = createInput(reads, filterFiles);
        return runWithFilters(filterFiles, filters -> {
            List<String> classNames = listClassNames(filters);
            List<List<Output>> outputs = opener.openOutputs(classNames);
            Preconditions.require(
                    outputs.size() == classNames.size() && outputs.stream().allMatch(files -> files.size() <= 2),
                    "the opener must return at most two outputs for each of the {} classes",
                    classNames.size());
            if (perRead != null) {
                TextBuffer header = new TextBuffer().appendText("read\tclass\tlength\tkmers");
                filters.getSampleNames().forEach(name -> header.appendTab().appendCell(name));
                header.appendNewline().flushTo(perRead);
            }
            MatchCriteria criteria = createCriteria(filters, 0, false);
            LookupBudget budget = LookupBudget.of(
                    resources,
                    filters.getShape(),
                    filters.getFilterCount(),
                    PartitionJob.RESULT_BYTES_PER_BASE,
                    perRead == null ? 1 : Math.ceilDiv(classNames.size(), CELLS_PER_ROW));
            List<String> rowClassNames = perRead == null ? null : classNames;
            PartitionJob job = new PartitionJob(
                    input,
                    outputs,
                    perRead,
                    () -> new SampleClassifier(filters, criteria, minRatio, rowClassNames, budget),
                    filters,
                    budget,
                    progress);
            job.partitionReads(criteria.minHits());
            List<ClassTotals> totals = new ArrayList<>();
            for (String name : classNames) {
                PartitionJob.Totals classTotals = job.getTotals(totals.size());
                totals.add(new ClassTotals(name, classTotals.getReadCount(), classTotals.getBaseCount()));
            }
            return totals;
        });
    }

    private static List<String> listClassNames(LookupFilters filters) {
        List<String> names = new ArrayList<>(filters.getSampleNames());
        for (String reserved : List.of(AMBIGUOUS, UNMATCHED)) {
            Preconditions.require(
                    !names.contains(reserved),
                    "a sample is named {}, which is the name of a class; count it under another name, or exclude it",
                    reserved);
            names.add(reserved);
        }
        return List.copyOf(names);
    }
}
