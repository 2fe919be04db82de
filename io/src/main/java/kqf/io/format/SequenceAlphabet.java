package kqf.io.format;

import static kqf.io.source.LineScanner.EACH_BYTE;

import kqf.io.source.LineScanner;
import kqf.io.source.MalformedRecordException;

/** The alphabet of sequences: the valid symbols, and diagnostics for the others. */
public final class SequenceAlphabet {
    /** Zero for an invalid symbol. */
    private static final byte[] COMPLEMENTS = new byte[256];

    static {
        String symbols = "ACGTUNRYSWKMBDHVXacgtunryswkmbdhvx-.*";
        String complements = "TGCAANYRSWMKVHDBXtgcaanyrswmkvhdbx-.*";
        for (int i = 0; i < symbols.length(); i++) {
            COMPLEMENTS[symbols.charAt(i)] = (byte) complements.charAt(i);
        }
    }

    private SequenceAlphabet() {}

    private static boolean isSequenceSymbol(byte symbol) {
        return COMPLEMENTS[symbol & 0xff] != 0;
    }

    static void reverseComplement(byte[] symbols, int start, int end) {
        for (int left = start, right = end - 1; left <= right; left++, right--) {
            byte first = symbols[left];
            symbols[left] = COMPLEMENTS[symbols[right]];
            symbols[right] = COMPLEMENTS[first];
        }
    }

    /** The index of the first byte from {@code from} on that is not a valid symbol. There must be one, and 7 bytes after it. */
    public static int findInvalidSymbol(byte[] bytes, int from) {
        int i = from;
        while (true) {
            i = findNonAcgtByte(bytes, i);
            if (!isSequenceSymbol(bytes[i])) {
                return i;
            }
            // Runs of N are long, and are skipped without reloading the word for each base.
            byte ambiguitySymbol = bytes[i];
            while (bytes[i] == ambiguitySymbol) {
                i++;
            }
        }
    }

    private static int findNonAcgtByte(byte[] bytes, int from) {
        for (int i = from; ; i += Long.BYTES) {
            long nonAcgtMask = maskNonAcgtBytes(LineScanner.readWord(bytes, i));
            if (nonAcgtMask != 0) {
                return i + (Long.numberOfTrailingZeros(nonAcgtMask) >>> 3);
            }
        }
    }

    /** Checks that {@code bases[start, end)} are all valid symbols. Overwrites {@code bases[end]}. */
    static void validateBases(byte[] bases, int start, int end) throws MalformedRecordException {
        bases[end] = '\n';
        int invalidIndex = findInvalidSymbol(bases, start);
        if (invalidIndex < end) {
            throw createSymbolException(bases[invalidIndex]);
        }
    }

    static MalformedRecordException createSymbolException(byte symbol) {
        String description = symbol >= ' ' && symbol < 127 ? "'" + (char) symbol + "'" : "byte " + (symbol & 0xff);
        String hint = "";
        if (symbol == 0) {
            hint = "; NUL bytes suggest an interrupted copy";
        } else if (symbol == '=') {
            hint = "; in an alignment it stands for a base of the reference";
        } else if (Character.isDigit(symbol)) {
            hint = "; digits suggest colour space, position numbers or quality scores";
        } else if (Character.isLetter(symbol)) {
            hint = "; this looks like protein or text, not DNA or RNA";
        }
        return new MalformedRecordException(description + " is not a base" + hint);
    }

    /**
     * Nonzero in each byte that is not A, C, G or T in either case. Bits 1 and 2 distinguish the four, so they predict
     * the other bits: those of 0x41, except that T (bit 2 alone) differs in 0x11.
     */
    private static long maskNonAcgtBytes(long word) {
        long isT = (word >>> 2) & ~(word >>> 1) & EACH_BYTE;
        return (word & 0xd9d9_d9d9_d9d9_d9d9L) ^ (0x41 * EACH_BYTE) ^ (isT * 0x11);
    }
}
