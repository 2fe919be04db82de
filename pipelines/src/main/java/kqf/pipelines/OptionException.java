package kqf.pipelines;

import java.util.function.UnaryOperator;
import kqf.core.support.ParameterMessage;

/** Thrown when a pipeline's options are out of range, contradict each other, or omit a value that has no safe default. */
public final class OptionException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    private final ParameterMessage message;

    /** Creates the exception with a literal message. */
    public OptionException(String message) {
        this(ParameterMessage.of("{}", message));
    }

    private OptionException(ParameterMessage message) {
        super(message.format(UnaryOperator.identity()));
        this.message = message;
    }

    /** Creates the exception from a template in which {@code {minCount}} is a parameter and {@code {}} an argument. */
    public static OptionException of(String template, Object... arguments) {
        return new OptionException(ParameterMessage.of(template, arguments));
    }

    /** Returns the message with each Java parameter name replaced by {@code nameMapper}, for example by a flag. */
    public String formatMessage(UnaryOperator<String> nameMapper) {
        return message.format(nameMapper);
    }
}
