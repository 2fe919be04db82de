package kqf.cli.command;

import java.io.OutputStream;
import java.io.PrintWriter;
import java.util.regex.Pattern;

/**
 * The standard streams of a command.
 *
 * @param out receives data
 * @param err receives summaries, warnings and errors
 */
public record StandardStreams(OutputStream out, PrintWriter err) {
    /** Control characters, and those that reverse the direction of text. */
    private static final Pattern TERMINAL_CONTROLS = Pattern.compile("[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069]");

    /** Prints one line to stderr. Messages quote users' text, so control characters are replaced. */
    public void printMessage(String message) {
        err.println(TERMINAL_CONTROLS.matcher(message).replaceAll("?"));
    }
}
