package kqf.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.SplittableRandom;

/**
 * Simulates the genomes and reads of one workload. The bytes depend only on the seed and the name, and published
 * figures depend on the bytes: keep the order in which random numbers are drawn.
 */
final class ReadSimulator {
    private static final byte[] LETTERS = {'A', 'C', 'G', 'T'};
    private static final int SHORT_READ_LENGTH = 150;
    private static final double SHORT_READ_ERROR_RATE = 0.002;
    private static final int FASTA_WIDTH = 80;

    private final Path directory;
    private final String name;
    private final SplittableRandom random;

    ReadSimulator(Path directory, String name, long seed) {
        this.directory = directory;
        this.name = name;
        this.random = new SplittableRandom(seed * 31 + name.hashCode());
    }

    /** Writes NAME_1.fq and NAME_2.fq. */
    void writePairedReads(int genomeLength, int depth) throws IOException {
        byte[] genome = generateGenome(genomeLength);
        try (var first = createFile(name + "_1.fq");
                var second = createFile(name + "_2.fq")) {
            for (long i = 0; i < (long) genomeLength * depth / (2 * SHORT_READ_LENGTH); i++) {
                int insert = 300 + random.nextInt(200);
                int start = random.nextInt(genomeLength - insert);
                boolean flip = random.nextBoolean();
                String id = "@SIM:7:FC01:1:" + (1101 + i / 90_000) + ":" + i % 90_000 + ":"
                        + (1000 + random.nextInt(30_000));
                byte[] left = extractBases(genome, start, SHORT_READ_LENGTH, false);
                byte[] right = extractBases(genome, start + insert - SHORT_READ_LENGTH, SHORT_READ_LENGTH, true);
                writeRead(first, id + " 1:N:0:ACGTACGT", flip ? right : left, SHORT_READ_ERROR_RATE);
                writeRead(second, id + " 2:N:0:ACGTACGT", flip ? left : right, SHORT_READ_ERROR_RATE);
            }
        }
    }

    /** Writes NAME.fq. */
    void writeLongReads(int genomeLength, int depth, int meanLength, double errorRate) throws IOException {
        byte[] genome = generateGenome(genomeLength);
        try (var out = createFile(name + ".fq")) {
            for (long i = 0; i < (long) genomeLength * depth / meanLength; i++) {
                int length = meanLength / 2 + random.nextInt(meanLength);
                int start = random.nextInt(genomeLength - length);
                writeRead(out, "@long/" + i, extractBases(genome, start, length, random.nextBoolean()), errorRate);
            }
        }
    }

    /** Writes NAME.fa. */
    void writeAssembly(int genomeLength, int recordCount) throws IOException {
        writeFasta(name + ".fa", generateGenome(genomeLength), recordCount);
    }

    /** Writes genomes of 2 Mbp into NAME/. Each descends from an earlier one of its species and gains an island. */
    void writeCohort(int speciesCount, int strainsPerSpecies) throws IOException {
        Files.createDirectories(directory.resolve(name));
        for (int species = 0; species < speciesCount; species++) {
            byte[][] strains = new byte[strainsPerSpecies][];
            for (int i = 0; i < strains.length; i++) {
                strains[i] = i == 0 ? generateGenome(2_000_000) : mutateBases(strains[random.nextInt(i)], 0.001);
                byte[] island = generateBases(20_000);
                System.arraycopy(island, 0, strains[i], random.nextInt(1_900_000), island.length);
                writeFasta(String.format(Locale.ROOT, "%s/s%d_%02d.fa", name, species, i), strains[i], 1);
            }
        }
    }

    /** Returns base codes 0 to 3: unique sequence, diverged copies of repeat families, and tandem repeats. */
    private byte[] generateGenome(int length) {
        byte[][] families = new byte[20][];
        for (int i = 0; i < families.length; i++) {
            families[i] = generateBases(300 + random.nextInt(3000));
        }
        byte[] genome = new byte[length];
        int filledLength = 0;
        while (filledLength < length) {
            int percentile = random.nextInt(100);
            byte[] segment;
            if (percentile < 70) {
                segment = generateBases(500 + random.nextInt(5000));
            } else if (percentile < 90) {
                segment = mutateBases(families[random.nextInt(families.length)], 0.05);
            } else {
                segment = generateTandemRepeat();
            }
            int copyLength = Math.min(segment.length, length - filledLength);
            System.arraycopy(segment, 0, genome, filledLength, copyLength);
            filledLength += copyLength;
        }
        return genome;
    }

    private byte[] generateTandemRepeat() {
        byte[] unit = generateBases(1 + random.nextInt(6));
        byte[] repeat = new byte[20 + random.nextInt(300)];
        for (int i = 0; i < repeat.length; i++) {
            repeat[i] = unit[i % unit.length];
        }
        return repeat;
    }

    private byte[] generateBases(int length) {
        byte[] bases = new byte[length];
        random.nextBytes(bases);
        for (int i = 0; i < length; i++) {
            bases[i] &= 3;
        }
        return bases;
    }

    private byte[] mutateBases(byte[] source, double rate) {
        byte[] copy = source.clone();
        for (long i = drawGap(rate); i < copy.length; i += 1 + drawGap(rate)) {
            copy[(int) i] ^= (byte) (1 + random.nextInt(3));
        }
        return copy;
    }

    /** Returns the distance to the next event that has the given rate per position. */
    private long drawGap(double rate) {
        return (long) (Math.log(1 - random.nextDouble()) / Math.log(1 - rate));
    }

    private static byte[] extractBases(byte[] genome, int start, int length, boolean reverseComplement) {
        byte[] bases = new byte[length];
        for (int i = 0; i < length; i++) {
            bases[i] = reverseComplement ? (byte) (3 - genome[start + length - 1 - i]) : genome[start + i];
        }
        return bases;
    }

    /** Writes one FASTQ record with substitutions, binned qualities and an occasional N. */
    private void writeRead(OutputStream out, String header, byte[] truth, double errorRate) throws IOException {
        byte[] bases = mutateBases(truth, errorRate);
        byte[] qualities = new byte[bases.length];
        for (int i = 0; i < bases.length; i++) {
            qualities[i] = (byte) (bases[i] == truth[i] ? 'F' : ',');
            bases[i] = LETTERS[bases[i]];
        }
        for (long i = drawGap(0.08); i < bases.length; i += 1 + drawGap(0.08)) {
            qualities[(int) i] = (byte) (random.nextInt(3) == 0 ? ',' : ':');
        }
        if (random.nextInt(200) == 0) {
            int position = random.nextInt(bases.length);
            bases[position] = 'N';
            qualities[position] = '#';
        }
        out.write((header + "\n").getBytes(US_ASCII));
        out.write(bases);
        out.write(new byte[] {'\n', '+', '\n'});
        out.write(qualities);
        out.write('\n');
    }

    private void writeFasta(String file, byte[] genome, int recordCount) throws IOException {
        try (var out = createFile(file)) {
            byte[] line = new byte[FASTA_WIDTH + 1];
            for (int record = 0; record < recordCount; record++) {
                out.write((">chr" + (record + 1) + "\n").getBytes(US_ASCII));
                int end = (int) ((long) genome.length * (record + 1) / recordCount);
                for (int start = (int) ((long) genome.length * record / recordCount);
                        start < end;
                        start += FASTA_WIDTH) {
                    int width = Math.min(FASTA_WIDTH, end - start);
                    for (int i = 0; i < width; i++) {
                        line[i] = LETTERS[genome[start + i]];
                    }
                    line[width] = '\n';
                    out.write(line, 0, width + 1);
                }
            }
        }
    }

    private OutputStream createFile(String file) throws IOException {
        return new BufferedOutputStream(Files.newOutputStream(directory.resolve(file)), 1 << 20);
    }
}
