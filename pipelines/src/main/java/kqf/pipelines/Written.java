package kqf.pipelines;

import java.nio.file.Path;

/**
 * The filter that a pipeline wrote.
 *
 * @param file the filter file
 * @param provenance its name, k, thresholds and losses
 * @param distinct the number of its k-mers, or of its fingerprints if it is approximate
 * @param falsePositiveRate the probability that it reports an absent k-mer; 0 if it stores complete k-mers
 */
public record Written(Path file, Provenance provenance, long distinct, double falsePositiveRate) {}
