package kqf.cli;

import java.util.Map;
import java.util.TreeMap;

/** The selection of k-mers by hash, implemented from {@code docs/formats.md} without the product's code. */
final class SamplingOracle {
    private SamplingOracle() {}

    /** Returns whether a k-mer, in the orientation in which it is counted, is selected at {@code scaled}. */
    static boolean isSelected(String kmer, int scaled) {
        long[] words = new long[(kmer.length() + 31) / 32];
        for (int i = 0; i < kmer.length(); i++) {
            words[i / 32] |= (long) "ACGT".indexOf(kmer.charAt(i)) << (62 - 2 * (i % 32));
        }
        int halfBits = Math.min(kmer.length(), 32);
        long digest = 0;
        for (int i = 1; i < words.length; i++) {
            digest = foldWord(foldWord(digest + words[i], halfBits) * 0xD6E8FEB86659FD93L, halfBits);
        }
        long head =
                foldWord(foldWord(words[0] + digest, halfBits) * 0x9E3779B97F4A7C15L, halfBits) * 0xD6E8FEB86659FD93L;
        return 1L << Math.min(32, Long.numberOfLeadingZeros(~head)) >= scaled;
    }

    /** Returns the entries of {@code counts} that are selected at {@code scaled}, sorted. */
    static Map<String, Long> selectKmers(Map<String, Long> counts, int scaled) {
        Map<String, Long> selected = new TreeMap<>(counts);
        selected.keySet().removeIf(kmer -> !isSelected(kmer, scaled));
        return selected;
    }

    private static long foldWord(long word, int halfBits) {
        return word ^ (word >>> halfBits & -1L << (64 - 2 * halfBits));
    }
}
