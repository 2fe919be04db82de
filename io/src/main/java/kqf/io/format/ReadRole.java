package kqf.io.format;

/** The relation of a segment of SAM, BAM or CRAM input to the segments beside it. */
public enum ReadRole {
    /** An unpaired read. */
    SINGLE,
    /** Read 1 of a pair. Its mate is the previous or the next segment of the same batch. */
    FIRST_MATE,
    /** Read 2 of such a pair. */
    SECOND_MATE,
    /** A paired read whose mate is not adjacent to it. */
    ORPHAN,
    /** Secondary or supplementary records that are not adjacent to their primary record. They are not a read. */
    DETACHED;

    /** Returns whether the segment and an adjacent one are a pair. */
    public boolean isMate() {
        return this == FIRST_MATE || this == SECOND_MATE;
    }
}
