package kqf.pipelines.backend;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import kqf.core.store.FileKind;
import kqf.io.source.StandardStreamPath;
import kqf.pipelines.input.SampleNameValidator;
import kqf.pipelines.storage.LocalFile;
import kqf.pipelines.storage.Location;
import kqf.pipelines.support.OutputValidator;

/**
 * A filter to write.
 *
 * @param protectedFiles files other than the inputs that must not be overwritten, such as a sample sheet
 */
public record OutputPlan(Location location, FilterOptions options, List<Location> protectedFiles) {
    /** Returns the plan for a local file. */
    public static OutputPlan ofPath(Path path, FilterOptions options) {
        return new OutputPlan(new LocalFile(path), options, List.of());
    }

    /** Returns the name in the options, or else the stem of the output's name. */
    public String getSampleName() {
        if (options.name() != null) {
            return options.name();
        }
        return StandardStreamPath.isStandardStream(location)
                ? "sample"
                : SampleNameValidator.validateName(SampleNameValidator.getStem(location.getFileName()));
    }

    /** Rejects a location that holds an index, which a sample cannot stand for. */
    public void requireNoIndex() {
        location.getLocalPath().ifPresent(path -> OutputValidator.requireNoFilter(path, FileKind.INDEX));
    }

    /** Returns {@code inputs} followed by the protected files. */
    public List<Location> listProtectedFiles(List<Location> inputs) {
        return Stream.concat(inputs.stream(), protectedFiles.stream()).toList();
    }
}
