package kqf.pipelines.input;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import kqf.io.format.FileHeader;
import kqf.io.format.ReadOptions;
import kqf.io.format.SequenceBatch;
import kqf.io.sequence.SequenceReader;
import kqf.io.source.StandardStreamPath;
import kqf.pipelines.support.GlobGuard;
import kqf.pipelines.support.OutputValidator;
import kqf.pipelines.support.Preconditions;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether records copied from some reads may replace an existing sequence file.
 *
 * <p>A rerun must overwrite its earlier output, but {@code --unmatched y_*.fq.gz} must not overwrite {@code y_1}. The
 * file is presumed to be original data if its records or its name mark it as the mate of an input, or if a glob
 * supplied both. It is then replaced only if its leading records occur in an input, as those of an earlier output do.
 * A file of which an input is a proper subset is never replaced, since input and output have been swapped.
 */
public final class ReadOutputValidator {
    /** The records that are searched in a file newer than the input, as it is on every rerun. */
    private static final int QUICK_SEARCH_RECORDS = 1 << 10;

    /** Enough to find the first records of a subset of 1 in 30,000. */
    private static final int THOROUGH_SEARCH_RECORDS = 1 << 20;

    private static final String REMEDY = "; name another output, or delete this file first";

    private ReadOutputValidator() {}

    /** Rejects {@code output} if it would replace original sequence data. */
    public static void validateOutput(Path output, List<Path> reads) throws IOException {
        if (!OutputValidator.replacesSequenceFile(output)) {
            return;
        }
        List<Path> files = listRegularFiles(reads);
        List<LeadingRecords> inputs = new ArrayList<>();
        for (Path file : files) {
            inputs.add(LeadingRecords.read(file));
        }
        LeadingRecords existing = LeadingRecords.read(output);
        FileHeader header = existing.getHeader();
        boolean areInputsFastx =
                inputs.stream().filter(input -> isFastx(input.getHeader())).count() == reads.size();
        if (header == null || (isForeignAlignment(header) && areInputsFastx)) {
            throw OutputValidator.createSequenceFileException(output);
        }
        if (existing.isEmpty()) {
            return;
        }
        Optional<Path> nextGlobMatch =
                GlobGuard.find(output).filter(GlobGuard::isGlobMatch).map(GlobGuard::nextFile);
        for (int i = 0; i < files.size(); i++) {
            Path file = files.get(i);
            Preconditions.require(
                    !isSourceOf(output, existing, file, inputs.get(i), files),
                    "{}: the output would replace a superset of the input {}, so the two may be swapped" + REMEDY,
                    output,
                    file);
            // Similar names in two directories are no evidence: clean/x.fq is the usual name for an output of raw/x.fq.
            boolean isSibling = Files.isSameFile(getDirectory(output), getDirectory(file));
            boolean isMate = (isSibling && differInOneDigit(output, file)) || existing.areMatesOf(inputs.get(i));
            if (isMate || (isSibling && nextGlobMatch.equals(Optional.of(file)))) {
                Preconditions.require(
                        existing.mostlyOccurIn(files, Long.MAX_VALUE),
                        "{}: the output would replace {} {}" + REMEDY,
                        output,
                        isMate ? "a mate or sibling of the input" : "reads that are not from the input",
                        file);
            }
        }
    }

    /** Rejects {@code output}, whose name the user did not choose, if it holds sequences that are not from {@code reads}. */
    public static void validateGeneratedOutput(Path output, List<Path> reads) throws IOException {
        if (OutputValidator.replacesSequenceFile(output)) {
            LeadingRecords existing = LeadingRecords.read(output);
            Preconditions.require(
                    existing.isEmpty() || existing.mostlyOccurIn(listRegularFiles(reads), Long.MAX_VALUE),
                    "{}: the output would replace reads that are not from the input; name another directory, or delete"
                            + " this file first",
                    output);
        }
    }

    /** Omits pipes, which can be read only once. */
    private static List<Path> listRegularFiles(List<Path> reads) {
        return reads.stream()
                .filter(input -> !StandardStreamPath.isStandardStream(input) && Files.isRegularFile(input))
                .toList();
    }

    /**
     * Returns whether {@code output} holds the reads of {@code input} and more. Counting reads both files to their
     * ends, which a rerun avoids: its earlier output is newer than the input, and starts with reads of the inputs.
     */
    private static boolean isSourceOf(
            Path output, LeadingRecords existing, Path input, LeadingRecords inputRecords, List<Path> allInputs)
            throws IOException {
        boolean isNewer = Files.getLastModifiedTime(output).compareTo(Files.getLastModifiedTime(input)) > 0;
        return !inputRecords.isEmpty()
                && !(isNewer && existing.allOccurIn(allInputs, QUICK_SEARCH_RECORDS))
                && inputRecords.mostlyOccurIn(List.of(output), isNewer ? QUICK_SEARCH_RECORDS : THOROUGH_SEARCH_RECORDS)
                && countTemplates(output) > countTemplates(input);
    }

    /** Returns the number of records, of which adjacent mates count as one. */
    private static long countTemplates(Path file) throws IOException {
        long templateCount = 0;
        String previousName = "";
        try (SequenceReader reader = SequenceReader.open(file, ReadOptions.DEFAULT.withKeepNames(true))) {
            for (SequenceBatch batch = new SequenceBatch(); reader.read(batch); ) {
                for (int i = 0; i < batch.getSegmentCount(); i++) {
                    if (batch.startsRecord(i)) {
                        String name = batch.getName(i);
                        String firstMateName = name.endsWith("/2") ? name.substring(0, name.length() - 1) + "1" : name;
                        templateCount += firstMateName.equals(previousName) ? 0 : 1;
                        previousName = firstMateName;
                    }
                }
            }
        }
        return templateCount;
    }

    private static boolean isFastx(@Nullable FileHeader header) {
        return header != null && !header.type().isAlignment();
    }

    /** Returns whether the file is SAM or BAM that was not converted from FASTA or FASTQ by an earlier run. */
    private static boolean isForeignAlignment(FileHeader header) {
        return header.type().isAlignment() && !header.text().equals(FileHeader.UNALIGNED_TEXT);
    }

    private static boolean differInOneDigit(Path output, Path input) {
        String first = String.valueOf(output.getFileName());
        String second = String.valueOf(input.getFileName());
        return first.replaceAll("\\d", "0").equals(second.replaceAll("\\d", "0"))
                && IntStream.range(0, first.length())
                                .filter(i -> first.charAt(i) != second.charAt(i))
                                .count()
                        == 1;
    }

    private static Path getDirectory(Path file) {
        return Objects.requireNonNull(file.toAbsolutePath().getParent());
    }
}
