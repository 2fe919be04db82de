package kqf.io.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import htsjdk.samtools.SAMFileHeader;
import htsjdk.samtools.SAMRecord;
import htsjdk.samtools.SAMTag;
import htsjdk.samtools.SAMUtils;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import kqf.io.source.FailureDetail;
import kqf.io.source.LineScanner;
import kqf.io.source.MalformedRecordException;

/** Converts FASTA and FASTQ records to unaligned SAM or BAM, with the header's comment as tag CO, and FASTQ to FASTA. */
final class FastxTranscoder implements RecordTranscoder {
    private static final Pattern VALID_NAME = Pattern.compile("[^@\0][^\0]{0,253}");
    private static final Pattern CONTROL_CHARACTER = Pattern.compile("\\p{Cntrl}");

    private final SequenceFileType inputType;
    private final SequenceFileType outputType;
    private final SAMFileHeader header = new SAMFileHeader();
    private final SamRecordEncoder encoder;

    FastxTranscoder(SequenceFileType inputType, SequenceFileType outputType) {
        this.inputType = inputType;
        this.outputType = outputType;
        encoder = new SamRecordEncoder(header, outputType);
    }

    @Override
    public byte[] transcodeSegment(SequenceBatch batch, int segmentIndex, ReadRole role, byte[] templateName)
            throws MalformedRecordException {
        if (outputType == SequenceFileType.FASTQ) {
            throw RecordTranscoder.createMissingQualitiesException();
        }
        byte[] bases = Arrays.copyOfRange(batch.getBases(), batch.getStart(segmentIndex), batch.getEnd(segmentIndex));
        String title = extractTitle(batch, segmentIndex);
        if (outputType == SequenceFileType.FASTA) {
            return (">" + title + "\n" + new String(bases, ISO_8859_1) + "\n").getBytes(ISO_8859_1);
        }
        SAMRecord record = createUnalignedRecord(role, templateName);
        record.setReadBases(normalizeBases(bases));
        if (inputType == SequenceFileType.FASTQ) {
            record.setBaseQualities(extractQualities(batch, segmentIndex, bases.length));
        }
        String[] words = title.trim().split("[ \t]+", 2);
        if (words.length == 2) {
            record.setAttribute(SAMTag.CO, CONTROL_CHARACTER.matcher(words[1]).replaceAll(" "));
        }
        return encoder.encodeRecords(List.of(record));
    }

    private SAMRecord createUnalignedRecord(ReadRole role, byte[] templateName) throws MalformedRecordException {
        int nameEnd = role.isMate()
                ? TemplateSplitter.trimMateSuffix(templateName, 0, templateName.length)
                : templateName.length;
        SAMRecord record = new SAMRecord(header);
        record.setReadName(nameEnd == 0 ? "*" : new String(templateName, 0, nameEnd, ISO_8859_1));
        requireValidName(record.getReadName());
        record.setReadUnmappedFlag(true);
        if (role.isMate()) {
            record.setReadPairedFlag(true);
            record.setMateUnmappedFlag(true);
            record.setFirstOfPairFlag(role == ReadRole.FIRST_MATE);
            record.setSecondOfPairFlag(role == ReadRole.SECOND_MATE);
        }
        return record;
    }

    static void requireValidName(String name) throws MalformedRecordException {
        if (!VALID_NAME.matcher(name).matches()) {
            throw new MalformedRecordException("a name must have 1 to 254 bytes, no NUL, and no leading @");
        }
    }

    /** Returns the header line without its marker and its line end. */
    private static String extractTitle(SequenceBatch batch, int segmentIndex) {
        int start = batch.textStart(segmentIndex) + 1;
        int lineEnd = LineScanner.findLineEnd(batch.getText(), start, batch.textEnd(segmentIndex));
        return new String(
                batch.getText(), start, LineScanner.trimEnd(batch.getText(), start, lineEnd) - start, ISO_8859_1);
    }

    /** BAM has only the upper-case IUPAC codes of DNA. */
    private static byte[] normalizeBases(byte[] bases) {
        for (int i = 0; i < bases.length; i++) {
            int symbol = Character.toUpperCase(bases[i]);
            bases[i] = (byte) (symbol == 'U' ? 'T' : symbol < 'A' || symbol == 'X' ? 'N' : symbol);
        }
        return bases;
    }

    /** Reads the quality lines backwards, since a record may be wrapped. */
    private static byte[] extractQualities(SequenceBatch batch, int segmentIndex, int baseCount)
            throws MalformedRecordException {
        byte[] text = batch.getText();
        byte[] qualities = new byte[baseCount];
        int end = batch.textEnd(segmentIndex);
        for (int remainingCount = baseCount; remainingCount > 0; ) {
            int lineStart = LineScanner.findLineStart(text, batch.textStart(segmentIndex), end - 1);
            int length = Math.min(remainingCount, LineScanner.trimEnd(text, lineStart, end) - lineStart);
            remainingCount -= length;
            System.arraycopy(text, lineStart, qualities, remainingCount, length);
            end = lineStart;
        }
        try {
            SAMUtils.fastqToPhred(qualities);
        } catch (IllegalArgumentException e) {
            throw new MalformedRecordException(FailureDetail.describeFailure(e));
        }
        return qualities;
    }
}
