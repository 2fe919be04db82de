package kqf.core;

/** Looks up batches of fingerprints in one filter. It keeps buffers between calls, so each thread needs its own. */
public interface BulkLookup {
    /**
     * Sets {@code values[i]} to the value stored for fingerprint {@code i}, or 0 if it is absent. Bits beyond the
     * filter's width must be zero. The cost per lookup falls as {@code count} grows.
     */
    void lookUp(long[] fingerprints, int count, long[] values);
}
