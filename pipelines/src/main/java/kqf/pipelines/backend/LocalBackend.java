package kqf.pipelines.backend;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import kqf.core.FingerprintSource;
import kqf.core.Resources;
import kqf.io.format.ReadOptions;
import kqf.kmer.shape.KmerShape;
import kqf.pipelines.CountBounds;
import kqf.pipelines.KmerFilter;
import kqf.pipelines.Output;
import kqf.pipelines.Progress;
import kqf.pipelines.count.KmerCounter;
import kqf.pipelines.count.SmallSampleCounter;
import kqf.pipelines.input.FilterGroup;
import kqf.pipelines.input.SelectedSamples;
import kqf.pipelines.input.SequenceInput;
import kqf.pipelines.merge.SampleMatrix;
import kqf.pipelines.storage.LocalFile;
import kqf.pipelines.storage.Location;
import kqf.pipelines.storage.Storage;
import kqf.pipelines.support.Closeables;

/** Runs plans on the threads of this process, over local files. */
public final class LocalBackend implements ExecutionBackend {
    private final Resources totalResources;

    /** Creates a backend that stays within {@code totalResources}. */
    public LocalBackend(Resources totalResources) {
        this.totalResources = totalResources;
    }

    @Override
    public Storage getStorage() {
        return Storage.LOCAL;
    }

    @Override
    public Resources getResources() {
        return totalResources;
    }

    @Override
    public PendingCount countKmers(CountPlan plan, Resources resources, Progress progress) throws IOException {
        List<SequenceInput> inputs = LocalFile.listLocalPaths(plan.inputs()).stream()
                .map(SequenceInput::of)
                .toList();
        ReadOptions readOptions =
                plan.options().toReadOptions(plan.reference() == null ? null : toPath(plan.reference()));
        return Closeables.transferOwnership(openOutput(plan.output(), plan.listFiles()), output -> {
            KmerShape shape = plan.options().toShape();
            Optional<SmallSampleCounter.Result> smallResult = plan.isOneOfMany()
                    ? SmallSampleCounter.tryCountKmers(inputs, shape, plan.getSampling(), readOptions, resources)
                    : Optional.empty();
            if (smallResult.isPresent()) {
                SmallSampleCounter.Result small = smallResult.get();
                return new PendingCount(
                        new LocalPendingFilter(small.counts(), () -> {}, output, resources, progress, "writing"),
                        () -> new PendingCount.Statistics(small.recordCounts(), (double) small.totalOccurrences()));
            }
            CountBounds bounds = plan.output().options().bounds();
            long minCount = bounds.isAuto() ? 1 : bounds.min();
            KmerCounter.Result result = KmerCounter.countKmers(
                    inputs, shape, plan.getSampling(), minCount, readOptions, resources, progress);
            return Closeables.transferOwnership(result.sorter(), sorter -> {
                var statistics = new PendingCount.Statistics(result.recordCounts(), sorter.getTotalCount());
                return new PendingCount(
                        new LocalPendingFilter(
                                sorter, sorter, output, sorter.finishWriting(resources), progress, "writing"),
                        () -> statistics);
            });
        });
    }

    @Override
    public PendingFilter mergeFilters(MergePlan plan, MergeOperator operator, Progress progress) throws IOException {
        List<Location> files = plan.listFiles();
        return Closeables.transferOwnership(
                FilterGroup.open(LocalFile.listLocalPaths(files), KmerFilter::open), filters -> {
                    SelectedSamples samples = SelectedSamples.selectResolved(
                            filters, operator.selectedSamples(), operator.columnBounds(), operator.scaled());
                    FingerprintSource merged = operator.combineColumns(SampleMatrix.of(samples));
                    return new LocalPendingFilter(
                            merged,
                            filters::close,
                            openOutput(plan.output(), files),
                            totalResources,
                            progress,
                            "merging");
                });
    }

    /** Opens a local output, unless it would overwrite one of {@code inputs}, a protected file or sequences. */
    public static Output openOutput(OutputPlan plan, List<Location> inputs) throws IOException {
        return Output.toFilter(toPath(plan.location()), LocalFile.listLocalPaths(plan.listProtectedFiles(inputs)));
    }

    private static Path toPath(Location location) {
        return location.getLocalPath().orElseThrow();
    }
}
