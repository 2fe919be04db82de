package kqf.io.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import htsjdk.samtools.DefaultSAMRecordFactory;
import htsjdk.samtools.SAMException;
import htsjdk.samtools.SAMFileHeader;
import htsjdk.samtools.SAMLineParser;
import htsjdk.samtools.SAMRecord;
import htsjdk.samtools.ValidationStringency;
import java.io.IOException;
import java.util.List;
import kqf.io.source.Chunk;
import kqf.io.source.DecompressedInput;
import kqf.io.source.FailureDetail;
import kqf.io.source.HtsjdkInitializer;
import kqf.io.source.LineScanner;
import kqf.io.source.MalformedRecordException;

/** SAM, parsed by htsjdk. The tags do not affect a read's bases, so they are not parsed. */
public final class SamFormat implements RecordFormat {
    static final int MANDATORY_FIELDS = 11;

    private final ReadOptions options;
    private final FileHeader header;

    /** The lines of the header, until the first chunk has counted them. */
    private int uncountedLineCount;

    /** Creates the format of the records that follow {@code header}. */
    public SamFormat(FileHeader header, ReadOptions options) {
        HtsjdkInitializer.disableLogging();
        this.header = header;
        this.options = options;
        uncountedLineCount =
                (int) header.text().chars().filter(symbol -> symbol == '\n').count();
    }

    /** Consumes the header lines if {@code options} keep text. Otherwise the parser skips them. */
    public static FileHeader readHeader(DecompressedInput input, ReadOptions options) throws IOException {
        StringBuilder text = new StringBuilder();
        Chunk unread = input.unread;
        boolean isMidLine = false;
        while (options.keepText() && input.fillBuffer(1) && (isMidLine || unread.bytes[unread.start] == '@')) {
            int lineEnd = LineScanner.findLineEnd(unread.bytes, unread.start, unread.end);
            isMidLine = lineEnd == unread.end;
            int length = lineEnd - unread.start + (isMidLine ? 0 : 1);
            text.append(new String(unread.bytes, unread.start, length, ISO_8859_1));
            unread.start += length;
            FileHeader.checkSize(input, text.length(), options.budget());
        }
        return new FileHeader(SequenceFileType.SAM, text + (isMidLine ? "\n" : ""), List.of());
    }

    @Override
    public FileHeader getHeader() {
        return header;
    }

    @Override
    public int findBoundary(Chunk chunk, ParseState state) {
        state.lineCount += uncountedLineCount;
        uncountedLineCount = 0;
        int linesEnd = LineScanner.findLineStart(chunk.bytes, chunk.start, chunk.end);
        return options.keepText() && !chunk.isLast ? findLastTemplate(chunk.bytes, chunk.start, linesEnd) : linesEnd;
    }

    /** Returns the start of the last template in complete lines, which may continue in the next chunk. */
    private int findLastTemplate(byte[] bytes, int start, int linesEnd) {
        TemplateSplitter templates = new TemplateSplitter(options.splitMates());
        int templateStart = start;
        for (int line = start; line < linesEnd; ) {
            int lineEnd = LineScanner.findLineEnd(bytes, line, linesEnd);
            int end = LineScanner.trimEnd(bytes, line, lineEnd);
            int nameEnd = findFieldEnd(bytes, line, end);
            if (end > line && templates.addRecord(bytes, line, nameEnd, parseFlags(bytes, nameEnd + 1, end))) {
                templateStart = line;
            }
            line = lineEnd + 1;
        }
        return templateStart;
    }

    private static int findFieldEnd(byte[] bytes, int start, int lineEnd) {
        int end = start;
        while (end < lineEnd && bytes[end] != '\t') {
            end++;
        }
        return end;
    }

    private static int parseFlags(byte[] bytes, int start, int lineEnd) {
        int flags = 0;
        for (int i = start; i < lineEnd && bytes[i] != '\t'; i++) {
            flags = 10 * flags + bytes[i] - '0';
        }
        return flags;
    }

    @Override
    public void parseChunk(Chunk chunk, ParseState state, SequenceBatch batch) throws MalformedRecordException {
        SAMLineParser parser = createParser(new SAMFileHeader());
        SamRecordConverter converter = new SamRecordConverter(options, batch);
        for (int line = chunk.start; line < chunk.end; state.lineCount++) {
            int lineEnd = LineScanner.findLineEnd(chunk.bytes, line, chunk.end);
            int end = LineScanner.trimEnd(chunk.bytes, line, lineEnd);
            if (end > line && chunk.bytes[line] != '@') {
                state.recordCount++;
                SAMRecord record = parseRecord(parser, extractMandatoryFields(chunk.bytes, line, end));
                if (options.keepText()
                        && record.getFlags()
                                != parseFlags(chunk.bytes, findFieldEnd(chunk.bytes, line, end) + 1, end)) {
                    throw new MalformedRecordException("FLAG is not a decimal number");
                }
                converter.addRecord(record, line, lineEnd + 1);
            } else if (end > line && options.keepText()) {
                throw new MalformedRecordException(
                        "a header line follows a record or a blank line; join SAM files with samtools merge");
            }
            line = lineEnd + 1;
        }
        converter.finishTemplate();
    }

    static SAMLineParser createParser(SAMFileHeader header) {
        return new SAMLineParser(
                DefaultSAMRecordFactory.getInstance(), ValidationStringency.SILENT, header, null, null);
    }

    private static String extractMandatoryFields(byte[] bytes, int start, int lineEnd) {
        int end = start;
        int tabCount = 0;
        while (end < lineEnd && (bytes[end] != '\t' || ++tabCount < MANDATORY_FIELDS)) {
            end++;
        }
        return new String(bytes, start, end - start, ISO_8859_1);
    }

    static SAMRecord parseRecord(SAMLineParser parser, String line) throws MalformedRecordException {
        try {
            return parser.parseLine(line);
        } catch (SAMException | IllegalArgumentException e) {
            throw new MalformedRecordException(FailureDetail.describeFailure(e).replace("; Line unknown", ""));
        }
    }
}
