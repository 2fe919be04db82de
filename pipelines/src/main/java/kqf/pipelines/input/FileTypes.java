package kqf.pipelines.input;

import static kqf.io.source.StandardStreamPath.isStandardStream;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import kqf.io.BadInputException;
import kqf.io.format.SequenceFileType;
import kqf.io.source.Chunk;
import kqf.io.source.DecompressedInput;
import kqf.io.source.OutputCompression;
import kqf.pipelines.support.OutputValidator;
import org.jspecify.annotations.Nullable;

/** Determines what an input holds without consuming it: by the content of a file, and by the name of a pipe. */
public final class FileTypes {

    private FileTypes() {}

    /** Returns whether {@code file} is stdin, a pipe or a device, which can be read only once. */
    public static boolean isStream(Path file) {
        return isStandardStream(file) || (Files.exists(file) && !Files.isRegularFile(file) && !Files.isDirectory(file));
    }

    /** Returns whether a file that was given as a filter is FASTA. A stream cannot be mapped, so it is presumed to be. */
    public static boolean isFastaFilter(Path file) throws IOException {
        return isStream(file) ? !hasFilterExtension(file) : detectType(file) == SequenceFileType.FASTA;
    }

    /** Returns whether {@code file} is named as a filter. */
    public static boolean hasFilterExtension(Path file) {
        return OutputValidator.FILTER_EXTENSIONS.contains(OutputValidator.getExtension(file));
    }

    /** Returns a file name suffix, such as {@code .fq.gz}, with which an output keeps the format of {@code reads}. */
    public static String chooseReadSuffix(Path reads) throws IOException {
        SequenceFileType type = detectType(reads);
        if (type == null || type == SequenceFileType.EMPTY) {
            type = SequenceFileType.forExtension(OutputValidator.getExtension(reads));
        }
        String name = String.valueOf(reads.getFileName());
        String compression = OutputCompression.forFileName(name) == null ? "" : name.substring(name.lastIndexOf('.'));
        return switch (type) {
            case FASTA -> ".fa" + compression;
            case FASTQ -> ".fq" + compression;
            case SAM -> ".sam" + compression;
            case BAM, CRAM -> ".bam";
            case null, default -> ".reads" + compression;
        };
    }

    /** Returns null for a stream, and for a file that cannot be read, which its reader then reports. */
    private static @Nullable SequenceFileType detectType(Path file) throws IOException {
        if (isStandardStream(file) || !Files.isRegularFile(file)) {
            return null;
        }
        try (DecompressedInput input = DecompressedInput.open(file, Chunk.DEFAULT_BYTES)) {
            return SequenceFileType.of(input);
        } catch (BadInputException _) {
            return null;
        }
    }
}
