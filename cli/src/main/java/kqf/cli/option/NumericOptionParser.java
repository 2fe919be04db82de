package kqf.cli.option;

import kqf.pipelines.CountBounds;
import kqf.pipelines.support.Preconditions;

/** Parses options that take a positive integer or a keyword. */
public final class NumericOptionParser {
    private NumericOptionParser() {}

    /** Parses {@code N|auto} for a parameter such as {@code minCount}; {@code auto} is {@link CountBounds#AUTO}. */
    public static long parseMinCount(String parameter, String value) {
        return value.equals("auto") ? CountBounds.AUTO : parsePositive(parameter, value, "auto");
    }

    static long parsePositive(String parameter, String value, String keyword) {
        Preconditions.require(
                value.matches("0*[1-9]\\d{0,17}"),
                "{" + parameter + "} must be {} or an integer of at least 1, not {}",
                keyword,
                value);
        return Long.parseLong(value);
    }
}
