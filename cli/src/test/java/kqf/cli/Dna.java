package kqf.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;

/** Generates seeded sequences, and counts k-mers as strings in a map, as the oracle. */
public final class Dna {
    private final SplittableRandom random;

    public Dna(long seed) {
        random = new SplittableRandom(seed);
    }

    public String generateBases(int length) {
        StringBuilder bases = new StringBuilder();
        random.ints(length, 0, 4).forEach(base -> bases.append("ACGT".charAt(base)));
        return bases.toString();
    }

    public String mutateBases(String bases, double rate) {
        char[] symbols = bases.toCharArray();
        for (int i = 0; i < symbols.length; i++) {
            if (random.nextDouble() < rate) {
                symbols[i] = "ACGT".charAt(("ACGT".indexOf(symbols[i]) + 1 + random.nextInt(3)) % 4);
            }
        }
        return new String(symbols);
    }

    /** Returns reads from both strands of a genome. */
    public List<String> generateReads(String genome, int count, int length, double errorRate) {
        List<String> reads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int start = random.nextInt(genome.length() - length + 1);
            String read = mutateBases(genome.substring(start, start + length), errorRate);
            reads.add(random.nextBoolean() ? read : reverseComplement(read));
        }
        return reads;
    }

    public static String reverseComplement(String bases) {
        char[] reversed = new char[bases.length()];
        for (int i = 0; i < reversed.length; i++) {
            reversed[i] = "NTGCA".charAt("ACGT".indexOf(bases.charAt(reversed.length - 1 - i)) + 1);
        }
        return new String(reversed);
    }

    public static String toCanonical(String kmer) {
        String reversed = reverseComplement(kmer);
        return reversed.compareTo(kmer) < 0 ? reversed : kmer;
    }

    public static Map<String, Long> countKmers(List<String> sequences, int k, boolean canonical) {
        TreeMap<String, Long> counts = new TreeMap<>();
        for (String sequence : sequences) {
            for (int i = 0; i + k <= sequence.length(); i++) {
                String kmer = sequence.substring(i, i + k);
                if (kmer.indexOf('N') < 0) {
                    counts.merge(canonical ? toCanonical(kmer) : kmer, 1L, Long::sum);
                }
            }
        }
        return counts;
    }

    public static String formatTsv(Map<String, Long> counts) {
        StringBuilder text = new StringBuilder();
        counts.forEach(
                (kmer, count) -> text.append(kmer).append('\t').append(count).append('\n'));
        return text.toString();
    }

    /** Returns records named s0, s1 and so on. */
    public static String formatFasta(List<String> sequences) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < sequences.size(); i++) {
            text.append(">s").append(i).append('\n').append(sequences.get(i)).append('\n');
        }
        return text.toString();
    }
}
