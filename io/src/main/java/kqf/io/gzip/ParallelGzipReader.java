package kqf.io.gzip;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Schedules the inflation of one gzip stream on the threads that consume it. It starts no threads, and holds its lock
 * only between tasks. Each consumer repeats {@link #prefetch}, {@link #claimSlice} and {@link Slice#moveTo}.
 *
 * <p>Sequential inflation is the cheapest, so it has priority and runs ahead of the consumers. A thread speculates only
 * if there is nothing for it to consume, so the proportion of speculation adapts to the number and speed of consumers.
 */
public final class ParallelGzipReader implements AutoCloseable {
    /** The pages that sequential inflation covers in the time that one speculation takes. */
    private static final int SPECULATION_DISTANCE_PAGES = 3;

    private static final int READ_AHEAD_SLICES_PER_THREAD = 2;

    /** The inflation of the range from a page's block start. */
    private static final class Speculation {
        boolean isDone;

        @Nullable
        Segment segment;
    }

    private final GzipSettings settings;
    private final int sliceBytes;
    private final BufferPool pool;
    private final SequentialInflater sequential;

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition stateChanged = lock.newCondition();
    private final SegmentQueue queue;
    private final NavigableMap<Long, Speculation> speculationsByPage = new TreeMap<>();
    private final Set<Thread> consumers = new HashSet<>();

    /** The consumers between a prefetch and their claim, for each of which a slice is reserved. */
    private final Set<Thread> claimants = new HashSet<>();

    private long nextSpeculationPage;
    private int runningTaskCount;
    private boolean isSequentialRunning;
    private boolean hasLastSegment;

    /** An unchecked exception that has aborted a task, after which the stream cannot continue. */
    private @Nullable Throwable abortCause;

    /**
     * Creates a reader of {@code input}, which it does not close.
     *
     * @param startOffset the offset of the input's first byte, for errors and {@link #getClaimedOffset}
     * @param inputBytes the compressed size, or an upper bound; small inputs are not worth loading libdeflate
     * @param memoryBytes the limit on buffers, which are never less than 1 MiB
     * @param sliceBytes the usual argument of {@link #claimSlice}
     */
    public ParallelGzipReader(InputStream input, long startOffset, long inputBytes, long memoryBytes, int sliceBytes) {
        this(input, startOffset, GzipSettings.select(inputBytes, memoryBytes), sliceBytes);
    }

    ParallelGzipReader(InputStream input, long startOffset, GzipSettings settings, int sliceBytes) {
        this.settings = settings;
        this.sliceBytes = sliceBytes;
        pool = new BufferPool(settings.segmentBytes());
        sequential = new SequentialInflater(input, startOffset, settings, pool);
        queue = new SegmentQueue(pool, startOffset);
    }

    /** Inflates until there is a slice for the calling thread to claim. Errors in the input are left to the claim. */
    public void prefetch() throws InterruptedIOException {
        Thread thread = Thread.currentThread();
        lock.lock();
        try {
            consumers.add(thread);
            claimants.remove(thread);
            while (abortCause == null) {
                boolean isStarved = queue.countSlices(sliceBytes, true) <= claimants.size();
                int readAheadCount = claimants.size() + READ_AHEAD_SLICES_PER_THREAD * (consumers.size() - 1);
                if ((isStarved || queue.countSlices(sliceBytes, false) < readAheadCount) && canInflateSequentially()) {
                    inflateSequentially();
                } else if (isStarved && canSpeculate()) {
                    inflateSpeculatively();
                } else if (isStarved && runningTaskCount > 0) {
                    awaitStateChange();
                } else {
                    break;
                }
            }
            claimants.add(thread);
        } finally {
            lock.unlock();
        }
    }

    /**
     * Claims the next bytes of the stream, at most {@code maxBytes}, and inflates them if no prefetch has.
     *
     * @throws GzipException if the stream is truncated or damaged at this point; every later call throws too
     */
    public Slice claimSlice(int maxBytes) throws IOException {
        lock.lock();
        try {
            claimants.remove(Thread.currentThread());
            while (abortCause == null) {
                Slice slice = queue.claimSlice(maxBytes);
                if (slice != null) {
                    return slice;
                }
                if (canInflateSequentially()) {
                    inflateSequentially();
                } else {
                    awaitStateChange();
                }
            }
            throw new IOException("inflation failed on another thread: " + abortCause, abortCause);
        } finally {
            lock.unlock();
        }
    }

    /** Returns the offset in the input that corresponds to the bytes claimed so far. Thread-safe. */
    public long getClaimedOffset() {
        return queue.getClaimedOffset();
    }

    private boolean canInflateSequentially() {
        if (isSequentialRunning || hasLastSegment) {
            return false;
        }
        Speculation speculation = findSpeculationAtPosition();
        return speculation != null
                ? speculation.isDone
                : queue.getSegmentCount() == 0 || countSegments() < settings.maxSegmentCount();
    }

    private boolean canSpeculate() {
        // Two threads do best with one pass: the one that waits here is about to take over the sequential inflation.
        return consumers.size() > 2
                && !hasLastSegment
                && sequential.expectsBlockStarts()
                && countSegments() < settings.maxSegmentCount() - GzipSettings.SEQUENTIAL_SEGMENT_COUNT;
    }

    private int countSegments() {
        return queue.getSegmentCount() + speculationsByPage.size();
    }

    private @Nullable Speculation findSpeculationAtPosition() {
        return sequential.isAtPageBlockStart() ? speculationsByPage.get(sequential.getPage().index) : null;
    }

    private void inflateSequentially() {
        Speculation speculation = findSpeculationAtPosition();
        Segment speculative = speculation == null ? null : speculation.segment;
        if (speculative != null) {
            speculationsByPage.remove(sequential.getPage().index);
        }
        isSequentialRunning = true;
        Segment segment = runUnlocked(() -> sequential.inflateSegment(speculative));
        isSequentialRunning = false;
        hasLastSegment = segment.isLast;
        discardPassedSpeculations();
        SegmentQueue.Entry entry = queue.addSegment(segment);
        entry.isComplete = runUnlocked(() -> {
            segment.complete(pool);
            return true;
        });
    }

    private void discardPassedSpeculations() {
        var passed = speculationsByPage.headMap(sequential.getPage().index);
        for (Speculation speculation : passed.values()) {
            if (speculation.segment != null) {
                speculation.segment.releaseBuffers(pool);
            }
        }
        passed.clear();
    }

    private void inflateSpeculatively() {
        Page earlierPage = sequential.getPage();
        // Sequential inflation passes a speculative page in no time, so those do not count towards the distance.
        long pageIndex = Math.max(
                nextSpeculationPage, earlierPage.index + speculationsByPage.size() + SPECULATION_DISTANCE_PAGES);
        nextSpeculationPage = pageIndex + 1;
        Speculation speculation = new Speculation();
        speculationsByPage.put(pageIndex, speculation);
        speculation.segment = runUnlocked(() -> inflatePage(earlierPage, pageIndex));
        speculation.isDone = true;
    }

    private @Nullable Segment inflatePage(Page earlierPage, long pageIndex) {
        try {
            Page page = earlierPage;
            while (page != null && page.index < pageIndex) {
                page = page.readNext();
            }
            return page == null ? null : RangeInflater.inflatePage(pool, page, settings);
        } catch (IOException _) {
            return null; // Sequential inflation gets the same failure when it reaches that page.
        }
    }

    /** Runs a task with the lock released. Waiting threads see the state that the caller leaves at its next unlock. */
    private <T extends @Nullable Object> T runUnlocked(Supplier<T> task) {
        Throwable failure = null;
        runningTaskCount++;
        lock.unlock();
        try {
            return task.get();
        } catch (RuntimeException | Error e) {
            failure = e;
            throw e;
        } finally {
            lock.lock();
            runningTaskCount--;
            abortCause = abortCause == null ? failure : abortCause;
            stateChanged.signalAll();
        }
    }

    @SuppressWarnings("WaitNotInLoop") // The loops are in the callers.
    private void awaitStateChange() throws InterruptedIOException {
        try {
            stateChanged.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for inflated data");
        }
    }

    @Override
    public void close() {
        sequential.close();
        pool.clear();
    }
}
