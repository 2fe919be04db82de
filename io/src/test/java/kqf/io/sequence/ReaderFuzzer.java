package kqf.io.sequence;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import kqf.io.BadInputException;
import kqf.io.format.ReadOptions;
import kqf.io.format.ReadRole;
import kqf.io.format.RecordTranscoder;
import kqf.io.format.SequenceBatch;
import kqf.io.format.SequenceFileType;
import kqf.io.source.MalformedRecordException;
import org.apache.commons.compress.utils.SeekableInMemoryByteChannel;

/**
 * A target for Jazzer: {@code --target_class=kqf.io.sequence.ReaderFuzzer}, with test-data/cases for a corpus. On any bytes the
 * readers may fail only with {@link BadInputException}, and neither the size of chunks nor a split may change the
 * result. The same holds for the records' text, whose conversion may fail only with {@link MalformedRecordException}.
 */
public final class ReaderFuzzer {
    private static final int K = 4;
    private static final ReadOptions OPTIONS = ReadOptions.DEFAULT
            .withOverlap(K - 1)
            .withMinQuality(5)
            .withOriginalStrand(true)
            .withKeepNames(true);

    private static final List<SequenceFileType> OUTPUT_TYPES =
            List.of(SequenceFileType.FASTA, SequenceFileType.FASTQ, SequenceFileType.BAM);

    private ReaderFuzzer() {}

    private interface Job {
        long run() throws IOException;
    }

    public static void fuzzerTestOneInput(byte[] file) throws IOException {
        Optional<Long> unsplit = runUnlessRejected(() -> computeDigest(Reading.open(file, OPTIONS, 4096)));
        Optional<Long> chunked =
                runUnlessRejected(() -> computeDigest(Reading.open(file, OPTIONS, 1 + file.length % 97)));
        int splitOffset = file.length / 3;
        Optional<Long> split = runUnlessRejected(
                () -> computeDigest(file, 0, splitOffset) + computeDigest(file, splitOffset, file.length));
        if (!unsplit.equals(chunked) || !unsplit.equals(split)) {
            throw new AssertionError("whole " + unsplit + ", in chunks " + chunked + ", split " + split);
        }
        Optional<Long> text = runUnlessRejected(() -> computeTextDigest(file, 4096));
        if (!text.equals(runUnlessRejected(() -> computeTextDigest(file, 1 + file.length % 97)))) {
            throw new AssertionError("the text of the records depends on the size of chunks");
        }
    }

    /** A sum over the records in each format, in which a rejected conversion counts as 0. */
    private static long computeTextDigest(byte[] file, int chunkBytes) throws IOException {
        try (SequenceReader reader = Reading.open(file, OPTIONS.withKeepText(true), chunkBytes)) {
            long sum = 0;
            for (SequenceBatch batch = new SequenceBatch(); reader.read(batch); ) {
                for (int i = 0; i < batch.getSegmentCount(); i++) {
                    for (SequenceFileType type : OUTPUT_TYPES) {
                        sum += type == reader.getHeader().type() ? 0 : hashConversion(reader, batch, i, type);
                    }
                }
            }
            return sum;
        }
    }

    private static int hashConversion(SequenceReader reader, SequenceBatch batch, int segment, SequenceFileType type) {
        try {
            return Arrays.hashCode(RecordTranscoder.createFactory(reader.getHeader(), type)
                    .createTranscoder()
                    .transcodeSegment(batch, segment, ReadRole.SINGLE, Reading.bytes(batch.getName(segment))));
        } catch (MalformedRecordException _) {
            return 0;
        }
    }

    private static Optional<Long> runUnlessRejected(Job job) throws IOException {
        try {
            return Optional.of(job.run());
        } catch (BadInputException exception) {
            return Optional.empty();
        }
    }

    private static long computeDigest(byte[] file, int from, int to) throws IOException {
        return computeDigest(SequenceReader.open(new SeekableInMemoryByteChannel(file), "input", from, to, OPTIONS));
    }

    /** A sum over the names and the k-mers, in any order. */
    private static long computeDigest(SequenceReader reader) throws IOException {
        try (reader) {
            long sum = 0;
            for (SequenceBatch batch = new SequenceBatch(); reader.read(batch); ) {
                for (int segmentIndex = 0; segmentIndex < batch.getSegmentCount(); segmentIndex++) {
                    sum += batch.startsRecord(segmentIndex)
                            ? 1 + batch.getName(segmentIndex).hashCode()
                            : 0;
                    for (int i = batch.getStart(segmentIndex); i + K <= batch.getEnd(segmentIndex); i++) {
                        sum += new String(batch.getBases(), i, K, ISO_8859_1).hashCode();
                    }
                }
            }
            return sum;
        }
    }
}
