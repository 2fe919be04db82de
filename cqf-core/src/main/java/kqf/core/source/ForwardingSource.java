package kqf.core.source;

import kqf.core.FingerprintSource;

/** A source that wraps another, and forwards its width and cost estimates. */
public abstract class ForwardingSource implements FingerprintSource {
    /** The wrapped source. */
    protected final FingerprintSource source;

    /** Wraps {@code source}. */
    protected ForwardingSource(FingerprintSource source) {
        this.source = source;
    }

    @Override
    public int fingerprintBits() {
        return source.fingerprintBits();
    }

    @Override
    public long work() {
        return source.work();
    }

    @Override
    public int grainBits() {
        return source.grainBits();
    }

    @Override
    public long readerBytes() {
        return source.readerBytes();
    }

    @Override
    public void release(long first, long last) {
        source.release(first, last);
    }
}
