package kqf.io.format;

import org.jspecify.annotations.Nullable;

/** The context in which one chunk starts, and the parser's position in it, which locates an error. */
public final class ParseState {
    /** The records started so far in the chunk. */
    public int recordCount;

    /** The line feeds consumed so far in the chunk. */
    public int lineCount;

    /** FASTA: the preceding bases to repeat if the chunk starts inside a record, otherwise null. */
    byte @Nullable [] overlapBases;

    /** FASTA: whether the chunk starts inside a sequence line. */
    boolean startsMidLine;
}
