package kqf.pipelines;

import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import kqf.core.FingerprintSource;
import kqf.core.Spectrum;
import kqf.core.source.Sources;
import kqf.core.store.SectionFormat;
import kqf.io.BadInputException;
import kqf.kmer.KmerHash;
import kqf.kmer.shape.KmerShape;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.support.Preconditions;

/**
 * What a filter records of its k-mers and of those that were dropped. A threshold is recorded only if every k-mer meets
 * it; whatever else was dropped is a {@link Loss}.
 *
 * @param name the sample's name
 * @param shape k and the strand mode
 * @param minCount k-mers with lower counts were dropped; 1 for no threshold
 * @param maxCount k-mers with higher counts were dropped; {@link Long#MAX_VALUE} for no threshold
 * @param minQuality k-mers with a base of lower Phred quality were not counted; 0 for no threshold
 * @param losses the data loss that the thresholds do not describe
 * @param sampling the k-mers that the filter is restricted to; thresholds and losses describe only those
 */
public record Provenance(
        String name,
        KmerShape shape,
        long minCount,
        long maxCount,
        int minQuality,
        Set<Loss> losses,
        Sampling sampling) {
    /** The oldest format version whose readers interpret sampled fingerprints correctly. */
    private static final int SAMPLED_FORMAT_VERSION = 2;
    /**
     * The stored {@code max_count} of a filter with losses and no upper threshold. Readers that ignore the attribute
     * {@code losses} thus still treat the filter as incomplete, and their merges propagate the value.
     */
    private static final long INCOMPLETE_MAX_COUNT = Long.MAX_VALUE - 1;

    /** A kind of data loss that count thresholds cannot describe. */
    public enum Loss {
        /** K-mers were dropped by count at a threshold that is unknown, or that differs between merged inputs. */
        UNKNOWN_CUTOFF(1),
        /** K-mers were removed by an intersection, a subtraction or a bound on the number of samples. */
        SET_OPERATION(2),
        /** Incomplete inputs were combined, so counts may be too low and k-mers may be missing. */
        LOWER_BOUND_COUNTS(4);

        private final long flag;

        Loss(long flag) {
            this.flag = flag;
        }

        /** Returns the name in lower case, as files store it. */
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Copies {@code losses}, which then iterates in declaration order. */
    public Provenance {
        losses = Collections.unmodifiableSet(losses.isEmpty() ? EnumSet.noneOf(Loss.class) : EnumSet.copyOf(losses));
        if (sampling.getStoredBits(shape) < 1) {
            throw OptionException.of(
                    "{scaled} must be less than the {} possible k-mers at k = {}, not {}",
                    1L << shape.bits(),
                    shape.k(),
                    sampling.scaled());
        }
    }

    /** Creates a provenance without losses or sampling. */
    public Provenance(String name, KmerShape shape, long minCount, long maxCount, int minQuality) {
        this(name, shape, minCount, maxCount, minQuality, Set.of(), Sampling.ALL);
    }

    /** Returns the provenance of k-mers of which none was dropped. */
    public static Provenance of(String name, KmerShape shape) {
        return new Provenance(name, shape, 1, Long.MAX_VALUE, 0);
    }

    /**
     * Returns the provenance of a merge, before any bounds on its resulting counts.
     *
     * @param inputs the inputs, without the subtracted ones, each after its own {@link #withCountBounds}
     * @param minSamples the minimum number of inputs that contain a retained k-mer
     * @param maxSamples the maximum number
     * @param hasSubtraction whether any filter is subtracted
     */
    public static Provenance ofMerge(
            String name,
            List<Provenance> inputs,
            MergeRule rule,
            int minSamples,
            int maxSamples,
            boolean hasSubtraction) {
        Provenance union = ofUnion(name, inputs);
        boolean combinesCounts = inputs.size() > 1;
        long minCount = rule == MergeRule.SAMPLES ? 1 : union.minCount;
        long maxCount = rule == MergeRule.SAMPLES || (rule == MergeRule.SUM && combinesCounts)
                ? Long.MAX_VALUE
                : union.maxCount;
        Provenance merged =
                new Provenance(name, union.shape, minCount, maxCount, union.minQuality, union.losses, union.sampling);
        if (hasSubtraction || minSamples > 1 || maxSamples < inputs.size()) {
            merged = merged.withLoss(Loss.SET_OPERATION);
        }
        // In an intersection every input contributes its count, so none is too low.
        boolean mayOmitCounts = minSamples < inputs.size() && !inputs.stream().allMatch(Provenance::isComplete);
        if (mayOmitCounts && rule != MergeRule.MIN && rule != MergeRule.FIRST) {
            return merged.withLoss(Loss.LOWER_BOUND_COUNTS);
        }
        boolean retainsThresholds =
                inputs.stream().allMatch(input -> input.minCount == minCount && input.maxCount == maxCount);
        return retainsThresholds ? merged : merged.withLoss(Loss.UNKNOWN_CUTOFF);
    }

    /** Returns the thresholds that all of {@code inputs} meet, the losses of any, and the sparsest sampling. */
    static Provenance ofUnion(String name, List<Provenance> inputs) {
        long minCount = Long.MAX_VALUE;
        long maxCount = 1;
        int minQuality = Integer.MAX_VALUE;
        Set<Loss> losses = EnumSet.noneOf(Loss.class);
        Sampling sampling = Sampling.ALL;
        for (Provenance input : inputs) {
            sampling = sampling.max(input.sampling);
            minCount = Math.min(minCount, input.minCount);
            maxCount = Math.max(maxCount, input.maxCount);
            minQuality = Math.min(minQuality, input.minQuality);
            losses.addAll(input.losses);
        }
        return new Provenance(name, inputs.getFirst().shape, minCount, maxCount, minQuality, losses, sampling);
    }

    /** Parses the result of {@link #attributes}; {@code fileName} is for error messages. */
    public static Provenance parseAttributes(String fileName, Map<String, String> attributes) throws BadInputException {
        String hash = attributes.get("hash");
        if (!KmerHash.NAME.equals(hash)) {
            throw new BadInputException(fileName, "its hash is " + hash + ", not the k-mer hash " + KmerHash.NAME);
        }
        try {
            Set<Loss> losses = parseLosses(attributes.getOrDefault("losses", ""));
            long maxCount = Long.parseLong(attributes.get("max_count"));
            if (maxCount == INCOMPLETE_MAX_COUNT && losses.isEmpty()) {
                losses.add(Loss.UNKNOWN_CUTOFF);
            }
            return new Provenance(
                    attributes.getOrDefault("name", ""),
                    new KmerShape(Integer.parseInt(attributes.get("k")), "true".equals(attributes.get("canonical"))),
                    Long.parseLong(attributes.get("min_count")),
                    maxCount == INCOMPLETE_MAX_COUNT ? Long.MAX_VALUE : maxCount,
                    Integer.parseInt(attributes.get("min_quality")),
                    losses,
                    new Sampling(Integer.parseInt(attributes.getOrDefault("scaled", "1"))));
        } catch (IllegalArgumentException e) {
            throw new BadInputException(fileName, "its k-mer attributes are missing or invalid", e);
        }
    }

    private static Set<Loss> parseLosses(String text) {
        Set<Loss> losses = EnumSet.noneOf(Loss.class);
        for (String loss : text.split(",", -1)) {
            if (!loss.isEmpty()) {
                losses.add(Loss.valueOf(loss.toUpperCase(Locale.ROOT)));
            }
        }
        return losses;
    }

    /** Returns the attributes under which a filter file stores this provenance, in a mutable map. */
    public Map<String, String> attributes() {
        Map<String, String> attributes = new TreeMap<>();
        attributes.put("hash", KmerHash.NAME);
        attributes.put("name", name);
        attributes.put("k", Integer.toString(shape.k()));
        attributes.put("canonical", Boolean.toString(shape.canonical()));
        attributes.put("min_count", Long.toString(minCount));
        attributes.put(
                "max_count", Long.toString(losses.isEmpty() ? maxCount : Math.min(maxCount, INCOMPLETE_MAX_COUNT)));
        attributes.put("min_quality", Integer.toString(minQuality));
        if (!losses.isEmpty()) {
            attributes.put("losses", formatLosses());
        }
        if (sampling.isSampled()) {
            attributes.put("scaled", Integer.toString(sampling.scaled()));
            attributes.put(SectionFormat.VERSION_ATTRIBUTE, Integer.toString(SAMPLED_FORMAT_VERSION));
        }
        return attributes;
    }

    /** Returns the names of the losses, separated by commas. */
    public String formatLosses() {
        StringJoiner names = new StringJoiner(",");
        for (Loss loss : losses) {
            names.add(loss.toString());
        }
        return names.toString();
    }

    /** Returns whether no selected k-mer was dropped, so that one that is absent is absent from the reads. */
    public boolean isComplete() {
        return minCount == 1 && maxCount == Long.MAX_VALUE && losses.isEmpty();
    }

    /** Returns the provenance after dropping the k-mers outside {@code bounds}, which must be resolved. */
    public Provenance withCountBounds(CountBounds bounds) {
        bounds.requireResolved();
        return new Provenance(
                name,
                shape,
                Math.max(minCount, bounds.min()),
                Math.min(maxCount, bounds.max()),
                minQuality,
                losses,
                sampling);
    }

    /**
     * Relaxes the thresholds that a counting filter's {@code spectrum} violates: a stored threshold may be that of only
     * some inputs of a merge.
     */
    public Provenance reconcileWithCounts(Spectrum spectrum, int fingerprintBits) {
        boolean violatesMin = spectrum.distinct(1, minCount - 1) > 0;
        // In an approximate filter, colliding k-mers may add up to more than the threshold.
        boolean violatesMax = fingerprintBits == getExactBits() && spectrum.maxCount() > maxCount;
        if (!violatesMin && !violatesMax) {
            return this;
        }
        return new Provenance(
                        name,
                        shape,
                        violatesMin ? spectrum.counts()[0] : minCount,
                        violatesMax ? Long.MAX_VALUE : maxCount,
                        minQuality,
                        losses,
                        sampling)
                .withLoss(Loss.LOWER_BOUND_COUNTS);
    }

    /** Returns the losses as a bit set, for formats that store only numbers. */
    public long getLossFlags() {
        return losses.stream().mapToLong(loss -> loss.flag).sum();
    }

    /** Returns the provenance with the losses of {@link #getLossFlags} added. */
    public Provenance withLossFlags(long flags) {
        Provenance extended = this;
        for (Loss loss : Loss.values()) {
            if ((flags & loss.flag) != 0) {
                extended = extended.withLoss(loss);
            }
        }
        return extended;
    }

    Provenance withName(String newName) {
        return new Provenance(newName, shape, minCount, maxCount, minQuality, losses, sampling);
    }

    /** Returns the provenance with {@code loss} added. */
    public Provenance withLoss(Loss loss) {
        Set<Loss> extended = EnumSet.of(loss);
        extended.addAll(losses);
        return new Provenance(name, shape, minCount, maxCount, minQuality, extended, sampling);
    }

    /** Returns the width of the stored fingerprints of an exact filter. */
    public int getExactBits() {
        return sampling.getStoredBits(shape);
    }

    /**
     * Returns the provenance after keeping one in {@code scaled} k-mers, or fewer if it already does.
     *
     * @throws OptionException if {@code scaled} is invalid, or too large for k
     */
    public Provenance withScaled(int scaled) {
        return new Provenance(
                name, shape, minCount, maxCount, minQuality, losses, sampling.max(new Sampling(requireScaled(scaled))));
    }

    /** Returns {@code scaled}, or throws an {@link OptionException} if it is no valid {@link Sampling}. */
    public static int requireScaled(int scaled) {
        Preconditions.require(
                Sampling.isValid(scaled),
                "{scaled} must be a power of two from 1 to {}, not {}",
                Sampling.MAX_SCALED,
                scaled);
        return scaled;
    }

    /**
     * Returns the entries that {@code target} selects, in its stored form, and reads no others.
     *
     * @param fileName the file of {@code stored}, for error messages
     * @param stored fingerprints that have this provenance
     * @param target a sampling whose {@code scaled} is no smaller than this one's
     * @throws BadInputException if the fingerprints are too short to decide the selection
     */
    public FingerprintSource resample(String fileName, FingerprintSource stored, Sampling target)
            throws BadInputException {
        getResampledBits(fileName, stored.fingerprintBits(), target);
        return Sources.selectPrefix(stored, target.getPrefixBits() - sampling.getPrefixBits());
    }

    /** Returns the width that {@link #resample} gives to fingerprints of {@code storedBits} bits, or throws as it does. */
    public int getResampledBits(String fileName, int storedBits, Sampling target) throws BadInputException {
        int prefixBits = target.getPrefixBits() - sampling.getPrefixBits();
        if (storedBits <= prefixBits) {
            throw BadInputException.of(
                    fileName, "its fingerprints of {} bits are too short for {scaled} {}", storedBits, target.scaled());
        }
        return storedBits <= Long.SIZE ? storedBits - prefixBits : storedBits;
    }
}
