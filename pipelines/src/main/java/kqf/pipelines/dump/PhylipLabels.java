package kqf.pipelines.dump;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Turns sample names into labels that are one token in a PHYLIP matrix, and in the Newick tree that is built from it. */
final class PhylipLabels {
    /** The width of a label in strict PHYLIP. Shorter labels are padded, so that its readers accept them too. */
    private static final int STRICT_WIDTH = 10;

    /** Separators and the syntax of Newick, and a first character that would start a formula or a comment. */
    private static final Pattern RESERVED = Pattern.compile("[\\p{Z}\\p{Cc}()\\[\\]:;,'\"]|^[=+@#-]");

    private PhylipLabels() {}

    /** Returns distinct labels. A valid name is its own label; in others, {@code _} replaces reserved characters. */
    static List<String> createLabels(List<String> names) {
        Set<String> validNames = new HashSet<>(names);
        validNames.removeIf(name -> RESERVED.matcher(name).find());
        Set<String> usedLabels = new HashSet<>(validNames);
        List<String> labels = new ArrayList<>();
        for (String name : names) {
            String label = name;
            if (!validNames.remove(name)) {
                String stem = RESERVED.matcher(name).replaceAll("_");
                label = stem;
                for (int suffix = 2; !usedLabels.add(label); suffix++) {
                    label = stem + "_" + suffix;
                }
            }
            labels.add(label);
        }
        return labels;
    }

    static String padLabel(String label) {
        return label + " ".repeat(Math.max(0, STRICT_WIDTH - label.getBytes(UTF_8).length));
    }
}
