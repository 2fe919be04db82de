package kqf.cli.command;

import static kqf.io.source.StandardStreamPath.isStandardStream;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import kqf.core.Resources;
import kqf.core.support.FileIo;
import kqf.pipelines.Output;
import kqf.pipelines.support.Preconditions;

/** The outputs of one command, which are committed all or none. */
final class CommandOutputs implements Closeable {
    private static final Path NULL_DEVICE = Path.of("/dev/null");
    private static final Path STDOUT_DEVICE = Path.of("/dev/stdout");

    /** A factory method of {@link Output}, which validates the path for one kind of content. */
    interface Opener {
        Output openFile(Path file, List<Path> inputs, Resources resources) throws IOException;
    }

    private final OutputStream stdout;
    private final List<Output> outputs = new ArrayList<>();
    private final List<Path> files = new ArrayList<>();
    private final Set<Path> targets = new HashSet<>();

    CommandOutputs(OutputStream stdout) {
        this.stdout = stdout;
    }

    /**
     * Opens one more output.
     *
     * @param hasSiblings whether the reader of stdout may alternate between it and another output
     */
    Output openOutput(Opener opener, Path path, List<Path> inputs, Resources resources, boolean hasSiblings)
            throws IOException {
        Path target = FileIo.resolveTarget(isStandardStream(path) ? STDOUT_DEVICE : path);
        Preconditions.require(
                target.equals(NULL_DEVICE) || targets.add(target), "{}: two outputs have the same destination", path);
        Output output;
        if (isStandardStream(path)) {
            output = hasSiblings ? Output.toPipe(stdout, resources) : Output.to(stdout);
        } else {
            output = opener.openFile(path, inputs, resources);
            files.add(path);
        }
        outputs.add(output);
        return output;
    }

    /** Returns whether more than one output is open, not counting {@code /dev/null}. */
    boolean hasSeveralTargets() {
        return targets.size() > 1;
    }

    /** Commits every open output, and returns the paths of those other than stdout. */
    List<Path> commitAll() throws IOException {
        Output.commitAll(outputs);
        return files;
    }

    @Override
    public void close() throws IOException {
        if (!outputs.isEmpty()) {
            try (Output _ = outputs.removeLast()) {
                close();
            }
        }
    }
}
