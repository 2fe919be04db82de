package kqf.io.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import kqf.io.BadInputException;

/**
 * A target for Jazzer, with KFF files or text dumps as the corpus. Reading may fail only with {@link BadInputException},
 * and the entries of an accepted text dump are those that a regular expression finds.
 */
public final class KmerTableFuzzer {
    private static final Pattern ENTRY = Pattern.compile("(?i)([ACGT]+)\\s+(\\d+)|>\\s*(\\d+)[^ACGT]+([ACGT]+)");

    private KmerTableFuzzer() {}

    public static void fuzzerTestOneInput(byte[] file) throws IOException {
        List<Map.Entry<String, Long>> entries;
        try {
            entries = KmerTableTest.read(file);
        } catch (BadInputException _) {
            return;
        }
        String text = new String(file, ISO_8859_1);
        if (text.matches("(?si)[\\s>ACGT\357].*") && !entries.equals(findEntries(text))) {
            throw new AssertionError("read " + entries + ", expected " + findEntries(text));
        }
    }

    private static List<Map.Entry<String, Long>> findEntries(String text) {
        List<Map.Entry<String, Long>> entries = new ArrayList<>();
        for (Matcher entry = ENTRY.matcher(text); entry.find(); ) {
            boolean isCountFirst = entry.group(1) == null;
            long count = Long.parseLong(entry.group(isCountFirst ? 3 : 2));
            if (count > 0) {
                entries.add(Map.entry(entry.group(isCountFirst ? 4 : 1).toUpperCase(Locale.ROOT), count));
            }
        }
        return entries;
    }
}
