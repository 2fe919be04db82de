package kqf.pipelines;

/**
 * The base accuracy of an assembly or of one of its sequences, as Merqury (Rhie et al., 2020) defines it.
 *
 * @param k the length of the k-mers
 * @param assemblyOnly the number of the assembly's k-mers that are not in the reads
 * @param total the number of the assembly's k-mers, counting each occurrence
 */
public record Accuracy(int k, long assemblyOnly, long total) {
    /** Returns the probability that a base is wrong: 1 - (1 - assemblyOnly / total)^(1/k). NaN without k-mers. */
    public double error() {
        return -Math.expm1(Math.log1p(-(double) assemblyOnly / total) / k) + 0.0;
    }

    /** Returns the error on the Phred scale; infinite if no k-mer is missing. */
    public double qv() {
        return Math.abs(10 * Math.log10(error()));
    }
}
