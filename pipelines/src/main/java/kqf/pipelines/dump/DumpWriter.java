package kqf.pipelines.dump;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.WritableByteChannel;
import java.util.function.Consumer;
import kqf.core.Entries;
import kqf.core.FingerprintSource;
import kqf.core.Resources;
import kqf.core.support.Bits;
import kqf.core.support.OrderedJob;
import kqf.core.support.PrefixRanges;
import kqf.pipelines.text.OutputBuffer;

/** Formats prefix ranges of a source in parallel, and writes them in order. */
public final class DumpWriter {
    /**
     * The size of a dump.
     *
     * @param rowCount the approximate number of k-mers
     * @param sampleCount the number of samples that are merged as the source is read
     */
    public record Dimensions(long rowCount, int sampleCount) {}

    /** The target output size of a task. Both buffers of a thread should be in cache when they are written. */
    private static final int TASK_BYTES = 1 << 19;

    private static final int SECTION_BYTES = 1 << 20;

    /** A task whose buffer exceeds this size waits for its predecessors and flushes. */
    private static final int MAX_BUFFERED_BYTES = 4 << 20;

    /** The minimum entries of each sample in a window, which amortize its seek. */
    private static final int WINDOW_ENTRIES_PER_SAMPLE = 64;

    private final FingerprintSource source;
    private final Consumer<Entries> decoder;
    private final DumpFormat format;
    private final WritableByteChannel output;
    private final PrefixRanges tasks;
    private final PrefixRanges windows;

    /** Creates a writer; {@code decoder} replaces the keys of a batch from {@code source} by k-mers. */
    public DumpWriter(
            FingerprintSource source,
            Dimensions dimensions,
            Consumer<Entries> decoder,
            DumpFormat format,
            WritableByteChannel output) {
        this.source = source;
        this.decoder = decoder;
        this.format = format;
        this.output = output;
        int taskBytes = format.hasSections() ? SECTION_BYTES : TASK_BYTES;
        int taskBits = Bits.computeSplitBits(dimensions.rowCount, Math.max(1, taskBytes / format.estimateRowBytes()));
        int windowBits = Math.min(
                PrefixRanges.createWindows(source.work()).bits(),
                Bits.computeSplitBits(source.work(), (long) WINDOW_ENTRIES_PER_SAMPLE * dimensions.sampleCount));
        tasks = new PrefixRanges(Math.min(taskBits, source.grainBits()));
        windows = format.hasSections() ? tasks : new PrefixRanges(Math.max(taskBits, windowBits));
    }

    /** Writes the header, all entries and the footer. */
    public void writeAll(Resources resources) throws IOException {
        OutputBuffer buffer = new OutputBuffer(output);
        format.appendHeader(buffer);
        buffer.flush();
        // A section is encoded from all entries of its task at once, and then copied to a buffer.
        long formattingBytes = format.hasSections()
                ? (2 + TextJob.BUFFERS_PER_THREAD) * source.readerBytes()
                : 2L * TextJob.BUFFERS_PER_THREAD * MAX_BUFFERED_BYTES;
        new Tasks().writeTasks(resources.computeWorkerCount(source.readerBytes() + formattingBytes));
        format.appendFooter(buffer);
        buffer.flush();
    }

    private final class Tasks extends TextJob {
        Tasks() {
            super(output, tasks.getCount());
        }

        @Override
        public Processor<OutputBuffer> createProcessor(Barrier barrier) {
            FingerprintSource.Reader reader = source.reader();
            Entries entries = new Entries(source.fingerprintBits());
            return (index, buffer) -> {
                windows.forEachSubrange(tasks.getFirstHead(index), tasks.getLastHead(index), (first, last) -> {
                    if (buffer.size() > MAX_BUFFERED_BYTES) {
                        flushEarly(barrier, index, buffer);
                    }
                    entries.clear();
                    reader.read(first, last, entries);
                    decoder.accept(entries);
                    format.appendEntries(entries, buffer);
                });
                source.release(tasks.getFirstHead(index), tasks.getLastHead(index));
            };
        }

        @Override
        public void commitResult(long index, OutputBuffer buffer) throws IOException {
            format.recordSectionSize(buffer.size());
            super.commitResult(index, buffer);
        }
    }

    private static void flushEarly(OrderedJob.Barrier barrier, long index, OutputBuffer buffer) {
        try {
            barrier.awaitPredecessors(index);
            buffer.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
