package kqf.core.support;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An error message that names parameters, which each front end spells in its own way.
 *
 * @param template text in which {@code {minCount}} is a parameter and {@code {}} is the next argument
 * @param arguments inserted verbatim, so that users' text is never taken for a parameter
 */
public record ParameterMessage(String template, List<String> arguments) implements Serializable {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\w*)}");

    /** Creates a message from the string forms of {@code arguments}. */
    public static ParameterMessage of(String template, Object... arguments) {
        return new ParameterMessage(
                template, Arrays.stream(arguments).map(String::valueOf).toList());
    }

    /** Returns the text, with each parameter spelled by {@code nameMapper}. */
    public String format(UnaryOperator<String> nameMapper) {
        Iterator<String> values = arguments.iterator();
        return PLACEHOLDER
                .matcher(template)
                .replaceAll(match -> Matcher.quoteReplacement(
                        match.group(1).isEmpty() ? values.next() : nameMapper.apply(match.group(1))));
    }
}
