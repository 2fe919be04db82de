package kqf.pipelines.backend;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleSupplier;
import kqf.core.FilterSpec;
import kqf.core.Resources;
import kqf.core.Spectrum;
import kqf.io.BadInputException;
import kqf.pipelines.CountBounds;
import kqf.pipelines.KmerFilter;
import kqf.pipelines.Progress;
import kqf.pipelines.Provenance;
import kqf.pipelines.Written;
import kqf.pipelines.storage.InputSet;
import kqf.pipelines.storage.Location;
import kqf.pipelines.support.Preconditions;

/** Runs one plan on any backend: validates its inputs, resolves its thresholds, and writes and commits its filter. */
public final class SampleJob {
    /** A counted sample, and the number of records in each of its inputs. */
    record CountResult(Written written, List<Long> recordCounts) {}

    private SampleJob() {}

    /** Counts a sample with all resources of {@code backend}. */
    public static Written runCount(ExecutionBackend backend, CountPlan plan, Progress progress) throws IOException {
        requireUniqueInputs(plan.inputs());
        plan.output().requireNoIndex();
        return countSample(backend, plan, backend.getResources(), progress).written();
    }

    /** Counts a sample whose inputs have been validated. */
    static CountResult countSample(ExecutionBackend backend, CountPlan plan, Resources resources, Progress progress)
            throws IOException {
        String name = plan.output().getSampleName();
        CountOptions options = plan.options();
        Provenance provenance = new Provenance(name, options.toShape(), 1, Long.MAX_VALUE, options.minQuality())
                .withScaled(plan.getSampling().scaled());
        PendingCount count = backend.countKmers(plan, resources, progress);
        try (PendingFilter filter = count.filter()) {
            Written written = writeFilter(
                    filter,
                    provenance,
                    plan.output(),
                    () -> count.statistics().get().totalOccurrences(),
                    progress);
            PendingCount.Statistics statistics = count.statistics().get();
            warnOfEmptyInputs(plan, statistics, progress);
            return new CountResult(written, statistics.recordCounts());
        }
    }

    private static void warnOfEmptyInputs(CountPlan plan, PendingCount.Statistics statistics, Progress progress) {
        long recordCount = 0;
        for (int i = 0; i < plan.inputs().size(); i++) {
            recordCount += statistics.recordCounts().get(i);
            if (statistics.recordCounts().get(i) == 0) {
                progress.reportWarning(plan.inputs().get(i) + ": the input is empty: it has no sequence records");
            }
        }
        if (recordCount > 0 && statistics.totalOccurrences() == 0) {
            progress.reportWarning(plan.output().getSampleName() + ": no k-mers: "
                    + (plan.getSampling().isSampled()
                            ? "sampling one in " + plan.getSampling().scaled() + " selected none, or "
                            : "")
                    + "every sequence is shorter than k = " + plan.options().k()
                    + " or interrupted by ambiguous or low-quality bases");
        }
    }

    /** Merges filters, which must agree in k and strand mode. */
    public static Written runMerge(ExecutionBackend backend, MergePlan plan, Progress progress) throws IOException {
        requireUniqueInputs(plan.listFiles());
        plan.output().requireNoIndex();
        ResolvedMerge merge = ResolvedMerge.resolvePlan(plan, backend instanceof LocalBackend, progress);
        try (PendingFilter filter = backend.mergeFilters(merge.plan(), merge.operator(), progress)) {
            return writeFilter(filter, merge.provenance(), plan.output(), merge::totalOccurrences, progress);
        }
    }

    private static void requireUniqueInputs(List<Location> inputs) throws BadInputException {
        InputSet inputSet = new InputSet();
        for (Location input : inputs) {
            inputSet.addUnique(input);
        }
    }

    /**
     * Applies the options of {@code output} to {@code filter}, then writes and commits it.
     *
     * @param origin the provenance before those options
     * @param totalOccurrences the sum of all counts, or 0 if unknown; read after the writing
     */
    public static Written writeFilter(
            PendingFilter filter,
            Provenance origin,
            OutputPlan output,
            DoubleSupplier totalOccurrences,
            Progress progress)
            throws IOException {
        CountBounds requested = output.options().bounds();
        CountBounds bounds =
                requested.isAuto() ? requested.resolve(origin.name(), filter.computeSpectrum(), progress) : requested;
        Provenance provenance = origin.withCountBounds(bounds);
        Map<String, String> attributes = provenance.attributes();
        double targetRate = Objects.requireNonNullElse(output.options().falsePositiveRate(), 0.0);
        if (targetRate > 0) {
            // A filter that is loaded for updates rejects insertions that would exceed this rate.
            attributes.put(FilterSpec.TARGET_RATE_ATTRIBUTE, Double.toString(targetRate));
        }
        PendingFilter.WriteResult result = filter.writeOutput(bounds, targetRate, provenance.sampling(), attributes);
        Written written = createWritten(output.location(), provenance, result.fingerprintBits(), result.spectrum());
        Preconditions.require(
                targetRate == 0 || written.falsePositiveRate() <= targetRate,
                "{falsePositiveRate} {} cannot be met: the inputs' fingerprints give {};"
                        + " count them again with a lower {falsePositiveRate}, or accept a higher one",
                targetRate,
                written.falsePositiveRate());
        filter.commitOutput();
        if (!requested.isAuto() && !bounds.equals(CountBounds.ALL)) {
            bounds.warnIfNearlyAllDropped(
                    origin.name(), result.spectrum().total().doubleValue(), totalOccurrences.getAsDouble(), progress);
        }
        if (provenance.losses().contains(Provenance.Loss.LOWER_BOUND_COUNTS)) {
            progress.reportWarning(origin.name() + ": the counts are lower bounds, and k-mers may be missing,"
                    + " because k-mers were dropped from the inputs before their counts were combined");
        }
        return written;
    }

    static Written createWritten(Location file, Provenance provenance, int fingerprintBits, Spectrum spectrum) {
        return new Written(
                file.getLocalPath().orElseGet(() -> Path.of(file.getUri().getPath())),
                provenance,
                spectrum.distinct(),
                KmerFilter.computeFalsePositiveRate(provenance, fingerprintBits, spectrum.distinct()));
    }
}
