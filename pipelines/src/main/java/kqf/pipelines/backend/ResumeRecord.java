package kqf.pipelines.backend;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import kqf.core.support.FileIo;
import kqf.pipelines.storage.Location;

/**
 * Records the options and input versions from which a sample's filter was made, so that a resumed run skips only
 * filters that it would reproduce. The record is a separate file, since a filter's bytes depend on its k-mers alone.
 * A missing, incomplete or different record only causes the sample to be counted again.
 */
final class ResumeRecord {
    /** The subdirectory of the output directory that contains one record per sample. */
    static final String DIRECTORY_NAME = ".kqf-resume";

    private final Location file;
    private final Location output;
    private final List<String> lines = new ArrayList<>();
    private final boolean hasOnlyRegularInputs;

    /** Captures the input versions now, so that an input that changes during the count invalidates the record. */
    ResumeRecord(CountPlan plan, Location directory) {
        file = directory.resolveChild(plan.output().getSampleName());
        output = plan.output().location();
        lines.add(plan.options().toString());
        lines.add(plan.output().options().toString());
        List<Optional<String>> versions =
                plan.listFiles().stream().map(ResumeRecord::describeVersion).toList();
        hasOnlyRegularInputs = versions.stream().allMatch(Optional::isPresent);
        versions.stream().flatMap(Optional::stream).sorted().forEach(lines::add);
    }

    /** Returns whether the stored record describes the current options, inputs and output. */
    boolean isUpToDate() {
        if (!hasOnlyRegularInputs) {
            return false;
        }
        byte[] expected = encodeContent();
        try (InputStream stream = file.openStream()) {
            return Arrays.equals(expected, stream.readNBytes(expected.length + 1));
        } catch (IOException _) {
            return false;
        }
    }

    /** Stores the record of a committed output. */
    void saveRecord() throws IOException {
        try {
            file.writeBytes(hasOnlyRegularInputs ? encodeContent() : new byte[0]);
        } catch (IOException e) {
            throw FileIo.createWriteException(file, e);
        }
    }

    private byte[] encodeContent() {
        String outputVersion = describeVersion(output).orElse("no output");
        return (String.join("\n", lines) + "\n" + outputVersion + "\n").getBytes(StandardCharsets.UTF_8);
    }

    private static Optional<String> describeVersion(Location location) {
        return location.findStatus()
                .filter(Location.Status::isRegularFile)
                .map(status -> location.getUri().normalize() + " " + status.sizeBytes() + " " + status.modifiedTime());
    }
}
