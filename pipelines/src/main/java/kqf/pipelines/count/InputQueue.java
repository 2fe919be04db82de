package kqf.pipelines.count;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import kqf.io.format.ReadOptions;
import kqf.io.format.SequenceBatch;
import kqf.io.sequence.SequenceReader;
import kqf.pipelines.input.SequenceInput;
import kqf.pipelines.support.Monitors;
import org.jspecify.annotations.Nullable;

/**
 * Assigns inputs to threads. Each thread opens an input of its own while one is unopened, and reads it to the end;
 * after that it joins the open input that has the fewest threads. Pipes are opened first, because their writer may
 * block on any one of them.
 *
 * <p>Thread-safe. The lock is taken only when a thread changes inputs, and is never held during I/O.
 */
final class InputQueue implements Closeable {
    /** Enough that a delayed thread does not stall the others, within the fixed memory of a thread. */
    private static final int READ_AHEAD_CHUNKS_PER_THREAD = 8;

    private static final class OpenInput {
        final int index;
        final SequenceReader reader;
        final AtomicLong reportedBytes = new AtomicLong();

        // Guarded by the queue.
        int threadCount = 1;
        boolean isExhausted;

        OpenInput(int index, SequenceReader reader) {
            this.index = index;
            this.reader = reader;
        }
    }

    private final List<SequenceInput> inputs;
    private final ReadOptions options;
    private final Queue<Integer> unopenedIndexes = new ArrayDeque<>();
    private final List<OpenInput> openInputs = new ArrayList<>();
    private final long[] recordCounts;
    private final AtomicLong bytesRead = new AtomicLong();
    private int pendingOpenCount;

    /** Changes when an input has been opened, so that threads that joined another input are redistributed. */
    private volatile int generation;

    InputQueue(List<SequenceInput> inputs, ReadOptions options) {
        this.inputs = inputs;
        this.options = options;
        recordCounts = new long[inputs.size()];
        IntStream.range(0, inputs.size())
                .boxed()
                .sorted(Comparator.comparing(index -> !isPipe(inputs.get(index))))
                .forEach(unopenedIndexes::add);
    }

    static boolean isPipe(SequenceInput input) {
        return input.sizeBytes() == SequenceInput.UNKNOWN;
    }

    /** Returns the number of bytes read from all inputs, as stored. */
    long getBytesRead() {
        return bytesRead.get();
    }

    /** Returns the number of records of each input, once all cursors have reached the end. */
    List<Long> getRecordCounts() {
        return Arrays.stream(recordCounts).boxed().toList();
    }

    /** Returns a cursor for one thread. */
    Cursor createCursor() {
        return new Cursor();
    }

    /** Closes the inputs that a failure has left open. */
    @Override
    public void close() throws IOException {
        List<OpenInput> remaining;
        synchronized (this) {
            remaining = List.copyOf(openInputs);
            openInputs.clear();
        }
        for (OpenInput input : remaining) {
            input.reader.close();
        }
    }

    /** The position of one thread in the queue. Not thread-safe. */
    final class Cursor {
        private @Nullable OpenInput input;
        private boolean isOpener;
        private int joinedGeneration;

        /** Fills {@code batch} from some input, and returns false if every input is exhausted. */
        boolean readBatch(SequenceBatch batch) throws IOException {
            if (input != null && !isOpener && joinedGeneration != generation) {
                batch.release();
                releaseInput(input, false);
            }
            while (input != null || (input = acquireInput()) != null) {
                if (input.reader.read(batch)) {
                    long position = input.reader.getBytesRead();
                    long previous = input.reportedBytes.getAndAccumulate(position, Math::max);
                    bytesRead.addAndGet(Math.max(0, position - previous));
                    return true;
                }
                batch.release();
                releaseInput(input, true);
            }
            return false;
        }

        private @Nullable OpenInput acquireInput() throws IOException {
            int index;
            synchronized (InputQueue.this) {
                isOpener = !unopenedIndexes.isEmpty();
                if (!isOpener) {
                    return joinOpenInput();
                }
                index = unopenedIndexes.remove();
                pendingOpenCount++;
            }
            // Opening a pipe may block until another one has been read.
            OpenInput opened = new OpenInput(index, inputs.get(index).open(options));
            synchronized (InputQueue.this) {
                pendingOpenCount--;
                openInputs.add(opened);
                generation = index + 1;
                InputQueue.this.notifyAll();
            }
            return opened;
        }

        private @Nullable OpenInput joinOpenInput() throws IOException {
            while (true) {
                List<OpenInput> candidates =
                        openInputs.stream().filter(open -> !open.isExhausted).toList();
                if (!candidates.isEmpty()) {
                    OpenInput joined = Collections.min(candidates, Comparator.comparingInt(open -> open.threadCount));
                    joined.reader.setReadAhead(++joined.threadCount * READ_AHEAD_CHUNKS_PER_THREAD);
                    joinedGeneration = generation;
                    return joined;
                }
                if (pendingOpenCount == 0) {
                    return null;
                }
                Monitors.await(InputQueue.this);
            }
        }

        /** The last thread to release an input closes it. */
        private void releaseInput(OpenInput released, boolean isExhausted) throws IOException {
            boolean isLast;
            synchronized (InputQueue.this) {
                released.isExhausted |= isExhausted;
                isLast = --released.threadCount == 0 && openInputs.remove(released);
            }
            input = null;
            if (isLast) {
                recordCounts[released.index] = released.reader.getRecordCount();
                released.reader.close();
            }
        }
    }
}
