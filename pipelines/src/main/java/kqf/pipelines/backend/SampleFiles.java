package kqf.pipelines.backend;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kqf.pipelines.OptionException;
import kqf.pipelines.input.SampleNameValidator;
import kqf.pipelines.storage.Location;

/**
 * The inputs of one sample of a {@link MultiSampleCountJob}.
 *
 * @param fileGroups each a single file, or mate files that should have equal numbers of records
 */
public record SampleFiles(String name, List<List<Location>> fileGroups) {
    private static final String FILTER_SUFFIX = ".cqf";

    /** Rejects a name that cannot be the stem of a file name. */
    public SampleFiles {
        SampleNameValidator.validateFileStem(name, FILTER_SUFFIX);
    }

    /** Returns one sample for each of {@code files}, named after its stem. */
    public static List<SampleFiles> ofFiles(List<Location> files) {
        Map<String, Location> filesByKey = new HashMap<>();
        List<SampleFiles> samples = new ArrayList<>();
        for (Location file : files) {
            String name = SampleNameValidator.getStem(file.getFileName());
            Location previous = filesByKey.put(SampleNameValidator.toCollisionKey(name), file);
            if (previous != null) {
                throw OptionException.of("{} and {} clash: both would be sample {}", previous, file, name);
            }
            samples.add(new SampleFiles(name, List.of(List.of(file))));
        }
        return samples;
    }

    List<Location> listFiles() {
        return fileGroups.stream().flatMap(List::stream).toList();
    }

    String getFilterName() {
        return name + FILTER_SUFFIX;
    }
}
