package kqf.kmer;

import kqf.kmer.shape.KmerShape;

/** Operations on words of 32 packed bases. */
final class PackedBases {
    static final int PER_WORD = KmerShape.BASES_PER_WORD;

    private static final long LOW_BITS = 0x5555555555555555L;

    private PackedBases() {}

    static long reverseComplement(long word) {
        long reversed = Long.reverse(~word);
        return (reversed >>> 1 & LOW_BITS) | (reversed & LOW_BITS) << 1;
    }

    /** Returns the 32 bases that start at {@code position}. It always reads two words. */
    static long readWord(long[] packed, int position) {
        int shift = 2 * position;
        return packed[position >>> 5] << shift | packed[(position >>> 5) + 1] >>> 1 >>> ~shift;
    }

    /** Returns a mask of the first {@code bases} bases of a word: none below 1, all above 31. */
    static long createPrefixMask(int bases) {
        return bases <= 0 ? 0 : -1L << (Long.SIZE - 2 * Math.min(bases, PER_WORD));
    }
}
