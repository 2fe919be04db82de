package kqf.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.util.Locale;
import java.util.Objects;
import kqf.cli.command.StandardStreams;
import kqf.core.CountOverflowException;
import kqf.core.FilterFileException;
import kqf.core.MemoryBudgetException;
import kqf.core.store.MappingFaults;
import kqf.core.support.BrokenPipeException;
import kqf.io.BadInputException;
import kqf.pipelines.OptionException;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Maps failures to messages and exit codes, and Java parameters to flags. */
final class Failures {
    static final int EXIT_INTERNAL_ERROR = 1;
    static final int EXIT_USAGE_ERROR = 2;
    static final int EXIT_INPUT_ERROR = 3;
    static final int EXIT_RESOURCE_ERROR = 4;

    /** The code of a process that SIGPIPE terminates. */
    static final int EXIT_BROKEN_PIPE = 141;

    private Failures() {}

    /** Prints an error of the argument parser, and returns the exit code. */
    static int reportUsageError(ParameterException failure, StandardStreams streams) {
        streams.printMessage("kqf: " + failure.getMessage());
        if (!UnmatchedArgumentException.printSuggestions(failure, streams.err())) {
            streams.printMessage(
                    "See " + failure.getCommandLine().getCommandSpec().qualifiedName() + " --help.");
        }
        return EXIT_USAGE_ERROR;
    }

    /**
     * Prints the failure of a command, and returns the exit code.
     *
     * @param hasSeveralOutputs whether a closed pipe leaves another output unwritten, which makes it an error
     */
    static int reportFailure(Throwable thrown, boolean hasSeveralOutputs, StandardStreams streams) {
        Throwable failure = thrown instanceof UncheckedIOException wrapper
                ? Objects.requireNonNull(wrapper.getCause())
                : MappingFaults.translateFault(thrown);
        if (failure instanceof BrokenPipeException) {
            return hasSeveralOutputs ? EXIT_BROKEN_PIPE : 0;
        }
        int exitCode = getExitCode(failure);
        if (exitCode == EXIT_INTERNAL_ERROR) {
            streams.printMessage("kqf: internal error; please report it with the lines below");
            thrown.printStackTrace(streams.err());
        } else {
            streams.printMessage("kqf: " + formatFailure(failure));
        }
        return exitCode;
    }

    private static int getExitCode(Throwable failure) {
        return switch (failure) {
            case OptionException _, InvalidPathException _ -> EXIT_USAGE_ERROR;
            case BadInputException _, FilterFileException _, CountOverflowException _ -> EXIT_INPUT_ERROR;
            case IOException _, MemoryBudgetException _, OutOfMemoryError _ -> EXIT_RESOURCE_ERROR;
            default -> EXIT_INTERNAL_ERROR;
        };
    }

    /** Returns the message of {@code failure} in the terms of the command line. */
    static String formatFailure(Throwable failure) {
        return switch (failure) {
            case OptionException e -> e.formatMessage(Failures::toFlag);
            case BadInputException e -> e.formatMessage(Failures::toFlag);
            case MemoryBudgetException e -> e.getMessage() + "; raise --memory";
            case OutOfMemoryError e ->
                "out of memory (" + e.getMessage() + "); set --memory to what the machine has available";
            default -> String.valueOf(failure.getMessage());
        };
    }

    /** Returns the flag that sets the Java parameter {@code parameter}. */
    private static String toFlag(String parameter) {
        return switch (parameter) {
            case "k" -> "-k";
            case "falsePositiveRate" -> "--fpr";
            case "rule" -> "--counts";
            case "memoryBytes" -> "--memory";
            case "scratch" -> "--tmp";
            default -> "--" + parameter.replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
        };
    }
}
