package kqf.cli.command;

import static kqf.cli.option.StandardPaths.STANDARD_STREAM;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import kqf.pipelines.Output;
import kqf.pipelines.text.OutputBuffer;
import picocli.CommandLine.Option;

/** A command whose result is text, written to stdout or to a file. */
abstract class TableCommand extends AbstractCommand {
    @Option(
            names = {"-o", "--output"},
            order = 80,
            paramLabel = "FILE",
            description = "The file to write, compressed by its extension (default: stdout).")
    Path output = STANDARD_STREAM;

    /** Returns every file that the command reads. */
    abstract List<Path> getInputs();

    /**
     * Writes the result to {@code out}, directly or through {@code rows}, which is flushed afterwards. Any other output
     * from {@link #openOutput} is committed together with {@code out}.
     */
    abstract void writeTable(Output out, OutputBuffer rows) throws IOException;

    @Override
    long estimateWorkBytes() {
        return JvmTuner.sumFileSizes(getInputs());
    }

    /** Returns whether the result is FASTA, which may replace a sequence file. */
    boolean writesSequences() {
        return false;
    }

    @Override
    final void run() throws IOException {
        Output out = writesSequences() ? openSequenceOutput(output, getInputs()) : openOutput(output, getInputs());
        OutputBuffer rows = new OutputBuffer(out);
        writeTable(out, rows);
        rows.flush();
        commitOutputs().forEach(file -> printSummary("wrote " + file));
    }
}
