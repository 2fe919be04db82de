package kqf.pipelines;

import static kqf.io.source.StandardStreamPath.isStandardStream;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import kqf.core.Resources;
import kqf.core.support.AtomicFile;
import kqf.io.source.CompressingChannel;
import kqf.io.source.OutputCompression;
import kqf.pipelines.support.BackgroundWriter;
import kqf.pipelines.support.GlobGuard;
import kqf.pipelines.support.OutputValidator;
import kqf.pipelines.support.StreamChannel;
import org.jspecify.annotations.Nullable;

/**
 * The destination of a pipeline's result: a file, a pipe or a stream. A file is created or replaced atomically by
 * {@link #commit}. One named {@code .gz}, {@code .bgz}, {@code .zst}, {@code .bz2} or {@code .xz} is compressed in
 * parallel, to bytes that depend only on the content. One thread at a time may write.
 */
public final class Output implements WritableByteChannel {
    /** Each output may use the memory budget divided by this. */
    private static final int MEMORY_DIVISOR = 16;

    private static final long MIN_QUEUE_BYTES = 4 << 20;
    private static final long MAX_QUEUE_BYTES = 64 << 20;

    private final WritableByteChannel sink;
    private Path path = Path.of("-");
    private @Nullable CompressingChannel compressor;

    /** The sequence file that a commit would replace, until the first byte shows that the output is one too. */
    private @Nullable Path replacedSequenceFile;

    private @Nullable GlobGuard globGuard;

    private Output(WritableByteChannel sink) {
        this.sink = sink;
    }

    /** Opens a text output as {@link #to(Path, List, Resources)} does, with the default resources. */
    public static Output to(Path file, List<Path> inputs) throws IOException {
        return to(file, inputs, Resources.defaults());
    }

    /**
     * Opens a text output: a file, a named pipe, or stdout for {@code -}. If {@code file} holds sequences, the first
     * write fails unless it is FASTA or FASTQ.
     *
     * @param resources limits the threads and memory for compression
     * @throws OptionException if {@code file} is one of {@code inputs}, or has the extension of a binary format
     */
    public static Output to(Path file, List<Path> inputs, Resources resources) throws IOException {
        if (isStandardStream(file)) {
            return to(new FileOutputStream(FileDescriptor.out));
        }
        OutputValidator.validateTextOutput(file, inputs);
        boolean replacesSequenceFile = OutputValidator.replacesSequenceFile(file);
        GlobGuard globGuard = GlobGuard.find(file).orElse(null);
        Output output = openFile(file, resources);
        output.globGuard = globGuard;
        output.replacedSequenceFile = replacesSequenceFile ? file : null;
        return output;
    }

    /**
     * Opens an output for reads: a file, a named pipe, or stdout for {@code -}. One named {@code .fa}, {@code .fq},
     * {@code .sam} or {@code .bam} gets that format, and any other the format of the input, or BAM for CRAM.
     *
     * @param resources limits the threads and memory for compression
     * @throws OptionException if {@code file} is one of {@code inputs}, or has the extension of another binary format
     */
    public static Output toReads(Path file, List<Path> inputs, Resources resources) throws IOException {
        if (isStandardStream(file)) {
            return to(new FileOutputStream(FileDescriptor.out));
        }
        OutputValidator.validateReadOutput(file, inputs);
        return openFile(file, resources);
    }

    private static Output openFile(Path file, Resources resources) throws IOException {
        AtomicFile.requireWritable(file);
        boolean isPipe = AtomicFile.isWrittenDirectly(file);
        Output output =
                isPipe ? openInBackground(() -> new AtomicFile(file), resources) : new Output(new AtomicFile(file));
        try {
            output.path = file;
            OutputCompression compression = OutputCompression.forFileName(file.toString());
            if (compression != null) {
                // What one mate's compressor holds back must fit in the queue of the other, whose reads may be longer.
                long memoryBytes = isPipe ? getQueueBytes(resources) / 4 : resources.memoryBytes() / MEMORY_DIVISOR;
                output.compressor = new CompressingChannel(output.sink, compression, resources.threads(), memoryBytes);
            }
            return output;
        } catch (IOException | RuntimeException | Error e) {
            output.close();
            throw e;
        }
    }

    /** Writes to {@code stream} on the calling thread, and leaves it open. */
    public static Output to(OutputStream stream) {
        return new Output(new StreamChannel(stream, "output stream"));
    }

    /**
     * Writes to {@code stream} on a dedicated thread, and leaves it open. Use it where one reader consumes several
     * outputs alternately. The stream is complete only after {@link #commit}.
     */
    public static Output toPipe(OutputStream stream, Resources resources) {
        return openInBackground(() -> new StreamChannel(stream, "output stream"), resources);
    }

    /**
     * Opens the output for a filter: a file, or stdout for {@code -}.
     *
     * @throws OptionException if {@code file} is one of {@code inputs} or a sequence file, or is named as compressed
     */
    public static Output toFilter(Path file, List<Path> inputs) throws IOException {
        if (isStandardStream(file)) {
            return to(new FileOutputStream(FileDescriptor.out));
        }
        OutputValidator.validateFilterOutputs(List.of(file), inputs);
        GlobGuard globGuard = GlobGuard.find(file).orElse(null);
        Output output = new Output(new AtomicFile(file));
        output.globGuard = globGuard;
        return output;
    }

    private static Output openInBackground(Callable<WritableByteChannel> opener, Resources resources) {
        return new Output(new BackgroundWriter(opener, getQueueBytes(resources)));
    }

    private static long getQueueBytes(Resources resources) {
        return Math.clamp(resources.memoryBytes() / MEMORY_DIVISOR, MIN_QUEUE_BYTES, MAX_QUEUE_BYTES);
    }

    /** Returns the path that the output was opened with, or {@code -} for a stream. */
    public Path getPath() {
        return path;
    }

    /**
     * Compresses the output as BGZF, which BAM requires. Call it before the first write.
     *
     * @param threadCount the maximum number of compressing threads
     * @param memoryBytes the memory budget of the job, of which the output uses a part
     * @throws OptionException if the output is named for another compression
     */
    public void enableBgzf(int threadCount, long memoryBytes) throws IOException {
        OutputCompression compression = OutputCompression.forFileName(path.toString());
        if (compression == null) {
            compressor =
                    new CompressingChannel(sink, OutputCompression.BGZF, threadCount, memoryBytes / MEMORY_DIVISOR);
        } else if (compression != OutputCompression.BGZF) {
            throw OptionException.of(
                    "{}: BAM has its own compression; name the output .bam, or for example .sam.zst", path);
        }
    }

    /** Writes all remaining bytes, which are uncompressed. */
    @Override
    public int write(ByteBuffer bytes) throws IOException {
        if (replacedSequenceFile != null && bytes.hasRemaining()) {
            byte firstByte = bytes.get(bytes.position());
            if (firstByte != '>' && firstByte != '@') {
                throw OutputValidator.createSequenceFileException(replacedSequenceFile);
            }
            replacedSequenceFile = null;
        }
        return (compressor != null ? compressor : sink).write(bytes);
    }

    /** Completes the output and, if it is a file, makes it visible under its name. */
    public void commit() throws IOException {
        commitAll(List.of(this));
    }

    /** Commits {@code outputs} together: if any of them fails, no file is created or replaced. */
    public static void commitAll(List<Output> outputs) throws IOException {
        // Every pipe must have its last bytes queued before any is awaited, since they may have one reader.
        for (Output output : outputs) {
            if (output.compressor != null) {
                output.compressor.finish();
            }
            if (output.sink instanceof BackgroundWriter writer) {
                writer.endInput();
            }
        }
        List<AtomicFile> files = new ArrayList<>();
        for (Output output : outputs) {
            // A pattern switch would generate a class at run time, which delays every command.
            if (output.sink instanceof AtomicFile file) {
                if (output.globGuard != null) {
                    output.globGuard.prepareCommit(file);
                }
                files.add(file);
            } else if (output.sink instanceof BackgroundWriter writer) {
                writer.awaitCompletion();
            } else {
                output.sink.close();
            }
        }
        AtomicFile.commitAll(files);
    }

    @Override
    public boolean isOpen() {
        return sink.isOpen();
    }

    /** Releases the output, and discards a file that was not committed. */
    @Override
    public void close() throws IOException {
        if (compressor != null) {
            compressor.close();
        }
        sink.close();
    }
}
