package kqf.pipelines.storage;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import kqf.pipelines.support.OutputValidator;

/** The file systems that an execution backend can reach. */
public interface Storage {
    /** The local file system, in which {@code -} is stdin or stdout. */
    Storage LOCAL = LocalFile::parse;

    /** Returns the file that a path or URI names. The file need not exist. */
    Location resolveLocation(String text) throws IOException;

    /** Rejects, in linear time, filter outputs that would replace one of {@code inputs} or a sequence file. */
    default void validateOutputs(List<Location> outputs, List<Location> inputs) throws IOException {
        OutputValidator.validateFilterOutputs(LocalFile.listLocalPaths(outputs), LocalFile.listLocalPaths(inputs));
    }

    /** Resolves each of {@code texts}. */
    default List<Location> resolveLocations(List<String> texts) throws IOException {
        List<Location> locations = new ArrayList<>();
        for (String text : texts) {
            locations.add(resolveLocation(text));
        }
        return locations;
    }
}
