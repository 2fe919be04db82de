package kqf.io.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import htsjdk.samtools.SAMFileHeader;
import htsjdk.samtools.SAMSequenceDictionary;
import htsjdk.samtools.SAMSequenceRecord;
import htsjdk.samtools.SAMTextHeaderCodec;
import htsjdk.samtools.ValidationStringency;
import htsjdk.samtools.util.BinaryCodec;
import htsjdk.samtools.util.BufferedLineReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import kqf.io.source.DecompressedInput;
import kqf.io.source.FailureDetail;
import kqf.io.source.MalformedRecordException;

/**
 * The encoding of an input's records, and what precedes them. The text stays as it is, because htsjdk would reorder its
 * lines and rewrite its dates.
 *
 * @param type FASTA, FASTQ, SAM or BAM; the records of CRAM are encoded as BAM
 * @param text the header lines, one character per byte; empty unless {@link ReadOptions#keepText} is set
 * @param references the binary list of a BAM header; empty in the other types
 */
public record FileHeader(SequenceFileType type, String text, List<Reference> references) {
    /** Holds several million reference sequences. */
    private static final int MAX_BYTES = 256 << 20;

    /** The header of SAM or BAM that is converted from FASTA or FASTQ. */
    public static final String UNALIGNED_TEXT = "@HD\tVN:1.6\tSO:unsorted\tGO:query\n";

    /** The name and the number of bases of a reference sequence. */
    public record Reference(String name, int length) {}

    /** Creates a header without content. */
    FileHeader(SequenceFileType type) {
        this(type, "", List.of());
    }

    /** Returns whether the header declares that all records of one name are adjacent. */
    public boolean isGroupedByName() {
        return text.lines()
                .takeWhile(line -> line.startsWith("@HD\t"))
                .flatMap(line -> List.of(line.strip().split("\t", -1)).stream())
                .anyMatch(field -> field.equals("SO:queryname") || field.equals("GO:query"));
    }

    /** Returns the bytes that precede these records in an uncompressed file of {@code outputType}. */
    public byte[] encode(SequenceFileType outputType) throws MalformedRecordException {
        if (!type.isAlignment() && outputType.isAlignment()) {
            return new FileHeader(SequenceFileType.SAM, UNALIGNED_TEXT, List.of()).encode(outputType);
        }
        return switch (outputType) {
            case SAM -> (type == SequenceFileType.SAM ? text : formatSamText()).getBytes(ISO_8859_1);
            case BAM -> encodeBam(type == SequenceFileType.BAM ? references : listReferences(parseDictionary()));
            default -> new byte[0];
        };
    }

    /** BAM may pad its text with NUL bytes, and list its references in binary only. */
    private String formatSamText() {
        StringBuilder lines = new StringBuilder(text.replace("\0", ""));
        if (!lines.isEmpty() && lines.charAt(lines.length() - 1) != '\n') {
            lines.append('\n');
        }
        if (text.lines().noneMatch(line -> line.startsWith("@SQ\t"))) {
            references.forEach(entry -> lines.append("@SQ\tSN:" + entry.name + "\tLN:" + entry.length + "\n"));
        }
        return lines.toString();
    }

    private byte[] encodeBam(List<Reference> entries) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        BinaryCodec codec = new BinaryCodec(bytes);
        codec.writeString("BAM\1", false, false);
        codec.writeString(type == SequenceFileType.SAM ? text.replace("\r\n", "\n") : text, true, false);
        codec.writeInt(entries.size());
        for (Reference entry : entries) {
            codec.writeString(entry.name, true, true);
            codec.writeInt(entry.length);
        }
        return bytes.toByteArray();
    }

    /** Returns a header of htsjdk with the reference sequences, which is all that its record codecs use. */
    SAMFileHeader parseDictionary() throws MalformedRecordException {
        try {
            if (type == SequenceFileType.BAM) {
                return new SAMFileHeader(new SAMSequenceDictionary(references.stream()
                        .map(entry -> new SAMSequenceRecord(entry.name, entry.length))
                        .toList()));
            }
            SAMTextHeaderCodec codec = new SAMTextHeaderCodec();
            codec.setValidationStringency(ValidationStringency.SILENT);
            return codec.decode(BufferedLineReader.fromString(text), null);
        } catch (RuntimeException e) {
            throw new MalformedRecordException("malformed header (" + FailureDetail.describeFailure(e) + ")");
        }
    }

    static List<Reference> listReferences(SAMFileHeader header) {
        return header.getSequenceDictionary().getSequences().stream()
                .map(sequence -> new Reference(sequence.getSequenceName(), sequence.getSequenceLength()))
                .toList();
    }

    /** Rejects a header of {@code sizeBytes} if that exceeds the limit or the budget. */
    static void checkSize(DecompressedInput input, long sizeBytes, BufferBudget budget) throws IOException {
        long limitBytes = Math.min(MAX_BYTES, budget.getMaxRecordBytes());
        if (sizeBytes > limitBytes) {
            throw input.createMalformedException("the header is longer than the limit of " + (limitBytes >> 20) + " MiB"
                    + (limitBytes < MAX_BYTES ? "; increase the memory limit" : ""));
        }
    }
}
