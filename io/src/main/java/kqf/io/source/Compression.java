package kqf.io.source;

/** The compression formats of inputs, which are detected by their magic numbers. */
enum Compression {
    NONE("plain"),
    GZIP("gzip"),
    BZIP2("bzip2"),
    XZ("xz"),
    ZSTD("zstd");

    /** Enough to distinguish these formats, and BGZF from other gzip. */
    static final int HEADER_BYTES = BgzfCompressor.HEADER_BYTES;

    final String label;

    Compression(String label) {
        this.label = label;
    }

    static Compression detect(byte[] header) {
        if (LineScanner.startsWith(header, "\037\213")) {
            return GZIP;
        }
        if (LineScanner.startsWith(header, "BZh")) {
            return BZIP2;
        }
        if (LineScanner.startsWith(header, "\3757zXZ\0")) {
            return XZ;
        }
        boolean isSkippableFrame = header.length >= 4
                && (header[0] & 0xf0) == 0x50
                && header[1] == 0x2a
                && header[2] == 0x4d
                && header[3] == 0x18;
        return isSkippableFrame || LineScanner.startsWith(header, "(\265/\375") ? ZSTD : NONE;
    }
}
