package kqf.cli;

import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import kqf.cli.command.CountCommand;
import kqf.cli.command.MergeCommand;
import kqf.cli.command.StandardStreams;
import kqf.pipelines.backend.ExecutionBackend;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Internal: {@code count} and {@code merge} with their options, messages and exit codes, on another backend. */
public final class BackendCommandLine {
    private BackendCommandLine() {}

    /**
     * Runs a command, and returns its exit code.
     *
     * @param optionDefaults the defaults that differ on this backend, by the long names of their options
     */
    public static int runCommand(
            String[] args,
            ExecutionBackend.Factory backendFactory,
            Map<String, String> optionDefaults,
            OutputStream stderr) {
        CommandSpec root = CommandSpec.create()
                .name("kqf-spark")
                .addOption(OptionSpec.builder("-h", "--help").usageHelp(true).build());
        CommandLine parser = new CommandLine(root)
                .addSubcommand("count", new CountCommand(backendFactory))
                .addSubcommand("merge", new MergeCommand(backendFactory))
                .setDefaultValueProvider(argument ->
                        argument instanceof OptionSpec option ? optionDefaults.get(option.longestName()) : null);
        PrintWriter err = new PrintWriter(stderr, true, StandardCharsets.UTF_8);
        return Main.executeCommand(parser, args, new StandardStreams(System.out, err));
    }
}
