package kqf.pipelines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import kqf.pipelines.backend.LocalBackend;
import kqf.pipelines.backend.MergePlan;
import kqf.pipelines.backend.OutputPlan;
import kqf.pipelines.backend.SampleJob;
import kqf.pipelines.merge.SampleBounds;
import kqf.pipelines.storage.LocalFile;
import kqf.pipelines.storage.Location;
import kqf.pipelines.support.Preconditions;

/**
 * Merges any number of {@link Sample}s and {@link Cohort}s in one streaming pass: their union by default, or their
 * intersection, difference, core or private k-mers. Samples of different precision are merged at the lowest, and samples
 * of different {@link #scaled} at the largest.
 *
 * <p>A cohort stands for its samples. Without counts, it can be subtracted, or merged with {@link MergeRule#SAMPLES}.
 */
public final class Merge extends SamplePipeline<Merge> {
    /** For {@link #minSamples} and {@link #subtractMinSamples}: every sample. */
    public static final int ALL = SampleBounds.ALL;

    private MergeRule rule = MergeRule.SUM;
    private int minSamples = 1;
    private int maxSamples = Integer.MAX_VALUE;
    private long sampleMinCount = 1;
    private List<Location> subtracted = List.of();
    private List<String> subtractedNames = List.of();
    private int subtractMinSamples = 1;
    private SampleSelection selection = SampleSelection.ALL;

    /** Sums the counts of the union. */
    public Merge() {}

    /** Sets how counts are combined. */
    public Merge rule(MergeRule rule) {
        this.rule = rule;
        return this;
    }

    /** Retains only the k-mers that occur in at least {@code sampleCount} inputs, or in {@link #ALL}. */
    public Merge minSamples(int sampleCount) {
        minSamples = (int) Preconditions.requirePositive("minSamples", sampleCount);
        return this;
    }

    /** Retains only the k-mers that occur in at most {@code sampleCount} inputs. */
    public Merge maxSamples(int sampleCount) {
        maxSamples = (int) Preconditions.requirePositive("maxSamples", sampleCount);
        return this;
    }

    /**
     * Ignores, in each input and each subtracted sample, the k-mers with a count below {@code minCount}. {@link
     * CountBounds#AUTO} chooses the cutoff of each sample from its spectrum.
     */
    public Merge sampleMinCount(long minCount) {
        sampleMinCount =
                minCount == CountBounds.AUTO ? minCount : Preconditions.requirePositive("sampleMinCount", minCount);
        return this;
    }

    /** Drops every k-mer that occurs in any of {@code samples}. */
    public Merge subtract(List<Path> samples) {
        subtracted = LocalFile.ofPaths(samples);
        return this;
    }

    /** Subtracts the samples of the inputs that have one of {@code names}, instead of merging them. */
    public Merge subtractSamples(List<String> names) {
        subtractedNames = List.copyOf(names);
        return this;
    }

    /** Drops a k-mer only if at least {@code sampleCount} subtracted samples contain it, or {@link #ALL}; 1 by default. */
    public Merge subtractMinSamples(int sampleCount) {
        subtractMinSamples = (int) Preconditions.requirePositive("subtractMinSamples", sampleCount);
        return this;
    }

    /** Sets which samples are used. If it includes no sample of {@link #subtract}, all of those are subtracted. */
    public Merge samples(SampleSelection selection) {
        this.selection = selection;
        return this;
    }

    /** Merges {@code inputs}, which must be distinct files that agree in k and strand mode. */
    public Written run(List<Path> inputs, Path output) throws IOException {
        MergePlan plan = new MergePlan(
                LocalFile.ofPaths(inputs),
                selection,
                new MergePlan.Subtraction(subtracted, subtractedNames, subtractMinSamples),
                rule,
                new SampleBounds(minSamples, maxSamples),
                sampleMinCount,
                OutputPlan.ofPath(output, filterOptions));
        return SampleJob.runMerge(new LocalBackend(resources), plan, progress);
    }
}
