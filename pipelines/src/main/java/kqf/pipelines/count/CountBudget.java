package kqf.pipelines.count;

import java.util.List;
import kqf.core.Resources;
import kqf.io.format.ReadOptions;
import kqf.io.source.DecoderBudget;
import kqf.pipelines.input.SequenceInput;
import kqf.pipelines.spill.SpillBudget;

/** Divides the resources of one count among reader threads, decompressors, long records, tables and pages. */
final class CountBudget {
    private static final long MIN_TABLE_BYTES = 1 << 20;

    /** The batch and the decompressor of a thread that exists only because of a pipe. */
    private static final long PIPE_THREAD_BYTES = 2 << 20;

    private static final long GZIP_BYTES_PER_THREAD = 14 << 20;

    /** The window of {@code zstd --long}, and twice that of {@code xz -9}. */
    private static final long WINDOW_BYTES = 128 << 20;

    /** The direct route ends before sorting one partition would take 1/16 of a thread's memory. */
    private static final int MEMORY_TO_SORT_RATIO = 16;

    final SpillBudget spill;

    /** At least one for each pipe: a process that writes two mate pipes blocks unless both are read. */
    final int readerThreadCount;

    /** The limit for the tables of one thread. */
    final long tableBytes;

    /** The limit for {@link kqf.pipelines.spill.EntrySorter#readerBytes} on the direct route. */
    final long maxDirectSortBytes;

    /** The limit for the pool once a long record has been read. Short reads do not pay for those buffers. */
    final long longRecordPoolBytes;

    /** The limit for each of: the threads for pipes, the decompressors, and the buffers of long records. */
    private final long inputLimitBytes;

    private final int maxOpenInputCount;

    CountBudget(List<SequenceInput> inputs, boolean mayBeCompressed, Resources resources) {
        // A table that grows leaves its old arrays to the garbage collector.
        SpillBudget total = SpillBudget.of(resources, 2 * MIN_TABLE_BYTES);
        int threadCount = total.threads();
        tableBytes = total.workerBytes() / 2;
        maxDirectSortBytes = resources.memoryBytes() / threadCount / MEMORY_TO_SORT_RATIO;
        inputLimitBytes = resources.memoryBytes() / 4;

        long pipeCount = inputs.stream().filter(InputQueue::isPipe).count();
        long pipeThreadCount = Math.clamp(pipeCount - threadCount, 0, inputLimitBytes / PIPE_THREAD_BYTES);
        readerThreadCount = threadCount + (int) pipeThreadCount;
        maxOpenInputCount = Math.min(inputs.size(), readerThreadCount);

        long decoderBytes = mayBeCompressed
                ? Math.min(inputLimitBytes, threadCount * GZIP_BYTES_PER_THREAD + maxOpenInputCount * WINDOW_BYTES)
                : 0;
        // The tables for the bins are allocated only after the input has been read.
        long idleTableBytes = threadCount * tableBytes;
        spill = total.reserveBytes(Math.max(0, decoderBytes + pipeThreadCount * PIPE_THREAD_BYTES - idleTableBytes));
        longRecordPoolBytes = spill.reserveBytes(inputLimitBytes).poolBytes();
    }

    /** Returns {@code options} with the budgets for decompression and long records. */
    ReadOptions limitMemory(ReadOptions options) {
        // The parser's temporary copy of a long line is not accounted, and takes the last third.
        return options.withMemoryBytes(inputLimitBytes / 3 * 2)
                .withDecoderBudget(DecoderBudget.createForIndependentInputs(inputLimitBytes, maxOpenInputCount));
    }
}
