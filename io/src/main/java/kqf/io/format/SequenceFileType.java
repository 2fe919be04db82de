package kqf.io.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import kqf.io.source.DecompressedInput;
import kqf.io.source.LineScanner;
import kqf.io.source.TextEncoding;
import org.jspecify.annotations.Nullable;

/** The type of an input, detected from its first decompressed bytes. */
public enum SequenceFileType {
    FASTA,
    FASTQ,
    SAM,
    BAM,
    CRAM,
    UTF16_TEXT,
    EMPTY,
    OTHER;

    private static final int HEAD_BYTES = 512;
    private static final int MAX_LEADING_WHITESPACE_BYTES = 1 << 20;

    /** Returns the writable type that a lower-case file name extension denotes, or null for none. */
    public static @Nullable SequenceFileType forExtension(String extension) {
        return switch (extension) {
            case "fa", "fasta", "fna", "fas" -> FASTA;
            case "fq", "fastq" -> FASTQ;
            case "sam" -> SAM;
            case "bam", "ubam" -> BAM;
            default -> null;
        };
    }

    /** Returns whether this is SAM, BAM or CRAM. */
    public boolean isAlignment() {
        return this == SAM || this == BAM || this == CRAM;
    }

    /** Inspects the start of the input, and consumes only byte order marks. Whitespace alone is {@link #EMPTY}. */
    public static SequenceFileType of(DecompressedInput input) throws IOException {
        if (TextEncoding.isUtf16(input)) {
            return UTF16_TEXT;
        }
        for (long position = -1; position < input.getPosition(); input.skipByteOrderMark()) {
            position = input.getPosition();
        }
        for (int length = HEAD_BYTES; length <= MAX_LEADING_WHITESPACE_BYTES; length *= 2) {
            byte[] head = input.peek(length);
            for (byte symbol : head) {
                if (!LineScanner.isBlank(symbol)) {
                    return of(head, symbol);
                }
            }
            if (head.length < length) {
                return EMPTY;
            }
        }
        return OTHER;
    }

    private static SequenceFileType of(byte[] head, byte firstSymbol) {
        if (firstSymbol == '>') {
            return FASTA;
        }
        if (firstSymbol == '@') {
            return isSamHeader(head) ? SAM : FASTQ;
        }
        if (LineScanner.startsWith(head, "BAM\1")) {
            return BAM;
        }
        if (LineScanner.startsWith(head, "CRAM") && head.length > 4 && head[4] < '\t') {
            return CRAM;
        }
        return isSamRecord(head) ? SAM : OTHER;
    }

    private static boolean isSamHeader(byte[] head) {
        for (String tag : new String[] {"@HD\t", "@SQ\t", "@RG\t", "@PG\t", "@CO\t"}) {
            if (LineScanner.startsWith(head, tag)) {
                return true;
            }
        }
        return false;
    }

    /** Whether it begins with a name, flag, reference, position, mapping quality and CIGAR, as samtools view prints. */
    private static boolean isSamRecord(byte[] head) {
        return new String(head, ISO_8859_1).matches("(?s)\\S+\t\\d+\t\\S+\t\\d+\t\\d+\t(\\*\t|\\d+[MIDNSHP=X]).*");
    }
}
