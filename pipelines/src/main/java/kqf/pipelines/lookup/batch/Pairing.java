package kqf.pipelines.lookup.batch;

/** How the records of a single file are paired. Two files always hold mates. */
public enum Pairing {
    /** Each record is independent. */
    SINGLE,
    /** Mates alternate. */
    INTERLEAVED,
    /** {@link #INTERLEAVED} if the names of the first records identify them as mates, otherwise {@link #SINGLE}. */
    DETECT
}
