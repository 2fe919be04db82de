package kqf.pipelines.backend;

import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import kqf.io.BadInputException;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.CountBounds;
import kqf.pipelines.KmerFilter;
import kqf.pipelines.MergeRule;
import kqf.pipelines.Progress;
import kqf.pipelines.Provenance;
import kqf.pipelines.input.BoundsResolver;
import kqf.pipelines.input.SampleNameIndex;
import kqf.pipelines.input.SelectedSamples;
import kqf.pipelines.merge.SampleBounds;
import kqf.pipelines.storage.Location;
import kqf.pipelines.support.Preconditions;

/**
 * What a {@link MergePlan} amounts to, given the summaries of its filters.
 *
 * @param plan the plan without the files of which no sample is selected
 * @param provenance that of the result, before the bounds on its counts
 * @param totalOccurrences the expected sum of the inputs' selected counts if the merge sums their union, otherwise 0
 */
record ResolvedMerge(MergePlan plan, MergeOperator operator, Provenance provenance, double totalOccurrences) {
    /**
     * The selected samples.
     *
     * @param files the files that have any
     * @param sampleNumbers their numbers among all samples of {@code files}
     */
    private record Columns(List<MergeSample> samples, BitSet subtracted, Set<Location> files, BitSet sampleNumbers) {
        int getInputCount() {
            return samples.size() - subtracted.cardinality();
        }
    }

    /** Reads the summaries, selects the samples, rejects incompatible ones, and reports each one's cutoff. */
    static ResolvedMerge resolvePlan(MergePlan plan, boolean supportsIndexes, Progress progress) throws IOException {
        Columns columns = selectColumns(plan, MergeSample.readSamples(plan.listFiles(), supportsIndexes));
        SampleBounds sampleBounds =
                SampleBounds.of(plan.sampleBounds().min(), plan.sampleBounds().max(), columns.getInputCount());
        int subtractMinSamples = resolveSubtractMinSamples(plan, columns);
        validateColumns(plan, columns);
        boolean hasSubtraction = !columns.subtracted.isEmpty();
        if (hasSubtraction) {
            progress.reportInfo("input samples: " + columns.getInputCount() + ", subtracted samples: "
                    + columns.subtracted.cardinality());
        }
        boolean isSumOfUnion = plan.rule() == MergeRule.SUM
                && !hasSubtraction
                && sampleBounds.min() == 1
                && sampleBounds.max() >= columns.getInputCount();

        Sampling sampling = resolveSampling(plan, columns.samples, progress);
        List<CountBounds> columnBounds = new ArrayList<>();
        List<Integer> columnPrefixBits = new ArrayList<>();
        List<Provenance> inputProvenances = new ArrayList<>();
        int fingerprintBits = Integer.MAX_VALUE;
        double totalOccurrences = 0;
        BoundsResolver resolver = new BoundsResolver(columns.samples.size(), progress);
        for (MergeSample sample : columns.samples) {
            Provenance stored = sample.provenance();
            CountBounds bounds = resolveBounds(plan, sample, resolver);
            int prefixBits = sampling.getPrefixBits() - stored.sampling().getPrefixBits();
            if (!columns.subtracted.get(columnBounds.size())) {
                inputProvenances.add(stored.withCountBounds(bounds).withScaled(sampling.scaled()));
            }
            columnBounds.add(bounds);
            columnPrefixBits.add(prefixBits);
            fingerprintBits = Math.min(
                    fingerprintBits, stored.getResampledBits(sample.path(), sample.fingerprintBits(), sampling));
            if (isSumOfUnion) {
                totalOccurrences +=
                        Math.scalb(sample.spectrum().orElseThrow().total().doubleValue(), -prefixBits);
            }
        }
        resolver.reportSummary();
        if (plan.sampleMinCount() == CountBounds.AUTO) {
            columns.samples.stream()
                    .filter(sample -> sample.spectrum().isEmpty())
                    .map(MergeSample::file)
                    .distinct()
                    .forEach(file -> progress.reportInfo(
                            file + ": it stores no counts, so the cutoffs that it was built with apply"));
        }
        return new ResolvedMerge(
                plan.retainFiles(columns.files),
                new MergeOperator(
                        columns.sampleNumbers,
                        columns.subtracted,
                        subtractMinSamples,
                        sampleBounds,
                        plan.rule(),
                        columnBounds,
                        columnPrefixBits,
                        sampling.scaled(),
                        fingerprintBits),
                Provenance.ofMerge(
                        plan.output().getSampleName(),
                        inputProvenances,
                        plan.rule(),
                        sampleBounds.min(),
                        sampleBounds.max(),
                        hasSubtraction),
                totalOccurrences);
    }

    private static Columns selectColumns(MergePlan plan, List<MergeSample> samples) {
        SampleNameIndex nameIndex = new SampleNameIndex();
        Set<Location> subtractedFiles = new HashSet<>(plan.subtraction().files());
        BitSet subtracted = new BitSet();
        for (int sampleNumber = 0; sampleNumber < samples.size(); sampleNumber++) {
            MergeSample sample = samples.get(sampleNumber);
            nameIndex.addSample(sample.provenance().name(), sample.path());
            subtracted.set(sampleNumber, subtractedFiles.contains(sample.file()));
        }
        BitSet selected = nameIndex.findSelected(plan.selection());
        // A selection that names only inputs does not cancel the subtraction.
        if (!selected.intersects(subtracted)) {
            selected.or(subtracted);
        }
        BitSet named =
                nameIndex.findSamples("subtractSamples", plan.subtraction().sampleNames());
        subtracted.or(named);
        selected.or(named);
        selected.andNot(nameIndex.findSamples("excludeSamples", plan.selection().excluded()));

        Columns columns = new Columns(new ArrayList<>(), new BitSet(), new HashSet<>(), new BitSet());
        selected.stream().forEach(sampleNumber -> {
            columns.subtracted.set(columns.samples.size(), subtracted.get(sampleNumber));
            columns.samples.add(samples.get(sampleNumber));
            columns.files.add(samples.get(sampleNumber).file());
        });
        for (int sampleNumber = 0, retainedCount = 0; sampleNumber < samples.size(); sampleNumber++) {
            if (columns.files.contains(samples.get(sampleNumber).file())) {
                columns.sampleNumbers.set(retainedCount++, selected.get(sampleNumber));
            }
        }
        Preconditions.require(columns.getInputCount() > 0, "no input is left: every sample is subtracted or omitted");
        return columns;
    }

    private static int resolveSubtractMinSamples(MergePlan plan, Columns columns) {
        MergePlan.Subtraction subtraction = plan.subtraction();
        if (subtraction.files().isEmpty() && subtraction.sampleNames().isEmpty()) {
            return 1;
        }
        int subtractedCount = columns.subtracted.cardinality();
        Preconditions.require(subtractedCount > 0, "{excludeSamples} leaves no sample to subtract");
        return subtraction.minSamples() == SampleBounds.ALL
                ? subtractedCount
                : (int) Preconditions.requireInRange(
                        "subtractMinSamples", subtraction.minSamples(), 1, subtractedCount);
    }

    private static CountBounds resolveBounds(MergePlan plan, MergeSample sample, BoundsResolver resolver)
            throws BadInputException {
        CountBounds requested = CountBounds.atLeast(plan.sampleMinCount());
        if (sample.spectrum().isPresent()) {
            return resolver.resolveBounds(
                    requested, sample.path(), sample.spectrum().get());
        }
        SelectedSamples.requireApplied(sample.file().toString(), sample.provenance(), requested, "sampleMinCount");

        return CountBounds.ALL;
    }

    /** Returns the sparsest sampling of the plan and its samples, and reports it if a sample forces it. */
    private static Sampling resolveSampling(MergePlan plan, List<MergeSample> samples, Progress progress) {
        Sampling requested = plan.output().options().sampling();
        MergeSample sparsest = Collections.max(samples, Comparator.comparingInt(MergeSample::getScaled));
        if (sparsest.getScaled() > requested.scaled()
                && (requested.isSampled()
                        || samples.stream().anyMatch(sample -> sample.getScaled() < sparsest.getScaled()))) {
            progress.reportInfo("combining at scaled " + sparsest.getScaled() + ", that of " + sparsest.file());
        }
        return requested.max(sparsest.provenance().sampling());
    }

    /** Rejects a sample that lacks the counts or the precision that the plan needs. */
    private static void validateColumns(MergePlan plan, Columns columns) throws BadInputException {
        Optional<String> conflict = findConflictWithApproximation(plan, columns);
        for (int column = 0; column < columns.samples.size(); column++) {
            MergeSample sample = columns.samples.get(column);
            String fileName = sample.file().toString();
            if (conflict.isPresent()) {
                KmerFilter.requireExact(fileName, sample.provenance(), sample.fingerprintBits(), conflict.get());
            }
            if (sample.spectrum().isEmpty() && plan.rule() != MergeRule.SAMPLES && !columns.subtracted.get(column)) {
                throw BadInputException.of(
                        fileName, "it keeps no counts; build the index with {counts}, or merge with {rule} samples");
            }
        }
    }

    /** Returns a message template if a false positive could remove a true k-mer or lower its count. */
    private static Optional<String> findConflictWithApproximation(MergePlan plan, Columns columns) {
        if (!columns.subtracted.isEmpty()) {
            return Optional.of("{subtract} would also drop k-mers that only have the same fingerprint");
        }
        if (plan.sampleBounds().max() < columns.getInputCount()
                || plan.output().options().bounds().max() != Long.MAX_VALUE) {
            return Optional.of("an upper bound would drop k-mers that exceed it only through false positives");
        }
        if (plan.rule() == MergeRule.MIN || plan.rule() == MergeRule.FIRST) {
            return Optional.of("{rule} min and first could give counts that are too low");
        }
        return Optional.empty();
    }
}
