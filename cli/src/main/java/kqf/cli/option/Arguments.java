package kqf.cli.option;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import kqf.core.support.FileIo;
import kqf.io.BadInputException;
import kqf.pipelines.support.Invocation;
import org.jspecify.annotations.Nullable;

/**
 * Replaces each {@code @file} of a command line by its lines. The parser's own expansion keeps the whitespace around a
 * line, and does not report which files it read.
 */
public final class Arguments {
    private static final int MAX_NESTING_DEPTH = 16;
    private static final int MAX_FILE_BYTES = 16 << 20;
    private static final String BYTE_ORDER_MARK = "\uFEFF";
    private static final Set<String> NAME_LIST_OPTIONS = Set.of("--samples", "--exclude-samples", "--subtract-samples");

    /** Its {@code --samples} takes no value. */
    private static final String COMMAND_WITH_SAMPLES_FLAG = "info";

    private final List<String> values = new ArrayList<>();
    private final List<Path> argumentFiles = new ArrayList<>();

    private Arguments() {}

    /** Expands {@code args}. An {@code @name} that names no file is kept, and {@code @@} is a literal {@code @}. */
    public static Invocation expand(String... args) throws BadInputException {
        Arguments arguments = new Arguments();
        arguments.addAll(List.of(args), 0);
        return new Invocation(arguments.values, arguments.argumentFiles);
    }

    private void addAll(List<String> args, int depth) throws BadInputException {
        for (String arg : args) {
            if (tryAddNameList(arg)) {
                continue;
            }
            Path file = findArgumentFile(arg);
            if (file == null) {
                values.add(arg.startsWith("@@") ? arg.substring(1) : arg);
            } else if (depth == MAX_NESTING_DEPTH) {
                throw new BadInputException(file.toString(), "the argument file includes itself");
            } else {
                argumentFiles.add(file);
                addAll(readArguments(file), depth + 1);
            }
        }
    }

    /** Keeps the {@code @file} of an option that takes sample names, which would otherwise get only its first line. */
    private boolean tryAddNameList(String arg) {
        if (values.isEmpty() || values.getFirst().equals(COMMAND_WITH_SAMPLES_FLAG)) {
            return false;
        }
        int valueIndex = NAME_LIST_OPTIONS.contains(values.getLast()) ? 0 : arg.indexOf('=') + 1;
        if (!NAME_LIST_OPTIONS.contains(valueIndex == 0 ? values.getLast() : arg.substring(0, valueIndex - 1))) {
            return false;
        }
        values.add(arg);
        Path file = findArgumentFile(arg.substring(valueIndex));
        if (file != null) {
            argumentFiles.add(file);
        }
        return true;
    }

    private static @Nullable Path findArgumentFile(String arg) {
        if (!arg.startsWith("@") || arg.startsWith("@@") || arg.length() == 1) {
            return null;
        }
        try {
            Path file = Path.of(arg.substring(1));
            return Files.exists(file) ? file : null;
        } catch (InvalidPathException _) {
            return null;
        }
    }

    /** Returns the lines of {@code file}, stripped, except empty lines and comments. */
    static List<String> readArguments(Path file) throws BadInputException {
        byte[] bytes;
        try (InputStream stream = Files.newInputStream(file)) {
            bytes = stream.readNBytes(MAX_FILE_BYTES + 1);
        } catch (IOException e) {
            throw new BadInputException(file.toString(), FileIo.describeFailure(e), e);
        }
        if (bytes.length > MAX_FILE_BYTES) {
            throw BadInputException.of(
                    file.toString(), "an argument file may have at most {} MiB", MAX_FILE_BYTES >> 20);
        }
        String text = new String(bytes, UTF_8);
        if (text.indexOf('\0') >= 0) {
            throw new BadInputException(
                    file.toString(), "the argument file is UTF-16 or binary; save it as UTF-8, one argument a line");
        }
        return text.replace(BYTE_ORDER_MARK, "")
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .toList();
    }
}
