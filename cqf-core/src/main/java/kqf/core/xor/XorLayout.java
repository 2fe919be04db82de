package kqf.core.xor;

/** The slot layouts. The ordinal is stored in the file's summary. */
public enum XorLayout {
    /** A binary fuse filter: three consecutive segments of many. */
    FUSE,
    /** The original xor filter: exactly three segments. */
    XOR
}
