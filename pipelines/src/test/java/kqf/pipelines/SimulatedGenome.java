package kqf.pipelines;

import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import kqf.core.Spectrum;

/** Random haplotypes, and the spectrum of reads simulated from them base by base. It shares nothing with the model. */
final class SimulatedGenome {
    static final int K = 21;
    static final int READ_LENGTH = 150;

    private final SplittableRandom random;
    private final byte[][] haplotypes;

    /** The last {@code repeatLength * (copyCount - 1)} bases repeat the first {@code repeatLength}. */
    SimulatedGenome(long seed, int size, int ploidy, double heterozygosity, int repeatLength, int copyCount) {
        random = new SplittableRandom(seed);
        byte[] ancestor = new byte[size];
        int repeatStart = size - repeatLength * (copyCount - 1);
        for (int i = 0; i < size; i++) {
            ancestor[i] = i < repeatStart ? (byte) random.nextInt(4) : ancestor[(i - repeatStart) % repeatLength];
        }
        haplotypes = new byte[ploidy][];
        for (int haplotype = 0; haplotype < ploidy; haplotype++) {
            haplotypes[haplotype] = ancestor.clone();
        }
        for (int variant = 0; variant < heterozygosity * size; variant++) {
            int position = random.nextInt(size);
            int firstCarrier = random.nextInt(ploidy);
            byte allele = (byte) substituteBase(ancestor[position]);
            for (int carrier = random.nextInt(ploidy / 2); carrier >= 0; carrier--) {
                haplotypes[(firstCarrier + carrier) % ploidy][position] = allele;
            }
        }
    }

    SimulatedGenome(long seed, int size, int ploidy, double heterozygosity) {
        this(seed, size, ploidy, heterozygosity, 1, 1);
    }

    /** Returns the k-mer counts of reads at a base depth of {@code depth} over all haplotypes, which are circular. */
    Long2LongOpenHashMap countReads(double depth, double errorRate) {
        int size = haplotypes[0].length;
        Long2LongOpenHashMap counts = new Long2LongOpenHashMap((int) (size * (1 + depth * errorRate * K)));
        // Most k-mers have no error. Counting those by the position of their last base is faster than hashing each.
        int[][] errorFreeCounts = new int[haplotypes.length][size + READ_LENGTH];
        long[][] errorFreeKmers = new long[haplotypes.length][size + READ_LENGTH];
        for (int read = 0; read < depth * size / READ_LENGTH; read++) {
            int haplotype = random.nextInt(haplotypes.length);
            int start = random.nextInt(size);
            long kmer = 0;
            int lastErrorIndex = -1;
            for (int i = 0; i < READ_LENGTH; i++) {
                int base = haplotypes[haplotype][start + i < size ? start + i : start + i - size];
                if (random.nextDouble() < errorRate) {
                    base = substituteBase(base);
                    lastErrorIndex = i;
                }
                kmer = ((kmer << 2) | base) & ((1L << (2 * K)) - 1);
                if (i - lastErrorIndex >= K) {
                    errorFreeCounts[haplotype][start + i]++;
                    errorFreeKmers[haplotype][start + i] = kmer;
                } else if (i >= K - 1) {
                    counts.addTo(kmer, 1);
                }
            }
        }
        for (int haplotype = 0; haplotype < haplotypes.length; haplotype++) {
            for (int position = 0; position < size + READ_LENGTH; position++) {
                if (errorFreeCounts[haplotype][position] > 0) {
                    counts.addTo(errorFreeKmers[haplotype][position], errorFreeCounts[haplotype][position]);
                }
            }
        }
        return counts;
    }

    Spectrum simulateSpectrum(double depth, double errorRate) {
        return Spectrum.of(toHistogram(countReads(depth, errorRate)));
    }

    static NavigableMap<Long, Long> toHistogram(Map<Long, Long> counts) {
        Long2LongOpenHashMap histogram = new Long2LongOpenHashMap();
        counts.values().forEach(count -> histogram.addTo(count, 1));
        return new TreeMap<>(histogram);
    }

    private int substituteBase(int base) {
        return (base + 1 + random.nextInt(3)) % 4;
    }
}
