package kqf.pipelines.count;

import kqf.kmer.KmerSampler;
import kqf.kmer.KmerSink;
import kqf.kmer.shape.KmerShape;
import kqf.kmer.shape.Sampling;

/** The k-mers that a count must report: those that {@code sampling} selects and that reach {@code minCount}. */
record KmerSelection(KmerShape shape, Sampling sampling, long minCount) {
    int getStoredBits() {
        return sampling.getStoredBits(shape);
    }

    KmerSampler createSampler(KmerSink sink) {
        return new KmerSampler(shape, sampling, sink);
    }
}
