package kqf.pipelines.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import kqf.io.BadInputException;
import kqf.io.format.FileHeader;
import kqf.io.format.ReadOptions;
import kqf.io.format.SequenceBatch;
import kqf.io.sequence.SequenceReader;
import org.jspecify.annotations.Nullable;

/** The first records of a sequence file, which show whether another file holds its mates or its source. */
final class LeadingRecords {
    private static final int RECORD_COUNT = 64;
    private static final int COMPARED_BASE_COUNT = 4096;
    private static final int PROBE_BASE_COUNT = 20;
    private static final ReadOptions READ_OPTIONS =
            ReadOptions.DEFAULT.withKeepText(true).withKeepNames(true).withOriginalStrand(true);

    /** A digit that is not part of a longer number, as in {@code r7/1} but not in {@code SRR101}. */
    private static final Pattern MATE_DIGIT = Pattern.compile("(?<!\\d)[1-4](?!\\d)");

    /** A record's name and leading bases. */
    private record Read(String name, String bases) {
        static Read of(SequenceBatch batch, int segment) {
            int length = Math.min(batch.getEnd(segment) - batch.getStart(segment), COMPARED_BASE_COUNT);
            return new Read(
                    batch.getName(segment), new String(batch.getBases(), batch.getStart(segment), length, ISO_8859_1));
        }

        /** Returns whether {@code other} has the same sequence, allowing for different trimming. */
        boolean overlaps(Read other) {
            int start = Math.max(0, (bases.length() - PROBE_BASE_COUNT) / 2);
            return other.bases.contains(bases.substring(start, Math.min(bases.length(), start + PROBE_BASE_COUNT)));
        }
    }

    private final List<Read> records = new ArrayList<>();
    private @Nullable FileHeader header;

    private LeadingRecords() {}

    /** Reads the first records of {@code file}, up to the first that is invalid. */
    static LeadingRecords read(Path file) throws IOException {
        LeadingRecords leading = new LeadingRecords();
        try (SequenceReader reader = SequenceReader.open(file, READ_OPTIONS)) {
            SequenceBatch batch = new SequenceBatch();
            while (leading.records.size() < RECORD_COUNT && reader.read(batch)) {
                leading.header = reader.getHeader();
                for (int i = 0; i < batch.getSegmentCount() && leading.records.size() < RECORD_COUNT; i++) {
                    leading.records.add(Read.of(batch, i));
                }
            }
            leading.header = reader.getHeader();
        } catch (BadInputException _) {
            // The records before the error suffice.
        }
        return leading;
    }

    /** Returns the file's header, or null if that or its first records are invalid. */
    @Nullable
    FileHeader getHeader() {
        return header;
    }

    boolean isEmpty() {
        return records.isEmpty();
    }

    /** Returns whether the names match those of {@code other} pairwise, apart from mate digits. */
    boolean areMatesOf(LeadingRecords other) {
        return maskMateDigits().equals(other.maskMateDigits());
    }

    private List<String> maskMateDigits() {
        return records.stream()
                .map(read -> MATE_DIGIT.matcher(read.name()).replaceAll("1"))
                .toList();
    }

    /** Returns whether more than half of the records are among about the first {@code searchedCount} of some file. */
    boolean mostlyOccurIn(List<Path> files, long searchedCount) throws IOException {
        Map<String, Read> missingByName = indexByName();
        return removeFound(missingByName, (missingByName.size() - 1) / 2, files, searchedCount);
    }

    /** Returns whether each record is among about the first {@code searchedCount} of some file. */
    boolean allOccurIn(List<Path> files, long searchedCount) throws IOException {
        return removeFound(indexByName(), 0, files, searchedCount);
    }

    private Map<String, Read> indexByName() {
        Map<String, Read> recordsByName = new HashMap<>();
        records.forEach(read -> recordsByName.putIfAbsent(read.name(), read));
        return recordsByName;
    }

    /** Reads {@code files} until at most {@code maxMissingCount} records are missing, and returns whether they are. */
    private static boolean removeFound(
            Map<String, Read> missingByName, int maxMissingCount, List<Path> files, long searchedCount)
            throws IOException {
        for (Path file : files) {
            try (SequenceReader reader = SequenceReader.open(file, READ_OPTIONS)) {
                SequenceBatch batch = new SequenceBatch();
                for (long count = 0; count < searchedCount && reader.read(batch); count += batch.getSegmentCount()) {
                    for (int i = 0; i < batch.getSegmentCount(); i++) {
                        Read missing = missingByName.get(batch.getName(i));
                        if (missing != null && missing.overlaps(Read.of(batch, i))) {
                            missingByName.remove(missing.name());
                        }
                    }
                    if (missingByName.size() <= maxMissingCount) {
                        return true;
                    }
                }
            } catch (BadInputException _) {
                // The records before the error suffice. The pipeline reports it if the file is an input.
            }
        }
        return false;
    }
}
