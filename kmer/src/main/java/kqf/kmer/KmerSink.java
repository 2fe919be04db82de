package kqf.kmer;

/** Receives batches of keys or fingerprints, each with a weight. It may overwrite the keys, but not the weights. */
public interface KmerSink {
    /** The maximum number of items in a batch. */
    int BATCH = 1024;

    /** Receives the first {@code count} items, stored in columns: {@code keys[word][item]}. */
    void accept(long[][] keys, long[] weights, int count);
}
