package kqf.pipelines.text;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import kqf.core.Entries;
import kqf.kmer.KmerFormatter;

/** A growable buffer of UTF-8 text, with number and k-mer formatting that does not allocate. Not thread-safe. */
public class TextBuffer {
    private static final int DECIMALS = 6;
    private static final int SCALE = 1_000_000;
    private static final int MAX_DIGITS = 19;
    private static final int INITIAL_CAPACITY_BYTES = 256;

    private byte[] bytes = new byte[INITIAL_CAPACITY_BYTES];
    private int size;

    /** Creates an empty buffer. */
    public TextBuffer() {}

    /** Returns the backing array. */
    public final byte[] getArray() {
        return bytes;
    }

    /** Returns a copy of the content. */
    public final byte[] toByteArray() {
        return Arrays.copyOf(bytes, size);
    }

    /** Returns the number of bytes. */
    public final int size() {
        return size;
    }

    /** Clears the buffer. */
    public final void clear() {
        size = 0;
    }

    /** Clears the buffer, and releases its array if that is larger than {@code maxCapacityBytes}. */
    public final void clearAndTrim(int maxCapacityBytes) {
        clear();
        if (bytes.length > maxCapacityBytes) {
            bytes = new byte[INITIAL_CAPACITY_BYTES];
        }
    }

    /** Writes the content to {@code output} and clears the buffer. */
    public final void flushTo(WritableByteChannel output) throws IOException {
        for (ByteBuffer content = ByteBuffer.wrap(bytes, 0, size); content.hasRemaining(); ) {
            output.write(content);
        }
        clear();
    }

    /** Appends an ASCII character. */
    public final TextBuffer appendAscii(char character) {
        ensureCapacity(1);
        bytes[size++] = (byte) character;
        return this;
    }

    /** Appends a tab. */
    public final TextBuffer appendTab() {
        return appendAscii('\t');
    }

    /** Appends a line feed. */
    public final TextBuffer appendNewline() {
        return appendAscii('\n');
    }

    /** Appends the content of {@code source}. */
    public final TextBuffer appendBuffer(TextBuffer source) {
        return appendBytes(source.bytes, 0, source.size);
    }

    /** Appends all of {@code source}. */
    public final TextBuffer appendBytes(byte[] source) {
        return appendBytes(source, 0, source.length);
    }

    /** Appends the bytes {@code from} (inclusive) to {@code to} (exclusive) of {@code source}. */
    public final TextBuffer appendBytes(byte[] source, int from, int to) {
        ensureCapacity(to - from);
        System.arraycopy(source, from, bytes, size, to - from);
        size += to - from;
        return this;
    }

    /** Appends {@code text} without escaping. */
    public final TextBuffer appendText(String text) {
        return appendBytes(text.getBytes(StandardCharsets.UTF_8));
    }

    /**
     * Appends a user's text as one cell. Control characters become spaces, and an apostrophe goes before a first
     * character that would make a spreadsheet read a formula or a quotation.
     */
    public final TextBuffer appendCell(String text) {
        byte[] encoded = text.getBytes(StandardCharsets.UTF_8);
        return appendCell(encoded, 0, encoded.length);
    }

    /** Appends {@code source[from, to)} as {@link #appendCell(String)} does. Non-ASCII bytes are copied unchanged. */
    public final TextBuffer appendCell(byte[] source, int from, int to) {
        if (from < to && "=+-@\"".indexOf(source[from]) >= 0) {
            appendAscii('\'');
        }
        int start = size;
        appendBytes(source, from, to);
        for (int i = start; i < size; i++) {
            if (bytes[i] >= 0 && bytes[i] < ' ') {
                bytes[i] = ' ';
            }
        }
        return this;
    }

    /** Appends a tab and a {@link #appendCell} for each text. */
    public final TextBuffer appendCells(List<String> texts) {
        for (String text : texts) {
            appendTab().appendCell(text);
        }
        return this;
    }

    /** Appends a tab before each of {@code numbers}, which must be non-negative. */
    public final TextBuffer appendNumbers(long... numbers) {
        for (long number : numbers) {
            appendTab().appendNumber(number);
        }
        return this;
    }

    /** Appends the bases of the packed k-mer at {@code kmers[offset]}. */
    public final TextBuffer appendKmer(long[] kmers, int offset, int k) {
        ensureCapacity(k + KmerFormatter.PADDING_BYTES);
        KmerFormatter.decodeKmer(kmers, offset, k, bytes, size);
        size += k;
        return this;
    }

    /** Appends one line for each entry: the k-mer, a tab and the count. */
    public final void appendKmerRows(Entries kmers, int k) {
        ensureCapacity(Math.multiplyExact(kmers.size(), k + MAX_DIGITS + 2) + KmerFormatter.PADDING_BYTES);
        long[] keys = kmers.fingerprints();
        long[] counts = kmers.counts();
        byte[] bytes = this.bytes;
        int offset = size;
        for (int i = 0; i < kmers.size(); i++) {
            KmerFormatter.decodeKmer(keys, i * kmers.words(), k, bytes, offset);
            bytes[offset + k] = '\t';
            offset = putNumber(counts[i], bytes, offset + k + 1);
            bytes[offset++] = '\n';
        }
        size = offset;
    }

    /** Appends a non-negative number. */
    public final TextBuffer appendNumber(long number) {
        ensureCapacity(MAX_DIGITS);
        size = putNumber(number, bytes, size);
        return this;
    }

    private static int putNumber(long number, byte[] bytes, int offset) {
        if (number >= 100) {
            return putDigits(number, 1, bytes, offset);
        }
        // Most counts have one or two digits, unpredictably, so this path is branch-free.
        int tens = (int) number / 10;
        int lastDigitOffset = offset + (-tens >>> 31);
        bytes[offset] = (byte) ('0' + tens);
        bytes[lastDigitOffset] = (byte) ('0' + (int) number - 10 * tens);
        return lastDigitOffset + 1;
    }

    private static int putDigits(long number, int minDigitCount, byte[] bytes, int start) {
        int digitCount = 0;
        for (long quotient = number; quotient > 0 || digitCount < minDigitCount; quotient /= 10) {
            digitCount++;
        }
        long quotient = number;
        for (int offset = start + digitCount - 1; offset >= start; offset--, quotient /= 10) {
            bytes[offset] = (byte) ('0' + quotient % 10);
        }
        return start + digitCount;
    }

    /** Appends a non-negative number, to 6 decimals; NaN is {@code NA}. */
    public final TextBuffer appendDecimal(double number) {
        if (!Double.isFinite(number)) {
            return appendText(Double.isNaN(number) ? "NA" : "inf");
        }
        long scaled = Math.round(number * SCALE);
        appendNumber(scaled / SCALE).appendAscii('.').ensureCapacity(DECIMALS);
        size = putDigits(scaled % SCALE, DECIMALS, bytes, size);
        return this;
    }

    /** Returns a rate to 6 significant digits, in scientific notation if it is below a millionth; NaN is {@code NA}. */
    public static String formatRate(double rate) {
        return Double.isNaN(rate)
                ? "NA"
                : new BigDecimal(rate, new MathContext(DECIMALS))
                        .stripTrailingZeros()
                        .toString();
    }

    private void ensureCapacity(int additionalBytes) {
        if (bytes.length - size < additionalBytes) {
            bytes = Arrays.copyOf(
                    bytes, Math.max(Math.addExact(size, additionalBytes), bytes.length + (bytes.length >> 1)));
        }
    }

    @Override
    public final String toString() {
        return new String(bytes, 0, size, StandardCharsets.UTF_8);
    }
}
