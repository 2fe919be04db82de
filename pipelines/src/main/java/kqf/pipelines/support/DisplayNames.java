package kqf.pipelines.support;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Makes the names of samples unambiguous in output. */
public final class DisplayNames {
    private DisplayNames() {}

    /** Returns {@code names}, with each one that occurs more than once replaced by the path at the same index. */
    public static List<String> replaceDuplicates(List<String> names, List<String> paths) {
        Set<String> uniqueNames = new HashSet<>();
        Set<String> duplicateNames = new HashSet<>();
        for (String name : names) {
            if (!uniqueNames.add(name)) {
                duplicateNames.add(name);
            }
        }
        List<String> displayNames = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            displayNames.add(duplicateNames.contains(names.get(i)) ? paths.get(i) : names.get(i));
        }
        return displayNames;
    }
}
