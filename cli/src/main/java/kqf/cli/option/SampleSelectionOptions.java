package kqf.cli.option;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import kqf.io.BadInputException;
import kqf.pipelines.SampleSelection;
import kqf.pipelines.support.Preconditions;
import picocli.CommandLine.Option;

/** {@code --samples} and {@code --exclude-samples}. */
public final class SampleSelectionOptions {
    @Option(
            names = "--samples",
            order = 10,
            paramLabel = "A,B|@FILE",
            description = "Use only these samples, also of an index; @FILE has one name a line.")
    private List<String> included = new ArrayList<>();

    @Option(names = "--exclude-samples", order = 11, paramLabel = "A,B|@FILE", description = "Omit these samples.")
    private List<String> excluded = new ArrayList<>();

    /** Returns the selection. It reads the files of names, which may be pipes, so call it once. */
    public SampleSelection readSelection() throws BadInputException {
        return new SampleSelection(readNames("samples", included), readNames("excludeSamples", excluded));
    }

    /**
     * Expands the {@code values} of the option {@code parameter}. Each is {@code @FILE}, or names separated by commas;
     * {@code @@} starts a name with {@code @}.
     */
    public static List<String> readNames(String parameter, List<String> values) throws BadInputException {
        List<String> names = new ArrayList<>();
        for (String value : values) {
            if (value.startsWith("@") && !value.startsWith("@@")) {
                names.addAll(Arguments.readArguments(Path.of(value.substring(1))));
                continue;
            }
            for (String name : value.substring(value.startsWith("@@") ? 1 : 0).split(",", -1)) {
                if (!name.isBlank()) {
                    names.add(name.strip());
                }
            }
        }
        // An empty list of exclusions is valid, but an empty selection must not select everything.
        Preconditions.require(
                values.isEmpty() || !names.isEmpty() || parameter.equals("excludeSamples"),
                "{" + parameter + "} names no sample");
        return names;
    }
}
