package kqf.io.table;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import kqf.io.BadInputException;
import kqf.io.source.DecompressedInput;
import kqf.io.source.LineScanner;

/**
 * KFF 1, read sequentially: sections of values ({@code v}), of sequences ({@code r}), of sequences that share a
 * minimizer ({@code m}), and indexes ({@code i}). A sequence holds one or more overlapping k-mers, followed by each
 * one's data, which is interpreted as its count.
 */
final class KffReader extends KmerTableReader {
    /** The bases of a block are buffered, a few times over, outside the memory budget. */
    private static final int MAX_BLOCK_KMERS = 1 << 25;

    private static final int MAX_NAME_BYTES = 4096;

    private final boolean canonical;
    /** Maps a byte of four bases from the file's encoding to the internal one. */
    private final byte[] recodingTable = new byte[256];

    private final Map<String, Long> values = new HashMap<>();
    private int k;
    private boolean isAtEnd;

    // Unsigned. Unlike the other values, these apply to the whole file; KMC declares them in the footer.
    private OptionalLong declaredMinCount = OptionalLong.empty();
    private long declaredMaxCount = -1;
    private long lossFlags;

    // The current section.
    private long remainingBlockCount;
    private long maxKmers;
    private int countBytes;
    private int minimizerLength;
    private byte[] minimizer = {};

    // The current block: its bases, four a byte, and the index among them of the next k-mer.
    private byte[] sequence = {};
    private int nextBase;
    private int remainingKmerCount;

    KffReader(DecompressedInput input) throws IOException {
        super(input);
        skipBytes(KffEncoder.SIGNATURE.length());
        long version = readNumber(2);
        if (version >>> 8 != 1) {
            throw createException("KFF version " + (version >>> 8) + "." + (version & 0xff) + " is not supported");
        }
        readEncoding();
        skipBytes(1);
        canonical = readNumber(1) != 0;
        skipBytes(readNumber(Integer.BYTES));
        while (remainingBlockCount == 0 && !isAtEnd) {
            readSection();
        }
        if (k == 0) {
            throw createException("the KFF file does not declare k");
        }
    }

    @Override
    public int getK() {
        return k;
    }

    @Override
    public Optional<Boolean> findCanonical() {
        return Optional.of(canonical);
    }

    @Override
    public Optional<CountLimits> getCountLimits() {
        long minCount = declaredMinCount.orElse(1);
        if (declaredMinCount.isEmpty() && super.getCountLimits().isEmpty()) {
            return Optional.empty();
        }
        boolean hasMaxThreshold = declaredMaxCount > 0 && declaredMaxCount < KffEncoder.KMC_DEFAULT_MAX_COUNT;
        return Optional.of(
                new CountLimits(Math.max(1, minCount), hasMaxThreshold ? declaredMaxCount : Long.MAX_VALUE, lossFlags));
    }

    @Override
    boolean isCounterLimit(long count) {
        // KFF does not record kmc -cs, only the counter width that follows from it.
        boolean fillsCounter = countBytes == 0 || count == -1L >>> (Long.SIZE - Byte.SIZE * countBytes);
        return fillsCounter && count != declaredMaxCount && declaredMaxCount != KffEncoder.UNBOUNDED_MAX_COUNT;
    }

    private void readEncoding() throws IOException {
        int encoding = (int) readNumber(1);
        int[] internalCodes = new int[4];
        int seenCodeMask = 0;
        for (int base = 0; base < 4; base++) {
            int code = extractBase(encoding, base);
            internalCodes[code] = base;
            seenCodeMask |= 1 << code;
        }
        if (seenCodeMask != 0b1111) {
            throw createException("the KFF encoding gives two bases one code");
        }
        for (int packedBases = 0; packedBases < recodingTable.length; packedBases++) {
            for (int i = 0; i < 4; i++) {
                recodingTable[packedBases] =
                        (byte) (recodingTable[packedBases] << 2 | internalCodes[extractBase(packedBases, i)]);
            }
        }
    }

    @Override
    long readEntry(long[] kmers, int wordIndex) throws IOException {
        while (remainingKmerCount == 0) {
            if (isAtEnd) {
                return -1;
            } else if (remainingBlockCount == 0) {
                readSection();
            } else {
                readBlock();
            }
        }
        int words = countWords(k);
        int shift = 2 * (nextBase % 4);
        for (int word = 0, i = nextBase / 4; word < words; word++, i += Long.BYTES) {
            long high = Long.reverseBytes(LineScanner.readWord(sequence, i));
            kmers[wordIndex + word] = high << shift | (sequence[i + Long.BYTES] & 0xff) >>> (Byte.SIZE - shift);
        }
        kmers[wordIndex + words - 1] &= -1L << (Long.SIZE * words - 2 * k);
        nextBase++;
        remainingKmerCount--;
        long count = countBytes == 0 ? 1 : readNumber(countBytes);
        if (count < 0) {
            throw createException("a count is above 2^63 - 1");
        }
        return count;
    }

    private void readSection() throws IOException {
        switch ((int) readNumber(1)) {
            case 'v' -> readValues();
            case 'r' -> startSequenceSection(false);
            case 'm' -> startSequenceSection(true);
            case 'i' -> {
                for (long entries = readNumber(Long.BYTES); entries != 0; entries--) {
                    skipBytes(1 + Long.BYTES);
                }
                skipBytes(Long.BYTES);
            }
            case 'K' -> {
                if (readNumber(2) != ('F' << 8 | 'F') || input.fillBuffer(1)) {
                    throw createException("damaged KFF data (no end signature, or data after it)");
                }
                isAtEnd = true;
            }
            default -> throw createException("damaged KFF data (unknown section type)");
        }
    }

    private void readValues() throws IOException {
        values.clear();
        for (long remainingCount = readNumber(Long.BYTES); remainingCount != 0; remainingCount--) {
            StringBuilder name = new StringBuilder();
            for (long symbol; (symbol = readNumber(1)) != 0; ) {
                if (name.append((char) symbol).length() > MAX_NAME_BYTES) {
                    throw createException("damaged KFF data (an unterminated variable name)");
                }
            }
            long value = readNumber(Long.BYTES);
            switch (name.toString()) {
                case "k", "m", "max", "data_size" -> values.put(name.toString(), value);
                case "min_count" -> declaredMinCount = OptionalLong.of(value);
                case "max_count" -> declaredMaxCount = value;
                case "kqf_losses" -> lossFlags = value;
                default -> {}
            }
        }
        if (values.containsKey("k")) {
            int declared = (int) requireValue("k", 1, MAX_K);
            if (k != 0 && declared != k) {
                throw createException("the KFF file mixes k = " + k + " and k = " + declared);
            }
            k = declared;
        }
    }

    /** A value of the current scope, which must be within unsigned bounds. */
    private long requireValue(String name, long min, long max) throws IOException {
        Long value = values.get(name);
        if (value == null) {
            throw createException("the KFF section does not declare " + name);
        }
        if (Long.compareUnsigned(value, min) < 0 || Long.compareUnsigned(value, max) > 0) {
            throw createException("KFF's " + name + " is " + Long.toUnsignedString(value) + ", outside " + min + " to "
                    + Long.toUnsignedString(max));
        }
        return value;
    }

    private void startSequenceSection(boolean withMinimizer) throws IOException {
        requireValue("k", k, k);
        maxKmers = requireValue("max", 1, -1);
        countBytes = (int) requireValue("data_size", 0, Long.BYTES);
        minimizerLength = withMinimizer ? (int) requireValue("m", 1, k) : 0;
        minimizer = readBases(minimizerLength, minimizer);
        remainingBlockCount = readNumber(Long.BYTES);
    }

    private void readBlock() throws IOException {
        remainingBlockCount--;
        long kmers = maxKmers == 1 ? 1 : readNumber(computeFieldBytes(maxKmers));
        if (kmers < 1 || Long.compareUnsigned(kmers, maxKmers) > 0) {
            throw createException("damaged KFF data (a block of " + Long.toUnsignedString(kmers) + " k-mers)");
        }
        if (kmers > MAX_BLOCK_KMERS) {
            throw createException("a KFF block of " + kmers + " k-mers is above the limit of " + MAX_BLOCK_KMERS);
        }
        remainingKmerCount = (int) kmers;
        int length = remainingKmerCount + k - 1;
        if (minimizerLength == 0) {
            sequence = readBases(length, sequence);
            nextBase = countPaddingBases(length);
            return;
        }
        long index = readNumber(maxKmers < 0 ? Long.BYTES : computeFieldBytes(k + maxKmers - 1));
        int flankLength = length - minimizerLength;
        if (index < 0 || index > flankLength) {
            throw createException("damaged KFF data (a minimizer outside its sequence)");
        }
        byte[] flankBases = readBases(flankLength, sequence);
        int prefixLength = (int) index;
        sequence = allocateBases(length);
        nextBase = 0;
        copyBases(flankBases, countPaddingBases(flankLength), 0, prefixLength);
        copyBases(minimizer, countPaddingBases(minimizerLength), prefixLength, minimizerLength);
        copyBases(
                flankBases,
                countPaddingBases(flankLength) + prefixLength,
                prefixLength + minimizerLength,
                flankLength - prefixLength);
    }

    /** Reads bases, in the internal encoding, into {@code reusable} if they fit. */
    private byte[] readBases(int length, byte[] reusable) throws IOException {
        int bytes = (length + 3) / 4;
        int start = consumeBytes(bytes);
        byte[] bases = reusable.length > bytes + Long.BYTES ? reusable : allocateBases(length);
        for (int i = 0; i < bytes; i++) {
            bases[i] = recodingTable[input.unread.bytes[start + i] & 0xff];
        }
        return bases;
    }

    /** Includes padding for reading whole words. */
    private static byte[] allocateBases(int bases) {
        return new byte[bases / 4 + 2 * Long.BYTES];
    }

    private void copyBases(byte[] source, int from, int to, int length) {
        for (int i = 0; i < length; i++) {
            int base = extractBase(source[(from + i) / 4], (from + i) % 4);
            sequence[(to + i) / 4] |= (byte) (base << (6 - 2 * ((to + i) % 4)));
        }
    }

    private static int extractBase(int packedBases, int index) {
        return (packedBases >>> (6 - 2 * index)) & 3;
    }

    /** The unused bases that come first in a sequence's bytes. */
    private static int countPaddingBases(int length) {
        return -length & 3;
    }

    /** The size of a field of ceil(log2(bound)) bits. */
    private static int computeFieldBytes(long bound) {
        return (Long.SIZE - Long.numberOfLeadingZeros(bound - 1) + 7) / 8;
    }

    /** A big-endian number of up to eight bytes. */
    private long readNumber(int bytes) throws IOException {
        int start = consumeBytes(bytes);
        return bytes == 0
                ? 0
                : Long.reverseBytes(LineScanner.readWord(input.unread.bytes, start)) >>> (Long.SIZE - 8 * bytes);
    }

    /** Consumes bytes, and returns their index in the input's buffer. */
    private int consumeBytes(int bytes) throws IOException {
        if (!input.fillBuffer(bytes)) {
            throw createException("truncated KFF data");
        }
        input.unread.start += bytes;
        return input.unread.start - bytes;
    }

    private void skipBytes(long bytes) throws IOException {
        if (input.skip(bytes) < bytes) {
            throw createException("truncated KFF data");
        }
    }

    private BadInputException createException(String problem) throws IOException {
        return input.createMalformedException("byte " + input.getPosition() + ": " + problem);
    }
}
