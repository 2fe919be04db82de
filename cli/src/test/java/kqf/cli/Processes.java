package kqf.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import kqf.cli.CommandTest.CommandResult;

/** Runs kqf in child processes. */
final class Processes {
    private Processes() {}

    /** Starts a shell script in the test's directory, in which {@code kqf} replaces the shell with the program. */
    static Process startShell(Path directory, String script) throws IOException {
        ProcessBuilder shell = new ProcessBuilder(
                        "sh",
                        "-c",
                        "kqf() { exec \"$JAVA\" -XX:+UseSerialGC -XX:-UsePerfData $HEAP kqf.cli.Main \"$@\"; }; "
                                + script)
                .directory(directory.toFile())
                .redirectErrorStream(true);
        shell.environment().put("JAVA", System.getProperty("java.home") + "/bin/java");
        shell.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        return shell.start();
    }

    static CommandResult awaitResult(Process process) throws IOException, InterruptedException {
        String text = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new CommandResult(process.waitFor(), text, text);
    }
}
