package kqf.io.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import htsjdk.samtools.BAMRecord;
import htsjdk.samtools.BAMRecordCodec;
import htsjdk.samtools.DefaultSAMRecordFactory;
import htsjdk.samtools.SAMFileHeader;
import htsjdk.samtools.SAMRecord;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import kqf.io.source.Chunk;
import kqf.io.source.DecompressedInput;
import kqf.io.source.FailureDetail;
import kqf.io.source.HtsjdkInitializer;
import kqf.io.source.LineScanner;
import kqf.io.source.MalformedRecordException;

/** The records of BAM, decoded by htsjdk. Each begins with its size, so boundaries are found by following the sizes. */
public final class BamFormat implements RecordFormat {
    private static final int FIXED_FIELDS_BYTES = 32;

    /** Offsets from the start of a record, which is its size field. */
    private static final int NAME_LENGTH_OFFSET = 12;

    private static final int FLAGS_OFFSET = 18;
    private static final int NAME_OFFSET = Integer.BYTES + FIXED_FIELDS_BYTES;

    private final ReadOptions options;
    private final FileHeader header;

    /** Creates the format of the records that follow {@code header}. */
    public BamFormat(FileHeader header, ReadOptions options) {
        HtsjdkInitializer.disableLogging();
        this.header = header;
        this.options = options;
    }

    /** Consumes the magic, the header text and the list of references. Keeps them only if {@code options} keep text. */
    public static FileHeader readHeader(DecompressedInput input, ReadOptions options) throws IOException {
        skipHeaderBytes(input, Integer.BYTES);
        String text = readString(input, options);
        List<FileHeader.Reference> references = new ArrayList<>();
        for (long referenceCount = readSize(input); referenceCount > 0; referenceCount--) {
            String name = readString(input, options);
            int length = (int) readSize(input);
            if (options.keepText()) {
                references.add(new FileHeader.Reference(name.replace("\0", ""), length));
            }
        }
        return new FileHeader(SequenceFileType.BAM, text, references);
    }

    private static String readString(DecompressedInput input, ReadOptions options) throws IOException {
        long size = readSize(input);
        String string = "";
        if (options.keepText()) {
            FileHeader.checkSize(input, input.getPosition() + size, options.budget());
            string = new String(input.peek((int) size), ISO_8859_1);
        }
        skipHeaderBytes(input, size);
        return string;
    }

    private static long readSize(DecompressedInput input) throws IOException {
        long size = input.fillBuffer(Integer.BYTES) ? decodeSize(input.unread.bytes, input.unread.start) : 0;
        skipHeaderBytes(input, Integer.BYTES);
        return size;
    }

    private static void skipHeaderBytes(DecompressedInput input, long bytes) throws IOException {
        if (input.skip(bytes) < bytes) {
            throw input.createMalformedException("header: truncated BAM data");
        }
    }

    private static long decodeSize(byte[] bytes, int index) {
        return LineScanner.readWord(bytes, index) & 0xffff_ffffL;
    }

    @Override
    public FileHeader getHeader() {
        return header;
    }

    @Override
    public int findBoundary(Chunk chunk, ParseState state) {
        TemplateSplitter templates = new TemplateSplitter(options.splitMates());
        int templateStart = chunk.start;
        int record = chunk.start;
        while (!chunk.isLast && chunk.end - record >= Integer.BYTES) {
            long size = decodeSize(chunk.bytes, record);
            if (size < FIXED_FIELDS_BYTES || size > MAX_RECORD_BYTES) {
                return chunk.end; // The parser reports this error with its position.
            }
            if (size > chunk.end - record - Integer.BYTES) {
                break;
            }
            int recordEnd = record + Integer.BYTES + (int) size;
            if (options.keepText() && addToTemplate(templates, chunk.bytes, record, recordEnd)) {
                templateStart = record;
            }
            record = recordEnd;
        }
        // The last template may continue in the next chunk.
        return chunk.isLast ? chunk.end : options.keepText() ? templateStart : record;
    }

    private static boolean addToTemplate(TemplateSplitter templates, byte[] bytes, int record, int recordEnd) {
        int nameStart = record + NAME_OFFSET;
        int nameEnd = Math.clamp(nameStart + (bytes[record + NAME_LENGTH_OFFSET] & 0xff) - 1L, nameStart, recordEnd);
        return templates.addRecord(
                bytes, nameStart, nameEnd, (char) LineScanner.readWord(bytes, record + FLAGS_OFFSET));
    }

    @Override
    public void parseChunk(Chunk chunk, ParseState state, SequenceBatch batch) throws MalformedRecordException {
        ByteArrayInputStream records = new ByteArrayInputStream(chunk.bytes, chunk.start, chunk.getSize());
        BAMRecordCodec codec = new BAMRecordCodec(null, new UnmappedRecordFactory());
        codec.setInputStream(records);
        SamRecordConverter converter = new SamRecordConverter(options, batch);
        for (int remainingBytes; (remainingBytes = records.available()) > 0; ) {
            state.recordCount++;
            long size = remainingBytes < Integer.BYTES ? 0 : decodeSize(chunk.bytes, chunk.end - remainingBytes);
            RecordFormat.checkSize("the record", size, MAX_RECORD_BYTES);
            if (size > remainingBytes - Integer.BYTES) {
                throw new MalformedRecordException("the record is incomplete");
            }
            try {
                SAMRecord record = codec.decode();
                if (record.getReadLength() < 0 || record.getReadLength() > size) {
                    throw new MalformedRecordException("the read is longer than its BAM record");
                }
                converter.addRecord(record, chunk.end - remainingBytes, chunk.end - records.available());
                if (records.available() == 0) {
                    converter.finishTemplate();
                }
            } catch (RuntimeException e) {
                throw new MalformedRecordException("malformed BAM record (" + FailureDetail.describeFailure(e) + ")");
            }
        }
    }

    @Override
    public boolean isText() {
        return false;
    }

    /** Drops each record's references, which htsjdk would look up in the header. */
    private static final class UnmappedRecordFactory extends DefaultSAMRecordFactory {
        @Override
        public BAMRecord createBAMRecord(
                SAMFileHeader header,
                int reference,
                int start,
                short nameLength,
                short mappingQuality,
                int bin,
                int cigarLength,
                int flags,
                int readLength,
                int mateReference,
                int mateStart,
                int insertSize,
                byte[] variableLengthData) {
            int none = SAMRecord.NO_ALIGNMENT_REFERENCE_INDEX;
            return super.createBAMRecord(
                    header,
                    none,
                    start,
                    nameLength,
                    mappingQuality,
                    bin,
                    cigarLength,
                    flags,
                    readLength,
                    none,
                    mateStart,
                    insertSize,
                    variableLengthData);
        }
    }
}
