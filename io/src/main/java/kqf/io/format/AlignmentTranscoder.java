package kqf.io.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import htsjdk.samtools.BAMRecordCodec;
import htsjdk.samtools.SAMFileHeader;
import htsjdk.samtools.SAMFlag;
import htsjdk.samtools.SAMLineParser;
import htsjdk.samtools.SAMRecord;
import htsjdk.samtools.ValidationStringency;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import kqf.io.source.FailureDetail;
import kqf.io.source.MalformedRecordException;

/** Converts between SAM and BAM, and extracts their primary records as FASTA or FASTQ in the read's orientation. */
final class AlignmentTranscoder implements RecordTranscoder {
    private static final Pattern TRAILING_TABS = Pattern.compile("\t+$");

    private final SequenceFileType inputType;
    private final SequenceFileType outputType;
    private final SAMLineParser parser;
    private final BAMRecordCodec decoder;
    private final SamRecordEncoder encoder;

    AlignmentTranscoder(SequenceFileType inputType, SAMFileHeader dictionary, SequenceFileType outputType) {
        this.inputType = inputType;
        this.outputType = outputType;
        parser = SamFormat.createParser(dictionary);
        decoder = new BAMRecordCodec(dictionary);
        encoder = new SamRecordEncoder(dictionary, outputType);
    }

    @Override
    public byte[] transcodeSegment(SequenceBatch batch, int segmentIndex, ReadRole role, byte[] templateName)
            throws MalformedRecordException {
        int start = batch.textStart(segmentIndex);
        int length = batch.textEnd(segmentIndex) - start;
        try {
            List<SAMRecord> records = inputType == SequenceFileType.BAM
                    ? decodeRecords(new ByteArrayInputStream(batch.getText(), start, length))
                    : parseRecords(new String(batch.getText(), start, length, ISO_8859_1));
            if (outputType.isAlignment()) {
                return encoder.encodeRecords(records);
            }
            for (SAMRecord record : records) {
                if (!record.isSecondaryOrSupplementary()) {
                    return formatRead(record).getBytes(ISO_8859_1);
                }
            }
            return new byte[0];
        } catch (RuntimeException e) {
            throw new MalformedRecordException(FailureDetail.describeFailure(e));
        }
    }

    private List<SAMRecord> decodeRecords(ByteArrayInputStream bytes) {
        List<SAMRecord> records = new ArrayList<>();
        decoder.setInputStream(bytes);
        while (bytes.available() > 0) {
            SAMRecord record = decoder.decode();
            record.setValidationStringency(ValidationStringency.SILENT);
            records.add(record);
        }
        return records;
    }

    private List<SAMRecord> parseRecords(String text) throws MalformedRecordException {
        List<SAMRecord> records = new ArrayList<>();
        for (String line : text.lines().filter(line -> !line.isBlank()).toList()) {
            String fields = line.endsWith("\t") ? TRAILING_TABS.matcher(line).replaceFirst("") : line;
            SAMRecord record = SamFormat.parseRecord(parser, fields);
            if (outputType == SequenceFileType.BAM) {
                requireEncodable(record, fields);
            }
            records.add(record);
        }
        return records;
    }

    /** Without strict validation, which rejects the output of many aligners, htsjdk drops what it cannot encode. */
    private void requireEncodable(SAMRecord record, String line) throws MalformedRecordException {
        long fieldCount = line.chars().filter(symbol -> symbol == '\t').count() + 1;
        if (SamFormat.MANDATORY_FIELDS + record.getAttributes().size() != fieldCount) {
            throw new MalformedRecordException("a tag is malformed or repeated");
        }
        for (String name : List.of(record.getReferenceName(), record.getMateReferenceName())) {
            if (!name.equals(SAMRecord.NO_ALIGNMENT_REFERENCE_NAME)
                    && parser.getFileHeader().getSequenceIndex(name) < 0) {
                throw new MalformedRecordException("the header has no @SQ line for its reference " + name);
            }
        }
        FastxTranscoder.requireValidName(record.getReadName());
    }

    private String formatRead(SAMRecord record) throws MalformedRecordException {
        if (outputType == SequenceFileType.FASTQ && record.getBaseQualities().length < record.getReadLength()) {
            throw RecordTranscoder.createMissingQualitiesException();
        }
        byte[] bases = record.getReadBases();
        StringBuilder qualities = new StringBuilder(bases.length == 0 ? "" : record.getBaseQualityString());
        if (record.getReadNegativeStrandFlag()) {
            SequenceAlphabet.reverseComplement(bases, 0, bases.length);
            qualities.reverse();
        }
        String nameAndBases = formatName(record) + "\n" + new String(bases, ISO_8859_1) + "\n";
        return outputType == SequenceFileType.FASTA
                ? ">" + nameAndBases
                : "@" + nameAndBases + "+\n" + qualities + "\n";
    }

    /** The suffix replaces the flags that distinguish mates. */
    private static String formatName(SAMRecord record) {
        String name = record.getReadName();
        boolean isFirst = SAMFlag.FIRST_OF_PAIR.isSet(record.getFlags());
        if (!record.getReadPairedFlag() || isFirst == SAMFlag.SECOND_OF_PAIR.isSet(record.getFlags())) {
            return name;
        }
        String suffix = isFirst ? "/1" : "/2";
        return name.endsWith(suffix) ? name : name + suffix;
    }
}
