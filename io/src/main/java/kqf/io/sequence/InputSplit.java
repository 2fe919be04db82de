package kqf.io.sequence;

import java.io.IOException;
import java.io.InputStream;
import kqf.io.format.FastaFormat;
import kqf.io.format.FastqFormat;
import kqf.io.format.ReadOptions;
import kqf.io.format.RecordFormat;
import kqf.io.format.SequenceFileType;
import kqf.io.source.Chunk;
import kqf.io.source.ChunkSource;
import kqf.io.source.DecompressedInput;
import kqf.io.source.LineScanner;
import kqf.io.source.SplittableFile;

/**
 * The part of a FASTA or FASTQ file that belongs to a range of its stored bytes.
 *
 * <p>The splits on both sides of an offset derive the same <em>boundary</em> from it, scanning only forward: they
 * move to the next BGZF block, if any, and then
 *
 * <ul>
 *   <li>in FASTQ, to the end of the next record whose four lines are unambiguous;
 *   <li>in FASTA, to the next line, or further into this one than a header can reach. The part before the boundary also
 *       reads an overlap of bases beyond it, and so holds every k-mer that starts in it.
 * </ul>
 *
 * <p>A false boundary is always detected: the part before it would end inside a block, a record or an overlong header.
 */
final class InputSplit implements ChunkSource {
    /** The position {@code distance} decompressed bytes after the stored {@code offset}; the overlap spans {@code overlapBytes} more. */
    private record Boundary(long offset, long distance, boolean midLine, long overlapBytes) {}

    private final SplittableFile file;
    private final ChunkSource body;
    private final DecompressedInput tail;
    private long tailBytes;
    private boolean isInTail;

    private InputSplit(SplittableFile file, Boundary start, Boundary end) {
        this.file = file;
        this.body = file.openSource(start.offset, end.offset);
        this.tail = file.openFrom(end.offset);
        this.tailBytes = end.distance + end.overlapBytes;
    }

    /** FASTA or FASTQ if the file can be split as such, else OTHER. */
    static SequenceFileType detectSplittableType(SplittableFile file) throws IOException {
        if (!file.isSeekable()) {
            return SequenceFileType.OTHER;
        }
        DecompressedInput input = file.openFrom(0);
        SequenceFileType fileType = SequenceFileType.of(input);
        // In wrapped FASTQ every part would search the rest of the file for its boundary.
        boolean hasBoundaries = fileType == SequenceFileType.FASTA
                || (fileType == SequenceFileType.FASTQ && skipToRecordEnd(input, RecordFormat.MAX_RECORD_BYTES));
        return hasBoundaries ? fileType : SequenceFileType.OTHER;
    }

    static SequenceReader open(SplittableFile file, long from, long to, ReadOptions options) throws IOException {
        if (from < 0 || from > to || to > file.sizeBytes || options.keepText()) {
            throw new IllegalArgumentException(
                    "a split requires 0 <= from <= to <= file size, and keepText to be false");
        }
        SequenceFileType fileType = detectSplittableType(file);
        if (from == to || (fileType == SequenceFileType.OTHER && from > 0)) {
            file.close();
            return SequenceReader.open(InputStream.nullInputStream(), file.name, options);
        }
        if (fileType == SequenceFileType.OTHER) {
            return SequenceReader.open(file.openWholeFile(), file.name, options);
        }
        Boundary start = from == 0 ? new Boundary(0, 0, false, 0) : findBoundary(file, fileType, from, 0);
        Boundary end = findBoundary(file, fileType, to, options.overlap());
        DecompressedInput input =
                new DecompressedInput(file.name, new InputSplit(file, start, end), Chunk.DEFAULT_BYTES);
        if (from == 0) {
            return SequenceReader.open(input, options, Chunk.DEFAULT_BYTES);
        }
        input.skipNBytes(start.distance);
        RecordFormat format =
                fileType == SequenceFileType.FASTA ? new FastaFormat(options, start.midLine) : new FastqFormat(options);
        return new SequenceReader(
                input, format, options.budget(), Chunk.DEFAULT_BYTES, " of the split from byte " + from);
    }

    private static Boundary findBoundary(SplittableFile file, SequenceFileType fileType, long offset, int overlap)
            throws IOException {
        long aligned = file.alignOffset(offset);
        DecompressedInput input = file.openFrom(aligned);
        if (fileType == SequenceFileType.FASTQ) {
            skipLine(input, Long.MAX_VALUE);
            skipToRecordEnd(input, Long.MAX_VALUE);
            return new Boundary(aligned, input.getPosition(), false, 0);
        }
        boolean midLine = !skipLine(input, FastaFormat.MAX_HEADER_BYTES + 1);
        long distance = input.getPosition();
        return new Boundary(aligned, distance, midLine, measureOverlapBytes(input, overlap, midLine));
    }

    /** Consumes up to {@code limit} bytes, and returns whether it stopped after a line feed. */
    private static boolean skipLine(DecompressedInput input, long limit) throws IOException {
        Chunk unread = input.unread;
        for (long remainingCount = limit; remainingCount > 0 && input.fillBuffer(1); ) {
            int end = unread.start + (int) Math.min(remainingCount, unread.getSize());
            int lineEnd = LineScanner.findLineEnd(unread.bytes, unread.start, end);
            remainingCount -= end - unread.start;
            unread.start = Math.min(lineEnd + 1, end);
            if (lineEnd < end) {
                return true;
            }
        }
        return false;
    }

    /** Consumes lines through the next unambiguous record, and returns whether one starts within the limit. */
    private static boolean skipToRecordEnd(DecompressedInput input, long limit) throws IOException {
        Chunk unread = input.unread;
        while (input.getPosition() < limit && input.fillBuffer(1)) {
            boolean hasMoreInput = true;
            while (hasMoreInput && !hasFourLines(unread) && unread.getSize() <= RecordFormat.MAX_RECORD_BYTES) {
                hasMoreInput = input.fillBuffer(2 * unread.getSize());
            }
            int end = FastqFormat.findUnwrappedRecordEnd(unread.bytes, unread.start, unread.end);
            if (end >= 0) {
                unread.start = end;
                return true;
            }
            skipLine(input, Long.MAX_VALUE);
        }
        return false;
    }

    private static boolean hasFourLines(Chunk chunk) {
        int position = chunk.start;
        for (int line = 0; line < 4; line++) {
            position = LineScanner.findLineEnd(chunk.bytes, position, chunk.end) + 1;
        }
        return position <= chunk.end;
    }

    /** The bytes that hold the next {@code baseCount} bases of the current FASTA record. */
    private static long measureOverlapBytes(DecompressedInput input, int baseCount, boolean midLine)
            throws IOException {
        long bytes = 0;
        boolean atLineStart = !midLine;
        for (int remainingCount = baseCount; remainingCount > 0; bytes++) {
            int symbol = input.read();
            if (symbol < 0 || (atLineStart && FastaFormat.isHeaderStart((byte) symbol))) {
                break;
            }
            remainingCount -= LineScanner.isBlank(symbol) ? 0 : 1;
            atLineStart = symbol == '\n';
        }
        return bytes;
    }

    @Override
    public void claimChunk(Chunk chunk, int bytes) throws IOException {
        if (!isInTail) {
            body.claimChunk(chunk, bytes);
            isInTail = chunk.isLast;
            chunk.isLast = false;
            return;
        }
        int length = (int) Math.min(bytes, tailBytes);
        chunk.clear(length);
        chunk.end += tail.readNBytes(chunk.bytes, chunk.start, length);
        tailBytes -= length;
        chunk.isLast = tailBytes == 0;
    }

    @Override
    public void loadChunk(Chunk chunk) throws IOException {
        body.loadChunk(chunk);
    }

    @Override
    public long getBytesRead() {
        return body.getBytesRead();
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
