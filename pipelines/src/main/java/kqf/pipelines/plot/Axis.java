package kqf.pipelines.plot;

import java.util.stream.DoubleStream;

/** A labelled range of values, with integer ticks. */
record Axis(String label, double min, double max, boolean isLogarithmic) {
    private static final int MAX_TICK_COUNT = 9;

    /** Returns an axis with a unit interval around each count from {@code firstCount} to {@code lastCount}. */
    static Axis ofCounts(String label, int firstCount, int lastCount) {
        return new Axis(label, firstCount - 0.5, lastCount + 0.5, false);
    }

    /** Returns an axis from no k-mers to somewhat above {@code maxFrequency}. */
    static Axis ofFrequencies(double maxFrequency, boolean isLogarithmic) {
        double max = Math.max(1, maxFrequency);
        return isLogarithmic
                ? new Axis("distinct k-mers (log scale)", 0.5, 10 * Math.pow(10, Math.floor(Math.log10(max))), true)
                : new Axis("distinct k-mers", 0, 1.15 * max, false);
    }

    /** Returns the position of {@code value} from 0 to 1, clamped. */
    double toFraction(double value) {
        double clamped = Math.clamp(value, min, max);
        return isLogarithmic ? Math.log(clamped / min) / Math.log(max / min) : (clamped - min) / (max - min);
    }

    double[] computeTicks() {
        if (isLogarithmic) {
            return DoubleStream.iterate(1, tick -> tick <= max, tick -> 10 * tick)
                    .toArray();
        }
        double step = roundUpStep((max - min) / MAX_TICK_COUNT);
        return DoubleStream.iterate(Math.ceil(min / step) * step, tick -> tick <= max, tick -> tick + step)
                .toArray();
    }

    /** Returns the first of 1, 2, 5, 10, 20 and so on that is at least {@code minStep}. */
    private static double roundUpStep(double minStep) {
        double power = Math.pow(10, Math.floor(Math.log10(Math.max(1, minStep))));
        return power * (minStep <= power ? 1 : minStep <= 2 * power ? 2 : minStep <= 5 * power ? 5 : 10);
    }
}
