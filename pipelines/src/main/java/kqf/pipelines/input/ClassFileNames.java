package kqf.pipelines.input;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Derives the names of files in one directory from names of samples, which may be any text. */
public final class ClassFileNames {
    /** At up to 4 bytes each, this many characters leave 55 bytes of a file name for suffixes. */
    private static final int MAX_CHARACTERS = 50;

    private static final int MAX_ASCII_CHARACTERS = 200;

    /** A leading dot would hide the file, and a leading hyphen would look like an option. */
    private static final Pattern UNSAFE_CHARACTER = Pattern.compile("^[.-]|[^\\p{L}\\p{M}\\p{N}._+=,@-]");

    private ClassFileNames() {}

    /**
     * Returns a stem for each name, which is distinct also in a file system that ignores case. Unsafe characters become
     * underscores, and a stem that a later name has gets a number.
     */
    public static List<String> createStems(List<String> names) {
        List<String> stems = new ArrayList<>();
        Set<String> usedKeys = new HashSet<>();
        for (String name : names.reversed()) {
            String safeName = UNSAFE_CHARACTER.matcher(name).replaceAll("_");
            int maxLength =
                    safeName.chars().allMatch(character -> character < 128) ? MAX_ASCII_CHARACTERS : MAX_CHARACTERS;
            String prefix = safeName.substring(
                    0,
                    safeName.offsetByCodePoints(0, Math.min(maxLength, safeName.codePointCount(0, safeName.length()))));
            String stem = prefix;
            for (int number = 2; !usedKeys.add(SampleNameValidator.toCollisionKey(stem)); number++) {
                stem = prefix + "-" + number;
            }
            stems.add(stem);
        }
        return stems.reversed();
    }
}
