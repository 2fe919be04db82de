package kqf.io.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import htsjdk.samtools.BAMRecordCodec;
import htsjdk.samtools.SAMFileHeader;
import htsjdk.samtools.SAMRecord;
import htsjdk.samtools.SAMTextWriter;
import java.io.ByteArrayOutputStream;
import java.io.StringWriter;
import java.util.List;

/** Encodes records through htsjdk, as SAM lines or as uncompressed BAM. Not thread-safe. */
final class SamRecordEncoder {
    private final boolean isBinary;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final StringWriter lines = new StringWriter();
    private final SAMTextWriter textWriter = new SAMTextWriter(lines);
    private final BAMRecordCodec codec;

    SamRecordEncoder(SAMFileHeader header, SequenceFileType outputType) {
        isBinary = outputType == SequenceFileType.BAM;
        codec = new BAMRecordCodec(header);
        codec.setOutputStream(bytes);
    }

    byte[] encodeRecords(List<SAMRecord> records) {
        if (isBinary) {
            bytes.reset();
            records.forEach(codec::encode);
            return bytes.toByteArray();
        }
        lines.getBuffer().setLength(0);
        records.forEach(textWriter::writeAlignment);
        return lines.toString().getBytes(ISO_8859_1);
    }
}
