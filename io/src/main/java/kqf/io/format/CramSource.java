package kqf.io.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import htsjdk.samtools.BAMRecordCodec;
import htsjdk.samtools.CRAMIterator;
import htsjdk.samtools.SAMRecord;
import htsjdk.samtools.SAMTextHeaderCodec;
import htsjdk.samtools.ValidationStringency;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.util.function.Supplier;
import kqf.io.BadInputException;
import kqf.io.source.Chunk;
import kqf.io.source.ChunkSource;
import kqf.io.source.DecompressedInput;
import kqf.io.source.FailureDetail;
import kqf.io.source.HtsjdkInitializer;
import kqf.io.source.LineScanner;
import org.jspecify.annotations.Nullable;

/** CRAM, which htsjdk decodes container by container, re-encoded as chunks of BAM records. */
public final class CramSource implements ChunkSource {
    private final DecompressedInput cram;
    private final CramReference reference;
    private final ByteArrayOutputStream encoded = new ByteArrayOutputStream();
    private final CRAMIterator records;
    private final boolean keepsTags;
    private long recordCount;
    private boolean hasSecondSignature;

    /** Reads the header of {@code cram}. The records keep their tags only if {@code options} keep text. */
    public CramSource(DecompressedInput cram, ReadOptions options) throws IOException {
        HtsjdkInitializer.disableLogging();
        this.cram = cram;
        keepsTags = options.keepText();
        reference = new CramReference(cram.name, options.reference());
        try {
            records =
                    decode(() -> new CRAMIterator(new ConcatenationDetector(), reference, ValidationStringency.SILENT));
        } catch (BadInputException e) {
            reference.close();
            throw e;
        }
    }

    /** Returns the header of the equivalent BAM file. */
    public FileHeader getHeader() {
        if (!keepsTags) {
            return new FileHeader(SequenceFileType.BAM);
        }
        StringWriter text = new StringWriter();
        new SAMTextHeaderCodec().encode(text, records.getSAMFileHeader(), true);
        // htsjdk has decoded the text as UTF-8.
        String bytes = new String(text.toString().getBytes(UTF_8), ISO_8859_1);
        return new FileHeader(SequenceFileType.BAM, bytes, FileHeader.listReferences(records.getSAMFileHeader()));
    }

    @Override
    public void claimChunk(Chunk chunk, int bytes) throws IOException {
        byte[] bam = decode(() -> encodeRecords(bytes));
        chunk.isLast = bam.length < bytes;
        chunk.clear(0);
        chunk.append(bam, 0, bam.length);
    }

    private byte[] encodeRecords(int minBytes) {
        encoded.reset();
        BAMRecordCodec codec = new BAMRecordCodec(records.getSAMFileHeader());
        codec.setOutputStream(encoded);
        for (; encoded.size() < minBytes && records.hasNext(); recordCount++) {
            SAMRecord record = records.next();
            if (!keepsTags) {
                record.clearAttributes();
            }
            codec.encode(record);
        }
        return encoded.toByteArray();
    }

    private <T> T decode(Supplier<T> operation) throws BadInputException {
        try {
            return operation.get();
        } catch (RuntimeException e) {
            throw translateException(e);
        } catch (OutOfMemoryError e) {
            // htsjdk allocates the value of a size field before it verifies any checksum.
            throw createException(
                    "damaged CRAM data, or a container or reference sequence too large for the memory", e);
        }
    }

    private BadInputException translateException(RuntimeException failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof BadInputException badInput) {
                return badInput;
            }
        }
        if (hasSecondSignature) {
            return createException("data after the CRAM end marker; join CRAM files with samtools cat", failure);
        }
        String detail = FailureDetail.describeFailure(failure);
        // htsjdk has no exception type for this failure.
        if (detail.startsWith("The MD5 for the reference")) {
            return createException("the reference is not the one that this CRAM was made with", failure);
        }
        boolean isAtEnd = cram.unread.isLast && cram.unread.getSize() == 0;
        return createException(isAtEnd ? "truncated CRAM data" : "damaged CRAM data (" + detail + ")", failure);
    }

    private BadInputException createException(String problem, @Nullable Throwable cause) {
        return new BadInputException(cram.name, "after record " + recordCount + ": " + problem, cause);
    }

    @Override
    public long getBytesRead() {
        return cram.source.getBytesRead();
    }

    @Override
    public void close() throws IOException {
        try (cram) {
            reference.close();
        }
    }

    /** After an end marker htsjdk probes for one more byte, and then parses a second file's header as a container. */
    private final class ConcatenationDetector extends InputStream {
        private static final String SIGNATURE = "CRAM";

        @Override
        public int read() throws IOException {
            hasSecondSignature |=
                    cram.getPosition() > 0 && LineScanner.startsWith(cram.peek(SIGNATURE.length()), SIGNATURE);
            return cram.read();
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            return cram.read(bytes, offset, length);
        }
    }
}
