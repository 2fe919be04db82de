package kqf.pipelines.support;

import java.io.File;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The command line that started a pipeline, as far as it shows which files an output must not replace.
 *
 * @param arguments the arguments, with each {@code @file} expanded
 * @param argumentFiles those files
 */
public record Invocation(List<String> arguments, List<Path> argumentFiles) {
    /** Bound while a command runs. Pipelines validate and open their outputs on the calling thread. */
    public static final ScopedValue<Invocation> CURRENT = ScopedValue.newInstance();

    private static final Invocation NONE = new Invocation(List.of(), List.of());

    /** Returns the running command's invocation, which is empty for a Java caller. */
    public static Invocation getCurrent() {
        return CURRENT.orElse(NONE);
    }

    /** Returns the argument after {@code output} if it is an existing file with the same extension. */
    public Optional<Path> findNextFile(Path output) {
        int index = indexOf(output);
        if (index < 0 || index + 1 == arguments.size() || !new File(arguments.get(index + 1)).isFile()) {
            return Optional.empty();
        }
        return Optional.of(Path.of(arguments.get(index + 1)))
                .filter(next -> OutputValidator.getExtension(next).equals(OutputValidator.getExtension(output)));
    }

    /**
     * Returns whether a glob may have supplied {@code output} and {@code nextFile}, its {@link #findNextFile}: both exist,
     * they are in ascending order, and every other match of their pattern follows too.
     */
    public boolean isGlobMatch(Path output, Path nextFile) throws IOException {
        return Files.isRegularFile(output)
                && output.getNameCount() == nextFile.getNameCount()
                && maySortBefore(output.toString(), nextFile.toString())
                && arguments.stream()
                        .skip(indexOf(output))
                        .map(Invocation::normalizePath)
                        .collect(Collectors.toSet())
                        .containsAll(listMatches(output, nextFile));
    }

    private int indexOf(Path file) {
        String name = String.valueOf(file.getFileName());
        for (int index = 0; index < arguments.size(); index++) {
            if (arguments.get(index).endsWith(name)
                    && normalizePath(arguments.get(index)).equals(file.toString())) {
                return index;
            }
        }
        return -1;
    }

    /** Drops repeated separators as {@link Path} does, but accepts any text. */
    private static String normalizePath(String argument) {
        return new File(argument).getPath();
    }

    /** Shells sort by byte or, depending on the locale, ignoring case and punctuation. */
    private static boolean maySortBefore(String first, String second) {
        return first.compareTo(second) < 0
                || first.compareToIgnoreCase(second) < 0
                || first.replaceAll("\\p{Punct}", "").compareToIgnoreCase(second.replaceAll("\\p{Punct}", "")) <= 0;
    }

    /** Expands the narrowest glob that matches both paths and has at most one * in each component. */
    private static Set<String> listMatches(Path first, Path second) throws IOException {
        List<Path> matches = List.of(Optional.ofNullable(first.getRoot()).orElse(Path.of("")));
        for (int component = 0; component < first.getNameCount(); component++) {
            List<Path> children = new ArrayList<>();
            for (Path directory : matches) {
                addMatches(directory, first.getName(component), second.getName(component), children);
            }
            matches = children;
        }
        return matches.stream().filter(Files::exists).map(Path::toString).collect(Collectors.toSet());
    }

    private static void addMatches(Path directory, Path firstName, Path secondName, List<Path> matches)
            throws IOException {
        if (firstName.equals(secondName)) {
            matches.add(directory.resolve(firstName));
        } else if (Files.isDirectory(directory)) {
            String prefix = getCommonPrefix(firstName.toString(), secondName.toString());
            String suffix = reverseText(getCommonPrefix(reverseText(firstName), reverseText(secondName)));
            try (DirectoryStream<Path> children = Files.newDirectoryStream(directory)) {
                for (Path child : children) {
                    String name = String.valueOf(child.getFileName());
                    if (name.startsWith(prefix) && name.endsWith(suffix) && !name.startsWith(".")) {
                        matches.add(child);
                    }
                }
            } catch (AccessDeniedException _) {
                // The shell finds no match there either.
            }
        }
    }

    private static String getCommonPrefix(String first, String second) {
        int length = 0;
        while (length < Math.min(first.length(), second.length()) && first.charAt(length) == second.charAt(length)) {
            length++;
        }
        return first.substring(0, length);
    }

    private static String reverseText(Object text) {
        return new StringBuilder(text.toString()).reverse().toString();
    }
}
