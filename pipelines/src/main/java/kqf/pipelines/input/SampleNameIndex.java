package kqf.pipelines.input;

import java.text.Normalizer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kqf.pipelines.KmerFilter;
import kqf.pipelines.OptionException;
import kqf.pipelines.SampleSelection;

/** Finds samples by name or path. The samples of all filters are numbered consecutively, from 0. */
public final class SampleNameIndex {
    private static final int MAX_LISTED_NAMES = 5;

    private final Map<String, List<Integer>> samplesByName = new HashMap<>();
    private final List<String> names = new ArrayList<>();

    /** Creates an empty index. */
    public SampleNameIndex() {}

    /** Indexes the samples of {@code filters}. */
    public SampleNameIndex(List<? extends KmerFilter> filters) {
        for (KmerFilter filter : filters) {
            for (String name : filter.samples()) {
                addSample(name, filter.getSamplePath(name));
            }
        }
    }

    /** Adds the sample with the next number. */
    public void addSample(String name, String path) {
        addKey(name);
        addKey(path);
        names.add(name);
    }

    private void addKey(String name) {
        samplesByName
                .computeIfAbsent(normalizeName(name), _ -> new ArrayList<>())
                .add(names.size());
    }

    /** Returns the name of a sample. */
    public String getName(int sampleNumber) {
        return names.get(sampleNumber);
    }

    /** Returns the samples that {@code selection} selects, and rejects it if there is none. */
    public BitSet findSelected(SampleSelection selection) {
        BitSet selected = findSamples("samples", selection.included());
        if (selection.included().isEmpty()) {
            selected.set(0, names.size());
        }
        selected.andNot(findSamples("excludeSamples", selection.excluded()));
        if (selected.isEmpty()) {
            throw OptionException.of("{excludeSamples} leaves no sample");
        }
        return selected;
    }

    /** Returns the samples with any of {@code queryNames}. The error for an unknown name mentions {@code parameter}. */
    public BitSet findSamples(String parameter, Collection<String> queryNames) {
        BitSet found = new BitSet();
        List<String> unknownNames = new ArrayList<>();
        for (String name : queryNames) {
            List<Integer> samples = samplesByName.get(normalizeName(name));
            if (samples == null) {
                unknownNames.add(name);
            } else {
                samples.forEach(found::set);
            }
        }
        if (!unknownNames.isEmpty()) {
            throw OptionException.of(
                    "{" + parameter + "}: no sample is named {}; the inputs have {}",
                    abbreviateNames(unknownNames),
                    abbreviateNames(names));
        }
        return found;
    }

    /** Joins the first few of {@code names} for a message. */
    public static String abbreviateNames(List<String> names) {
        return names.size() <= MAX_LISTED_NAMES
                ? String.join(", ", names)
                : String.join(", ", names.subList(0, MAX_LISTED_NAMES)) + " and " + (names.size() - MAX_LISTED_NAMES)
                        + " more";
    }

    /** Names that come from macOS file names are decomposed, while typed ones are not. */
    private static String normalizeName(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC);
    }
}
