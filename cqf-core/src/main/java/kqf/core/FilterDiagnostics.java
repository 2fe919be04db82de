package kqf.core;

/**
 * Statistics from a scan of every slot of a quotient filter. Lengths are in slots, counter slots included.
 *
 * @param homes the number of home slots
 * @param filledSlots the number of slots that hold a remainder or a counter digit
 * @param distinct the number of fingerprints
 * @param runs the number of home slots that have a fingerprint
 * @param maxRunLength the length of the longest run
 * @param clusters the number of runs that start at their home; a cluster is such a run and the shifted ones after it
 * @param maxClusterLength the length of the longest cluster
 */
public record FilterDiagnostics(
        long homes,
        long filledSlots,
        long distinct,
        long runs,
        long maxRunLength,
        long clusters,
        long maxClusterLength) {
    static final FilterDiagnostics EMPTY = new FilterDiagnostics(0, 0, 0, 0, 0, 0, 0);

    /** Returns the number of slots in use for each home slot. */
    public double load() {
        return (double) filledSlots / homes;
    }

    /** Returns the mean length of a run, or 0 if there is none. */
    public double meanRunLength() {
        return (double) filledSlots / Math.max(1, runs);
    }

    /** Returns the mean length of a cluster, or 0 if there is none. */
    public double meanClusterLength() {
        return (double) filledSlots / Math.max(1, clusters);
    }

    FilterDiagnostics combineWith(FilterDiagnostics other) {
        return new FilterDiagnostics(
                homes + other.homes,
                filledSlots + other.filledSlots,
                distinct + other.distinct,
                runs + other.runs,
                Math.max(maxRunLength, other.maxRunLength),
                clusters + other.clusters,
                Math.max(maxClusterLength, other.maxClusterLength));
    }
}
