package kqf.pipelines.dump;

import java.io.IOException;
import java.nio.channels.WritableByteChannel;
import kqf.core.support.OrderedJob;
import kqf.core.support.Workers;
import kqf.pipelines.text.OutputBuffer;

/** Formats numbered tasks in parallel, and writes their text in order. */
abstract class TextJob implements OrderedJob<OutputBuffer> {
    static final int BUFFERS_PER_THREAD = 2;

    private final WritableByteChannel output;
    private final long taskCount;

    TextJob(WritableByteChannel output, long taskCount) {
        this.output = output;
        this.taskCount = taskCount;
    }

    final void writeTasks(int maxThreadCount) throws IOException {
        int threadCount = (int) Math.min(maxThreadCount, taskCount);
        Workers.runOrdered(threadCount, BUFFERS_PER_THREAD * threadCount, this);
    }

    @Override
    public final OutputBuffer createBuffer() {
        return new OutputBuffer(output);
    }

    @Override
    public final boolean claimInput(long index, OutputBuffer buffer) {
        return index < taskCount;
    }

    @Override
    public void commitResult(long index, OutputBuffer buffer) throws IOException {
        buffer.flush();
    }
}
