package kqf.cli.option;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import kqf.io.BadInputException;
import kqf.pipelines.OptionException;
import kqf.pipelines.Progress;
import kqf.pipelines.backend.SampleFiles;
import kqf.pipelines.storage.LocalFile;
import kqf.pipelines.storage.Location;

/**
 * A target for Jazzer, with sheets as the corpus. Run it in a scratch directory that holds the files which they name.
 * Reading may fail only with {@link BadInputException} or {@link OptionException}, and an accepted sheet gives each
 * sample a name and files of its own.
 */
public final class SampleSheetFuzzer {
    private static final Path SHEET = Path.of("fuzzed-sheet.csv");

    private SampleSheetFuzzer() {}

    public static void fuzzerTestOneInput(byte[] file) throws IOException {
        List<SampleFiles> samples;
        try {
            samples = SampleSheet.readSamples(new LocalFile(Files.write(SHEET, file)), Progress.NONE);
        } catch (BadInputException | OptionException _) {
            return;
        }
        HashSet<Object> namesAndFiles = new HashSet<>();
        for (SampleFiles sample : samples) {
            List<Location> files =
                    sample.fileGroups().stream().flatMap(List::stream).toList();
            if (sample.name().isBlank()
                    || files.isEmpty()
                    || !namesAndFiles.add(sample.name())
                    || !files.stream().allMatch(namesAndFiles::add)) {
                throw new AssertionError("invalid or repeated: " + sample);
            }
        }
    }
}
