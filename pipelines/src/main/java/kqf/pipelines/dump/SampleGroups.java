package kqf.pipelines.dump;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import kqf.pipelines.input.SampleNameIndex;
import kqf.pipelines.support.Preconditions;

/** The assignment of the columns of a matrix to named groups, which are numbered in order of first appearance. */
public final class SampleGroups {
    private static final int NO_GROUP = -1;

    private final List<String> groupNames;
    private final int[] groupIndexes;

    /**
     * Assigns a group to each of the {@code selected} samples. Every key of {@code groupsBySample} must name a sample of
     * {@code nameIndex}, and every selected sample must have one group.
     */
    public SampleGroups(Map<String, String> groupsBySample, SampleNameIndex nameIndex, BitSet selected) {
        Map<String, List<String>> samplesByGroup = new LinkedHashMap<>();
        groupsBySample.forEach((sample, group) ->
                samplesByGroup.computeIfAbsent(group, _ -> new ArrayList<>()).add(sample));
        groupNames = List.copyOf(samplesByGroup.keySet());
        int[] groupsBySampleNumber = new int[selected.length()];
        Arrays.fill(groupsBySampleNumber, NO_GROUP);
        int group = 0;
        for (List<String> sampleNames : samplesByGroup.values()) {
            BitSet members = nameIndex.findSamples("groups", sampleNames);
            members.and(selected);
            for (int sample : members.stream().toArray()) {
                Preconditions.require(
                        groupsBySampleNumber[sample] == NO_GROUP,
                        "{groups} assigns {} to two groups",
                        nameIndex.getName(sample));
                groupsBySampleNumber[sample] = group;
            }
            group++;
        }
        List<String> unassignedNames = selected.stream()
                .filter(sample -> groupsBySampleNumber[sample] == NO_GROUP)
                .mapToObj(nameIndex::getName)
                .toList();
        Preconditions.require(
                unassignedNames.isEmpty(),
                "{groups} has no group for {}; add a row for each, or omit them with {excludeSamples}",
                SampleNameIndex.abbreviateNames(unassignedNames));
        groupIndexes =
                selected.stream().map(sample -> groupsBySampleNumber[sample]).toArray();
    }

    /** Returns the name of each group. */
    public List<String> getGroupNames() {
        return groupNames;
    }

    /** Returns the group of each selected sample. */
    public int[] getGroupIndexes() {
        return groupIndexes;
    }

    /** Returns a summary with the number of samples in each group. */
    public String formatSizes() {
        int[] sizes = new int[groupNames.size()];
        IntStream.of(groupIndexes).forEach(group -> sizes[group]++);
        StringJoiner summary = new StringJoiner(", ", "samples per group: ", "");
        for (int group = 0; group < sizes.length; group++) {
            summary.add(groupNames.get(group) + " " + sizes[group]);
        }
        return summary.toString();
    }
}
