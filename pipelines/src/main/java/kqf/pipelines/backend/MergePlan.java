package kqf.pipelines.backend;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import kqf.pipelines.MergeRule;
import kqf.pipelines.SampleSelection;
import kqf.pipelines.merge.SampleBounds;
import kqf.pipelines.storage.Location;
import kqf.pipelines.support.Preconditions;

/**
 * A merge of the samples in filters.
 *
 * @param sampleBounds the numbers of input samples that contain a retained k-mer, before {@link SampleBounds#of}
 * @param sampleMinCount the minimum count within each sample, or {@link kqf.pipelines.CountBounds#AUTO}
 */
public record MergePlan(
        List<Location> inputs,
        SampleSelection selection,
        Subtraction subtraction,
        MergeRule rule,
        SampleBounds sampleBounds,
        long sampleMinCount,
        OutputPlan output) {
    /**
     * The samples whose k-mers are dropped.
     *
     * @param files filters whose samples are subtracted
     * @param sampleNames samples of the inputs that are subtracted instead of merged
     * @param minSamples the number of subtracted samples that must contain a k-mer, or {@link SampleBounds#ALL}
     */
    public record Subtraction(List<Location> files, List<String> sampleNames, int minSamples) {
        /** Rejects {@code minSamples} without anything to subtract. */
        public Subtraction {
            Preconditions.require(
                    minSamples == 1 || !files.isEmpty() || !sampleNames.isEmpty(),
                    "{subtractMinSamples} requires {subtract} or {subtractSamples}");
        }
    }

    /** Rejects a plan without inputs. */
    public MergePlan {
        Preconditions.require(!inputs.isEmpty(), "no input given");
    }

    /** Returns the inputs followed by the subtracted filters. */
    public List<Location> listFiles() {
        return Stream.concat(inputs.stream(), subtraction.files().stream()).toList();
    }

    /** Returns the plan that reads only {@code files}. The output still must not replace any of the others. */
    MergePlan retainFiles(Set<Location> files) {
        List<Location> unreadFiles =
                listFiles().stream().filter(file -> !files.contains(file)).toList();
        return new MergePlan(
                inputs.stream().filter(files::contains).toList(),
                selection,
                new Subtraction(
                        subtraction.files().stream().filter(files::contains).toList(),
                        subtraction.sampleNames(),
                        subtraction.minSamples()),
                rule,
                sampleBounds,
                sampleMinCount,
                new OutputPlan(output.location(), output.options(), output.listProtectedFiles(unreadFiles)));
    }
}
