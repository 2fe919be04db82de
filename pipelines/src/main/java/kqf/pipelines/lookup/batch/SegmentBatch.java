package kqf.pipelines.lookup.batch;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import kqf.io.format.ReadRole;
import kqf.io.format.RecordTranscoder;
import kqf.io.format.SequenceBatch;
import kqf.io.source.MalformedRecordException;
import kqf.pipelines.text.TextBuffer;

/**
 * The input of one task: consecutive <em>segments</em>, each a whole record or a part of a long one. Only the first
 * segment can continue a record, and only the last can leave one unfinished. Mates alternate.
 *
 * <p>A segment is a list of ranges of parsed chunks, so the serial step that fills a batch copies no bases. A
 * <em>position</em> is an index into the result of {@link #copyBases}.
 */
public final class SegmentBatch {
    /** The mate count of SAM, BAM and CRAM, in which each read is paired or not by its flags. */
    static final int VARIABLE_MATE_COUNT = 0;

    private static final int INTS_PER_RANGE = 3;

    /** For each range: its segment index in the chunk, and the start and exclusive end in the chunk's bases. */
    private int[] ranges = new int[256 * INTS_PER_RANGE];

    private final List<SequenceBatch> rangeChunks = new ArrayList<>();
    private final IntArrayList firstRanges = new IntArrayList();
    private final IntArrayList segmentEnds = new IntArrayList();

    /** Recycle the chunks that no later batch refers to. */
    private final List<Runnable> releaseActions = new ArrayList<>();

    private int[] kmerCounts = {};
    private int baseCount;
    private long index;
    private long firstRecordIndex;
    private int mateCount;

    private boolean continuesRecord;
    private byte[] continuedName = {};
    private long continuedOffset;
    private boolean isLastRecordUnfinished;

    /**
     * Empties the batch.
     *
     * @param index the index of the task
     * @param firstRecordIndex the number of records, in all files, that start before this batch
     * @param mateCount 2 for pairs, 1 for single reads, or {@link #VARIABLE_MATE_COUNT}
     */
    void reset(long index, long firstRecordIndex, int mateCount) {
        this.index = index;
        this.firstRecordIndex = firstRecordIndex;
        this.mateCount = mateCount;
        firstRanges.clear();
        segmentEnds.clear();
        baseCount = 0;
        continuesRecord = false;
        isLastRecordUnfinished = false;
    }

    /** Starts a segment, to which at least one range must be added. */
    void startSegment() {
        firstRanges.add(rangeChunks.size());
        segmentEnds.add(baseCount++);
    }

    /** Starts the first segment at {@code recordOffset} of a record that an earlier batch has started. */
    void continueRecord(byte[] name, long recordOffset) {
        continuesRecord = true;
        continuedName = name;
        continuedOffset = recordOffset;
        startSegment();
    }

    /** Appends {@code chunk.getBases()[start, end)}, which belongs to {@code chunkSegment}, to the last segment. */
    void addRange(SequenceBatch chunk, int chunkSegment, int start, int end) {
        int offset = rangeChunks.size() * INTS_PER_RANGE;
        if (offset == ranges.length) {
            ranges = Arrays.copyOf(ranges, 2 * offset);
        }
        ranges[offset] = chunkSegment;
        ranges[offset + 1] = start;
        ranges[offset + 2] = end;
        rangeChunks.add(chunk);
        baseCount += end - start;
        segmentEnds.set(segmentEnds.size() - 1, baseCount - 1);
    }

    /** Removes the last segment, which must be a whole record of one range. */
    void removeLastRecord() {
        baseCount = getStart(getSegmentCount() - 1);
        rangeChunks.removeLast();
        firstRanges.popInt();
        segmentEnds.popInt();
    }

    void markLastRecordUnfinished() {
        isLastRecordUnfinished = true;
    }

    void addReleaseAction(Runnable action) {
        releaseActions.add(action);
    }

    int getReleaseActionCount() {
        return releaseActions.size();
    }

    /** Releases the chunks. This batch and all earlier ones must be committed. */
    public void release() {
        rangeChunks.clear();
        releaseActions.forEach(Runnable::run);
        releaseActions.clear();
    }

    public long getIndex() {
        return index;
    }

    long getFirstRecordIndex() {
        return firstRecordIndex;
    }

    /** Returns whether the segments are pairs by their order alone, as in FASTA and FASTQ. */
    public boolean isPairedByOrder() {
        return mateCount == 2;
    }

    /** Returns the number of segments in the pair or single read that starts at {@code firstSegment}. */
    public int getMateCount(int firstSegment) {
        return getRole(firstSegment).isMate() ? 2 : 1;
    }

    /** Returns whether the segment is a single read, a mate, or no read. */
    public ReadRole getRole(int segment) {
        return switch (mateCount) {
            case VARIABLE_MATE_COUNT -> getChunk(segment).getRole(getChunkSegment(segment));
            case 1 -> ReadRole.SINGLE;
            default -> segment % 2 == 0 ? ReadRole.FIRST_MATE : ReadRole.SECOND_MATE;
        };
    }

    public int getSegmentCount() {
        return firstRanges.size();
    }

    /** Returns the number of bases, including one line feed per segment. */
    public int getBaseCount() {
        return baseCount;
    }

    /** Returns the position of the segment's first base. */
    public int getStart(int segment) {
        return segment == 0 ? 0 : getEnd(segment - 1) + 1;
    }

    /** Returns the position of the line feed after the segment. */
    public int getEnd(int segment) {
        return segmentEnds.getInt(segment);
    }

    /** Converts a position within a segment to an offset from the start of its record. */
    public long getRecordOffset(int segment, int position) {
        return (startsRecord(segment) ? 0 : continuedOffset) + position - getStart(segment);
    }

    public boolean startsRecord(int segment) {
        return segment > 0 || !continuesRecord;
    }

    public boolean endsRecord(int segment) {
        return segment < getSegmentCount() - 1 || !isLastRecordUnfinished;
    }

    /** Returns the number of k-mers of each segment, in an array that the processor of this batch fills. */
    public int[] getKmerCounts() {
        if (kmerCounts.length < getSegmentCount()) {
            kmerCounts = new int[2 * getSegmentCount()];
        }
        return kmerCounts;
    }

    /** Replaces the content of {@code target} by the bases of each segment and a line feed. */
    public void copyBases(TextBuffer target) {
        target.clear();
        for (int segment = 0, range = 0; segment < getSegmentCount(); segment++) {
            do {
                int offset = range * INTS_PER_RANGE;
                target.appendBytes(rangeChunks.get(range++).getBases(), ranges[offset + 1], ranges[offset + 2]);
            } while (isRangeOf(range, segment));
            target.appendNewline();
        }
    }

    /** Appends the bases {@code from} (inclusive) to {@code to} (exclusive) of a record that was read with its text. */
    public void appendBases(int segment, int from, int to, TextBuffer target) {
        int start = ranges[firstRanges.getInt(segment) * INTS_PER_RANGE + 1];
        target.appendBytes(getChunk(segment).getBases(), start + from, start + to);
    }

    /** Returns the number of bases of a segment. */
    public int getLength(int segment) {
        return getEnd(segment) - getStart(segment);
    }

    private boolean isRangeOf(int range, int segment) {
        return range < (segment + 1 < getSegmentCount() ? firstRanges.getInt(segment + 1) : rangeChunks.size());
    }

    /** Appends a record as it is in the input, which must have been read with its text. */
    void appendText(int segment, TextBuffer target) {
        SequenceBatch chunk = getChunk(segment);
        target.appendBytes(
                chunk.getText(), chunk.textStart(getChunkSegment(segment)), chunk.textEnd(getChunkSegment(segment)));
    }

    /** Returns a record, which must have been read with its text, in another format. */
    byte[] transcodeSegment(int segment, RecordTranscoder transcoder) throws MalformedRecordException {
        byte[] templateName = copyName(isPairedByOrder() ? segment - segment % 2 : segment);
        return transcoder.transcodeSegment(getChunk(segment), getChunkSegment(segment), getRole(segment), templateName);
    }

    /** Returns the array that holds the name of the segment's record. */
    byte[] getNameArray(int segment) {
        return startsRecord(segment) ? getChunk(segment).getNames() : continuedName;
    }

    int getNameStart(int segment) {
        return startsRecord(segment) ? getChunk(segment).nameStart(getChunkSegment(segment)) : 0;
    }

    int getNameEnd(int segment) {
        return startsRecord(segment) ? getChunk(segment).nameEnd(getChunkSegment(segment)) : continuedName.length;
    }

    public byte[] copyName(int segment) {
        return Arrays.copyOfRange(getNameArray(segment), getNameStart(segment), getNameEnd(segment));
    }

    /** Appends the name of the segment's record as a table cell. */
    public TextBuffer appendNameCell(int segment, TextBuffer target) {
        return target.appendCell(getNameArray(segment), getNameStart(segment), getNameEnd(segment));
    }

    private SequenceBatch getChunk(int segment) {
        return rangeChunks.get(firstRanges.getInt(segment));
    }

    private int getChunkSegment(int segment) {
        return ranges[firstRanges.getInt(segment) * INTS_PER_RANGE];
    }
}
