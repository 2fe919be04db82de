package kqf.pipelines.input;

import static kqf.io.source.StandardStreamPath.isStandardStream;

import java.io.IOException;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kqf.core.support.FileIo;
import kqf.io.BadInputException;
import kqf.pipelines.OptionException;
import kqf.pipelines.support.Preconditions;

/** Validates input paths before any work is done. It opens nothing, since a pipe can be opened only once. */
public final class InputValidator {
    private static final Path STDIN_DEVICE = Path.of("/dev/stdin");

    private InputValidator() {}

    /** Requires at least one input, and that each is readable and occurs once. */
    public static void requireReadable(List<Path> inputs) throws BadInputException {
        Preconditions.require(!inputs.isEmpty(), "no input given");
        for (Path input : inputs) {
            try {
                if (!isStandardStream(input)) {
                    input.getFileSystem().provider().checkAccess(input, AccessMode.READ);
                }
            } catch (IOException e) {
                throw new BadInputException(input.toString(), FileIo.describeFailure(e), e);
            }
        }
        requireDistinctFiles(inputs);
    }

    /** Rejects a file that occurs twice, by any path or link, in linear time. Missing files are ignored. */
    public static void requireDistinctFiles(List<Path> inputs) {

        Map<Object, Path> inputsByKey = new HashMap<>();
        for (Path input : inputs) {
            try {
                Path duplicate = inputsByKey.putIfAbsent(getInputKey(input), input);
                if (duplicate != null) {
                    throw createDuplicateException(input, duplicate);
                }
            } catch (IOException _) {
                // Opening the file reports the error.
            }
        }
    }

    /** Returns a key that is equal for all paths of one input, and for stdin and the file that is redirected to it. */
    public static Object getInputKey(Path input) throws IOException {
        if (!isStandardStream(input)) {
            return FileIo.getFileKey(input);
        }
        return Files.exists(STDIN_DEVICE) ? FileIo.getFileKey(STDIN_DEVICE) : input;
    }

    /** Returns the exception for an {@code input} that is the same file as a {@code previous} one. */
    public static OptionException createDuplicateException(Object input, Object previous) {
        if (!input.equals(previous)) {
            return OptionException.of("{}: the same file is given twice, first as {}", input, previous);
        }
        return isStandardStream(input)
                ? new OptionException("stdin (-) can be read only once")
                : OptionException.of("{}: the same file is given twice", input);
    }
}
