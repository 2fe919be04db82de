package kqf.io;

import java.io.IOException;
import java.util.function.UnaryOperator;
import kqf.core.support.ParameterMessage;
import org.jspecify.annotations.Nullable;

/**
 * An input that is missing, unreadable, truncated, damaged, malformed or over a limit. The message is one line,
 * {@code FILE: position: cause}, without the position if the error concerns the whole file.
 */
public final class BadInputException extends IOException {
    private static final long serialVersionUID = 1L;

    private final String file;
    private final ParameterMessage problem;

    /** Reports that the input called {@code file} has the given problem. */
    public BadInputException(String file, String problem) {
        this(file, problem, null);
    }

    /** Reports that the input called {@code file} has the given problem, which {@code cause} revealed. */
    public BadInputException(String file, String problem, @Nullable Throwable cause) {
        this(file, ParameterMessage.of("{}", problem), cause);
    }

    /** Copies an exception, for another thread to throw. */
    public BadInputException(BadInputException original) {
        this(original.file, original.problem, original.getCause());
    }

    private BadInputException(String file, ParameterMessage problem, @Nullable Throwable cause) {
        super(cause);
        this.file = file;
        this.problem = problem;
    }

    /** Creates the exception from a template in which {@code {reference}} is a parameter and {@code {}} an argument. */
    public static BadInputException of(String file, String template, Object... arguments) {
        return new BadInputException(file, ParameterMessage.of(template, arguments), null);
    }

    @Override
    public String getMessage() {
        return formatMessage(UnaryOperator.identity());
    }

    /** Returns the message with each Java parameter name replaced by {@code nameMapper}, for example by a flag. */
    public String formatMessage(UnaryOperator<String> nameMapper) {
        return (file + ": " + problem.format(nameMapper)).replaceAll("\\p{Cntrl}", "?");
    }
}
