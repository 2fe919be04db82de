package kqf.core;

import it.unimi.dsi.fastutil.HashCommon;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import kqf.core.store.SectionFormat;
import kqf.core.support.Bits;

/** The hash from keys to fingerprints. It is part of the file format, under the name {@link #HASH_NAME}. */
final class KeyHash {
    /** The attribute that names the hash function of a filter's fingerprints. */
    static final String HASH_ATTRIBUTE = "hash";

    static final String HASH_NAME = "key-1";

    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private KeyHash() {}

    /** Returns the top 1 to 64 bits of a bijection of the key: the finalizer of MurmurHash3. */
    static long computeFingerprint(long key, int bits) {
        return HashCommon.murmurHash3(key) & Bits.createHighMask(bits);
    }

    /** Returns the key of a 64-bit fingerprint. The factors are the inverses, modulo 2^64, of the finalizer's. */
    static long invertFingerprint(long fingerprint) {
        long key = (fingerprint ^ fingerprint >>> 33) * 0x9CB4B2F8129337DBL;
        key = (key ^ key >>> 33) * 0x4F74430C22A54005L;
        return key ^ key >>> 33;
    }

    /** Reduces a byte key to a {@code long} key by mixing its length and then each little-endian word. */
    static long computeDigest(byte[] key) {
        MemorySegment words = MemorySegment.ofArray(key);
        long digest = (key.length + 1L) * GOLDEN_RATIO;
        int wholeWordBytes = key.length & -Long.BYTES;
        for (int offset = 0; offset < wholeWordBytes; offset += Long.BYTES) {
            digest = HashCommon.murmurHash3(digest) ^ words.get(SectionFormat.LONG, offset);
        }
        digest = HashCommon.murmurHash3(digest);
        for (int offset = wholeWordBytes; offset < key.length; offset++) {
            digest ^= (key[offset] & 0xFFL) << (Byte.SIZE * (offset - wholeWordBytes));
        }
        return digest;
    }

    static boolean isKeyHash(Map<String, String> attributes) {
        return HASH_NAME.equals(attributes.get(HASH_ATTRIBUTE));
    }

    static void requireKeyHash(Map<String, String> attributes) {
        if (!isKeyHash(attributes)) {
            throw createForeignHashException(attributes);
        }
    }

    static IllegalStateException createForeignHashException(Map<String, String> attributes) {
        return new IllegalStateException("this filter does not accept keys: its fingerprints come from the hash "
                + attributes.getOrDefault(HASH_ATTRIBUTE, "of its writer") + ", not " + HASH_NAME
                + "; use the fingerprint methods");
    }
}
