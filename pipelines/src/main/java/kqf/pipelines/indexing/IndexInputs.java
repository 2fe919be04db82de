package kqf.pipelines.indexing;

import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import kqf.core.FilterFileException;
import kqf.core.store.FileKind;
import kqf.io.BadInputException;
import kqf.io.source.StandardStreamPath;
import kqf.pipelines.Cohort;
import kqf.pipelines.KmerFilter;
import kqf.pipelines.SampleSelection;
import kqf.pipelines.backend.SampleFiles;
import kqf.pipelines.input.SampleNameIndex;
import kqf.pipelines.support.Preconditions;

/**
 * The samples that go into an index, selected before any is counted.
 *
 * @param storedSamples the selected samples of the filters, numbered as by {@link SampleNameIndex}
 * @param sequenceSamples the selected samples that remain to be counted
 */
public record IndexInputs(BitSet storedSamples, List<SampleFiles> sequenceSamples) {
    private static final List<String> FILTER_SUFFIXES = List.of(".cqf", ".kqi", ".xor");

    /**
     * Returns whether {@code file} is meant as a filter rather than as sequences. A damaged filter is one too, so that
     * it is reported as such and never counted as an empty sample.
     */
    public static boolean isFilter(Path file) {
        String name = String.valueOf(file.getFileName());
        if (FILTER_SUFFIXES.stream().anyMatch(name::endsWith)) {
            return true;
        }
        if (StandardStreamPath.isStandardStream(file) || !Files.isRegularFile(file)) {
            return false;
        }
        try {
            FileKind.detectKind(file);
            return true;
        } catch (FilterFileException e) {
            boolean isEmptySequenceFile = file.toFile().length() == 0 && name.contains(".");
            return e.problem() != FilterFileException.Problem.FOREIGN && !isEmptySequenceFile;
        }
    }

    /** Applies {@code selection}, and rejects selected samples whose names would be ambiguous in the index. */
    public static IndexInputs select(List<KmerFilter> filters, List<SampleFiles> sequences, SampleSelection selection)
            throws BadInputException {
        SampleNameIndex storedNames = new SampleNameIndex(filters);
        Set<String> sequenceOnlyNames = new HashSet<>();
        sequences.forEach(sample -> sequenceOnlyNames.add(normalizeName(sample.name())));
        int storedCount = 0;
        for (KmerFilter filter : filters) {
            filter.samples().forEach(name -> sequenceOnlyNames.remove(normalizeName(name)));
            storedCount += filter.samples().size();
        }
        Set<String> included = normalizeNames(selection.included());
        Set<String> excluded = normalizeNames(selection.excluded());
        BitSet stored = storedNames.findSamples("samples", removeNames(included, sequenceOnlyNames));
        if (included.isEmpty()) {
            stored.set(0, storedCount);
        }
        stored.andNot(storedNames.findSamples("excludeSamples", removeNames(excluded, sequenceOnlyNames)));
        List<SampleFiles> selected = sequences.stream()
                .filter(sample -> {
                    String name = normalizeName(sample.name());
                    return (included.isEmpty() || included.contains(name)) && !excluded.contains(name);
                })
                .toList();
        Preconditions.require(!stored.isEmpty() || !selected.isEmpty(), "{excludeSamples} leaves no sample");
        IndexInputs inputs = new IndexInputs(stored, selected);
        inputs.requireDistinctNames(filters);
        return inputs;
    }

    private static String normalizeName(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC);
    }

    private static Set<String> normalizeNames(List<String> names) {
        return names.stream().map(IndexInputs::normalizeName).collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private static List<String> removeNames(Set<String> names, Set<String> removed) {
        return names.stream().filter(name -> !removed.contains(name)).toList();
    }

    /**
     * Counted samples with the same name are stored under their paths. Any other repeated name is rejected: it is
     * probably one sample given twice.
     */
    private void requireDistinctNames(List<KmerFilter> filters) throws BadInputException {
        Map<String, KmerFilter> filtersByName = new HashMap<>();
        int sampleNumber = 0;
        for (KmerFilter filter : filters) {
            for (String name : filter.samples()) {
                if (storedSamples.get(sampleNumber++)) {
                    addName(name, filter, filtersByName);
                    addName(filter.getSamplePath(name), filter, filtersByName);
                }
            }
        }
        for (SampleFiles sample : sequenceSamples) {
            KmerFilter previous = filtersByName.get(sample.name());
            if (previous != null) {
                throw createDuplicateException(sample.fileGroups().getFirst().getFirst(), sample.name(), previous);
            }
        }
    }

    private static void addName(String name, KmerFilter filter, Map<String, KmerFilter> filtersByName)
            throws BadInputException {
        KmerFilter previous = filtersByName.putIfAbsent(name, filter);
        if (previous != null && !previous.equals(filter) && (previous instanceof Cohort || filter instanceof Cohort)) {
            throw createDuplicateException(filter.file(), name, previous);
        }
    }

    private static BadInputException createDuplicateException(Object file, String name, KmerFilter previous) {
        return BadInputException.of(
                file.toString(),
                "its sample {} has the same name as one in {}; to replace that, add {excludeSamples} {}",
                name,
                previous.file(),
                previous.getSamplePath(name));
    }
}
