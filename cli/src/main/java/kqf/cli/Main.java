package kqf.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import kqf.cli.command.AbstractCommand;
import kqf.cli.command.ClassifyCommand;
import kqf.cli.command.CommandContext;
import kqf.cli.command.CompareCommand;
import kqf.cli.command.CountCommand;
import kqf.cli.command.DumpCommand;
import kqf.cli.command.FilterCommand;
import kqf.cli.command.FreezeCommand;
import kqf.cli.command.HistoCommand;
import kqf.cli.command.ImportCommand;
import kqf.cli.command.IndexCommand;
import kqf.cli.command.InfoCommand;
import kqf.cli.command.MergeCommand;
import kqf.cli.command.ProfileCommand;
import kqf.cli.command.QueryCommand;
import kqf.cli.command.QvCommand;
import kqf.cli.command.StandardStreams;
import kqf.cli.option.Arguments;
import kqf.pipelines.support.Invocation;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/** The entry point of {@code kqf}. */
public final class Main {
    /** The subcommands, in the order of the help. {@code CountCommand} is named {@code count}. */
    private static final List<Class<? extends AbstractCommand>> COMMANDS = List.of(
            CountCommand.class,
            InfoCommand.class,
            HistoCommand.class,
            ProfileCommand.class,
            DumpCommand.class,
            ImportCommand.class,
            MergeCommand.class,
            FreezeCommand.class,
            QueryCommand.class,
            FilterCommand.class,
            ClassifyCommand.class,
            CompareCommand.class,
            IndexCommand.class,
            QvCommand.class);

    private Main() {}

    /** Runs a command, and exits with its code. */
    public static void main(String[] args) {
        // A search for a class or service that no jar has opens every jar, which takes a tenth of a small job. The
        // parser would search for Groovy, and System.exit for a logger. All of kqf's threads are daemons.
        System.setProperty("picocli.disable.closures", "true");
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        int exitCode = run(args, new FileOutputStream(FileDescriptor.out), System.err);
        if (exitCode != 0) {
            System.exit(exitCode);
        }
    }

    /** Runs a command, and returns its exit code. */
    static int run(String[] args, OutputStream stdout, OutputStream stderr) {
        CommandLine parser = createParser(args.length > 0 ? args[0] : "");
        return executeCommand(parser, args, new StandardStreams(stdout, createWriter(stderr)));
    }

    /** Parses {@code args}, runs the subcommand of {@code parser} that they name, and returns its exit code. */
    static int executeCommand(CommandLine parser, String[] args, StandardStreams streams) {
        parser.setOut(createWriter(streams.out()))
                .setErr(streams.err())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true);
        AbstractCommand command = null;
        try {
            Invocation invocation = Arguments.expand(args);
            ParseResult parsed = parser.parseArgs(invocation.arguments().toArray(String[]::new));
            if (CommandLine.printHelpIfRequested(parsed)) {
                return 0;
            }
            if (!parsed.hasSubcommand()) {
                parser.usage(streams.err());
                return Failures.EXIT_USAGE_ERROR;
            }
            if (!(parsed.subcommand().commandSpec().userObject() instanceof AbstractCommand selected)) {
                return new CommandLine.RunLast().execute(parsed);
            }
            command = selected;
            return ScopedValue.where(Invocation.CURRENT, invocation).call(() -> {
                selected.execute(new CommandContext(streams, Failures::formatFailure));
                return 0;
            });
        } catch (ParameterException failure) {
            return Failures.reportUsageError(failure, streams);
        } catch (IOException | RuntimeException | Error failure) {
            return Failures.reportFailure(failure, command != null && command.hasSeveralOutputs(), streams);
        }
    }

    /** Reflection on a command takes milliseconds, so the parser has only the one that {@code firstArg} names. */
    private static CommandLine createParser(String firstArg) {
        CommandSpec root = CommandSpec.create()
                .name("kqf")
                .version("kqf "
                        + Objects.requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "dev"))
                .addOption(OptionSpec.builder("-h", "--help")
                        .usageHelp(true)
                        .description("Show this help.")
                        .build())
                .addOption(OptionSpec.builder("-V", "--version")
                        .versionHelp(true)
                        .description("Show the version.")
                        .build());
        root.usageMessage()
                .width(100)
                .description("Exact k-mer counting and analysis on a counting quotient filter.")
                .footer(
                        "%nExample:",
                        "  kqf count reads_1.fq.gz reads_2.fq.gz -o sample.cqf",
                        "%nkqf COMMAND --help shows a command's options.");
        CommandLine parser = new CommandLine(root);
        for (Class<? extends AbstractCommand> command : COMMANDS) {
            if (getCommandName(command).equals(firstArg)) {
                return parser.addSubcommand(firstArg, command);
            }
        }
        COMMANDS.forEach(command -> parser.addSubcommand(getCommandName(command), command));
        CommandLine completion = new CommandLine(new AutoComplete.GenerateCompletion());
        completion
                .getCommandSpec()
                .usageMessage()
                .description("Print a completion script for bash and zsh.")
                .footer("%nExample:", "  source <(kqf completion)");
        return parser.addSubcommand("completion", completion);
    }

    private static String getCommandName(Class<? extends AbstractCommand> command) {
        return command.getSimpleName().replace("Command", "").toLowerCase(Locale.ROOT);
    }

    private static PrintWriter createWriter(OutputStream stream) {
        return new PrintWriter(new OutputStreamWriter(stream, StandardCharsets.UTF_8), true);
    }
}
