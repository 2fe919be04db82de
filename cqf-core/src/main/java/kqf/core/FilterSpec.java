package kqf.core;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import kqf.core.source.FingerprintWidth;
import kqf.core.support.Bits;

/**
 * The parameters of a {@link QuotientFilter} or a {@link CountingQuotientFilter}.
 *
 * @param quotientBits the filter starts with 2^q home slots, and never shrinks below that by itself; 1 to 40
 * @param remainderBits the fingerprint bits per slot at that size; the fingerprint width q + r never changes
 * @param loadLimit the load at which a shard grows, from 0.1 to 1
 * @param attributes text that is saved with the filter
 */
public record FilterSpec(int quotientBits, int remainderBits, double loadLimit, Map<String, String> attributes) {
    /** The default load limit. */
    public static final double DEFAULT_LOAD_LIMIT = 0.95;

    /** The attribute that stores the false-positive rate that a filter must not exceed. */
    public static final String TARGET_RATE_ATTRIBUTE = "target-false-positive-rate";

    private static final int MAX_QUOTIENT_BITS = 40;
    private static final int SMALL_QUOTIENT_BITS = 6;

    /** Checks the bounds. */
    public FilterSpec {
        if (quotientBits < 1 || quotientBits > MAX_QUOTIENT_BITS) {
            throw new IllegalArgumentException(
                    "quotientBits must be from 1 to " + MAX_QUOTIENT_BITS + ", not " + quotientBits);
        }
        if (remainderBits < 0 || remainderBits > Bits.MAX_FINGERPRINT_BITS - quotientBits) {
            throw new IllegalArgumentException(
                    "remainderBits must be from 0 to " + (Bits.MAX_FINGERPRINT_BITS - quotientBits)
                            + " if quotientBits is " + quotientBits + ", not " + remainderBits);
        }
        if (!(loadLimit >= 0.1 && loadLimit <= 1)) {
            throw new IllegalArgumentException("loadLimit must be from 0.1 to 1, not " + loadLimit);
        }
        if (KeyHash.isKeyHash(attributes) && quotientBits + remainderBits > Long.SIZE) {
            throw new IllegalArgumentException("quotientBits + remainderBits must be at most 64 for hashed keys, not "
                    + (quotientBits + remainderBits));
        }
        attributes = Collections.unmodifiableMap(new TreeMap<>(attributes));
    }

    /**
     * Returns a filter of 2^q home slots and r-bit remainders, with no target rate. Fingerprints of more than 64 bits
     * cannot come from keys, so such a filter has only its fingerprint methods.
     */
    public static FilterSpec ofBits(int quotientBits, int remainderBits) {
        boolean acceptsKeys = quotientBits + remainderBits <= Long.SIZE;
        return new FilterSpec(
                quotientBits,
                remainderBits,
                DEFAULT_LOAD_LIMIT,
                acceptsKeys ? Map.of(KeyHash.HASH_ATTRIBUTE, KeyHash.HASH_NAME) : Map.of());
    }

    /** Returns a filter that starts small, and whose 64-bit fingerprints distinguish all {@code long} keys. */
    public static FilterSpec exact() {
        return ofBits(SMALL_QUOTIENT_BITS, Long.SIZE - SMALL_QUOTIENT_BITS);
    }

    /**
     * Returns a filter with a capacity of at least {@code keys} distinct keys, which rejects any key that would make it
     * exceed {@code falsePositiveRate}.
     */
    public static FilterSpec forExpected(long keys, double falsePositiveRate) {
        if (keys < 1 || keys > 1L << (MAX_QUOTIENT_BITS - 1)) {
            throw new IllegalArgumentException("keys must be from 1 to 2^" + (MAX_QUOTIENT_BITS - 1) + ", not " + keys);
        }
        int quotientBits = Bits.getBitLength(keys + keys / 9);
        int bits = Math.max(quotientBits + 1, FingerprintWidth.computeRequiredBits(keys, falsePositiveRate));
        if (bits > Long.SIZE) {
            throw new IllegalArgumentException("falsePositiveRate " + falsePositiveRate + " for " + keys
                    + " keys requires fingerprints of more than 64 bits: use an exact filter");
        }
        return ofBits(quotientBits, bits - quotientBits)
                .withAttribute(TARGET_RATE_ATTRIBUTE, Double.toString(falsePositiveRate));
    }

    /** Returns the smallest filter for the fingerprints of a file. */
    static FilterSpec fromFile(MappedFilter file) {
        return new FilterSpec(1, file.fingerprintBits() - 1, DEFAULT_LOAD_LIMIT, file.attributes());
    }

    /** Returns a copy with another load limit. A lower limit is faster and uses more memory. */
    public FilterSpec withLoadLimit(double loadLimit) {
        return new FilterSpec(quotientBits, remainderBits, loadLimit, attributes);
    }

    /** Returns a copy for fingerprints from a custom hash function. Such a filter, and its file, reject keys. */
    public FilterSpec withHash(String name) {
        return withAttribute(KeyHash.HASH_ATTRIBUTE, name);
    }

    /** Returns a copy with one more attribute. */
    public FilterSpec withAttribute(String name, String value) {
        Map<String, String> extendedAttributes = new TreeMap<>(attributes);
        extendedAttributes.put(name, value);
        return new FilterSpec(quotientBits, remainderBits, loadLimit, extendedAttributes);
    }

    int getFingerprintBits() {
        return quotientBits + remainderBits;
    }

    /** Returns the maximum number of distinct fingerprints within the target rate. */
    long computeCapacity() {
        String rate = attributes.get(TARGET_RATE_ATTRIBUTE);
        return rate == null || storesWholeKmers()
                ? Long.MAX_VALUE
                : (long) Math.scalb(Double.parseDouble(rate), getFingerprintBits());
    }

    /**
     * Returns whether the attributes are those of a k-mer file that keeps whole k-mers. It records the requested rate, but
     * has no false positives at any size.
     */
    private boolean storesWholeKmers() {
        if (!"kmer-1".equals(attributes.get(KeyHash.HASH_ATTRIBUTE))) {
            return false;
        }
        int samplingBits = Integer.numberOfTrailingZeros(Integer.parseInt(attributes.getOrDefault("scaled", "1")));
        int kmerBits = getFingerprintBits() + (getFingerprintBits() > Long.SIZE ? 0 : samplingBits);
        return kmerBits % 2 == 0 && Integer.toString(kmerBits / 2).equals(attributes.get("k"));
    }
}
