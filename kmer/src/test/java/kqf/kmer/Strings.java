package kqf.kmer;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import kqf.kmer.shape.KmerShape;

/** The oracle: k-mers as strings. */
final class Strings {
    private Strings() {}

    /** Returns {@code position:kmer} for each k-mer of a text. */
    static List<String> listKmers(String text, KmerShape shape) {
        String bases = text.toUpperCase(Locale.ROOT).replace('U', 'T');
        List<String> kmers = new ArrayList<>();
        for (int end = 1, run = 0; end <= bases.length(); end++) {
            run = "ACGT".indexOf(bases.charAt(end - 1)) < 0 ? 0 : run + 1;
            if (run >= shape.k()) {
                String kmer = bases.substring(end - shape.k(), end);
                String reverse = reverseComplement(kmer);
                kmers.add(
                        (end - shape.k()) + ":" + (shape.canonical() && reverse.compareTo(kmer) < 0 ? reverse : kmer));
            }
        }
        return kmers;
    }

    /** Returns how often each k-mer occurs in a text. */
    static Map<String, Long> countKmers(String text, KmerShape shape) {
        Map<String, Long> counts = new HashMap<>();
        listKmers(text, shape).forEach(kmer -> counts.merge(kmer.substring(kmer.indexOf(':') + 1), 1L, Long::sum));
        return counts;
    }

    /** Returns a sink that decodes fingerprints and sums their weights. */
    static KmerSink createCountingSink(KmerShape shape, Map<String, Long> counts) {
        KmerHash hash = new KmerHash(shape.k());
        return (fingerprints, weights, count) -> {
            for (int i = 0; i < count; i++) {
                int item = i;
                long[] kmer = Arrays.stream(fingerprints)
                        .mapToLong(column -> column[item])
                        .toArray();
                hash.unhash(kmer, 1);
                counts.merge(KmerFormatter.toString(kmer, 0, shape.k()), weights[i], Long::sum);
            }
        };
    }

    static String reverseComplement(String bases) {
        StringBuilder reverse = new StringBuilder();
        for (int i = bases.length() - 1; i >= 0; i--) {
            reverse.append("TGCA".charAt("ACGT".indexOf(bases.charAt(i))));
        }
        return reverse.toString();
    }

    static String generateText(SplittableRandom random, int length, String alphabet) {
        StringBuilder text = new StringBuilder();
        random.ints(length, 0, alphabet.length()).forEach(i -> text.append(alphabet.charAt(i)));
        return text.toString();
    }

    /** Returns a text with mixed case, non-bases, repeats, hairpins and both strands of one segment. */
    static String generateEdgeCaseText(SplittableRandom random, int length) {
        StringBuilder text = new StringBuilder();
        while (text.length() < length) {
            String segment = generateText(random, random.nextInt(400), "ACGT");
            text.append(
                    switch (random.nextInt(6)) {
                        case 0 -> generateText(random, 1 + random.nextInt(3), "N\n-RYx");
                        case 1 ->
                            generateText(random, 1 + random.nextInt(4), "ACGT").repeat(150);
                        case 2 ->
                            segment + generateText(random, random.nextInt(3), "ACGT") + reverseComplement(segment);
                        case 3 -> generateText(random, 300, "ACGTUacgtu");
                        default -> segment;
                    });
        }
        return text.substring(0, length);
    }
}
