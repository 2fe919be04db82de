package kqf.cli.command;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import kqf.core.FilterDiagnostics;
import kqf.core.Spectrum;
import kqf.pipelines.Cohort;
import kqf.pipelines.CoverageModel;
import kqf.pipelines.KmerFilter;
import kqf.pipelines.Provenance;
import kqf.pipelines.Provenance.Loss;
import kqf.pipelines.Sample;
import kqf.pipelines.input.SelectedSamples;
import kqf.pipelines.text.TextBuffer;

/** The fields of {@code kqf info}, by name and in column order. A field that does not apply is empty. */
final class FilterInfo {
    private FilterInfo() {}

    static Map<String, Optional<?>> describeFilter(KmerFilter filter) {
        Provenance provenance = filter.provenance();
        Optional<Spectrum> spectrum =
                filter instanceof Sample sample ? Optional.of(sample.spectrum()) : Optional.empty();
        // A pattern switch would generate a class at run time, which delays the command.
        String kind = filter instanceof Sample ? "cqf" : filter instanceof Cohort ? "kqi" : "xor";
        Map<String, Optional<?>> fields = new LinkedHashMap<>();
        fields.put("name", Optional.of(provenance.name()));
        fields.put("kind", Optional.of(kind));
        fields.put("k", Optional.of(filter.shape().k()));
        fields.put("canonical", Optional.of(filter.shape().canonical()));
        fields.put("exact", Optional.of(filter.isExact() && !provenance.losses().contains(Loss.LOWER_BOUND_COUNTS)));
        fields.put("distinct", Optional.of(filter.distinct()));
        putCounts(spectrum, fields);
        fields.put("fpr", roundIfFinite(filter.falsePositiveRate()));
        fields.put("bytes", Optional.of(filter.sizeBytes()));
        fields.put("bits_per_kmer", roundIfFinite(8.0 * filter.sizeBytes() / filter.distinct()));
        fields.put("load", findLoad(filter).flatMap(FilterInfo::roundIfFinite));
        putThresholds(provenance, fields);
        putCoverage(spectrum, provenance, fields);
        fields.put("samples", Optional.of(filter.samples().size()));
        putLosses(provenance, fields);
        fields.put("has_counts", Optional.of(SelectedSamples.hasCounts(filter)));
        return fields;
    }

    /** Returns the figures, thresholds and losses of one sample of {@code filter}. */
    static Map<String, Optional<?>> describeSample(KmerFilter filter, int sampleIndex) {
        Provenance provenance = filter.sampleProvenances().get(sampleIndex);
        Optional<Spectrum> spectrum = SelectedSamples.getSpectrum(filter, sampleIndex);
        Map<String, Optional<?>> fields = new LinkedHashMap<>();
        fields.put("name", Optional.of(provenance.name()));
        fields.put(
                "distinct",
                Optional.of(
                        filter instanceof Cohort cohort ? cohort.getSampleDistinct(sampleIndex) : filter.distinct()));
        putCounts(spectrum, fields);
        putThresholds(provenance, fields);
        putCoverage(spectrum, provenance, fields);
        putLosses(provenance, fields);
        return fields;
    }

    private static Optional<Double> findLoad(KmerFilter filter) {
        if (filter instanceof Sample sample) {
            return Optional.of(sample.filter().load());
        }
        return filter instanceof Cohort cohort ? cohort.getLoad() : Optional.empty();
    }

    private static void putCounts(Optional<Spectrum> spectrum, Map<String, Optional<?>> fields) {
        fields.put("total", spectrum.map(Spectrum::total));
        fields.put("singletons", spectrum.map(counts -> counts.frequency(1)));
        fields.put("max_count", spectrum.map(Spectrum::maxCount));
        fields.put(
                "suggested_min_count",
                spectrum.flatMap(counts ->
                        CoverageModel.findCutoff(counts).stream().boxed().findAny()));
    }

    private static void putCoverage(
            Optional<Spectrum> spectrum, Provenance provenance, Map<String, Optional<?>> fields) {
        Optional<CoverageModel> model = spectrum.flatMap(counts -> CoverageModel.ofSample(counts, provenance));
        fields.put("peak", model.map(CoverageModel::peak));
        fields.put("genome_size", model.map(CoverageModel::genomeSize));
    }

    private static void putThresholds(Provenance provenance, Map<String, Optional<?>> fields) {
        boolean isCutoffUnknown =
                provenance.minCount() == 1 && provenance.losses().contains(Loss.UNKNOWN_CUTOFF);
        fields.put("applied_min_count", isCutoffUnknown ? Optional.empty() : Optional.of(provenance.minCount()));
        fields.put("applied_max_count", Optional.of(provenance.maxCount()).filter(count -> count != Long.MAX_VALUE));
        fields.put("applied_min_quality", Optional.of(provenance.minQuality()));
    }

    private static void putLosses(Provenance provenance, Map<String, Optional<?>> fields) {
        fields.put("losses", Optional.of(provenance.formatLosses()).filter(losses -> !losses.isEmpty()));
        fields.put("scaled", Optional.of(provenance.sampling().scaled()));
    }

    /** Returns the fields that require reading the entire file. */
    static Map<String, Optional<?>> describeDiagnostics(Optional<FilterDiagnostics> diagnostics) {
        Map<String, Optional<?>> fields = new LinkedHashMap<>();
        fields.put("mean_run", diagnostics.flatMap(values -> roundIfFinite(values.meanRunLength())));
        fields.put("max_run", diagnostics.map(FilterDiagnostics::maxRunLength));
        fields.put("mean_cluster", diagnostics.flatMap(values -> roundIfFinite(values.meanClusterLength())));
        fields.put("max_cluster", diagnostics.map(FilterDiagnostics::maxClusterLength));
        return fields;
    }

    private static Optional<BigDecimal> roundIfFinite(double value) {
        return Double.isFinite(value) ? Optional.of(new BigDecimal(TextBuffer.formatRate(value))) : Optional.empty();
    }
}
