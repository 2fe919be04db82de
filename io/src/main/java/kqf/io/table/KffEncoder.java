package kqf.io.table;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * Encodes distinct k-mers and their counts as KFF 1, in the form that {@code kmc_tools} reads. A file is the {@link
 * #encodeHeader}, any number of {@link #encodeSection}s, which threads may encode in parallel, and the {@link #encodeFooter}.
 *
 * <p>K-mers are laid out as for {@link KmerTableReader}. Within a section they must ascend (A &lt; C &lt; G &lt; T,
 * which is the unsigned order of their words). Sections may interleave, but no k-mer may be in two.
 */
public final class KffEncoder {
    static final String SIGNATURE = "KFF";

    /** The default of {@code kmc -cx}. A {@code max_count} from here up is not a threshold. */
    static final long KMC_DEFAULT_MAX_COUNT = 1_000_000_000;

    /** The {@code max_count} written without a threshold: the largest count that {@code kmc_tools} supports. */
    static final long UNBOUNDED_MAX_COUNT = 0xffff_ffffL;

    private static final byte A0_C1_G2_T3 = 0b00_01_10_11;
    private static final int PREAMBLE_BYTES = 12;
    private static final int TYPE_AND_NUMBER_BYTES = 1 + Long.BYTES;

    private final int k;
    private final boolean canonical;
    private final long maxCount;
    private final CountLimits limits;
    private final int countBytes;

    /**
     * An encoder of k-mers of length {@code k}, from 1 to 256.
     *
     * @param canonical whether each k-mer represents its reverse complement too
     * @param maxCount no less than any count; it sets their width, and {@code kmc_tools} reads only those below 2^32
     * @param limits the thresholds that were applied to the k-mers, recorded in the footer
     */
    public KffEncoder(int k, boolean canonical, long maxCount, CountLimits limits) {
        if (k < 1 || k > KmerTableReader.MAX_K || maxCount < 0) {
            throw new IllegalArgumentException(
                    "k must be from 1 to 256 and maxCount at least 0, not " + k + " and " + maxCount);
        }
        this.k = k;
        this.canonical = canonical;
        this.maxCount = maxCount;
        this.limits = limits;
        // A counter that can hold the threshold cannot be mistaken for a saturated one.
        long counterLimit = hasMaxThreshold() ? Math.max(maxCount, limits.maxCount()) : maxCount;
        this.countBytes = Math.ceilDiv(Long.SIZE - Long.numberOfLeadingZeros(counterLimit | 1), Byte.SIZE);
    }

    /** Creates an encoder of k-mers to which no threshold was applied. */
    public KffEncoder(int k, boolean canonical, long maxCount) {
        this(k, canonical, maxCount, CountLimits.NONE);
    }

    private boolean hasMaxThreshold() {
        return limits.maxCount() < KMC_DEFAULT_MAX_COUNT;
    }

    /** The start of the file. */
    public byte[] encodeHeader() {
        byte[] values = encodeValues(List.of(
                Map.entry("k", (long) k),
                Map.entry("max", 1L),
                Map.entry("data_size", (long) countBytes),
                Map.entry("ordered", 1L)));
        byte[] versionEncodingUniqueCanonical = {1, 0, A0_C1_G2_T3, 1, (byte) (canonical ? 1 : 0)};
        return ByteBuffer.allocate(PREAMBLE_BYTES + values.length)
                .put(SIGNATURE.getBytes(US_ASCII))
                .put(versionEncodingUniqueCanonical)
                .putInt(0)
                .put(values)
                .array();
    }

    /** The first {@code kmerCount} k-mers, which must ascend, with their counts. No k-mers give no bytes. */
    public byte[] encodeSection(long[] kmers, long[] counts, int kmerCount) {
        if (kmerCount == 0) {
            return new byte[0];
        }
        int words = KmerTableReader.countWords(k);
        int kmerBytes = (k + 3) / 4;
        // KFF puts the unused bits of a k-mer's bytes first.
        int padding = 8 * kmerBytes - 2 * k;
        ByteBuffer out = ByteBuffer.allocate(
                Math.toIntExact(TYPE_AND_NUMBER_BYTES + (long) kmerCount * (kmerBytes + countBytes)));
        out.put((byte) 'r').putLong(kmerCount);
        for (int i = 0, wordIndex = 0; i < kmerCount; i++, wordIndex += words) {
            if (i > 0
                    && Arrays.compareUnsigned(kmers, wordIndex - words, wordIndex, kmers, wordIndex, wordIndex + words)
                            >= 0) {
                throw new IllegalArgumentException("the k-mers of a section must ascend");
            }
            if (counts[i] < 0 || counts[i] > maxCount) {
                throw new IllegalArgumentException("count " + counts[i] + " is outside 0 to " + maxCount);
            }
            long carryBits = 0;
            for (int word = 0; word < words; word++) {
                putHighBytes(
                        out,
                        carryBits | kmers[wordIndex + word] >>> padding,
                        Math.min(Long.BYTES, kmerBytes - 8 * word));
                carryBits = kmers[wordIndex + word] << 1 << (Long.SIZE - 1 - padding);
            }
            putHighBytes(out, counts[i] << (Long.SIZE - 8 * countBytes), countBytes);
        }
        return out.array();
    }

    /** Writes the high bytes of a word, with one store if the buffer has capacity for all eight. */
    private static void putHighBytes(ByteBuffer out, long word, int bytes) {
        if (out.remaining() >= Long.BYTES) {
            out.putLong(out.position(), word).position(out.position() + bytes);
            return;
        }
        for (int i = 1; i <= bytes; i++) {
            out.put((byte) (word >>> (Long.SIZE - 8 * i)));
        }
    }

    /** The end of the file, with its index, given the length in bytes of each section in the order written. */
    public byte[] encodeFooter(long[] sectionBytes) {
        long[] sections = Arrays.stream(sectionBytes).filter(bytes -> bytes > 0).toArray();
        int headerBytes = encodeHeader().length;
        long indexStart = headerBytes + Arrays.stream(sections).sum();
        int entryCount = sections.length + 2;
        int indexBytes = TYPE_AND_NUMBER_BYTES * (1 + entryCount) + Long.BYTES;
        long indexEnd = indexStart + indexBytes;
        byte[] values = encodeFooterValues(indexStart, encodeFooterValues(0, 0).length);

        // The index gives each section's offset relative to its own end.
        ByteBuffer out = ByteBuffer.allocate(indexBytes + values.length + SIGNATURE.length());
        out.put((byte) 'i').putLong(entryCount).put((byte) 'v').putLong(PREAMBLE_BYTES - indexEnd);
        long offset = headerBytes;
        for (long bytes : sections) {
            out.put((byte) 'r').putLong(offset - indexEnd);
            offset += bytes;
        }
        long noFurtherIndex = 0;
        out.put((byte) 'v').putLong(0).putLong(noFurtherIndex);
        return out.put(values).put(SIGNATURE.getBytes(US_ASCII)).array();
    }

    private byte[] encodeFooterValues(long indexStart, long footerBytes) {
        List<Map.Entry<String, Long>> values = new ArrayList<>(List.of(
                Map.entry("first_index", indexStart),
                // kmc_tools drops counts outside these two.
                Map.entry("min_count", limits.minCount()),
                Map.entry("max_count", hasMaxThreshold() ? limits.maxCount() : Math.max(maxCount, UNBOUNDED_MAX_COUNT)),
                Map.entry("counter_size", (long) countBytes)));
        if (limits.lossFlags() != 0) {
            values.add(Map.entry("kqf_losses", limits.lossFlags()));
        }
        values.add(Map.entry("footer_size", footerBytes)); // The specification requires it to be last.
        return encodeValues(values);
    }

    private static byte[] encodeValues(List<Map.Entry<String, Long>> values) {
        ByteBuffer out = ByteBuffer.allocate(256).put((byte) 'v').putLong(values.size());
        for (Map.Entry<String, Long> value : values) {
            out.put(value.getKey().getBytes(US_ASCII)).put((byte) 0).putLong(value.getValue());
        }
        return Arrays.copyOf(out.array(), out.position());
    }
}
