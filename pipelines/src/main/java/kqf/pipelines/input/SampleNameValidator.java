package kqf.pipelines.input;

import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.util.Locale;
import java.util.Map;
import kqf.io.source.OutputCompression;
import kqf.pipelines.OptionException;
import kqf.pipelines.support.Preconditions;

/** The rules for sample names. */
public final class SampleNameValidator {
    private static final int MAX_LENGTH = 1000;
    private static final int MAX_FILE_NAME_BYTES = 255;

    private SampleNameValidator() {}

    /** Returns {@code name} if it fits in a cell of a table. */
    public static String validateName(String name) {
        Preconditions.require(
                !name.isEmpty() && name.length() <= MAX_LENGTH,
                "a sample name must have 1 to {} characters, not {}",
                MAX_LENGTH,
                name.length());
        for (int i = 0; i < name.length(); i++) {
            if (Character.isISOControl(name.charAt(i))) {
                throw new OptionException(
                        "a sample name must not contain tabs, line breaks or other control characters");
            }
        }
        return name;
    }

    /** Rejects a name that is invalid or that, followed by {@code suffix}, is not a plain file name. */
    public static void validateFileStem(String name, String suffix) {
        validateName(name);
        Preconditions.require(
                !name.contains("/") && !name.contains("\\") && !name.equals(".") && !name.equals(".."),
                "the sample name {} would leave the output directory",
                name);
        Preconditions.require(
                (name + suffix).getBytes(StandardCharsets.UTF_8).length <= MAX_FILE_NAME_BYTES,
                "the sample name {} is too long for a file name",
                name);
    }

    /** Returns a key that is equal for names that collide in a file system that ignores case or normalizes Unicode. */
    public static String toCollisionKey(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC).toLowerCase(Locale.ROOT);
    }

    /** Adds {@code name} to {@code namesByKey}, and rejects it if it collides with an earlier name. */
    public static void requireNoCollision(String name, Map<String, String> namesByKey) {
        String previous = namesByKey.put(toCollisionKey(name), name);
        if (previous != null) {
            throw OptionException.of("the sample names {} and {} clash as file names", previous, name);
        }
    }

    /** Returns {@code fileName} without its extension and any compression extensions. */
    public static String getStem(String fileName) {
        String stem = fileName;
        for (int dotIndex = stem.lastIndexOf('.'); dotIndex > 0; dotIndex = stem.lastIndexOf('.')) {
            boolean isCompressed = OutputCompression.forFileName(stem) != null;
            stem = stem.substring(0, dotIndex);
            if (!isCompressed) {
                break;
            }
        }
        return stem;
    }
}
