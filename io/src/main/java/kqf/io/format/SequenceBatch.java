package kqf.io.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import kqf.io.sequence.SequenceReader;
import kqf.io.source.Chunk;
import kqf.io.source.LineScanner;
import org.jspecify.annotations.Nullable;

/**
 * The sequences in about 256 KB of input, as segments. A segment is a whole record, or a part of a long FASTA record.
 *
 * <p>A batch belongs to one thread and may be reused with any reader. Each {@link SequenceReader#read} replaces its
 * content, and possibly its arrays.
 */
public final class SequenceBatch {
    private static final int PADDING_BYTES = 64;

    /** The input text. For the reader. */
    public final Chunk chunk = new Chunk();

    /** Reused across FASTA chunks. */
    @Nullable
    FastaLineReader fastaLines;

    private long batchIndex;
    private byte[] bases = new byte[PADDING_BYTES];
    private int segmentCount;
    /** Segment i and its line feed are {@code bases[starts[i], starts[i + 1])}. */
    private int[] starts = new int[256];
    /** Only the first segment can continue a record. */
    private boolean continuesRecord;

    private int overlapLength;
    private byte[] names = {};
    /** The name of segment i is {@code names[nameStarts[i], nameStarts[i + 1])}. */
    private int[] nameStarts = new int[starts.length];
    /** The start and end in the chunk of each segment's text. */
    private int[] textBounds = {};

    private ReadRole[] roles = {};

    private BufferBudget budget = BufferBudget.UNLIMITED;
    private long accountedBytes;

    /** An empty batch. */
    public SequenceBatch() {}

    /** The index of the batch in its file: 0, 1, 2 and so on without gaps. A batch may have no segments. */
    public long getBatchIndex() {
        return batchIndex;
    }

    /**
     * The segments' bases as in the file, each segment followed by one line feed. Bases are IUPAC codes, {@code U} and
     * {@code X} in either case, and {@code - . *}. The array has at least 64 more bytes, of any value, after
     * {@link #getLength}.
     */
    public byte[] getBases() {
        return bases;
    }

    /** The bytes in use in {@link #getBases}, line feeds included. */
    public int getLength() {
        return starts[segmentCount];
    }

    /** The number of segments. An empty record is an empty segment. */
    public int getSegmentCount() {
        return segmentCount;
    }

    /** The index in {@link #getBases} of the segment's first base. */
    public int getStart(int segmentIndex) {
        return starts[segmentIndex];
    }

    /** The index in {@link #getBases} of the line feed after the segment's last base. */
    public int getEnd(int segmentIndex) {
        return starts[segmentIndex + 1] - 1;
    }

    /** Whether the segment is the first of its record. */
    public boolean startsRecord(int segmentIndex) {
        return segmentIndex > 0 || !continuesRecord;
    }

    /** How many of the segment's first bases repeat the end of its record's previous segment. */
    public int getOverlapLength(int segmentIndex) {
        return startsRecord(segmentIndex) ? 0 : overlapLength;
    }

    /** Returns the record's name decoded as UTF-8, which is lossy for other encodings; see {@link #getNames}. */
    public String getName(int segmentIndex) {
        return new String(names, nameStart(segmentIndex), nameEnd(segmentIndex) - nameStart(segmentIndex), UTF_8);
    }

    /**
     * The first word of each header, byte for byte. Requires {@link ReadOptions#keepNames}. A segment that continues a
     * record has an empty name.
     */
    public byte[] getNames() {
        return names;
    }

    /** The index in {@link #getNames} of the name's first byte. */
    public int nameStart(int segmentIndex) {
        return nameStarts[segmentIndex];
    }

    /** The index in {@link #getNames} after the name's last byte. */
    public int nameEnd(int segmentIndex) {
        return nameStarts[segmentIndex + 1];
    }

    /**
     * Holds the records as they are in the decompressed file, or those of CRAM as BAM. Needs {@link
     * ReadOptions#keepText}. The text of an alignment includes the secondary and supplementary records beside it.
     */
    public byte[] getText() {
        return chunk.bytes;
    }

    /** The index in {@link #getText} of the record's first byte. */
    public int textStart(int segmentIndex) {
        return textBounds[2 * segmentIndex];
    }

    /** The index in {@link #getText} after the record's last line end. */
    public int textEnd(int segmentIndex) {
        return textBounds[2 * segmentIndex + 1];
    }

    /** Returns the role of a segment of SAM, BAM or CRAM input. Needs {@link ReadOptions#keepText}. */
    public ReadRole getRole(int segmentIndex) {
        return roles[segmentIndex];
    }

    /** Discards the content and returns the buffers of long records to their budget. The batch remains usable. */
    public void release() {
        reset(batchIndex);
        if (hasLargeBuffer()) {
            budget.recycleBuffer(chunk.bytes);
            budget.recycleBuffer(bases);
            chunk.bytes = new byte[0];
            bases = new byte[PADDING_BYTES];
            chargeBudget(budget);
        }
    }

    /** Accounts the current size of the buffers to {@code newBudget}. For the reader. */
    public void chargeBudget(BufferBudget newBudget) {
        if (!newBudget.equals(budget)) {
            unchargeBudget();
        }
        budget = newBudget;
        setAccountedBytes(hasLargeBuffer() ? (long) chunk.bytes.length + bases.length : 0);
    }

    /** Stops accounting the buffers, for a caller that bounds its batches itself. {@link #release} still recycles them. */
    public void unchargeBudget() {
        setAccountedBytes(0);
    }

    private boolean hasLargeBuffer() {
        return BufferBudget.isLarge(chunk.bytes) || BufferBudget.isLarge(bases);
    }

    private void setAccountedBytes(long chargedBytes) {
        if (chargedBytes != accountedBytes) {
            budget.addBatchBytes(chargedBytes - accountedBytes);
            accountedBytes = chargedBytes;
        }
    }

    /** Empties the batch and sets its position in the file. For the reader. */
    public void reset(long batchIndex) {
        this.batchIndex = batchIndex;
        segmentCount = 0;
        continuesRecord = false;
    }

    /** Ensures capacity for {@code bytes} more after {@link #getLength}, and returns the array. */
    byte[] reserveBases(int bytes) {
        int requiredBytes = getLength() + bytes + PADDING_BYTES;
        if (requiredBytes > bases.length) {
            growBases(requiredBytes);
        }
        return bases;
    }

    private void growBases(int requiredBytes) {
        byte[] previous = bases;
        bases = requiredBytes > BufferBudget.LARGE_BUFFER_BYTES
                ? budget.acquireBuffer(requiredBytes, false)
                : new byte[requiredBytes + requiredBytes / 4];
        System.arraycopy(previous, 0, bases, 0, previous.length);
    }

    /** Marks the first segment as the continuation of an earlier record. */
    void continueRecord(int overlapLength) {
        continuesRecord = true;
        this.overlapLength = overlapLength;
        nameStarts[1] = 0;
    }

    /** Names the next segment by the first word of the header line whose marker is {@code bytes[markerIndex]}. */
    void setNameFromHeader(byte[] bytes, int markerIndex) {
        int start = markerIndex + 1;
        while (bytes[start] == ' ' || bytes[start] == '\t') {
            start++;
        }
        setName(bytes, start, LineScanner.findBlank(bytes, start));
    }

    /** Names the next segment {@code bytes[start, end)}. */
    void setName(byte[] bytes, int start, int end) {
        if (segmentCount + 1 >= nameStarts.length) {
            nameStarts = Arrays.copyOf(nameStarts, 2 * starts.length);
        }
        int nameEnd = nameStarts[segmentCount] + end - start;
        if (nameEnd > names.length) {
            names = Arrays.copyOf(names, 2 * nameEnd);
        }
        System.arraycopy(bytes, start, names, nameStarts[segmentCount], end - start);
        nameStarts[segmentCount + 1] = nameEnd;
    }

    /** Sets the text range of the next segment. */
    void setText(int start, int end) {
        if (2 * segmentCount >= textBounds.length) {
            textBounds = Arrays.copyOf(textBounds, 2 * starts.length);
        }
        textBounds[2 * segmentCount] = start;
        textBounds[2 * segmentCount + 1] = end;
    }

    /** Moves the end of the last segment's text. */
    void extendText(int end) {
        textBounds[2 * segmentCount - 1] = end;
    }

    void setRole(int segmentIndex, ReadRole role) {
        if (segmentIndex >= roles.length) {
            roles = Arrays.copyOf(roles, starts.length);
        }
        roles[segmentIndex] = role;
    }

    /** Adds the bases written from {@link #getLength} up to {@code end} as a segment. */
    void addSegment(int end) {
        bases[end] = '\n';
        if (++segmentCount == starts.length) {
            starts = Arrays.copyOf(starts, 2 * segmentCount);
        }
        starts[segmentCount] = end + 1;
    }
}
