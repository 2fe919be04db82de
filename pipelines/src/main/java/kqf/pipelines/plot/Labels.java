package kqf.pipelines.plot;

import java.math.BigDecimal;
import java.math.MathContext;

/** Formats numbers and names for plots. */
final class Labels {
    private static final String[] SI_PREFIXES = {"", "k", "M", "G", "T", "P", "E"};

    private Labels() {}

    /** Returns {@code number} to three significant digits. */
    static String formatNumber(double number) {
        return new BigDecimal(number, new MathContext(3)).stripTrailingZeros().toPlainString();
    }

    /** Returns a fraction as a percentage with at most two decimals, or {@code NA} for NaN. */
    static String formatPercentage(double fraction) {
        return Double.isNaN(fraction) ? "NA" : formatNumber(Math.round(10_000 * fraction) / 100.0) + "%";
    }

    /** Returns three significant digits and an SI prefix, such as {@code 4.62 Mbp}; {@code unit} may be empty. */
    static String formatQuantity(double number, String unit) {
        int power = Math.clamp((long) Math.log10(Math.max(1, number * 1.0005)) / 3, 0, SI_PREFIXES.length - 1);
        return (formatNumber(number / Math.pow(1000, power)) + " " + SI_PREFIXES[power] + unit).strip();
    }

    /** Returns the suffix of the title of a plot that is scaled up from one in {@code scaled} k-mers. */
    static String formatSampling(int scaled) {
        return scaled == 1 ? "" : ", estimated from 1/" + scaled;
    }

    /** Returns at most {@code maxLength} characters of {@code name}: its end, where paths differ. */
    static String abbreviateName(String name, int maxLength) {
        return name.length() <= maxLength ? name : "…" + name.substring(name.length() - maxLength + 1);
    }
}
