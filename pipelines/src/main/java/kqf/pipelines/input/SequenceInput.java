package kqf.pipelines.input;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import kqf.io.BadInputException;
import kqf.io.format.ReadOptions;
import kqf.io.sequence.SequenceReader;
import kqf.io.source.StandardStreamPath;

/** Sequences that can be opened once: a file, a pipe, or a split of a file. */
public interface SequenceInput {
    /** The size of a pipe. */
    long UNKNOWN = -1;

    /** The typical ratio of decompressed to compressed bytes of FASTQ. */
    int COMPRESSION_RATIO = 4;

    /** Returns the name that messages use. */
    String getName();

    /** Opens the input. */
    SequenceReader open(ReadOptions options) throws IOException;

    /** Returns the size as stored, or {@link #UNKNOWN}. */
    long sizeBytes();

    /** Opens the start of the underlying file, without decompression. Not for a pipe. */
    InputStream openRawStream() throws IOException;

    /** Returns the approximate size after decompression, or {@link #UNKNOWN}. It sizes buffers, never results. */
    default long estimateDecompressedBytes() {
        if (sizeBytes() <= 0) {
            return sizeBytes();
        }
        try (InputStream stream = openRawStream()) {
            // FASTA, FASTQ or a SAM header, perhaps after white space or a byte order mark.
            boolean isText = ">@ \r\n\u00EF".indexOf(stream.read()) >= 0;
            return isText ? sizeBytes() : sizeBytes() * COMPRESSION_RATIO;
        } catch (BadInputException e) {
            throw new UncheckedIOException(e);
        } catch (IOException _) {
            return sizeBytes(); // open() reports the failure.
        }
    }

    /** Returns the total size of {@code inputs} as stored, or {@link #UNKNOWN}. */
    static long sizeOf(List<SequenceInput> inputs) {
        long totalBytes = 0;
        for (SequenceInput input : inputs) {
            if (input.sizeBytes() == UNKNOWN) {
                return UNKNOWN;
            }
            totalBytes += input.sizeBytes();
        }
        return totalBytes;
    }

    /** Returns the input at {@code path}, where {@code -} is stdin. */
    static SequenceInput of(Path path) {
        long sizeBytes = !StandardStreamPath.isStandardStream(path) && Files.isRegularFile(path)
                ? path.toFile().length()
                : UNKNOWN;
        return new SequenceInput() {
            @Override
            public String getName() {
                return path.toString();
            }

            @Override
            public SequenceReader open(ReadOptions options) throws IOException {
                return SequenceReader.open(path, options);
            }

            @Override
            public long sizeBytes() {
                return sizeBytes;
            }

            @Override
            public InputStream openRawStream() throws IOException {
                return Files.newInputStream(path);
            }
        };
    }
}
