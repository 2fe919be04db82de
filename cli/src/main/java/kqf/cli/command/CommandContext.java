package kqf.cli.command;

import java.util.function.Function;

/**
 * What the entry point passes to a command besides its options.
 *
 * @param streams the standard streams
 * @param failureFormatter returns the message of a failure, with flags in place of Java parameters
 */
public record CommandContext(StandardStreams streams, Function<Throwable, String> failureFormatter) {}
