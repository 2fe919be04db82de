package kqf.pipelines.support;

import kqf.pipelines.OptionException;

/** Validates options. Each method throws an {@link OptionException} that names the Java parameter. */
public final class Preconditions {
    private Preconditions() {}

    /** Throws {@link OptionException#of} unless {@code condition} holds. */
    public static void require(boolean condition, String template, Object... arguments) {
        if (!condition) {
            throw OptionException.of(template, arguments);
        }
    }

    /** Returns {@code value} if it is from {@code min} to {@code max}, inclusive. */
    public static long requireInRange(String parameter, long value, long min, long max) {
        if (value < min || value > max) {
            String bounds = max >= Integer.MAX_VALUE ? "at least " + min : "from " + min + " to " + max;
            throw OptionException.of("{" + parameter + "} must be {}, not {}", bounds, value);
        }
        return value;
    }

    /** Returns {@code value} if it is at least 1. */
    public static long requirePositive(String parameter, long value) {
        return requireInRange(parameter, value, 1, Long.MAX_VALUE);
    }

    /** Returns {@code value} if it is from 0 to 1, inclusive. */
    public static double requireFraction(String parameter, double value) {
        if (!(value >= 0 && value <= 1)) {
            throw OptionException.of("{" + parameter + "} must be from 0 to 1, not {}", value);
        }
        return value;
    }
}
