package kqf.io.format;

import htsjdk.samtools.SAMFileHeader;
import kqf.io.source.HtsjdkInitializer;
import kqf.io.source.MalformedRecordException;

/** Converts the records of batches that were read with {@link ReadOptions#keepText} to another format. */
public sealed interface RecordTranscoder permits AlignmentTranscoder, FastxTranscoder {
    /** Creates transcoders, one for each thread. */
    interface Factory {
        /** Returns a new transcoder, which is not thread-safe. */
        RecordTranscoder createTranscoder();
    }

    /** Prepares the conversion of the input that has {@code header} to {@code outputType}, which differs from its type. */
    static Factory createFactory(FileHeader header, SequenceFileType outputType) throws MalformedRecordException {
        HtsjdkInitializer.disableLogging();
        if (!header.type().isAlignment()) {
            return () -> new FastxTranscoder(header.type(), outputType);
        }
        SAMFileHeader dictionary = header.parseDictionary();
        return () -> new AlignmentTranscoder(header.type(), dictionary, outputType);
    }

    /**
     * Returns the records of one segment in the output format.
     *
     * @param role whether FASTA or FASTQ input is a mate; alignments have their own flags
     * @param templateName the name of the first mate, under which SAM and BAM store both
     * @throws MalformedRecordException if a record is malformed, or the output format cannot represent it
     */
    byte[] transcodeSegment(SequenceBatch batch, int segmentIndex, ReadRole role, byte[] templateName)
            throws MalformedRecordException;

    /** Returns the exception for FASTQ output of a read without qualities. */
    static MalformedRecordException createMissingQualitiesException() {
        return new MalformedRecordException("it has no qualities, which FASTQ requires; name the output .fa");
    }
}
