package kqf.core.support;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;

/**
 * One run of an {@link OrderedJob}. A worker acquires its buffer before it claims an index, so the lowest uncommitted
 * task always has one and the run cannot deadlock, whatever the number of buffers.
 */
final class OrderedExecutor<B> {
    private final OrderedJob<B> job;
    private final ReorderBuffer<B> results = new ReorderBuffer<>(this::commitResult);
    private final Semaphore bufferPermits;

    /** A stack: the buffer released last is the likeliest to be in cache. */
    private final Deque<B> freeBuffers = new ConcurrentLinkedDeque<>();

    private final ReentrantLock claimLock = new ReentrantLock();
    private long nextIndex;
    private boolean isInputExhausted;

    OrderedExecutor(OrderedJob<B> job, int bufferCount) {
        if (bufferCount < 1) {
            throw new IllegalArgumentException("bufferCount must be at least 1, not " + bufferCount);
        }
        this.job = job;
        bufferPermits = new Semaphore(bufferCount);
    }

    Workers.Loop createWorker() {
        return new Worker();
    }

    private B acquireBuffer() throws InterruptedIOException {
        try {
            bufferPermits.acquire();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for a free buffer");
        }
        B buffer = freeBuffers.pollFirst();
        return buffer != null ? buffer : job.createBuffer();
    }

    private void releaseBuffer(B buffer) {
        freeBuffers.addFirst(buffer);
        bufferPermits.release();
    }

    private void commitResult(long index, B buffer) throws IOException {
        job.commitResult(index, buffer);
        releaseBuffer(buffer);
    }

    private void awaitPredecessors(long index) throws InterruptedIOException {
        if (!results.awaitPredecessors(index)) {
            throw new InterruptedIOException("task " + index + " is cancelled: an earlier task has failed");
        }
    }

    private final class Worker implements Workers.Loop {
        private final OrderedJob.Processor<B> processor = job.createProcessor(OrderedExecutor.this::awaitPredecessors);
        private long index;

        @Override
        public boolean runStep() throws IOException {
            B buffer = acquireBuffer();
            try {
                if (!claimTask(buffer)) {
                    releaseBuffer(buffer);
                    return false;
                }
                processor.process(index, buffer);
            } catch (IOException | RuntimeException | Error failure) {
                // Only the failure with the lowest index is thrown, so errors do not depend on the thread count.
                results.reportFailure(index);
                if (results.awaitPredecessors(index)) {
                    throw failure;
                }
                return false;
            }
            results.submitResult(index, buffer);
            return true;
        }

        private boolean claimTask(B buffer) throws IOException {
            claimLock.lock();
            try {
                if (isInputExhausted || results.hasFailed()) {
                    return false;
                }
                index = nextIndex++;
                isInputExhausted = true; // Stays set if claimInput throws.
                isInputExhausted = !job.claimInput(index, buffer);
                return !isInputExhausted;
            } finally {
                claimLock.unlock();
            }
        }

        @Override
        public void finish() throws IOException {
            if (!results.hasFailed()) {
                processor.finish();
            }
        }
    }
}
