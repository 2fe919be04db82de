package kqf.pipelines.support;

import static kqf.io.source.StandardStreamPath.isStandardStream;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import kqf.core.FilterFileException;
import kqf.core.store.FileKind;
import kqf.core.support.AtomicFile;
import kqf.core.support.FileIo;
import kqf.io.format.SequenceFileType;
import kqf.io.sequence.SequenceReader;
import kqf.io.source.OutputCompression;
import kqf.pipelines.OptionException;

/** Rejects output paths that would destroy data or misname their content, before any work is done. */
public final class OutputValidator {
    /** The extensions of the three kinds of filter file. */
    public static final Set<String> FILTER_EXTENSIONS = Set.of("cqf", "xor", "kqi");

    /** Binary formats and compressions that are neither text nor a filter. */
    private static final Set<String> FOREIGN_EXTENSIONS = Set.of(
            "bam", "ubam", "cram", "bcf", "sra", "2bit", "bb", "bigbed", "bw", "bigwig", "png", "jpg", "jpeg", "gif",
            "tif", "tiff", "bmp", "webp", "pdf", "eps", "svgz", "xlsx", "ods", "docx", "parquet", "feather", "h5",
            "hdf5", "npy", "npz", "rds", "zip", "tar", "tgz", "7z", "rar", "lz4", "lzma", "lz", "br");

    private OutputValidator() {}

    /** Validates the paths of filter files, in time linear in the number of outputs and inputs. */
    public static void validateFilterOutputs(List<Path> outputs, List<Path> inputs) throws IOException {
        requireNoInputs(outputs, inputs);
        for (Path output : outputs) {
            Preconditions.require(
                    OutputCompression.forFileName(output.toString()) == null,
                    "{}: a filter is memory-mapped, so it cannot be gzipped or otherwise compressed",
                    output);
            requireNoSequenceFile(output);
            String extension = getExtension(output);
            Preconditions.require(
                    !FOREIGN_EXTENSIONS.contains(extension) && !extension.equals("kff"),
                    "{}: the output is a filter, not .{}",
                    output,
                    extension);
        }
    }

    /** Validates the path of a text file. Whether it may replace a sequence file depends on the text. */
    public static void validateTextOutput(Path output, List<Path> inputs) throws IOException {
        requireNoInputs(List.of(output), inputs);
        String extension = getExtension(output);
        Preconditions.require(
                !FOREIGN_EXTENSIONS.contains(extension) && !FILTER_EXTENSIONS.contains(extension),
                "{}: the output is text, not .{}; use another extension",
                output,
                extension);
    }

    /** Validates the path of a file of reads, which is text or BAM. */
    public static void validateReadOutput(Path output, List<Path> inputs) throws IOException {
        Preconditions.require(
                !getExtension(output).equals("cram"),
                "{}: CRAM cannot be written; name the output .bam, or pipe - into samtools view -C",
                output);
        if (SequenceFileType.forExtension(getExtension(output)) == SequenceFileType.BAM) {
            requireNoInputs(List.of(output), inputs);
        } else {
            validateTextOutput(output, inputs);
        }
    }

    /** Rejects any output that is the same regular file as an input or an argument file, by whatever path. */
    public static void requireNoInputs(List<Path> outputs, List<Path> inputs) throws IOException {
        List<Path> existingOutputs = outputs.stream()
                .filter(output -> !isStandardStream(output) && Files.isRegularFile(output))
                .toList();
        if (existingOutputs.isEmpty()) {
            return;
        }
        Set<Object> inputKeys = new HashSet<>();
        List<Path> protectedFiles = new ArrayList<>(inputs);
        protectedFiles.addAll(Invocation.getCurrent().argumentFiles());
        for (Path input : protectedFiles) {
            Path file = isStandardStream(input) ? Path.of("/dev/stdin") : input;
            if (Files.exists(file)) {
                inputKeys.add(FileIo.getFileKey(file));
            }
        }
        for (Path output : existingOutputs) {
            Preconditions.require(
                    !inputKeys.contains(FileIo.getFileKey(output)), "{}: the output would replace an input", output);
        }
    }

    /** Rejects an output that would replace a sequence file. */
    public static void requireNoSequenceFile(Path output) throws IOException {
        if (replacesSequenceFile(output)) {
            throw createSequenceFileException(output);
        }
    }

    /** Rejects an output that would replace a filter of {@code kind}, for a pipeline that writes another kind. */
    public static void requireNoFilter(Path output, FileKind kind) {
        try {
            Preconditions.require(
                    isStandardStream(output) || !Files.isRegularFile(output) || FileKind.detectKind(output) != kind,
                    "{}: the output would replace {}; name another output, or delete this file first",
                    output,
                    kind == FileKind.INDEX ? "an index" : "a counted sample");
        } catch (FilterFileException _) {
            // The existing file is not a valid filter.
        }
    }

    /** Returns whether committing {@code output} would replace FASTA, FASTQ, SAM, BAM or CRAM data. */
    public static boolean replacesSequenceFile(Path output) throws IOException {
        return !isStandardStream(output)
                && Files.isRegularFile(output)
                && !AtomicFile.isWrittenDirectly(output)
                && SequenceReader.isSequenceFile(output);
    }

    /** Returns the exception for an output that would replace a sequence file with other content. */
    public static OptionException createSequenceFileException(Object output) {
        return OptionException.of(
                "{}: the output would replace a sequence file; name another output, or delete this file first", output);
    }

    /** Returns the last extension before any of a supported compression, in lower case. */
    public static String getExtension(Path file) {
        String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
        if (OutputCompression.forFileName(name) != null) {
            name = name.substring(0, name.lastIndexOf('.'));
        }
        return name.contains(".") ? name.substring(name.lastIndexOf('.') + 1) : "";
    }
}
